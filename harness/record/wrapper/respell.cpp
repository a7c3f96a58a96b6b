#include "record/wrapper/respell.hpp"

namespace sb {
namespace {

constexpr const char* kTreeName = "/samebuild/tree/";

// As the preprocessor writes a path between quotes.
std::string escaped(std::string_view path) {
  return replace_all(replace_all(path, "\\", "\\\\"), "\"", "\\\"");
}

}  // namespace

Respeller::Respeller(const Context& context, const Unit& unit)
    : context_(context), unit_(unit), source_name_("/samebuild/source/" + unit.source.filename().native()) {
  // nvcc hashes this path into the module id, which must tell two files of one name apart.
  const Digest content = is_present(unit.source) ? digest_of_file(unit.source) : "";
  source_identity_ = sprint("/samebuild/{}/{}", content, unit.source.filename().string());
  prefixes_ = {{unit.source, source_name_},
               {unit.temporary, "/samebuild/tmp"},
               {context.mirror.native() + context.root.native() + "/", kTreeName},
               {context.mirror.native() + "/", "/"},
               {context.root.native() + "/", kTreeName}};
}

void Respeller::note_generated_among(const Words& files_read) {
  generated_.clear();
  for (const std::string& file : files_read) {
    if (file == unit_.source || !file.starts_with(context_.mirror.native()) || !context_.was_written(file))
      continue;
    const auto prefix =
        std::ranges::find_if(prefixes_, [&](const auto& each) { return file.starts_with(each.first); });
    generated_.push_back({file, prefix->second + file.substr(prefix->first.size()),
                          "/samebuild/generated/" + fs::path(file).filename().native()});
  }
}

bool Respeller::names_generated(std::string_view bytes) const {
  return std::ranges::any_of(generated_,
                             [&](const Generated& header) { return contains(bytes, header.mapped); });
}

Words Respeller::host_arguments(const Step& step) const {
  Words words = {step.argv[0]};
  for (const Argument& argument : arguments_of(context_, step)) {
    if (argument.is(FlagKind::dependency)) continue;
    if (argument.is(FlagKind::define)) {
      for (const std::string& word : argument.words)
        words.push_back(replace_all(word, context_.mirror.native(), ""));
    } else if (argument.is(FlagKind::input) || argument.is(FlagKind::output) ||
               argument.is(FlagKind::include_folder) || argument.is(FlagKind::forced_include)) {
      append(words, spell(argument.flags[0], Driver::host));
    } else {
      append(words, argument.words);
    }
  }
  // The last map that fits is the one that holds.
  for (auto prefix = prefixes_.rbegin(); prefix != prefixes_.rend(); ++prefix) {
    words.push_back(sprint("-ffile-prefix-map={}={}", prefix->first, prefix->second));
  }
  for (const Generated& header : generated_)
    words.push_back(sprint("-ffile-prefix-map={}={}", header.real, header.fixed));
  return words;
}

std::string Respeller::device_argument(const std::string& before, const std::string& word) const {
  if (before == "--orig_src_file_name") return source_name_;
  if (before == "--orig_src_path_name") return source_identity_;
  if (word.starts_with("--ident=")) return "--ident=" + source_name_;
  if (before == "-o") return resolve_folder_of(word, context_.folder);
  if (word.starts_with("--create="))
    return "--create=" + resolve_folder_of(word.substr(9), context_.folder).native();
  return word;
}

Step Respeller::step(const Step& original) const {
  if (is_host_step(original)) return {host_arguments(original), original.program};
  Step step = original;
  for (size_t i = 1; i < step.argv.size(); ++i)
    step.argv[i] = device_argument(original.argv[i - 1], original.argv[i]);
  return step;
}

std::string Respeller::line_markers(std::string_view text) const {
  std::vector<std::pair<std::string, std::string>> prefixes;
  for (const auto& [from, to] : prefixes_) prefixes.emplace_back(escaped(from), escaped(to));
  std::string result;
  result.reserve(text.size());
  while (!text.empty()) {
    std::string_view line = text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
    text.remove_prefix(line.size());
    const size_t path = line.starts_with("# ") ? line.find('"') + 1 : 0;
    if (path > 0 && line.ends_with("//\"\n")) continue;  // gcc -g names its working folder so
    for (const auto& [from, to] : prefixes) {
      if (path == 0 || !line.substr(path).starts_with(from)) continue;
      result.append(line.substr(0, path)).append(to);
      line.remove_prefix(path + from.size());
      break;
    }
    result += line;
  }
  for (const Generated& header : generated_) {
    result = replace_all(result, sprint("\"{}\"", escaped(header.mapped)),
                         sprint("\"{}\"", escaped(header.fixed)));
  }
  return result;
}

Outcome Respeller::messages(Outcome outcome) const {
  for (std::string* text : {&outcome.output, &outcome.errors}) {
    for (const Generated& header : generated_) *text = replace_all(*text, header.fixed, header.real);
    *text = replace_all(*text, source_name_, unit_.source.native());
    *text = replace_all(*text, source_identity_, unit_.source.native());
    *text = replace_all(*text, kTreeName, context_.mirror.native() + context_.root.native() + "/");
  }
  return outcome;
}

}  // namespace sb
