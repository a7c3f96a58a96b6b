// What a traced tool is made of, so that a replay notices when another would run in its place.
#include <fcntl.h>
#include <link.h>
#include <sys/auxv.h>
#include <unistd.h>

#include <bit>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "record/preload/recorder.hpp"

namespace sb::preload {
namespace {

// exec searches PATH inside the C library, where no hook sees it.
void trace_search(const char* name) {
  for (const char* folder = getenv("PATH"); folder != nullptr;) {
    const auto length = static_cast<int>(strcspn(folder, ":"));
    Path place;
    (void)snprintf(place.data(), place.size(), "%.*s%s%s", length, folder, length == 0 ? "" : "/", name);
    if (faccessat(AT_FDCWD, place.data(), F_OK, 0) == 0) return;
    trace(protocol::kMiss, place.data());
    folder = folder[length] == 0 ? nullptr : folder + length + 1;
  }
}

// Again at the end, for plugins.
__attribute__((destructor)) void trace_libraries() {
  const auto visit = [](dl_phdr_info* library, size_t /*size*/, void* /*data*/) {
    const char* path = library->dlpi_name;
    if (strchr(path, '/') != nullptr && strcmp(base_name(path), protocol::kLibraryName) != 0)
      trace(protocol::kStart, path);
    return 0;
  };
  if (state.trace >= 0) dl_iterate_phdr(visit, nullptr);
}

}  // namespace

void trace_program(const char* executable, const char* name) {
  trace(protocol::kStart, executable);
  trace(protocol::kStart, std::bit_cast<const char*>(getauxval(AT_EXECFN)));  // a link, or a script
  if (name != nullptr && strchr(name, '/') == nullptr) trace_search(name);
  trace_libraries();
}

}  // namespace sb::preload
