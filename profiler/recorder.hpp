#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "profiler/access_graph.hpp"
#include "profiler/buffer_visits.hpp"
#include "profiler/profile.hpp"
#include "profiler/ptx/memory.hpp"

namespace spatter::profiler {

Place place_of(const ptx::Program& program, const ptx::Instruction& instruction);

/// Turns the requests of any number of launches into an access profile.
class Recorder : public ptx::Observer {
 public:
  explicit Recorder(ptx::Memory& memory) : memory_(memory) {}

  /// Before each launch. `program` must outlive the recorder.
  void begin(const ptx::Program& program);
  void on_block() override { ++block_; }
  void on_request(const ptx::Request& request) override;

  /// Fills in the scores, buffers, window, accesses and graph, by `profile.settings`.
  void summarise(Profile& profile) const;

  /// The narrowest element that was read from `buffer`, or 0 if none was.
  unsigned narrowest_read(const ptx::Buffer& buffer) const;

 private:
  struct Site {
    ptx::Access access = ptx::Access::kLoad;
    unsigned element_bytes = 0;
    std::uint64_t requests = 0;
    std::uint64_t sectors = 0;
    std::uint64_t ideal_sectors = 0;
    std::vector<std::size_t> buffers;
  };
  struct KernelSites {
    const ptx::Program* program;
    std::vector<Site> sites;  // One for each instruction.
  };

  BufferVisits& visits_at(std::uint64_t address);
  void summarise_accesses(Profile& profile, const std::vector<std::size_t>& places) const;

  ptx::Memory& memory_;
  std::vector<KernelSites> kernels_;
  KernelSites* kernel_ = nullptr;
  std::uint64_t block_ = 0;
  std::vector<std::unique_ptr<BufferVisits>> buffers_;  // By Buffer::number; null if untouched.
  AccessGraph graph_;
};

}  // namespace spatter::profiler
