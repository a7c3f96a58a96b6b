// The options on a linker's command line, in one spelling, with where their effects show.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "support/text.hpp"

namespace sb::compare {

/// Where to look for what an option did. Any other value is the name of a property or section of the final
/// file.
namespace shows {
inline constexpr std::string_view kNowhere = "nowhere";  ///< it changes no output, or only the layout
inline constexpr std::string_view kInSymbols = "symbols";
inline constexpr std::string_view kInCode = "code";  ///< or anywhere: every unknown option is one of these
}  // namespace shows

/// Maps each option, as one would pass it ("-z now", "--hash-style=gnu"), to where it shows. Left out are the
/// inputs, the options that find or select them, and those that set the SONAME and the run path. The names of
/// scripts are left out too. A linker other than GNU ld appears as "-fuse-ld=NAME".
std::map<std::string, std::string_view> link_options(const Words& linker_argv);

}  // namespace sb::compare
