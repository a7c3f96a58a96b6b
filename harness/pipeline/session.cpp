#include "pipeline/session.hpp"

#include <utility>

#include "cmake/invocation.hpp"
#include "cmake/selection.hpp"
#include "pipeline/progress.hpp"
#include "pipeline/soundness.hpp"
#include "pipeline/widening.hpp"
#include "support/error.hpp"

namespace sb {

Session::Session(Settings settings) : site_(std::move(settings)) {
  catch_stop_signals();
  cmake_program();
  generator_ = choose_generator(settings_);
  plan_.root = settings_.root;
  for (const fs::path& folder : {settings_.reference_folder, settings_.cmake_folder}) {
    if (fs::is_directory(folder)) plan_.trees.insert(folder);
  }
  plan_.omitted = {site_.workspace.store(), site_.workspace.run().parent_path()};
  std::erase_if(plan_.omitted, [&](const fs::path& own) { return !is_within(own, settings_.root); });
}

Session::~Session() {
  site_.cancelled = true;
  configurer_.stop();
  clear_progress();
  try {
    // A tenth is left free, so that the next runs need not trim again.
    if (site_.workspace.sweep() && site_.store.may_exceed(settings_.cache_limit))
      site_.store.trim(settings_.cache_limit / 10 * 9);
  } catch (const std::exception& error) {
    announce(sprint("cannot trim the cache: {}", error.what()));
  }
}

ConfigureRequest Session::request_for(const Overlay& overlay) const {
  Words argv = configure_command(settings_, generator_);
  for (const std::string& define : more_defines_) argv.push_back("-D" + define);
  return {plan_, overlay, argv};
}

void Session::configure_ahead(const Preamble& preamble) {
  if (settings_.jobs == 1) return;
  const ConfigureRequest plain = request_for({});
  std::optional<ConfigureRequest> guess;
  if (settings_.reuse) {
    guess_key_ =
        digest_of(encode({preamble ? "generated" : "given", settings_.root, settings_.reference_folder},
                         settings_.reference_command) +
                  encode(plain.argv));
    guess = recall_request(site_.store, guess_key_);
  }
  if (guess || !preamble) {
    configurer_.start(guess.value_or(plain));
  } else if (settings_.reuse) {
    configurer_.warm_up(plain.argv, preamble);
  }
}

void Session::add_defines(const Words& defines) { append(more_defines_, defines); }

// Whether the build must run again, in a copy that has room for what it tried.
bool Session::widen(const Recording& recording) {
  const bool opens_tmp = wants_tmp(recording, settings_.root) && !site_.needs_tmp.exchange(true);
  const MirrorPlan before = std::exchange(plan_, widened(plan_, recording, site_.workspace.run()));
  return (opens_tmp || plan_ != before) && widenings_left_-- > 0;
}

Assembly Session::assembled(Copy copy, const Recording& recording, const Outcome& outcome) const {
  const bool is_reference = copy == Copy::reference;
  require_complete(recording, is_reference ? "the reference" : "the CMake project");
  Assembly assembly{recording, site_.store, changed_files(site_.mirror(copy))};
  Build& build = assembly.build;
  build.command = is_reference ? settings_.reference_command : Words{"cmake", "--build", "."};
  build.folder = is_reference ? settings_.reference_folder : kCMakeBuildFolder;
  build.root = settings_.root;
  build.mirror = site_.mirror(copy);
  build.status = outcome.status;
  build.output = assembly.plain_text(outcome.output);
  require_room(build, site_.workspace.folder());
  assemble(assembly);
  return assembly;
}

std::optional<Build> Session::try_reference(unsigned jobs) {
  const Recorder recorder = site_.prepare(Copy::reference, plan_, {});
  const Outcome outcome =
      recorder.run(site_.job(Copy::reference, settings_.reference_command, settings_.reference_folder),
                   sprint("-B -j{}", jobs));
  const Recording recording = recorder.recording();
  if (widen(recording)) return std::nullopt;
  Assembly assembly = assembled(Copy::reference, recording, outcome);
  require_sound_reference(assembly);
  // CMake must not borrow what an earlier run of the reference left in the user's tree.
  for (const std::string& file : recording.made_anew) {
    const fs::path original = assembly.plain(file);
    if (original == file || assembly.is_temporary(file)) continue;
    made_by_reference_.insert(original);
    if (is_entry(original)) plan_.omitted.insert(original);
  }
  return std::move(assembly.build);
}

const Build& Session::reference() {
  if (!reference_) announce("building the reference: " + shell_join(settings_.reference_command));
  for (unsigned jobs = settings_.jobs; !reference_;) {
    try {
      reference_ = try_reference(jobs);
    } catch (const Error& error) {
      if (jobs == 1 || !is_one_of(error.code, {"reference-failed", "no-product"})) throw;
      announce("the reference failed in parallel; trying it serially");
      jobs = 1;
    }
  }

  return *reference_;
}

std::optional<CMakeRun> Session::try_cmake(const Overlay& overlay) {
  const ConfigureRequest request = request_for(overlay);
  if (!guess_key_.empty())
    remember_request(site_.store, std::exchange(guess_key_, ""), request, made_by_reference_);
  const Configured configured = configurer_.take(request);
  const fs::path folder = site_.mirror(Copy::cmake) / kCMakeBuildFolder.relative_path();
  CMakeRun run{.configured = configured.outcome.status == 0,
               .targets = read_targets(folder, site_.mirror(Copy::cmake))};
  Outcome outcome = configured.outcome;
  if (run.configured) {
    const Words targets = reference_ && settings_.targets.empty() ? select_targets(*reference_, run.targets)
                                                                  : settings_.targets;
    const Words argv = build_command(settings_, targets, is_present(folder / "build.ninja"));
    outcome = configured.recorder.run(site_.job(Copy::cmake, argv, kCMakeBuildFolder));
  }
  // Some projects suit only CMake's own default, which is make.
  if (outcome.status != 0 && generator_ != settings_.generator && contains(outcome.output, "ninja: error")) {
    generator_ = settings_.generator;
    return std::nullopt;
  }
  const Recording recording = configured.recorder.recording();
  if (widen(recording)) return std::nullopt;
  Assembly assembly = assembled(Copy::cmake, recording, outcome);
  if (reference_ && outcome.status == 0) require_explained(assembly, "the CMake project");
  run.build = std::move(assembly.build);
  return run;
}

std::optional<Content> Session::recompile(const Compile& original, Driver driver, const Flags& flags) {
  const Build& build = reference();
  const Call& call = build.calls[original.call];
  const fs::path output = site_.mirror(Copy::reference) / "samebuild/recompiled";
  Words argv = {driver == Driver::nvcc ? call.program : call.host_compiler};
  for (Flag flag : flags) {
    const bool is_mode = flag.kind == FlagKind::mode && original.kind == FileKind::object;
    const bool is_for_link =
        flag.kind == FlagKind::link || flag.kind == FlagKind::library || flag.reader == Reader::linker;
    if (is_mode || is_for_link || flag.kind == FlagKind::input || flag.kind == FlagKind::output ||
        flag.kind == FlagKind::dependency || flag.kind == FlagKind::language) {
      continue;
    }
    if (is_within(flag.value, kCMakeBuildFolder)) {
      flag.value = site_.mirror(Copy::cmake).native() + flag.value;
    } else if (flag.kind == FlagKind::include_folder || flag.kind == FlagKind::forced_include) {
      flag.value = flag.value.starts_with('/') ? build.on_disk(flag.value).native() : flag.value;
    }
    append(argv, spell(flag, driver));
  }
  if (original.kind == FileKind::object) argv.emplace_back("-c");
  const std::map<Language, std::string> languages = {
      {Language::c, "c"}, {Language::cxx, "c++"}, {Language::cuda, "cu"}};
  if (languages.contains(original.language)) append(argv, Words{"-x", languages.at(original.language)});
  append(argv, Words{build.on_disk(original.source), "-o", output});
  Job compile = site_.job(Copy::reference, argv, call.folder);
  compile.environment = {{"NVCC_PREPEND_FLAGS", ""}, {"NVCC_APPEND_FLAGS", ""}};  // `flags` has them already
  if (site_.recorder(Copy::reference).run(compile).status != 0) return std::nullopt;
  const Digest digest = site_.store.put(MappedFile(output).bytes());
  return Content{digest, site_.store.file_of(digest), 0, fs::file_size(output)};
}

CMakeRun Session::build_cmake(const Overlay& overlay) {
  if (!settings_.reference_folder.empty()) reference();
  for (;;) {
    if (std::optional<CMakeRun> run = try_cmake(overlay)) return std::move(*run);
  }
}

}  // namespace sb
