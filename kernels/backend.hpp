#pragma once

#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "kernels/family.hpp"
#include "platform/host.hpp"

namespace spatter {

inline constexpr Index kMostThreads = 4096;

struct Device {
  std::string name;
  bool is_host = false;  ///< the CPUs that this process runs on
  int threads = 0;       ///< the default, where the backend has threads
  int workers = 1;       ///< that share a pass where it has not: a CPU's cores, or a whole GPU
  Index line_bytes = 64;
  Index cache_bytes = 0;  ///< of the last level; this rank's share, on the host
  abc::geometry banks{64, 64};
  std::string pci_bus_id = {};
  std::string uuid = {};     ///< tells the parts of a card apart
  bool has_nvml = false;     ///< it is NVIDIA's
  std::string summary = {};  ///< for the header, after the name
  std::vector<std::pair<std::string, std::string>> details = {};  ///< for the result's context
  std::vector<std::string> warnings = {};
  std::map<std::string_view, std::string> variant_warnings = {};  ///< for rows that name a variant
  std::size_t number = 0;                                         ///< among its backend's devices
  std::string cpu_name = {};  ///< of a host device that its driver calls something else
  Index l2_fetch_bytes = 0;   ///< that a GPU's L2 takes from memory for a miss, where it is known

  /// What a miss costs in memory traffic.
  Index fetch_bytes() const { return std::max(line_bytes, l2_fetch_bytes); }

  /// For tables and sentences, where one CPU should not pass for two devices.
  const std::string& shown_name() const { return cpu_name.empty() ? name : cpu_name; }

  /// The same text for devices that are the same hardware on one node.
  std::string hardware() const;
};

/// The CPUs that this process may use.
Device host_device(const Host& host);

/// What a trial should try, for each member of Tuning. Among equals it takes the earliest.
struct Choices {
  std::vector<std::string_view> variants;
  std::vector<Index> vecs = {0};
  std::vector<Index> blocks = {0};
  std::vector<Index> parts = {1};
  std::vector<Index> prefetch_levels = {1};
  std::vector<Index> prefetch_distances = {64};
};

/// Runs the passes of one job on one placement of its arrays.
class Passes {
 public:
  virtual ~Passes() = default;

  virtual Choices choices() const = 0;
  /// Throws Skip if the job cannot run this way.
  virtual void require(const Tuning& /*tuning*/) {}
  /// Runs `passes` passes back to back, on `workset` and those after it in turn. Returns seconds.
  virtual double run(const Tuning& tuning, Index workset, Index passes) = 0;
  /// How run() deals out the repeats.
  virtual Split split(const Tuning& /*tuning*/) const { return {}; }
};

/// One open device.
class Backend {
 public:
  virtual ~Backend() = default;

  virtual const Device& device() const = 0;
  /// Of all the ways to deal out the job's repeats, the one whose dense target is largest.
  virtual Split widest_split(const Job& job) const = 0;
  /// Throws Skip if the job cannot run on this device, or NoRoom. Allocates nothing.
  virtual void require(const Job& job, const Layout& layout) = 0;
  /// `job` and `layout` must outlive what these two return.
  virtual std::unique_ptr<Memory> allocate(const Job& job, const Layout& layout) = 0;
  virtual std::unique_ptr<Passes> bind(const Job& job, const Arrays& arrays) = 0;
  /// The CPUs that this many threads really run on; none where the backend has no threads.
  virtual std::vector<int> cpus_of(int /*threads*/) { return {}; }
  /// Leaves the CPUs to another process until the next pass.
  virtual void rest() {}
};

/// The families that a backend has loops for. Each adds itself, from a folder of its own.
/// `Context` is what the backend hands to its loops.
template <class Context>
class FamilyLoops {
 public:
  using Bind = std::unique_ptr<Passes> (*)(Context&, const Job&, const Arrays&);

  FamilyLoops(std::string_view family, Bind make) { table()[family] = make; }

  static bool has(const Family& family) { return table().contains(family.name()); }
  static std::unique_ptr<Passes> bind(Context& context, const Job& job, const Arrays& arrays) {
    return table().at(job.kernel->family().name())(context, job, arrays);
  }

 private:
  static std::map<std::string_view, Bind>& table() {
    static std::map<std::string_view, Bind> registered;
    return registered;
  }
};

/// A FamilyLoops::Bind that constructs `Concrete`.
template <class Concrete, class Context>
std::unique_ptr<Passes> make_passes(Context& context, const Job& job, const Arrays& arrays) {
  return std::make_unique<Concrete>(context, job, arrays);
}

/// What backends share. It outlives them.
struct Resources {
  const Host& host;
  PagePool pool{host.topology.numa_nodes().size() <= 1};

  /// Throws NoRoom unless the host has room for `buffer_bytes`, beside the job's own lists.
  void require_memory(const Job& job, Index buffer_bytes);
};

}  // namespace spatter
