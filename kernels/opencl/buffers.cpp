#include "kernels/opencl/buffers.hpp"

#include <fmt/format.h>

#include "text/number.hpp"

namespace spatter::opencl {

Buffers::Buffers(Programs& programs, const Layout& layout, std::shared_ptr<Mapping> pages)
    : programs_(programs), layout_(layout), pages_(std::move(pages)), buffers_(layout.buffers()) {
  for (std::size_t buffer = 0; buffer < buffers_.size(); ++buffer) {
    if (layout.buffer_bytes(buffer) == 0) continue;
    buffers_[buffer] =
        cl::Buffer(programs_.context(), CL_MEM_READ_WRITE | (pages_ ? CL_MEM_USE_HOST_PTR : 0),
                   layout.buffer_bytes(buffer), host_pointer(buffer));
  }
}

char* Buffers::host_pointer(std::size_t buffer) const {
  return pages_ ? static_cast<char*>(pages_->data()) + layout_.buffer_start(buffer) : nullptr;
}

std::uintptr_t Buffers::address_of(std::size_t buffer) const {
  return reinterpret_cast<std::uintptr_t>(host_pointer(buffer));
}

std::optional<double> Buffers::huge_fraction() const {
  clFinish(programs_.queue()());
  return pages_ ? std::optional(pages_->huge_fraction()) : std::nullopt;
}

template <class... Values>
void Buffers::enqueue_support(const char* name, const Region& region, Index items,
                              const Values&... values) {
  cl::Kernel& support = programs_.kernel(
      {"support.cl"},
      fmt::format("-DWORD={} -DPOISON={:#x}UL", region.element_bytes == 8 ? "ulong" : "uint",
                  poison_bits(region.element_bytes)),
      name);
  Arguments(support).add(buffer_of(region), start_of(region), values...);
  programs_.enqueue(support, items,
                    std::min<Index>(pages_ ? 4096 : 256, programs_.largest_group(support)));
}

void Buffers::fill(const Region& region, const Fill& values) {
  checked([&] {
    enqueue_support("fill", region, region.elements, region.elements, values.first, values.step,
                    values.period, values.phase);
  });
}

void Buffers::upload(const Region& region, const void* elements) {
  checked([&] {
    programs_.queue().enqueueWriteBuffer(buffer_of(region), CL_TRUE, region.offset, region.bytes(),
                                         elements);
  });
}

TargetImage Buffers::fetch(const Region& array, Index written) {
  return checked([&] {
    if (!pages_) return DeviceMemory::fetch(array, written);
    // Mapping is what makes the device's writes visible in a buffer's host memory.
    const auto& queue = programs_.queue();
    queue.enqueueUnmapMemObject(buffer_of(array),
                                queue.enqueueMapBuffer(buffer_of(array), CL_TRUE, CL_MAP_READ, 0,
                                                       layout_.buffer_bytes(array.buffer)));
    queue.finish();
    return TargetImage::in_place(host_pointer(array.buffer) + array.offset, array);
  });
}

void Buffers::download(const Region& region, void* elements) {
  programs_.queue().enqueueReadBuffer(buffer_of(region), CL_TRUE, region.offset, region.bytes(),
                                      elements);
}

void Buffers::mark(const Region& region, std::span<std::uint64_t> words) {
  marks_ = cl::Buffer(programs_.context(), CL_MEM_READ_WRITE, words.size_bytes());
  enqueue_support("mark", region, std::ssize(words), region.elements, marks_);
  programs_.queue().enqueueReadBuffer(marks_, CL_TRUE, 0, words.size_bytes(), words.data());
}

void Buffers::pack(const Region& region, std::span<const Index> group_starts,
                   std::span<std::byte> cells) {
  const cl::Buffer starts(programs_.context(), CL_MEM_READ_ONLY, group_starts.size_bytes());
  const cl::Buffer packed(programs_.context(), CL_MEM_WRITE_ONLY, cells.size());
  programs_.queue().enqueueWriteBuffer(starts, CL_TRUE, 0, group_starts.size_bytes(),
                                       group_starts.data());
  enqueue_support("pack", region, std::ssize(group_starts), marks_, ceil_div(region.elements, 64),
                  starts, TargetImage::kWordsPerGroup, packed);
  programs_.queue().enqueueReadBuffer(packed, CL_TRUE, 0, cells.size(), cells.data());
}

}  // namespace spatter::opencl
