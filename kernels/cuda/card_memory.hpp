#pragma once

#include "kernels/accelerator.hpp"
#include "kernels/cuda/l2_window.hpp"
#include "kernels/cuda/timeline.hpp"

namespace spatter::cuda {

struct Card {
  int number;
  Index multiprocessors;
  Index resident_threads;  ///< on all multiprocessors together, where registers allow
};

/// One allocation on a card, with the stream that works on it.
class CardMemory final : public DeviceMemory {
 public:
  CardMemory(const Card& card, const Job& job, const Layout& layout);

  const Card& card() const { return card_; }
  Timeline& timeline() { return timeline_; }
  /// Makes later launches keep the job's range of this source in the L2, if the job asks for that.
  void persist(const void* source);

  std::uintptr_t address_of(std::size_t buffer) const override;
  void fill(const Region& region, const Fill& values) override;
  void upload(const Region& region, const void* elements) override;
  Index early_starts() const override { return timeline_.early_starts(); }

 private:
  void download(const Region& region, void* elements) override;
  void mark(const Region& region, std::span<std::uint64_t> words) override;
  void pack(const Region& region, std::span<const Index> group_starts,
            std::span<std::byte> cells) override;

  void* start_of(const Region& region) const;
  template <class... Arguments>
  void launch_over(const void* entry, Index items, Arguments... arguments);

  Card card_;
  const Layout& layout_;
  Allocation block_;
  Allocation marks_{nullptr, cudaFree};
  Timeline timeline_;
  std::optional<L2Window> window_;
};

using CudaLoops = FamilyLoops<CardMemory>;

std::vector<std::string_view> variant_names();

}  // namespace spatter::cuda
