#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "kernels/job.hpp"
#include "kernels/target_image.hpp"
#include "platform/host.hpp"

namespace spatter {

struct Device {
  std::string name;
  bool is_host = false;  ///< the CPUs that this process runs on
  int threads = 0;       ///< the default, where the backend has threads
  Index line_bytes = 64;
  Index cache_bytes = 0;  ///< of the last level; this rank's share, on the host
  abc::geometry banks{64, 64};
  std::string pci_bus_id = {};  ///< of an NVIDIA card
  std::string summary = {};     ///< for the header, after the name
  std::vector<std::pair<std::string, std::string>> details = {};  ///< for the result's context
  std::vector<std::string> warnings = {};
  std::size_t number = 0;  ///< among its backend's devices

  /// The same text for devices that are the same hardware on one node.
  std::string hardware() const;
};

/// The CPUs that this process may use.
Device host_device(const Host& host);

/// What a trial should try. It starts from the first of each.
struct Choices {
  std::vector<std::string> variants;
  std::vector<int> vecs;
  std::vector<Index> blocks;
  std::vector<int> streams = {1};
};

/// The buffers of one job, filled and ready to run.
class Workload {
 public:
  virtual ~Workload() = default;

  virtual Choices choices() const = 0;
  /// Throws Skip if the job cannot run this way.
  virtual void require(const Tuning& tuning) = 0;
  /// Fills every workset's target, and the guards around it, with kPoison.
  virtual void poison() = 0;
  /// Runs `passes` passes back to back, on `workset` and those after it in turn. Returns seconds.
  virtual double run(const Tuning& tuning, Index workset, Index passes) = 0;

  virtual Split split(const Tuning& tuning) const = 0;
  /// Hands back a target for checking, which may spoil it.
  virtual TargetImage target(Index workset, std::size_t array) = 0;

  /// The part of the buffers on huge pages; nothing for a device's own memory.
  virtual std::optional<double> huge_fraction() const = 0;
  /// The last-level cache that the workers can reach, in bytes.
  virtual Index cache_bytes() const = 0;
};

class Backend {
 public:
  virtual ~Backend() = default;

  virtual const Device& device() const = 0;
  /// Throws Skip if the job cannot run on this device, or would not fit. Allocates nothing.
  virtual void require(const Job& job) = 0;
  virtual std::unique_ptr<Workload> prepare(const Job& job) = 0;
};

/// What backends share. It outlives them.
struct Resources {
  const Host& host;
  PagePool pool{host.topology.numa_nodes().size() <= 1};

  /// Throws Skip unless the host has room for `buffer_bytes`, beside the job's own lists.
  void require_memory(const Job& job, Index buffer_bytes);
};

}  // namespace spatter
