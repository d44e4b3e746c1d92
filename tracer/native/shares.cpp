#include "tracer/native/shares.hpp"

#include <algorithm>
#include <span>

namespace spatter::tracer {
namespace {

using Line = std::pair<std::string_view, int>;
using Function = std::pair<std::string_view, std::string_view>;
using Frames = std::span<const Frame>;

Function function_of(const Frame& frame) { return {frame.file_name(), frame.function}; }

// Who gets a sample: an entry, the rest of a loop, or, with neither, the rest of the program.
struct Owner {
  Loop* loop = nullptr;
  Entry* entry = nullptr;
  auto operator<=>(const Owner&) const = default;
};
/// By the cost of their accesses.
using Owners = std::map<Owner, double>;

bool has_loop(const Owners& owners) {
  return !owners.empty() && owners.rbegin()->first.loop != nullptr;
}

// Samples cannot tell the accesses of one line apart. One to a large array counts twice.
double cost_of(const Facts& facts) {
  constexpr Word kLargeArray = 1 << 20;
  const bool is_large = std::ranges::any_of(facts.site->logs, [](const Log& log) {
    return log.record.highest - log.record.lowest > kLargeArray;
  });
  return static_cast<double>(facts.site->count) * (is_large ? 2 : 1);
}

// The traced code, by its source lines.
class Atlas {
 public:
  Atlas(const std::vector<const Facts*>& sites, std::vector<Loop>& loops) {
    std::map<const Site*, Owner> owners;
    for (Loop& loop : loops) {
      for (const Facts* facts : loop.sites) owners[facts->site] = {&loop};
      for (Entry& entry : loop.entries) {
        for (const Trail* trail : entry.trails()) owners[trail->site] = {&loop, &entry};
      }
      add_extents(loop);
    }
    for (const Facts* facts : sites) {
      const Owner owner = owners[facts->site];
      for (const Frame& frame : facts->origin.chain) files_.insert(frame.file_name());
      // The loads before a loop have the line of its `for`, and say nothing of its time.
      if (owner.loop == nullptr && facts->is_scalar) continue;
      std::vector<Line> key;
      for (auto frame = facts->origin.chain.rbegin(); frame != facts->origin.chain.rend();
           ++frame) {
        key.insert(key.begin(), {frame->file_name(), frame->line});
        by_lines_[key][owner] += cost_of(*facts);
        functions_.insert(function_of(*frame));
      }
    }
  }

  bool knows_file(const Frame& frame) const { return files_.contains(frame.file_name()); }
  bool has_sites_in(const Frame& frame) const { return functions_.contains(function_of(frame)); }

  // The sites at the first of these lines, if they were inlined into the next ones.
  Owners at(Frames frames) const {
    std::vector<Line> key;
    for (const Frame& frame : frames) key.emplace_back(frame.file_name(), frame.line);
    for (; !key.empty(); key.pop_back()) {
      if (const auto found = by_lines_.find(key); found != by_lines_.end()) return found->second;
    }
    return {};
  }

  // The shortest loop that has sites above and below this line.
  Owners around(const Frame& frame) const {
    const Extent* best = nullptr;
    const auto [first, end] = extents_.equal_range(function_of(frame));
    for (auto each = first; each != end; ++each) {
      const Span& lines = each->second.lines;
      if (lines.holds(frame.line) &&
          (best == nullptr || lines.high - lines.low < best->lines.high - best->lines.low)) {
        best = &each->second;
      }
    }
    return best != nullptr ? Owners{{{best->loop}, 1}} : Owners();
  }

 private:
  struct Extent {
    Loop* loop;
    Span lines;
  };

  // Not from the sites of outer loops, nor in a function that only calls the whole loop.
  void add_extents(Loop& loop) {
    Word busiest = 0;
    for (const Entry& entry : loop.entries) busiest = std::max(busiest, entry.leader().site->count);
    std::map<Function, Span> lines;
    for (const Facts* facts : loop.sites) {
      if (facts->site->count * 8 < busiest) continue;
      for (const Frame& frame : facts->origin.chain) lines[function_of(frame)].add(frame.line);
    }
    for (const auto& [function, span] : lines) {
      if (span.low < span.high) extents_.insert({function, {&loop, span}});
    }
  }

