#include "tracer/log/shared_memory.hpp"

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <chrono>
#include <system_error>

namespace spatter::tracer {

SharedMemory::SharedMemory(std::uint64_t bytes)
    : file_(memfd_create("spatter_trace", MFD_CLOEXEC)),
      token_(std::chrono::steady_clock::now().time_since_epoch().count()) {
  void* memory = MAP_FAILED;
  if (file_ >= 0 && ftruncate(file_, static_cast<off_t>(bytes)) == 0)
    memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file_, 0);
  if (memory == MAP_FAILED) {
    throw std::system_error(errno, std::generic_category(),
                            "cannot make room for the trace (try a lower --max-memory)");
  }
  bytes_ = {static_cast<char*>(memory), bytes};
}

SharedMemory::~SharedMemory() {
  munmap(bytes_.data(), bytes_.size());
  close(file_);
}

std::string SharedMemory::setting() const {
  return fmt::format("{}:/proc/{}/fd/{}", token_, getpid(), file_);
}

}  // namespace spatter::tracer
