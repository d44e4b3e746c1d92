#include "tracer/loops/loops.hpp"

#include <algorithm>
#include <numeric>

#include "tracer/loops/kernels.hpp"

namespace spatter::tracer {
namespace {

// An entry that runs in fewer of a loop's iterations belongs to an outer loop.
constexpr double kFewestTurns = 0.2;

// Such as the bounds of a chunk, which are read once for a long loop over it.
bool is_between_loops(const Entry& entry) {
  const Trail& leader = entry.leader();
  const std::vector<Word> times = leader.early_times(leader.site->longest_log(), 64);
  if (times.size() < 2) return false;
  std::vector<Word> gaps(times.size());
  std::adjacent_difference(times.begin(), times.end(), gaps.begin());
  std::ranges::sort(gaps);
  const double own = static_cast<double>(entry.accesses) / entry.iterations();
  return static_cast<double>(gaps[gaps.size() / 2]) > 200 * own;
}

bool runs_in(const Entry& entry, const Context& first) {
  return std::ranges::any_of(first.companions, [&](const Companion& companion) {
    return companion.facts->site == entry.leader().site && companion.turns >= kFewestTurns;
  });
}

std::vector<std::vector<Context>> grouped(std::vector<Entry> entries, const Analysis& analysis) {
  std::ranges::stable_sort(entries, std::greater(), &Entry::iterations);
  const auto context_of = [&](const Entry& entry) {
    return Context{entry,
                   companions_of(entry.leader(), entry.main_side().shape.width, analysis.facts)};
  };
  std::vector<std::vector<Context>> groups;
  for (Context& context : in_parallel(entries, context_of)) {
    auto group =
        std::ranges::find_if(groups, [&](const auto& g) { return runs_in(context.entry, g[0]); });
    if (group == groups.end()) group = groups.emplace(groups.end());
    group->push_back(std::move(context));
  }
  for (auto& group : groups) {
    std::ranges::stable_sort(group, std::greater(),
                             [](const Context& c) { return c.entry.accesses; });
  }
  return groups;
}

// A look-up in a table of a few lines, beside a real gather, is part of the loop's arithmetic. A
// list that the loop hardly ever gets does not matter either.
void drop_trifles(std::vector<Entry>& entries) {
  const std::vector<Entry> all = entries;
  std::erase_if(entries, [&](const Entry& entry) {
    return std::ranges::any_of(all, [&](const Entry& other) {
      const bool is_table = entry.scatter == nullptr && entry.reach() <= 4096 &&
                            entry.reach() * 64 <= other.reach() &&
                            other.accesses * 16 >= entry.accesses;
      return is_table || (other.place == entry.place && entry.accesses * 100 < other.accesses);
    });
  });
}

// Such an entry would be given the time of a loop in which it plays no part. Returns its accesses.
Word drop_rarities(Loop& loop) {
  Word busiest = 0, dropped = 0;
  for (const Facts* facts : loop.sites) busiest = std::max(busiest, facts->site->count);
  std::erase_if(loop.entries, [&](const Entry& entry) {
    const bool is_rare = entry.accesses * 1000 < busiest;
    if (is_rare) dropped += entry.accesses;
    return is_rare;
  });
  return dropped;
}

// A site that runs beside several loops belongs to the one that it keeps step with best.
class Claims {
 public:
  void add(const Facts* site, std::size_t loop, double strength) {
    const auto [known, is_new] = claims_.try_emplace(site, loop, strength);
    if (strength > known->second.second) known->second = {loop, strength};
  }

  // Copies of a loop, and its parts on other threads, have companions of their own.
  void add(const Context& context, std::size_t loop, const Analysis& analysis) {
    std::set<const Site*> seen;
    const auto add_all = [&](const std::vector<Companion>& companions) {
      for (const Companion& each : companions) {
        add(each.facts, loop, std::min(each.turns, each.turns / each.accesses * 4));
        seen.insert(each.facts->site);
      }
    };
    add_all(context.companions);
    for (const Trail* trail : context.entry.trails()) {
      if (!seen.contains(trail->site))
        add_all(companions_of(*trail, context.entry.main_side().shape.width, analysis.facts));
      add(&analysis.facts_of(trail->site), loop, 2);
    }
  }

  void hand_out(std::vector<Loop>& loops) const {
    for (const auto& [site, claim] : claims_) loops[claim.first].sites.insert(site);
  }

 private:
  std::map<const Facts*, std::pair<std::size_t, double>> claims_;
};

}  // namespace

std::vector<Loop> loops_of(const Analysis& analysis, LeftOut& left_out) {
  std::vector<Entry> entries;
  for (Entry& entry : entries_of(analysis.sides)) {
    if (is_between_loops(entry)) {
      left_out.seldom += entry.accesses;
    } else {
      entries.push_back(std::move(entry));
    }
  }
  std::vector<Loop> loops;
  Claims claims;
  for (std::vector<Context>& group : grouped(std::move(entries), analysis)) {
    choose_kernels(group, analysis);
    // One source loop may run as several: in each phase, or for each of a template's arguments.
    auto loop = std::ranges::find_if(loops, [&](const Loop& known) {
      return std::ranges::any_of(group, [&](const Context& context) {
        return std::ranges::count(known.entries, context.entry.place, &Entry::place) > 0;
      });
    });
    if (loop == loops.end()) loop = loops.emplace(loops.end());
    for (const Context& context : group) {
      loop->entries.push_back(context.entry);
      loop->accesses += context.entry.accesses;
      claims.add(context, loop - loops.begin(), analysis);
    }
  }
  claims.hand_out(loops);
  for (Loop& loop : loops) {
    drop_trifles(loop.entries);
    left_out.seldom += drop_rarities(loop);
  }
  std::erase_if(loops, [](const Loop& loop) { return loop.entries.empty(); });
  return loops;
}

}  // namespace spatter::tracer
