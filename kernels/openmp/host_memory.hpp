#pragma once

#include "kernels/backend.hpp"
#include "kernels/openmp/team.hpp"

namespace spatter {

/// One block of pages, which a team of threads fills.
class HostMemory final : public Memory {
 public:
  HostMemory(const Job& job, const Layout& layout, Resources& resources, int threads);

  const Team& team() const { return team_; }

  std::uintptr_t address_of(std::size_t buffer) const override;
  void fill(const Region& region, const Fill& values) override;
  void upload(const Region& region, const void* elements) override;
  TargetImage fetch(const Region& array, Index written) override;
  std::optional<double> huge_fraction() const override { return pages_->huge_fraction(); }

 private:
  std::byte* start_of(const Region& region) const;

  const Layout& layout_;
  Team team_;
  std::shared_ptr<Mapping> pages_;
};

/// A family's loops run on the team that filled their memory.
using OpenmpLoops = FamilyLoops<const Team>;

}  // namespace spatter
