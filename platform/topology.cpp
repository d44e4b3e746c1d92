#include "platform/topology.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <hwloc.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <set>
#include <span>
#include <stdexcept>

#include "platform/affinity.hpp"

namespace spatter {
namespace {

std::shared_ptr<hwloc_topology> load() {
  hwloc_topology_t raw = nullptr;
  if (hwloc_topology_init(&raw) != 0) throw std::runtime_error("hwloc cannot start");
  std::shared_ptr<hwloc_topology> topology(raw, hwloc_topology_destroy);
  // Its x86 probe visits every CPU, also those that the launcher gave to others.
  hwloc_topology_set_flags(raw, HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING);
  if (hwloc_topology_load(raw) != 0) throw std::runtime_error("hwloc cannot read the topology");
  return topology;
}

std::vector<hwloc_obj_t> objects(hwloc_topology_t topology, hwloc_obj_type_t type) {
  std::vector<hwloc_obj_t> found;
  for (hwloc_obj_t it = nullptr;
       (it = hwloc_get_next_obj_by_type(topology, type, it)) != nullptr;) {
    found.push_back(it);
  }
  return found;
}

// From the L1 outwards.
std::vector<hwloc_obj_t> caches_of(hwloc_topology_t topology, int cpu) {
  std::vector<hwloc_obj_t> caches;
  for (hwloc_obj_t it = hwloc_get_pu_obj_by_os_index(topology, cpu); it != nullptr;
       it = it->parent) {
    if (hwloc_obj_type_is_dcache(it->type) != 0) caches.push_back(it);
  }
  return caches;
}

struct CoreKind {
  std::vector<int> cpus;
  std::string type;
  double speed = 0;
};

CoreKind core_kind(hwloc_topology_t topology, int number, const std::vector<int>& among) {
  const std::unique_ptr<hwloc_bitmap_s, void (*)(hwloc_bitmap_t)> members(hwloc_bitmap_alloc(),
                                                                          hwloc_bitmap_free);
  unsigned count = 0;
  hwloc_info_s* infos = nullptr;
  hwloc_cpukinds_get_info(topology, number, members.get(), nullptr, &count, &infos, 0);
  CoreKind kind;
  std::ranges::copy_if(among, std::back_inserter(kind.cpus),
                       [&](int cpu) { return hwloc_bitmap_isset(members.get(), cpu) != 0; });
  for (const auto& [name, value] : std::span(infos, count)) {
    const std::string_view key = name;
    if (key == "CoreType") kind.type = value;
    if (key == "LinuxCapacity" || (key == "FrequencyMaxMHz" && kind.speed == 0))
      kind.speed = std::strtod(value, nullptr);
  }
  return kind;
}

}  // namespace

Topology::Topology() : handle_(load()) {
  const std::vector<int> allowed = starting_cpus();
  const bool is_real = hwloc_topology_is_thissystem(handle_.get()) != 0;
  hwloc_obj_t last_core = nullptr;
  for (hwloc_obj_t unit : objects(handle_.get(), HWLOC_OBJ_PU)) {
    const int cpu = static_cast<int>(unit->os_index);
    if (is_real && !std::ranges::binary_search(allowed, cpu)) continue;
    hwloc_obj_t core = hwloc_get_ancestor_obj_by_type(handle_.get(), HWLOC_OBJ_CORE, unit);
    if (core == nullptr || core != last_core) cores_.emplace_back();
    cores_.back().push_back(cpu);
    last_core = core;
  }
  if (cores_.empty()) throw std::runtime_error("hwloc finds none of the allowed CPUs");
}

void Topology::bind_to_node(int node) {
  hwloc_obj_t found = hwloc_get_numanode_obj_by_os_index(handle_.get(), node);
  const auto is_elsewhere = [&](const std::vector<int>& core) {
    return found == nullptr || hwloc_bitmap_isset(found->cpuset, core[0]) == 0;
  };
  if (std::ranges::all_of(cores_, is_elsewhere)) {
    throw std::runtime_error(fmt::format(
        "NUMA node {} {}; the allowed cores are on node {}", node,
        found == nullptr ? "does not exist" : "has no allowed core", format_cpus(numa_nodes())));
  }
  std::erase_if(cores_, is_elsewhere);
  // Containers often forbid the call; with one node there is nowhere else for memory to go.
  if (hwloc_get_nbobjs_by_type(handle_.get(), HWLOC_OBJ_NUMANODE) > 1 &&
      hwloc_set_membind(handle_.get(), found->nodeset, HWLOC_MEMBIND_BIND,
                        HWLOC_MEMBIND_BYNODESET | HWLOC_MEMBIND_STRICT) != 0) {
    throw std::runtime_error(
        fmt::format("memory cannot be bound to NUMA node {}: {}", node, std::strerror(errno)));
  }
}

void Topology::keep_share(int index, int shares) {
  is_share_ = shares > 1;
  const std::int64_t first = std::int64_t{index} * cores() / shares;
  const std::int64_t each = std::max(cores() / shares, 1);
  cores_ = {cores_.begin() + first, cores_.begin() + first + each};
}

std::vector<int> Topology::cpus() const {
  std::vector<int> all;
  for (const auto& core : cores_) all.insert(all.end(), core.begin(), core.end());
  return all;
}

std::vector<int> Topology::cpus_for(int threads) const {
  std::vector<int> chosen;
  std::vector<std::size_t> taken(cores_.size());
  for (std::size_t thread = 0; thread < static_cast<std::size_t>(threads); ++thread) {
    const std::size_t core = thread * cores_.size() / threads;
    chosen.push_back(cores_[core][taken[core]++ % cores_[core].size()]);
  }
  return chosen;
}

std::vector<int> Topology::numa_nodes() const {
  std::set<int> nodes;
  const auto all = objects(handle_.get(), HWLOC_OBJ_NUMANODE);
  for (const auto& core : cores_) {
    // The first is the ordinary memory, where a core also has high-bandwidth or far memory.
    const auto nearest = std::ranges::find_if(
        all, [&](hwloc_obj_t node) { return hwloc_bitmap_isset(node->cpuset, core[0]) != 0; });
    if (nearest != all.end()) nodes.insert(static_cast<int>((*nearest)->os_index));
  }
  return {nodes.begin(), nodes.end()};
}

int Topology::cores_of(const std::vector<int>& cpus) const {
  std::set<hwloc_obj_t> cores;
  for (const int cpu : cpus) {
    hwloc_obj_t unit = hwloc_get_pu_obj_by_os_index(handle_.get(), cpu);
    if (unit == nullptr) continue;
    hwloc_obj_t core = hwloc_get_ancestor_obj_by_type(handle_.get(), HWLOC_OBJ_CORE, unit);
    cores.insert(core != nullptr ? core : unit);
  }
  return static_cast<int>(cores.size());
}

// hwloc also tells apart cores of one design that boost a little higher, which is no matter here.
std::vector<std::vector<int>> Topology::kinds_of_core(const std::vector<int>& cpus) const {
  constexpr double kAlike = 1.15;
  std::vector<std::vector<int>> groups;
  CoreKind last;
  for (int number = 0; number < hwloc_cpukinds_get_nr(handle_.get(), 0); ++number) {
    const CoreKind kind = core_kind(handle_.get(), number, cpus);
    if (kind.cpus.empty()) continue;
    if (groups.empty() || kind.type != last.type || kind.speed > kAlike * last.speed) {
      groups.emplace_back();
      last = kind;
    }
    groups.back().insert(groups.back().end(), kind.cpus.begin(), kind.cpus.end());
  }
  return groups.empty() ? std::vector<std::vector<int>>{cpus} : groups;
}

std::string Topology::cpu_model() const {
  for (hwloc_obj_t it = hwloc_get_pu_obj_by_os_index(handle_.get(), cores_[0][0]); it != nullptr;
       it = it->parent) {
    for (const char* key : {"CPUModel", "Architecture"}) {
      if (const char* model = hwloc_obj_get_info_by_name(it, key)) {
        const std::string name = model;
        return name.substr(0, name.find_last_not_of(' ') + 1);
      }
    }
  }
  return "unknown CPU";
}

std::int64_t Topology::cache_bytes(const std::vector<int>& cpus) const {
  std::set<hwloc_obj_t> last_level;
  for (const int cpu : cpus) {
    if (const auto caches = caches_of(handle_.get(), cpu); !caches.empty())
      last_level.insert(caches.back());
  }
  std::int64_t total = 0;
  for (hwloc_obj_t cache : last_level) total += static_cast<std::int64_t>(cache->attr->cache.size);
  return total;
}

std::int64_t Topology::machine_cache_bytes() const {
  std::vector<int> all;
  for (hwloc_obj_t unit : objects(handle_.get(), HWLOC_OBJ_PU))
    all.push_back(static_cast<int>(unit->os_index));
  return cache_bytes(all);
}

std::int64_t Topology::line_bytes() const {
  const auto caches = caches_of(handle_.get(), cores_[0][0]);
  return caches.empty() || caches[0]->attr->cache.linesize == 0 ? 64
                                                                : caches[0]->attr->cache.linesize;
}

std::vector<CacheLevel> Topology::cache_levels(const std::vector<int>& cpus) const {
  std::set<hwloc_obj_t> all;
  for (const int cpu : cpus) {
    for (hwloc_obj_t cache : caches_of(handle_.get(), cpu)) all.insert(cache);
  }
  std::vector<CacheLevel> levels;
  for (hwloc_obj_t cache : caches_of(handle_.get(), cpus.front())) {
    const auto is_alike = [&](hwloc_obj_t other) { return other->type == cache->type; };
    levels.push_back({static_cast<int>(cache->attr->cache.depth),
                      static_cast<std::int64_t>(cache->attr->cache.size),
                      static_cast<int>(std::ranges::count_if(all, is_alike))});
  }
  return levels;
}

std::string format_cpus(std::vector<int> cpus) {
  std::ranges::sort(cpus);
  std::vector<std::string> runs;
  for (std::size_t first = 0, last = 0; first < cpus.size(); first = ++last) {
    while (last + 1 < cpus.size() && cpus[last + 1] <= cpus[last] + 1) ++last;
    runs.push_back(cpus[first] == cpus[last] ? std::to_string(cpus[first])
                                             : fmt::format("{}-{}", cpus[first], cpus[last]));
  }
  return fmt::format("{}", fmt::join(runs, ","));
}

}  // namespace spatter
