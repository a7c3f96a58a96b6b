#include "cmake/invocation.hpp"

#include "model/build.hpp"
#include "support/error.hpp"
#include "support/process.hpp"

namespace sb {

fs::path cmake_program() {
  const std::string name = variable("CMAKE").empty() ? "cmake" : variable("CMAKE");
  fs::path program = find_program(name);
  if (program.empty())
    throw Error("missing-tool", sprint("cannot find `{}`; install CMake, or name it in $CMAKE", name));
  return program;
}

std::string choose_generator(const Settings& settings) {
  if (!settings.generator.empty() || !settings.preset.empty() || !variable("CMAKE_GENERATOR").empty())
    return settings.generator;
  const fs::path top = settings.cmake_folder / "CMakeLists.txt";
  return find_program("ninja").empty() || (is_present(top) && contains(read_file(top), "$(")) ? "" : "Ninja";
}

Words configure_command(const Settings& settings, const std::string& generator) {
  Words argv = {cmake_program(), "-S", settings.cmake_folder, "-B", kCMakeBuildFolder};
  if (!generator.empty()) append(argv, Words{"-G", generator});
  if (!settings.preset.empty()) argv.push_back("--preset=" + settings.preset);
  if (!settings.toolchain.empty()) argv.push_back("-DCMAKE_TOOLCHAIN_FILE=" + settings.toolchain.native());
  for (const std::string& define : settings.defines) argv.push_back("-D" + define);
  return argv;
}

Words build_command(const Settings& settings, const Words& targets, bool is_ninja) {
  Words argv = {cmake_program(), "--build", kCMakeBuildFolder, "--parallel", std::to_string(settings.jobs)};
  for (const std::string& define : settings.defines) {
    const std::string value = define.substr(define.find('=') + 1);
    if (define.starts_with("CMAKE_BUILD_TYPE") && !value.empty()) append(argv, Words{"--config", value});
  }
  if (!targets.empty()) argv.emplace_back("--target");
  append(argv, targets);
  append(argv, is_ninja ? Words{"--", "-k", "0"} : Words{"--", "-k"});
  return argv;
}

}  // namespace sb
