// Starting a program and reading what it prints.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "support/files.hpp"
#include "support/text.hpp"

namespace sb {

using Environment = std::map<std::string, std::string>;

Environment current_environment();
/// A variable of this process; empty if it is not set.
std::string variable(const char* name);
/// The program that a shell would start for `name`; empty if there is none.
fs::path find_program(const std::string& name);

/// Strings as exec takes them.
class ExecList {
 public:
  explicit ExecList(Words words);
  explicit ExecList(const Environment& environment);
  ExecList(const ExecList&) = delete;
  ExecList& operator=(const ExecList&) = delete;

  [[nodiscard]] char* const* get() const { return pointers_.data(); }

 private:
  Words words_;
  std::vector<char*> pointers_;
};

struct Outcome {
  int status = 0;  ///< as a shell reports it: 127 if it could not start, 128 + N after signal N
  std::string output, errors;

  /// Takes in the outcome of the next command.
  void add(const Outcome& next) {
    status = next.status;
    output += next.output;
    errors += next.errors;
  }
};

int status_of(int wait_status);

/// Runs `argv` to its end, with `more` added to the environment. `program` stands in for argv[0] if given.
Outcome run(const Words& argv, const Environment& more = {}, const fs::path& folder = {},
            const fs::path& program = {});

}  // namespace sb
