#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "profiler/ptx/memory_budget.hpp"
#include "profiler/ptx/origin.hpp"
#include "profiler/ptx/sparse_array.hpp"
#include "profiler/ptx/zeros.hpp"

namespace spatter::ptx {

/// The address space is cut into zones of 2 TiB. A buffer starts in the middle of its own, so a
/// stray index never lands in another, and no buffer's address is one that the host could use.
inline constexpr int kZoneBits = 41;
inline constexpr std::uint64_t kSharedBase = std::uint64_t{1} << kZoneBits;
inline constexpr std::uint64_t kLocalBase = std::uint64_t{2} << kZoneBits;
inline constexpr std::uint64_t kParameterBase = std::uint64_t{3} << kZoneBits;
inline constexpr std::uint64_t kFirstBufferZone = 4096;

/// The Buffer::number of the buffer that `address` would belong to.
constexpr std::uint64_t buffer_number(std::uint64_t address) {
  return (address >> kZoneBits) - kFirstBufferZone;
}

constexpr std::uint64_t buffer_address(std::uint64_t number) {
  return (2 * (kFirstBufferZone + number) + 1) << (kZoneBits - 1);
}

/// Bytes, and the origin of each.
struct Segment {
  std::vector<std::uint8_t> bytes;
  std::vector<Origin> origins;

  void assign(std::size_t size, std::uint8_t fill, Origin origin) {
    bytes.assign(size, fill);
    origins.assign(size, origin);
  }
};

/// A range of addresses that is contiguous on the host.
struct Extent {
  std::uint64_t begin = 0;
  std::uint64_t size = 0;
  std::uint8_t* bytes = nullptr;
  Origin* origins = nullptr;
};

/// One allocation of global or constant memory.
class Buffer {
 public:
  /// Until it is given contents it reads as zeros of `origin`, stores only what is written to it,
  /// and has no bounds but `size`.
  Buffer(std::size_t number, std::string name, Origin origin, std::optional<std::uint64_t> size,
         MemoryBudget& budget);

  /// Makes `contents` the whole of the buffer. Only before a kernel has used it.
  void give(std::vector<std::uint8_t> contents);
  /// The same with `size` zeros, which take no memory until they are written.
  void give_zeros(std::size_t size);
  /// The same with bytes that stay the caller's.
  void lend(std::span<std::uint8_t> contents);

  std::size_t number() const { return number_; }
  const std::string& name() const { return name_; }
  std::uint64_t address() const { return buffer_address(number_); }
  std::optional<std::uint64_t> size() const { return size_; }
  bool has_contents() const { return has_contents_; }
  /// What was given, as kernels have changed it.
  std::span<std::uint8_t> contents() { return contents_; }

  /// The extent that `address` lies in, unless that is out of bounds.
  Extent extent(std::uint64_t address, bool writing);

  bool is_constant = false;

 private:
  static constexpr std::uint64_t kPageBytes = 256;
  struct Page {
    std::array<std::uint8_t, kPageBytes> bytes;
    std::array<Origin, kPageBytes> origins;
  };

  std::size_t number_;
  std::string name_;
  std::optional<std::uint64_t> size_;
  Charge charge_;
  bool has_contents_ = false;
  std::vector<std::uint8_t> given_;
  Zeros zeros_;
  Zeros origins_;
  std::span<std::uint8_t> contents_;
  Page blank_{};
  SparseArray<Page> pages_;
};

/// The buffers of a device.
class Memory {
 public:
  explicit Memory(std::uint64_t budget_bytes) : budget_(budget_bytes) {}

  Buffer& add(const std::string& name, std::optional<std::uint64_t> size = std::nullopt);
  Buffer& add(const std::string& name, std::vector<std::uint8_t> contents);
  /// Lets kernels also reach the buffer by the addresses that its contents have on the host.
  void map(Buffer& buffer);
  /// Its addresses are never used again.
  void remove(Buffer& buffer);

  bool maps_host() const { return !mapped_.empty(); }
  /// A mapped address of the host as one in its buffer's zone; any other is left as it is.
  std::uint64_t translate(std::uint64_t address) const;

  /// The buffer whose zone `address` lies in, or null.
  Buffer* find(std::uint64_t address) const {
    const std::uint64_t number = buffer_number(address);
    return number < buffers_.size() ? buffers_[number].get() : nullptr;
  }

  MemoryBudget& budget() { return budget_; }
  Origins& origins() { return origins_; }

 private:
  MemoryBudget budget_;
  Origins origins_;
  std::vector<std::unique_ptr<Buffer>> buffers_;
  std::map<std::uint64_t, Buffer*, std::greater<>> mapped_;  // By the host's address.
};

}  // namespace spatter::ptx
