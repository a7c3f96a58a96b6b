#include "record/wrapper/link.hpp"

#include "binary/summary.hpp"
#include "record/protocol.hpp"
#include "record/wrapper/replay.hpp"

namespace sb {
namespace {

// Takes note of each file once, however many of its members are used.
class InputNotes {
 public:
  explicit InputNotes(Context& context) : context_(context) {}

  void add(const std::string& file, const std::string& member) {
    auto [known, is_new] = digests_.try_emplace(file);
    if (is_new) known->second = context_.keep(file);
    context_.add_records(event(protocol::kInput, {file, member, known->second}));
  }

 private:
  Context& context_;
  std::map<std::string, Digest> digests_;
};

bool is_file(const std::string& path) {
  std::error_code error;
  return fs::is_regular_file(path, error);
}

// A line of the linker's trace names a file, or a member as `(archive)member` (GNU ld) or `archive(member)`.
std::optional<std::pair<std::string, std::string>> traced_input(const std::string& line) {
  if (is_file(line)) return std::pair(line, "");
  const size_t close = line.rfind(')');
  if (line.starts_with('(') && close != std::string::npos && is_file(line.substr(1, close - 1))) {
    return std::pair(line.substr(1, close - 1), line.substr(close + 1));
  }
  const size_t open = line.rfind('(');
  if (!line.ends_with(')') || open == std::string::npos) return std::nullopt;
  const std::string inner = line.substr(open + 1, line.size() - open - 2);
  if (is_file(line.substr(0, open))) return std::pair(line.substr(0, open), inner);
  if (line.starts_with("-l") && is_file(inner))
    return std::pair(inner, "");  // older GNU ld: `-lm (/lib/libm.so)`
  return std::nullopt;
}

Words linker_command(const Context& context, const Step& step) {
  Words argv = step.argv;
  argv.emplace_back("-###");
  Words command;
  for (const std::string& line : lines_of(run_or_replay(context, {.steps = {{argv, step.program}}}).errors)) {
    if (line.starts_with(' ')) command = split_quoted(line);
  }
  return command;
}

std::string find_archive(const Flags& flags, const std::string& name) {
  for (const Flag& folder : of_kind(flags, FlagKind::library_folder)) {
    if (std::string file = sprint("{}/lib{}.a", folder.value, name); is_file(file)) return file;
  }
  return "";
}

}  // namespace

int run_device_link(Context& context, const std::vector<Step>& steps) {
  const fs::path output = resolve_folder_of(output_of(steps.back()), context.folder);
  const Outcome outcome = run_or_replay(context, {.steps = steps, .product = output});
  context.show(outcome);
  Words options;
  Words files;
  const Words& argv = steps.front().argv;
  for (size_t i = 1; i < argv.size(); ++i) {
    if (is_one_of(argv[i], {"-o", "--host-ccbin"})) {
      ++i;
    } else if (is_file(argv[i]) || starts_with_any(argv[i], {"-l", "-L"})) {
      files.push_back(argv[i]);
    } else if (!starts_with_any(
                   argv[i], {"--arch=", "--register-link-binaries=", "-nvvmpath=", "-cpu-arch=", "-m64"})) {
      options.push_back(argv[i]);
    }
  }
  const Digest result =
      outcome.status == 0 && is_file(output) ? context.store.put(MappedFile(output).bytes()) : "";
  context.add_records(event(protocol::kDeviceLink, {output, result, join(images_of(steps))}, options));
  const Flags flags = parse_flags(Driver::host, files, context.folder);
  InputNotes inputs(context);
  for (const Flag& flag : flags) {
    const std::string file = flag.kind == FlagKind::library ? find_archive(flags, flag.value) : flag.value;
    if (flag.kind != FlagKind::library_folder && !file.empty()) inputs.add(file, "");
  }
  return outcome.status;
}

int run_link(Context& context, const Step& step, bool direct) {
  const Words command = direct ? step.argv : linker_command(context, step);
  const Flags flags = parse_linker_flags(command, context.folder);
  Words argv = step.argv;
  append(argv, direct ? Words{"-t", "-t"} : Words{"-Wl,-t,-t"});  // twice, for GNU ld to name members
  const Flag* named = find_flag(flags, "-o");
  const fs::path output = named != nullptr ? fs::path(named->value) : context.folder / "a.out";
  Outcome outcome = run_or_replay(context, {.steps = {{argv, step.program}}, .product = output});

  Record head = {output, "", ""};
  if (outcome.status == 0 && is_file(output)) {
    const MappedFile linked(output);
    head = {output, digest_of(linked.bytes()), digest_of_program(linked.bytes(), output.native())};
  }
  context.add_records(event(protocol::kLink, head, command));
  InputNotes inputs(context);
  for (std::string* text : {&outcome.output, &outcome.errors}) {
    std::string rest;
    for (const std::string& line : lines_of(*text)) {
      if (const auto input = traced_input(line)) {
        inputs.add(input->first, input->second);
      } else if (!is_within(line, context.temporary)) {  // an object of link-time optimisation, gone by now
        rest += line + "\n";
      }
    }
    *text = rest;
  }
  for (const Flag& flag : flags) {
    if (takes_script(flag.name) && is_file(flag.value)) {
      context.add_records(event(protocol::kScript, {context.store.put(read_file(flag.value))}));
    }
  }
  context.show(outcome);
  return outcome.status;
}

int run_archiver(Context& context, const Step& step) {
  const fs::path trace = context.temporary / "trace";
  const Outcome outcome = run(step.argv, {{protocol::kTrace, trace}}, {}, step.program);
  context.show(outcome);
  for (const std::string& file : take_trace(trace, context.temporary).written) {
    if (is_file(file) && classify(MappedFile(file).bytes()) == FileKind::archive) {
      context.add_records(event(protocol::kArchive, {file, context.store.put(MappedFile(file).bytes())}));
    }
  }
  return outcome.status;
}

}  // namespace sb
