#include "pipeline/site.hpp"

#include "model/build.hpp"
#include "pipeline/progress.hpp"

namespace sb {
namespace {

// `word` with each mention of `folder` led into the mirror.
std::string led_into(const fs::path& mirror, const std::string& word, const std::string& folder) {
  std::string result;
  size_t done = 0;
  for (size_t at = 0; (at = word.find(folder, at)) != std::string::npos; at += folder.size()) {
    const std::string_view before = std::string_view(word).substr(0, at);
    const size_t start = before.find_last_of(" =,:;\"'") + 1;
    const bool begins = start == at || (word[start] == '-' && !contains(before.substr(start), "/"));
    if (!begins || !contains(std::string_view("/ ,:;\"'\0", 8), std::string(1, word[at + folder.size()])))
      continue;
    result += word.substr(done, at - done) + mirror.native();
    done = at;
  }
  return result + word.substr(done);
}

}  // namespace

Site::Site(Settings given)
    : settings(with_defaults(std::move(given))), workspace(settings.work_folder), store(workspace.store()) {}

fs::path Site::mirror(Copy copy) const { return workspace.run() / std::string(1, static_cast<char>(copy)); }

Recorder Site::recorder(Copy copy) const {
  return Recorder({mirror(copy), settings.root, workspace.library(), workspace.store(), settings.reuse,
                   settings.jobs, needs_tmp});
}

Recorder Site::prepare(Copy copy, const MirrorPlan& plan, const Overlay& overlay) const {
  make_mirror(mirror(copy), plan, overlay);
  return recorder(copy);
}

Job Site::job(Copy copy, const Words& argv, const fs::path& folder) const {
  const fs::path top = mirror(copy);
  Job job{.folder = top / folder.relative_path(),
          .inherited = &workspace.lock(),
          .timeout = settings.timeout,
          .cancelled = &cancelled};
  for (std::string word : argv) {
    for (const fs::path& tree :
         {settings.root, settings.reference_folder, settings.cmake_folder, kCMakeBuildFolder.parent_path()}) {
      if (!tree.empty()) word = led_into(top, word, tree);
    }
    job.argv.push_back(word);
  }
  if (copy != Copy::reference) job.unset = settings.hidden_from_cmake;
  if (copy == Copy::scout) return job;
  job.on_line = [this, copy, top](std::string_view line) {
    show_build_line(copy == Copy::reference ? "reference" : "cmake", replace_all(line, top.native(), ""),
                    settings.verbose);
  };
  return job;
}

}  // namespace sb
