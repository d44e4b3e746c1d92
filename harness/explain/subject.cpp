#include "harness/explain/subject.hpp"

#include <fmt/format.h>

#include <set>

#include "harness/measure/all_ranks.hpp"
#include "kernels/rows/rows.hpp"
#include "platform/conditions.hpp"
#include "platform/system_files.hpp"
#include "text/input_error.hpp"

namespace spatter::explain {
namespace {

constexpr Index kLeastRounds = 3;
constexpr Index kLongSum = 4096;

Rows rows_in_file(const Case& c, Index accesses) {
  if (!c.user) return {accesses, 1};
  const Reading& reading = c.user->reading;
  if (!reading.row_starts.empty()) return {accesses, reading.row_starts};
  return {accesses, reading.row_length};
}

// A list that spans terabytes is too wide to mark, and is taken to repeat itself.
bool adds_can_meet(const Case& c) {
  constexpr Index kWidestMarked = Index{1} << 33;
  if (c.kernel->effect != Effect::kAdds) return false;
  const Pattern pattern = c.pattern();
  return extent_of(*pattern.scatter, pattern.count) > kWidestMarked || has_several_writers(pattern);
}

}  // namespace

void ask_as_given(Request& request, const LibraryFlags& flags) {
  if (!request.has_user_patterns() && !request.has_axes() && flags.filter.empty()) {
    throw InputError(
        "--explain needs a pattern: give --deck, --matrix, --pattern, --rows or --elements");
  }
  if (world().size() > 1) throw InputError("--explain is for one rank");
  if (flags.exact_passes.value_or(kLeastRounds) < kLeastRounds)
    throw InputError(fmt::format("--explain needs {} passes or more to compare", kLeastRounds));
  if (!request.given.contains("impl")) request.set("impl", kPlain);
  request.assumes_pages = !request.given.contains("pages");
  if (request.assumes_pages) request.set("pages", "base");
  if (request.allocators.empty()) request.allocators = {&default_allocator()};
}

void keep_explainable(const Request& request, const Host& host, std::vector<Case>& cases) {
  const bool programs_have_huge_pages =
      request.assumes_pages && gives_huge_pages_unasked(system_root());
  const std::string_view first = cases.front().kernel->name;
  std::erase_if(cases, [](const Case& c) { return !c.kernel->has_indices(); });
  if (cases.empty())
    throw InputError(fmt::format("--explain is for gathers and scatters, and {} is none", first));
  for (Case& c : cases) {
    if (const Index length = c.pattern().length; length > kMostIndices)
      throw InputError(
          fmt::format("--explain: {} indices are past the limit of {}", length, kMostIndices));
    if (c.number("worksets") > 1) throw InputError("--explain describes one workset, not several");
    if (!c.text("l2-persist").empty())
      throw InputError("--explain cannot go with --l2-persist: its rows would share the set-aside");
    if (c.benchmark->rotation != Rotation::kNone && c.number("worksets") == 0)
      c.set("worksets", "1");
    c.is_assumed_serial = c.backend_kind().can.set_threads && !c.is_set("adds") &&
                          c.threads() == 0 && adds_can_meet(c);
    if (c.is_assumed_serial) c.set("threads", "1");
    // OpenMP gives a program a thread for each CPU, where ours is one for each core.
    if (origin_of(c).seconds && c.threads() == 0 && std::getenv("OMP_NUM_THREADS") == nullptr)
      c.deck_threads = static_cast<int>(host.topology.cpus().size());
    if (programs_have_huge_pages && origin_of(c).source) c.set("pages", "huge");
    if (c.runs > 0) c.runs = std::max(c.runs, kLeastRounds);
  }
}

void keep_timed_loops_on_the_host(std::vector<Case>& cases, OpenDevices& devices) {
  const auto is_on_host = [&](const Case& c) { return devices.of(c.backend).device().is_host; };
  std::set<const UserPattern*> timed;
  for (const Case& c : cases) {
    if (origin_of(c).share && is_on_host(c)) timed.insert(c.user.get());
  }
  std::erase_if(cases,
                [&](const Case& c) { return timed.contains(c.user.get()) && !is_on_host(c); });
}

std::vector<std::string> keep_one_backend_for_the_host(std::vector<Case>& cases,
                                                       OpenDevices& devices) {
  std::vector<std::string> notes;
  std::string_view kept;
  for (const OpenDevice& open : devices.open) {
    const auto is_its = [&](const Case& c) { return c.backend == open.name; };
    const auto runs_there = [&](const Case& c) { return is_its(c) && !c.refusal; };
    if (!open.device().is_host || std::ranges::none_of(cases, runs_there)) continue;
    if (kept.empty()) {
      kept = open.name;
      continue;
    }
    std::erase_if(cases, is_its);
    notes.push_back(fmt::format("{0} is left out: it has {1}'s CPUs; --backend={0} explains it",
                                open.name, kept));
  }
  std::erase_if(devices.open, [&](const OpenDevice& open) {
    return std::ranges::count(cases, open.name, &Case::backend) == 0;
  });
  return notes;
}

const Origin& origin_of(const Case& c) {
  static const Origin kNone;
  return c.user ? c.user->origin : kNone;
}

bool is_chain(const Case& c) {
  return c.kernel->effect == Effect::kSums && terms_of(*c.kernel) == Terms::kChained;
}

Accesses::Accesses(const Case& c, Pattern its_pattern)
    : pattern(std::move(its_pattern)), rows(rows_in_file(c, pattern.length)) {
  const Index bag = pattern.shape.bag;
  is_graph = c.user && c.user->reading.is_graph && pattern.gather && pattern.scatter;
  is_mesh = is_graph || (!rows.is_flat() && (bag == 1 || bag == rows.length()));
  if (bag > 1) rows = Rows(pattern.length, bag);
  if (c.user) row_numbers = c.user->reading.row_numbers;
  if (!pattern.offsets.empty()) take_rows_from_offsets();
  if (origin_of(c).source && c.kernel->effect == Effect::kSums &&
      pattern.length >= kLongSum * rows.count()) {
    long_sums = std::exchange(rows, Rows(pattern.length, 1));
    is_mesh = false;
  }
}

void Accesses::take_rows_from_offsets() {
  const std::span offsets = pattern.offsets.values();
  std::vector<Index> starts;
  std::vector<Index> numbers;
  for (Index row = 0; row < pattern.target_length(); ++row) {
    if (offsets[row] == offsets[row + 1]) continue;
    starts.push_back(offsets[row]);
    numbers.push_back(row);
  }
  rows = Rows(pattern.length, IndexList(std::move(starts)));
  if (!pattern.offsets.is_generated())
    row_numbers = IndexList(std::move(numbers));  // or a matrix's
  is_mesh = !rows.is_flat();
}

Reordered Accesses::sorted() const {
  return long_sums ? sorted_within(pattern, *long_sums) : spatter::sorted(pattern, rows);
}

Reordered Accesses::renumbered() const {
  if (is_graph) return renumbered_as_graph(pattern);
  return is_mesh ? renumbered_as_mesh(pattern, rows) : renumbered_by_first_use(pattern);
}

}  // namespace spatter::explain
