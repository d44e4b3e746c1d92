#include "kernels/cuda/card_memory.hpp"

#include "kernels/cuda/support_kernels.hpp"
#include "text/number.hpp"

namespace spatter::cuda {

CardMemory::CardMemory(const Card& card, const Job& job, const Layout& layout)
    : card_(card), layout_(layout), block_(allocate(layout.bytes())) {
  if (!job.persist) return;
  const auto source = std::ranges::find(layout.operands(), ArraySpec::kRead, &ArraySpec::use);
  if (source == layout.operands().end() || source->elements == 0)
    throw Skip("it has no source to keep in the L2");
  if (source->fields > 1) throw Skip("an L2 window covers one array, and each field is one");
  window_.emplace(*job.persist, source->elements * source->element_bytes, card.number,
                  timeline_.stream());
}

void CardMemory::persist(const void* source) {
  if (window_) window_->move_to(source);
}

void* CardMemory::start_of(const Region& region) const {
  return static_cast<char*>(block_.get()) + layout_.buffer_start(region.buffer) + region.offset;
}

std::uintptr_t CardMemory::address_of(std::size_t buffer) const {
  return reinterpret_cast<std::uintptr_t>(start_of({buffer}));
}

// For the kernels that stride over their work by the size of the grid.
template <class... Arguments>
void CardMemory::launch_over(const void* entry, Index items, Arguments... arguments) {
  constexpr Index kBlock = 256;
  launch(entry, ceil_div(std::min(items, 4 * card_.resident_threads), kBlock), kBlock,
         timeline_.stream(), arguments...);
}

void CardMemory::fill(const Region& region, const Fill& values) {
  launch_over(fill_kernel(region.element_bytes), region.elements, start_of(region), region.elements,
              values);
}

void CardMemory::upload(const Region& region, const void* elements) {
  copy(start_of(region), elements, region.bytes(), cudaMemcpyHostToDevice, timeline_.stream());
}

void CardMemory::download(const Region& region, void* elements) {
  copy(elements, start_of(region), region.bytes(), cudaMemcpyDeviceToHost, timeline_.stream());
}

void CardMemory::mark(const Region& region, std::span<std::uint64_t> words) {
  marks_.reset();
  marks_ = allocate(static_cast<Index>(words.size_bytes()));
  launch_over(mark_kernel(region.element_bytes), region.elements, start_of(region), region.elements,
              marks_.get());
  copy(words.data(), marks_.get(), words.size_bytes(), cudaMemcpyDeviceToHost, timeline_.stream());
}

void CardMemory::pack(const Region& region, std::span<const Index> group_starts,
                      std::span<std::byte> cells) {
  const Allocation starts = allocate(static_cast<Index>(group_starts.size_bytes()));
  const Allocation packed = allocate(std::ssize(cells));
  copy(starts.get(), group_starts.data(), group_starts.size_bytes(), cudaMemcpyHostToDevice,
       timeline_.stream());
  launch_over(pack_kernel(region.element_bytes), std::ssize(group_starts), start_of(region),
              marks_.get(), ceil_div(region.elements, 64), starts.get(),
              TargetImage::kWordsPerGroup, packed.get());
  copy(cells.data(), packed.get(), cells.size(), cudaMemcpyDeviceToHost, timeline_.stream());
}

}  // namespace spatter::cuda
