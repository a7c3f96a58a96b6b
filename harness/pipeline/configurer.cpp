#include "pipeline/configurer.hpp"

#include <thread>
#include <utility>

#include "cmake/project.hpp"
#include "cmake/trace.hpp"
#include "model/build.hpp"
#include "record/protocol.hpp"
#include "support/error.hpp"

namespace sb {
namespace {

constexpr std::chrono::milliseconds kPause(10);

struct Begun {
  Words images;  // of the first CUDA compile
  bool host = false;
};

Begun compiles_begun(const fs::path& events) {
  Begun begun;
  for (const Record& record : is_present(events) ? decode(read_file(events)) : std::vector<Record>{}) {
    if (record[0] != protocol::kBegin) continue;
    if (begun.images.empty()) begun.images = fields_from(record, 2);
    begun.host = begun.host || record.size() == 2;
  }
  return begun;
}

Words files_read_by_cmake(const Recording& recording) {
  const auto cmake = std::ranges::find_if(
      recording.processes, [](const Process& process) { return process.name().starts_with("cmake"); });
  return cmake == recording.processes.end() ? Words{} : cmake->reads;
}

}  // namespace

void Configurer::start(ConfigureRequest guess) {
  guess_ = guess;
  ahead_ = std::async(std::launch::async, [this, guess = std::move(guess)] { return configure(guess); });
}

void Configurer::warm_up(Words argv, Preamble preamble) {
  warming_ = std::async(std::launch::async, [this, argv = std::move(argv), preamble = std::move(preamble)] {
    const auto configure_for = [&](const Words& images) {
      const Overlay project = {{site_.settings.cmake_folder / "CMakeLists.txt", preamble(images)}};
      (void)configure({{}, project, argv}, Tracing::nothing);
      return true;
    };
    for (bool cuda = false, host = false; !is_awaited_ && !(cuda && host);) {
      const Begun begun = compiles_begun(Recorder::events_file(site_.mirror(Copy::reference)));
      if (!cuda && !begun.images.empty()) {
        cuda = configure_for(begun.images);
      } else if (!host && (begun.host || cuda)) {  // a CUDA project often needs C++ to find its libraries
        host = configure_for({});
      } else {
        std::this_thread::sleep_for(host ? 5 * kPause : kPause);
      }
    }
  });
}

// Their errors are dropped: where one was no fault of the guess, the next configure meets it too.
void Configurer::stop() {
  is_awaited_ = true;
  if (ahead_.valid()) ahead_.wait();
  if (warming_.valid()) warming_.wait();
}

Configured Configurer::take(const ConfigureRequest& request) {
  stop();
  return std::exchange(guess_, std::nullopt) == request ? ahead_.get() : configure(request);
}

Configured Configurer::configure(const ConfigureRequest& request, Tracing tracing) const {
  Recorder recorder = site_.prepare(Copy::cmake, request.plan, request.overlay);
  const fs::path mirror = site_.mirror(Copy::cmake);
  request_targets(mirror / kCMakeBuildFolder.relative_path());
  const Words scripts = tracing == Tracing::scripts
                            ? script_names(mirror, {site_.settings.root, site_.settings.cmake_folder})
                            : Words{};
  Words argv = request.argv;
  if (tracing != Tracing::nothing) append(argv, trace_options(scripts));
  Outcome outcome = run_with_scout(recorder, site_.job(Copy::cmake, argv, kCMakeBuildFolder), request);
  if (!scripts.empty() && !is_trace_whole(mirror, scripts, files_read_by_cmake(recorder.recording())))
    return configure(request, Tracing::everything);
  return {std::move(recorder), std::move(outcome)};
}

// See record/wrapper/probe.hpp. The scout sets out only when nvcc's first test has to run.
Outcome Configurer::run_with_scout(const Recorder& recorder, const Job& job,
                                   const ConfigureRequest& request) const {
  if (site_.settings.jobs == 1 || !site_.settings.reuse) return recorder.run(job);
  std::atomic<bool> ended = false;
  std::future<Outcome> outcome = std::async(std::launch::async, [&] {
    const std::shared_ptr<void> at_end(nullptr, [&](void*) { ended = true; });
    return recorder.run(job);
  });
  while (!is_present(site_.mirror(Copy::cmake).native() + protocol::kIdentifying)) {
    if (outcome.wait_for(kPause) == std::future_status::ready) return outcome.get();
  }
  try {
    const Recorder own = site_.prepare(Copy::scout, request.plan, request.overlay);
    Job scout = site_.job(Copy::scout, request.argv, kCMakeBuildFolder.parent_path());
    scout.environment = {{protocol::kScout, "1"}};
    scout.cancelled = &ended;
    (void)own.run(scout);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): it was overtaken, or cannot run; nothing needs it
  }
  return outcome.get();
}

}  // namespace sb