  std::map<std::vector<Line>, Owners> by_lines_;
  std::multimap<Function, Extent> extents_;
  std::set<std::string_view> files_;
  std::set<Function> functions_;
};

// An instruction's frames, and then those of its callers.
Chain frames_from(const Sample& sample, std::size_t level, int back = 0) {
  Chain frames;
  for (std::size_t i = level; i < sample.stack.size(); ++i) {
    const Instruction& each = sample.stack[i];
    const Chain* chain =
        each.file != nullptr ? &each.chains->at(each.address - (i == level ? back : 0)) : nullptr;
    if (chain == nullptr || chain->empty()) break;
    frames.insert(frames.end(), chain->begin(), chain->end());
  }
  return frames;
}

// A loop's `for`, and arithmetic after its last access, follow an access in the machine code.
Owners before(const Sample& sample, const Atlas& atlas) {
  const Instruction& leaf = sample.stack[0];
  const Function function = function_of(leaf.chains->at(leaf.address).back());
  for (const int back : kStepsBack) {
    const Chain& chain = leaf.chains->at(leaf.address - back);
    if (chain.empty() || function_of(chain.back()) != function) break;
    if (Owners owners = atlas.at(frames_from(sample, 0, back)); !owners.empty()) return owners;
  }
  return {};
}

Owners only_loops(const Owners& owners) {
  Owners loops;
  for (const auto& [owner, accesses] : owners) loops[{owner.loop}] += accesses;
  return loops;
}

Owners owners_at(const Sample& sample, std::size_t level, const Atlas& atlas) {
  const Chain frames = frames_from(sample, level);
  const std::size_t inlined = sample.stack[level].chains->at(sample.stack[level].address).size();
  for (std::size_t i = 0; i < inlined; ++i) {
    Owners owners = atlas.at(Frames(frames).subspan(i));
    // The line of a call may stand for several loops in the function that it calls.
    if (!owners.empty() && (i == 0 || only_loops(owners).size() == 1)) return owners;
    if (owners = atlas.around(frames[i]); !owners.empty()) return owners;
    if (i + 1 < inlined && !atlas.has_sites_in(frames[i])) continue;
    if (level == 0) owners = only_loops(before(sample, atlas));
    if (!owners.empty()) return owners;
  }
  return {};
}

// A function that has no sites, such as exp(), belongs to its caller.
Owners owners_of(const Sample& sample, const Atlas& atlas) {
  for (std::size_t level = 0; level < sample.stack.size(); ++level) {
    const Instruction& instruction = sample.stack[level];
    if (instruction.file == nullptr) continue;
    const Chain& chain = instruction.chains->at(instruction.address);
    if (chain.empty()) continue;
    Owners owners = owners_at(sample, level, atlas);
    if (level == 0 && has_loop(owners)) {
      // An interrupt comes after the instruction that took the time.
      const Owners cause = atlas.at(frames_from(sample, 0, 1));
      const bool is_same_loop = std::ranges::all_of(
          cause, [&](const auto& own) { return only_loops(owners).contains({own.first.loop}); });
      if (is_same_loop) return cause.empty() ? only_loops(owners) : cause;
    }
    if (!owners.empty()) return owners;
    if (atlas.has_sites_in(chain.back())) return {};
  }
  return {};
}

// A line's entries take the time of its list and its dense arrays too.
void add(const Owners& owners, double seconds) {
  const bool has_entry =
      std::ranges::any_of(owners, [](const auto& o) { return o.first.entry != nullptr; });
  double all = 0;
  const auto counts = [&](const Owner& owner) {
    return !has_entry || owner.entry != nullptr || owner.loop == nullptr;
  };
  for (const auto& [owner, accesses] : owners) all += counts(owner) ? accesses : 0;
  for (const auto& [owner, accesses] : owners) {
    if (!counts(owner)) continue;
    if (owner.loop != nullptr) owner.loop->seconds += seconds * accesses / all;
    if (owner.entry != nullptr) owner.entry->seconds += seconds * accesses / all;
  }
}

// The time of a loop's other lines goes to its entries: by their own time, and a tenth by their
// accesses, so that none is left with no time at all.
void share_rest(Loop& loop) {
  double own = 0, accesses = 0;
  for (const Entry& entry : loop.entries)
    own += entry.seconds, accesses += static_cast<double>(entry.accesses);
  const double rest = std::max(0.0, loop.seconds - own), by_time = own > 0 ? 0.9 : 0;
  for (Entry& entry : loop.entries) {
    entry.seconds += rest * ((own > 0 ? by_time * entry.seconds / own : 0) +
                             (1 - by_time) * static_cast<double>(entry.accesses) / accesses);
  }
}

}  // namespace

std::optional<Timing> share_out(const NativeRun& run, int rank,
                                const std::vector<const Facts*>& sites, std::vector<Loop>& loops) {
  const Atlas atlas(sites, loops);
  Timing timing;
  timing.seconds = run.seconds;
  double sampled = 0;
  for (const Sample& sample : run.samples) sampled += sample.rank == rank ? sample.seconds : 0;
  const double scale = std::min(1.0, run.seconds / sampled);
  timing.idle = run.seconds - scale * sampled;

  bool has_lines = false;
  std::map<std::string, double> elsewhere;
  for (const Sample& sample : run.samples) {
    if (sample.rank != rank) continue;
    timing.samples += sample.count;
    const Owners owners = owners_of(sample, atlas);
    add(owners, scale * sample.seconds);
    const auto is_traced = [&](const Instruction& each) {
      return each.file != nullptr &&
             std::ranges::any_of(each.chains->at(each.address),
                                 [&](const Frame& frame) { return atlas.knows_file(frame); });
    };
    has_lines = has_lines || std::ranges::any_of(sample.stack, is_traced);
    const Instruction& leaf = sample.stack[0];
    if (!has_loop(owners) && leaf.file != nullptr && leaf.file->find(".so") != std::string::npos &&
        !is_traced(leaf))
      elsewhere[leaf.file->substr(leaf.file->rfind('/') + 1)] += scale * sample.seconds;
  }
  if (!has_lines) return {};
  for (Loop& loop : loops) {
    share_rest(loop);
    timing.in_loops += loop.seconds;
  }
  for (const auto& [library, seconds] : elsewhere) {
    if (seconds > timing.in_library) timing.library = library, timing.in_library = seconds;
  }
  return timing;
}

std::string why_not_shared_out(const NativeRun& run, int rank) {
  Word samples = 0;
  for (const Sample& sample : run.samples) samples += sample.rank == rank ? sample.count : 0;
  if (!run.has_sampler)
    return "--native: a static program cannot be sampled; link it without -static";
  if (samples < 8) return "--native: the run is too short to be sampled; give it a second of work";
  return "--native: the program has no lines of the traced source; build it with -g, and do not "
         "strip it";
}

}  // namespace spatter::tracer
