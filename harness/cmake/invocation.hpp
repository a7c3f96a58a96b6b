// CMake's command lines.
#pragma once

#include "pipeline/settings.hpp"

namespace sb {

/// $CMAKE, or `cmake` from the PATH. Throws Error if it is missing.
fs::path cmake_program();

/// The generator to name with -G: the user's; none where a preset or $CMAKE_GENERATOR chooses; else Ninja,
/// which is faster than make, unless it is missing or the project leans on make's variables.
std::string choose_generator(const Settings& settings);

/// Arguments are spelled as the user's own tree has them; the build folder is kCMakeBuildFolder.
Words configure_command(const Settings& settings, const std::string& generator);
/// Goes on after a failed step, so that one run shows every fault.
Words build_command(const Settings& settings, const Words& targets, bool is_ninja);

}  // namespace sb
