// Runs commands in one copy of the tree, under the recorder.
#pragma once

#include "record/recording.hpp"
#include "record/supervise.hpp"

namespace sb {

struct RecorderSetup {
  fs::path mirror;   ///< the folder that stands for `/`
  fs::path root;     ///< the user's tree
  fs::path library;  ///< the preloaded library, by a path with no space or colon
  fs::path store;
  bool reuse = true;
  unsigned jobs = 1;
  bool needs_tmp = false;  ///< the build writes to /tmp by name, though the user's tree lies there too
};

/// Within /tmp, the folder that holds `root`; empty if it lies elsewhere.
fs::path top_folder_in_tmp(const fs::path& root);

class Recorder {
 public:
  /// Starts an empty recording.
  explicit Recorder(RecorderSetup setup);

  /// Runs `job` with the recorder's variables and sandbox. `make_flags` is added to MAKEFLAGS.
  [[nodiscard]] Outcome run(Job job, const std::string& make_flags = "") const;
  /// All that has been recorded so far.
  [[nodiscard]] Recording recording() const;

 private:
  [[nodiscard]] fs::path events_file() const { return setup_.mirror / "samebuild/events"; }
  [[nodiscard]] Environment environment(const fs::path& folder, const std::string& make_flags) const;

  RecorderSetup setup_;
  std::string writable_;
  Descriptor sandbox_;
};

}  // namespace sb
