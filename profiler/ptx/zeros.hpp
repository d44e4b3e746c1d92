#pragma once

#include <cstdint>
#include <cstdlib>
#include <memory>
#include <new>
#include <span>

namespace spatter::ptx {

/// Bytes that start as zeros. The pages of a large block take no memory until they are written.
class Zeros {
 public:
  Zeros() = default;
  /// `alignment` is a power of two.
  explicit Zeros(std::size_t size, std::size_t alignment = 1)
      : block_(static_cast<std::uint8_t*>(std::calloc(size + alignment, 1))) {
    if (!block_) throw std::bad_alloc();
    bytes_ = {block_.get() + (-reinterpret_cast<std::uintptr_t>(block_.get()) & (alignment - 1)),
              size};
  }

  std::span<std::uint8_t> bytes() const { return bytes_; }

 private:
  struct Free {
    void operator()(void* block) const { std::free(block); }
  };

  std::unique_ptr<std::uint8_t, Free> block_;
  std::span<std::uint8_t> bytes_;
};

}  // namespace spatter::ptx
