#pragma once

#include "kernels/accelerator.hpp"
#include "kernels/opencl/programs.hpp"

namespace spatter::opencl {

/// A layout's buffers, in the device's memory or over `pages` of the host's.
class Buffers final : public DeviceMemory {
 public:
  Buffers(Programs& programs, const Layout& layout, std::shared_ptr<Mapping> pages);
  Buffers(const Buffers&) = delete;
  Buffers& operator=(const Buffers&) = delete;
  ~Buffers() override { clFinish(programs_.queue()()); }

  Programs& programs() const { return programs_; }
  /// Null for an operand with no elements.
  const cl::Buffer& buffer_of(const Region& region) const { return buffers_[region.buffer]; }
  /// The element of its buffer at which a region starts.
  static cl_long start_of(const Region& region) { return region.offset / region.element_bytes; }

  std::uintptr_t address_of(std::size_t buffer) const override;
  void fill(const Region& region, const Fill& values) override;
  void upload(const Region& region, const void* elements) override;
  TargetImage fetch(const Region& array, Index written) override;
  std::optional<double> huge_fraction() const override;

 private:
  void download(const Region& region, void* elements) override;
  void mark(const Region& region, std::span<std::uint64_t> words) override;
  void pack(const Region& region, std::span<const Index> group_starts,
            std::span<std::byte> cells) override;

  char* host_pointer(std::size_t buffer) const;
  template <class... Values>
  void enqueue_support(const char* name, const Region& region, Index items,
                       const Values&... values);

  Programs& programs_;
  const Layout& layout_;
  std::shared_ptr<Mapping> pages_;
  std::vector<cl::Buffer> buffers_;
  cl::Buffer marks_;
};

using OpenclLoops = FamilyLoops<Buffers>;

}  // namespace spatter::opencl
