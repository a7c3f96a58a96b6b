// The library that every process of a recorded build loads. It notes process starts and file accesses,
// refuses writes outside the build's copy, and hands compilers, linkers and archivers to the wrapper.
//
// It runs inside other people's programs, and in children of vfork: it uses the C library alone, keeps
// errno, and holds no descriptor that a shell could close.
#pragma once

#include <dlfcn.h>

#include <array>
#include <climits>
#include <initializer_list>

#include "record/protocol.hpp"

/// Defines a function of the C library under a private C++ name, so that its declaration there cannot clash.
#define SB_HOOK(result, name, parameters)                                                         \
  extern "C" __attribute__((visibility("default"))) result hook_##name parameters __asm__(#name); \
  extern "C" result hook_##name parameters

/// The function that a hook hides.
#define SB_NEXT(name)                                                                              \
  ([] {                                                                                            \
    static decltype(&hook_##name) next = nullptr;                                                  \
    if (next == nullptr) next = reinterpret_cast<decltype(&hook_##name)>(dlsym(RTLD_NEXT, #name)); \
    return next;                                                                                   \
  }())

namespace sb::preload {

using Path = std::array<char, PATH_MAX>;
using Number = std::array<char, 24>;

struct State {
  bool active = false;
  bool inside = false;        ///< beneath the wrapper
  bool frozen_clock = false;  ///< this is `date`
  bool is_nvcc = false;
  const char* events = nullptr;
  const char* mirror = nullptr;
  const char* root = nullptr;
  const char* writable = nullptr;
  int trace = -1;
  std::array<char*, 16> variables{};  ///< NAME=VALUE of the recorder's own, ended by null
};

extern State state;

Number number(long value);
const char* base_name(const char* path);
bool is_within(const char* path, const char* folder);

/// Adds a record to the events, with this process's id after the tag and the null-ended `more` last.
void note(const char* tag, std::initializer_list<const char*> fields, char* const* more = nullptr);
/// Adds a record to the trace, if there is one.
void trace(const char* tag, const char* path);
/// Adds this program to the trace; `name` is its argv[0].
void trace_program(const char* executable, const char* name);

}  // namespace sb::preload
