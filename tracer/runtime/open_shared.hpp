#pragma once

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>

namespace spatter::tracer {
namespace {

// Maps the SharedMemory that `variable` names, or returns null. It starts with a `Header`.
template <class Header>
Header* open_shared(const char* variable, std::uint64_t magic) {
  const char* setting = std::getenv(variable);
  if (setting == nullptr) return nullptr;
  char* path = nullptr;
  const std::uint64_t token = std::strtoull(setting, &path, 10);
  const int file = *path == ':' ? open(path + 1, O_RDWR | O_CLOEXEC | O_NONBLOCK | O_NOCTTY) : -1;
  if (file < 0) return nullptr;
  struct {
    std::uint64_t magic, token, bytes;
  } start{};
  void* memory = MAP_FAILED;
  if (pread(file, &start, sizeof start, 0) == sizeof start && start.magic == magic &&
      start.token == token) {
    memory = mmap(nullptr, start.bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  }
  close(file);
  if (memory == MAP_FAILED) return nullptr;
  madvise(memory, start.bytes, MADV_DONTDUMP);
  return static_cast<Header*>(memory);
}

}  // namespace
}  // namespace spatter::tracer
