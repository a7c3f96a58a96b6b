// Taking the spelling of paths out of a compile.
//
// make says `src/a.cu -Iinc` in one copy of the tree; CMake says `/other/copy/cmake/../src/a.cu`. The
// spelling reaches __FILE__, and through its length the instructions; it reaches line tables, module ids and
// the names of static kernels. So both sides compile with absolute, resolved paths, and every place where a
// path could enter the output is given one fixed name. The same files are read, in the same order, as without
// this.
#pragma once

#include "record/wrapper/plan.hpp"

namespace sb {

class Respeller {
 public:
  Respeller(const Context& context, const Unit& unit);

  /// The two builds generate a header in different places, and only a compile shows that it reads one.
  void note_generated_among(const Words& files_read);
  [[nodiscard]] bool has_generated() const { return !generated_.empty(); }
  /// Whether `bytes` hold the path of such a header, as it was spelled before it was noted.
  [[nodiscard]] bool names_generated(std::string_view bytes) const;

  [[nodiscard]] Step step(const Step& original) const;
  /// The preprocessor's output, with the fixed names in its line markers.
  [[nodiscard]] std::string line_markers(std::string_view text) const;
  /// A tool's messages, with real paths again.
  [[nodiscard]] Outcome messages(Outcome outcome) const;

 private:
  [[nodiscard]] Words host_arguments(const Step& step) const;
  [[nodiscard]] std::string device_argument(const std::string& before, const std::string& word) const;

  struct Generated {
    std::string real, mapped, fixed;
  };

  const Context& context_;
  std::vector<Generated> generated_;
  const Unit& unit_;
  std::string source_name_, source_identity_;
  std::vector<std::pair<std::string, std::string>> prefixes_;  // the most particular first
};

}  // namespace sb
