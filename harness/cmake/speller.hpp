// Paths and text as CMake gives them, spelled as in the model.
#pragma once

#include "model/build.hpp"

namespace sb {

class Speller {
 public:
  explicit Speller(const fs::path& mirror) : mirror_(mirror.native()) {}

  [[nodiscard]] std::string text(std::string_view real) const { return replace_all(real, mirror_, ""); }
  [[nodiscard]] fs::path path(const std::string& name, const fs::path& base) const {
    return text(resolve_folder_of(name, base).native());
  }
  /// Whether a file is the project's, as against CMake's or a generated one.
  [[nodiscard]] bool is_own(const fs::path& real) const {
    return is_within(real, mirror_) && !is_within(text(real.native()), kCMakeBuildFolder);
  }

 private:
  std::string mirror_;
};

}  // namespace sb
