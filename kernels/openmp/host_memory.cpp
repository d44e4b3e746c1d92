#include "kernels/openmp/host_memory.hpp"

#include <cstring>

#include "kernels/openmp/streaming.hpp"

namespace spatter {
namespace {

// value, value + step, ...
template <class Word>
void fill_run(Word* cell, const Word* end, Word value, Word step) {
  constexpr int kLanes = Bundle<Word>::kLanes;
  for (; cell < end && reinterpret_cast<std::uintptr_t>(cell) % 16 != 0; value += step)
    stream(cell++, value);
  typename Bundle<Word>::Type values{};
  for (int lane = 0; lane < kLanes; ++lane) values[lane] = value + lane * step;
  for (; end - cell >= kLanes; cell += kLanes, values += kLanes * step) stream_bundle(cell, values);
  for (value = values[0]; cell < end; value += step) stream(cell++, value);
}

template <class Word>
void fill_words(std::byte* start, Index begin, Index end, const Fill& values) {
  auto* const cells = reinterpret_cast<Word*>(start);
  while (begin < end) {
    const Index stop =
        values.period > 1 ? std::min(end, begin + values.period - values.term(begin)) : end;
    fill_run<Word>(cells + begin, cells + stop, values.at(begin),
                   values.period == 1 ? 0 : values.step);
    begin = stop;
  }
}

}  // namespace

HostMemory::HostMemory(const Job& job, const Layout& layout, Resources& resources, int threads)
    : layout_(layout),
      team_(resources.host.topology, threads),
      pages_(resources.pool.take(layout.bytes(), job.pages)) {}

std::byte* HostMemory::start_of(const Region& region) const {
  return static_cast<std::byte*>(pages_->data()) + layout_.buffer_start(region.buffer) +
         region.offset;
}

std::uintptr_t HostMemory::address_of(std::size_t buffer) const {
  return reinterpret_cast<std::uintptr_t>(start_of({buffer}));
}

void HostMemory::fill(const Region& region, const Fill& values) {
  const auto words =
      region.element_bytes == 8 ? fill_words<std::uint64_t> : fill_words<std::uint32_t>;
  team_.split(0, region.elements,
              [&](Index begin, Index end) { words(start_of(region), begin, end, values); });
}

void HostMemory::upload(const Region& region, const void* elements) {
  team_.split(0, region.bytes(), [&](Index begin, Index end) {
    std::memcpy(start_of(region) + begin, static_cast<const std::byte*>(elements) + begin,
                end - begin);
  });
}

TargetImage HostMemory::fetch(const Region& array, Index /*written*/) {
  return TargetImage::in_place(start_of(array), array);
}

}  // namespace spatter
