#include "harness/explain/gpu_entries.hpp"

#include <fmt/format.h>

#include <array>
#include <set>

#include "harness/explain/request_counts.hpp"
#include "harness/explain/text.hpp"
#include "text/columns.hpp"
#include "text/text.hpp"

namespace spatter::explain {
namespace {

constexpr std::size_t kMostEntriesShown = 10;
constexpr auto kCountedChanges =
    std::to_array<std::string_view>({"", "sort", "renumber", "aos", "soa", "f32"});

struct RankedEntry {
  const Case* c;
  std::vector<RequestCounts> counts;
  double cost;  // in the whole application: sectors, and each request's rounds after its first
};

RankedEntry ranked(const Case& c) {
  CountedCase counted = count_requests(c);
  const RequestCounts given = counted.counts.front();
  return {&c, std::move(counted.counts),
          c.user->origin.passes() * counted.requests *
              (given.sectors + std::max(given.atomic_rounds - 1, 0.0))};
}

// `start`, then a figure for each change. Those that the entry lacks stay empty.
Cells with_figures(Cells start, const RankedEntry& entry, double RequestCounts::*member) {
  for (const std::string_view change : kCountedChanges) {
    const auto found = std::ranges::find(entry.counts, change, &RequestCounts::change);
    start.push_back(found == entry.counts.end() ? "" : fmt::format("{:.1f}", *found.*member));
  }
  return start;
}

std::string table_of(std::span<const RankedEntry> entries) {
  double total = 0;
  for (const RankedEntry& entry : entries) total += entry.cost;
  std::vector<Cells> rows = {{"Source", "Entry", "Kernel", "Share", "Count"}};
  for (const RankedEntry& entry : entries.first(std::min(entries.size(), kMostEntriesShown))) {
    const Case& c = *entry.c;
    const std::string share = fmt::format("{:.0f}%", total > 0 ? 100 * entry.cost / total : 0);
    rows.push_back(with_figures({c.user->origin.source ? line_of(*c.user->origin.source) : "",
                                 c.pattern_name(), std::string(c.kernel->name), share, "sectors"},
                                entry, &RequestCounts::sectors));
    if (entry.counts.front().atomic_rounds > 0)
      rows.push_back(
          with_figures({"", "", "", "", "rounds"}, entry, &RequestCounts::atomic_rounds));
  }
  for (const std::string_view change : kCountedChanges) {
    const auto has_it = [&](const Cells& row) { return !row[rows[0].size()].empty(); };
    const bool is_used = std::any_of(rows.begin() + 1, rows.end(), has_it);
    rows[0].emplace_back(!is_used ? "" : change.empty() ? "As given" : change);
  }
  if (entries.size() > kMostEntriesShown) {
    rows.push_back({fmt::format("{} more, which --benchmark_out=FILE lists",
                                entries.size() - kMostEntriesShown)});
  }
  return aligned(rows, "<<<><>>>>>>");
}

}  // namespace

std::vector<Case> take_gpu_entries_off_the_host(std::vector<Case>& cases, OpenDevices& devices) {
  const auto is_misplaced = [&](const Case& c) {
    return c.user && c.user->origin.is_gpu && devices.of(c.backend).device().is_host;
  };
  std::set<std::pair<const UserPattern*, const Kernel*>> on_a_gpu;
  for (const Case& c : cases) {
    if (!is_misplaced(c)) on_a_gpu.emplace(c.user.get(), c.kernel);
  }
  std::vector<Case> counted;
  std::map<const UserPattern*, std::string_view> first_backends;
  for (const Case& c : cases) {
    if (is_misplaced(c) && !on_a_gpu.contains({c.user.get(), c.kernel}) &&
        first_backends.try_emplace(c.user.get(), c.backend).first->second == c.backend)
      counted.push_back(c);
  }
  std::erase_if(cases, is_misplaced);
  return counted;
}

CountedEntries count_entries(const std::vector<Case>& cases) {
  if (cases.empty()) return {};
  std::vector<RankedEntry> entries;
  entries.reserve(cases.size());
  for (const Case& c : cases) entries.push_back(ranked(c));
  std::ranges::stable_sort(entries, std::greater(), &RankedEntry::cost);

  CountedEntries counted;
  for (const RankedEntry& entry : entries) {
    const Case& c = *entry.c;
    counted.skipped.emplace_back(c).give_up(Status::kSkipped,
                                            "it came from a GPU, so it is counted and not timed");
    counted.explanations.push_back({c.name(), {}, {}, entry.counts, c.user->origin.source});
  }
  counted.text =
      "Sectors and atomic rounds for a request of 32 indices, as given and after each change\n" +
      table_of(entries) + '\n' +
      wrapped("",
              "These entries came from a GPU and there is none here, so they are counted and not "
              "timed. Fewer is better, but counts do not predict time. Every warp is taken as "
              "full; where lanes idle, the kernel's own requests are smaller. --backend=openmp "
              "times the entries on this CPU.",
              0);
  return counted;
}

}  // namespace spatter::explain
