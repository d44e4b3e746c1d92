#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <new>

#include "geometry.hpp"

namespace abc {

/// Arrays that one loop uses together. Each allocation starts in the group's next bank.
/// A copy is the same group; it may be used from several threads, and may die before its arrays.
class group {
 public:
  explicit group(abc::geometry banks = abc::geometry::host())
      : geometry_(banks), members_(std::make_shared<std::atomic<std::size_t>>(0)) {}
  // Declared so that a move copies, and leaves a working group behind.
  group(const group&) = default;
  group& operator=(const group&) = default;
  ~group() = default;

  const abc::geometry& geometry() const noexcept { return geometry_; }
  /// Allocations made so far.
  std::size_t size() const noexcept { return *members_; }

  /// Uninitialised room for `count` objects. Where `alignment` is larger than a cell, it wins over
  /// the bank.
  void* allocate(std::size_t count, std::size_t object_bytes, std::size_t alignment) {
    const std::size_t margin = sizeof(void*) + geometry_.period() + alignment;
    if (count > (PTRDIFF_MAX - margin) / object_bytes) throw std::bad_array_new_length();
    void* const block = ::operator new(count* object_bytes + margin);
    char* start = static_cast<char*>(block) + sizeof(void*);
    start += geometry_.padding_to(address_of(start), geometry_.assigned_bank(++*members_));
    start += (alignment - address_of(start) % alignment) % alignment;
    std::memcpy(start - sizeof(void*), static_cast<const void*>(&block), sizeof(void*));
    return start;
  }

  /// Frees what any group allocated.
  static void deallocate(void* start) noexcept {
    if (start == nullptr) return;
    void* block = nullptr;
    std::memcpy(static_cast<void*>(&block), static_cast<char*>(start) - sizeof(void*),
                sizeof(void*));
    ::operator delete(block);
  }

 private:
  static std::uintptr_t address_of(const char* at) { return reinterpret_cast<std::uintptr_t>(at); }

  abc::geometry geometry_;
  std::shared_ptr<std::atomic<std::size_t>> members_;
};

}  // namespace abc
