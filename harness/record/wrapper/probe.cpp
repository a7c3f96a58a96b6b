#include "record/wrapper/probe.hpp"

#include <unistd.h>

#include <csignal>

#include "record/protocol.hpp"
#include "record/tools.hpp"
#include "record/wrapper/plan.hpp"
#include "record/wrapper/replay.hpp"

namespace sb {
namespace {

// CMake makes up a folder and a target name for each test.
Spellings probe_spellings(const Context& context) {
  Spellings spellings;
  spellings.add(context.folder, "<samebuild:probe>");
  spellings.add(context.mirror, "<samebuild:mirror>");
  const std::string command = join(context.argv);
  if (const size_t name = command.find("cmTC_"); name != std::string::npos) {
    spellings.add(command.substr(name, std::string_view("cmTC_12345").size()), "<samebuild:target>");
  }
  return spellings;
}

// nvcc fails on this, after it has printed its folders.
bool asks_for_toolkit(const Context& context) { return has(context.argv, "__cmake_determine_cuda"); }

// CMake reads the steps that `nvcc -v` prints, and strings in the result that depend on nvcc's macros alone.
// The plan has the first, and the host compiler makes the second without reading CUDA's headers.
int imitate_identification(Context& context) {
  const std::optional<Plan> plan = plan_nvcc(context);
  if (!plan || plan->units.size() != 1 || plan->units[0].steps.empty()) return 1;
  const Words& preprocessing = plan->units[0].steps[0].argv;
  Words argv;
  for (size_t i = 0; i < preprocessing.size(); ++i) {
    if (is_one_of(preprocessing[i], {"-include", "-o"})) {
      ++i;
    } else {
      argv.push_back(preprocessing[i] == "-E" ? "-c" : preprocessing[i]);
    }
  }
  return run(argv).status;
}

}  // namespace

bool is_probe(const Context& context) {
  return is_in_probe_folder(context.folder.native()) || asks_for_toolkit(context);
}

int run_probe(Context& context) {
  const Tool tool = tool_named(context.executable.filename().native());
  if (!context.reuse || (tool != Tool::nvcc && tool != Tool::compiler)) context.run_unchanged();
  const bool is_nvcc = tool == Tool::nvcc;
  const bool identifies = is_nvcc && context.folder.filename() == "CompilerIdCUDA";
  const bool is_scout = !variable(protocol::kScout).empty();
  if (is_scout && identifies) return imitate_identification(context);

  Task task{.steps = {{context.argv, context.executable}},
            .environment_key =
                context.environment_key(is_nvcc ? Context::Readers::nvcc : Context::Readers::host_tools),
            .spellings = probe_spellings(context)};
  const bool asks = asks_for_toolkit(context);
  Descriptor slot;
  task.before_running = [&] {
    if (identifies) overwrite(context.mirror.native() + protocol::kIdentifying, "");
    if (is_nvcc && !asks) slot = context.take_slot();
  };
  // nvcc then compiles for several architectures at once. Should that fail, only the scout has failed.
  if (is_scout && is_nvcc && has(context.argv, "-c"))
    task.environment["NVCC_APPEND_FLAGS"] =
        sprint("{} --threads {}", variable("NVCC_APPEND_FLAGS"), context.jobs);
  if (identifies) task.leftovers = context.folder / "tmp";
  if (asks) task.is_repeatable = [](const Outcome& answer) { return contains(answer.errors, "#$ TOP="); };
  const Outcome outcome = run_or_replay(context, std::move(task));
  // The scout's work is done, and the rest of the project is not to run twice. Its session is its own.
  if (is_scout && is_nvcc && !asks) kill(getsid(0), SIGKILL);
  context.show(outcome);
  return outcome.status;
}

}  // namespace sb
