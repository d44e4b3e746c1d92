#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace spatter::tracer {

/// Zeroed memory that child processes can map, with open_shared() of runtime/open_shared.hpp. It
/// has no name, so nothing is left behind however the run ends, and its pages exist only once they
/// are written.
class SharedMemory {
 public:
  explicit SharedMemory(std::uint64_t bytes);
  SharedMemory(const SharedMemory&) = delete;
  SharedMemory& operator=(const SharedMemory&) = delete;
  ~SharedMemory();

  std::span<char> bytes() const { return bytes_; }
  /// Keeps a rank on another node from taking some other file for this one.
  std::uint64_t token() const { return token_; }
  /// "TOKEN:PATH", for an environment variable: launchers and scripts close inherited descriptors.
  std::string setting() const;

 private:
  int file_;
  std::uint64_t token_;
  std::span<char> bytes_;
};

}  // namespace spatter::tracer
