#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <vector>

#include "profiler/counts/access_graph.hpp"
#include "profiler/counts/buffer_visits.hpp"
#include "profiler/counts/footprint.hpp"
#include "profiler/counts/profile.hpp"
#include "profiler/counts/shared_recorder.hpp"
#include "profiler/ptx/memory.hpp"

namespace spatter::profiler {

/// Turns the requests of any number of launches into an access profile.
class Recorder : public ptx::Observer {
 public:
  explicit Recorder(ptx::Memory& memory) : memory_(memory) {}

  /// Before each launch. `program` must outlive the recorder.
  void begin(const ptx::Program& program, const SourcePlace& launched_at = {});
  void on_block() override { ++block_; }
  void on_request(const ptx::Request& request) override;
  void on_shared_request(const ptx::Request& request) override;

  /// Of the latest launch.
  const Metrics& metrics() const { return launch_; }

  /// Fills in the scores, buffers, window, kernels and graph, by `profile.settings`.
  void summarise(Profile& profile) const;

  /// The narrowest element that was read from `buffer`, or 0 if none was.
  unsigned narrowest_read(const ptx::Buffer& buffer) const;

 private:
  struct Site {
    ptx::Access access = ptx::Access::kLoad;
    unsigned element_bytes = 0;
    SectorTally sectors;
    std::vector<std::size_t> buffers;  // In the order of first use.
    std::size_t highest_buffer = 0;
    std::size_t latest_buffer = 0;
    BufferVisits* latest_visits = nullptr;
  };
  struct KernelSites {
    const ptx::Program* program;
    std::vector<Site> sites;                     // One for each instruction.
    std::map<std::size_t, BufferVisits> visits;  // By Buffer::number.
    SharedRecorder shared;
    KernelProfile totals;  // Its metrics lack the latest launch's.
  };

  BufferVisits& visits_of(Site& site, std::size_t buffer);
  KernelProfile summarise(const KernelSites& kernel,
                          const std::map<std::size_t, std::size_t>& places,
                          const Settings& settings) const;

  ptx::Memory& memory_;
  std::deque<KernelSites> kernels_;
  KernelSites* kernel_ = nullptr;
  Metrics launch_;
  std::uint64_t block_ = 0;
  AccessGraph graph_;
};

}  // namespace spatter::profiler
