#include "harness/programs/spatter_tables.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/build_info.hpp"
#include "harness/results/statistics.hpp"
#include "patterns/read/entry_pattern.hpp"
#include "text/text.hpp"
#include "text/version.hpp"

namespace spatter {
namespace {

// A cell is never run together with the next, however long it is.
template <class... Cells>
std::string cells(std::size_t width, const Cells&... values) {
  return (fmt::format("{:<{}} ", values, width - 1) + ...);
}

std::string six_digits(double value) { return fmt::format("{:g}", value); }

std::string deltas_of(const std::optional<Side>& side, bool applies) {
  if (!side || !applies) return std::to_string(kDefaultDelta);
  return side->deltas.size() == 1 ? std::to_string(side->deltas[0])
                                  : fmt::format("[{}]", fmt::join(side->deltas, ", "));
}

std::string configuration(std::size_t id, const Case& c, int threads) {
  const Pattern& pattern = c.user->pattern;
  const bool two_sided = pattern.gather && pattern.scatter;
  const std::optional<Side>& only = pattern.gather ? pattern.gather : pattern.scatter;
  const auto own_list = [&](const std::optional<Side>& side) {
    return !side ? IndexList() : two_sided ? side->indices : side->inner;
  };
  const auto listed = [](const IndexList& list) {
    return fmt::format("[{}]", fmt::join(list.values(), ", "));
  };
  std::string title;
  for (const char letter : c.user->title)
    title += fmt::format("{}{}", letter == '\'' || letter == '\\' ? "\\" : "", letter);
  const Kernel& named =
      c.kernel->effect == Effect::kExchanges ? with_effect(*c.kernel, Effect::kAssigns) : *c.kernel;
  const std::string kernel =
      named.sides.nested ? std::string(named.deck_name) : lower_case(named.name);
  return fmt::format(
      "{{'id': {}, {}'kernel': '{}', 'pattern': {}, 'pattern-gather': {}, 'pattern-scatter': {}, "
      "'delta': {}, "
      "'delta-gather': {}, 'delta-scatter': {}, 'count': {}, {}'wrap': {}, 'threads': {}}}",
      id, title.empty() ? "" : fmt::format("'name': '{}', ", title), kernel,
      listed(only && !two_sided ? only->indices : IndexList()), listed(own_list(pattern.gather)),
      listed(own_list(pattern.scatter)), deltas_of(only, !two_sided),
      deltas_of(pattern.gather, two_sided), deltas_of(pattern.scatter, two_sided), pattern.count,
      only && only->seed ? fmt::format("'seed': {}, ", *only->seed) : "", pattern.wrap, threads);
}

}  // namespace

std::string spatter_preamble(std::string_view backend, const Device& device, bool aggregates) {
  return fmt::format(
      "\nRunning Spatter (spatter_bench) version {}\nCompiler: {}\nBackend: {}\nAggregate Results? "
      "{}\nDevice Name: {}\n\n",
      version(), kCompiler, backend, aggregates ? "YES" : "NO", printable(device.name));
}

std::string spatter_configurations(const std::vector<Case>& cases, int default_threads) {
  std::vector<std::string> lines;
  lines.reserve(cases.size());
  for (const Case& c : cases)
    lines.push_back(configuration(lines.size(), c,
                                  c.threads() > 0 ? c.threads() : std::max(default_threads, 1)));
  return fmt::format("Run Configurations\n[ {} ]\n\n", fmt::join(lines, ",\n  "));
}

std::string spatter_heading(bool under_mpi) {
  if (!under_mpi) return cells(15, "config", "bytes", "time(s)", "bw(MB/s)") + '\n';
  return cells(15, "config") +
         cells(30, "average bytes per rank", "total bytes", "average time per rank(s)",
               "average bw per rank(MB/s)", "total bw(MB/s)") +
         '\n';
}

std::string spatter_row(std::size_t config, const Measurement& m, bool under_mpi) {
  const Index bytes = m.bytes_moved();
  const double megabytes = mean(m.rank_bytes_per_second()) / 1e6;
  const std::string seconds = six_digits(mean(m.timings.rank_seconds));
  if (!under_mpi) return cells(15, config, bytes, seconds, six_digits(megabytes)) + '\n';
  return cells(15, config) +
         cells(30, six_digits(mean(m.rank_bytes)), bytes, seconds, six_digits(megabytes),
               six_digits(megabytes * static_cast<double>(m.rank_bytes.size()))) +
         '\n';
}

std::string spatter_aggregate(const std::vector<double>& rates) {
  const auto at = [&](double fraction) { return six_digits(quantile(rates, fraction)); };
  return fmt::format("\n{}\n{}\n{}\n{}\n", cells(13, "Min", "25%", "Med", "75%", "Max"),
                     cells(13, at(0), at(0.25), at(0.5), at(0.75), at(1)), "H.Mean",
                     six_digits(harmonic_mean(rates)));
}

std::string version_1_heading() {
  return fmt::format("{:<7} {:<12} {:<12} {:<12}\n", "config", "bytes", "time(s)", "bw(MB/s)");
}

std::string version_1_rows(std::size_t config, const Measurement& m) {
  const std::vector<double> rates = m.rank_bytes_per_second();
  std::string rows;
  for (std::size_t rank = 0; rank < rates.size(); ++rank) {
    rows += fmt::format("{:<7} {:<12.0f} {:<12.4g} {:<12f}\n", config, m.rank_bytes[rank],
                        m.timings.rank_seconds[rank], rates[rank] / 1e6);
  }
  return rows;
}

std::vector<std::string> differences_on_gpu(const std::vector<Case>& cases) {
  std::vector<std::string> differences;
  if (std::ranges::any_of(cases, [](const Case& c) { return c.number("block") > 0; })) {
    differences.emplace_back(
        "local-work-size sets the block size here, but Spatter 2.1 ignores it; -z0 leaves it to "
        "the tuner");
  }
  if (std::ranges::any_of(cases, [](const Case& c) { return !c.kernel->sides.scatters; })) {
    differences.emplace_back(
        "Spatter's gather on a GPU stores nothing; this one stores what it loads, so its "
        "figures may be lower");
  }
  return differences;
}

std::string paper_heading() {
  return "backend kernel op time source_size target_size idx_size worksets bytes_moved "
         "usable_bandwidth "
         "omp_threads vector_len block_dim shmem\n";
}

std::string paper_rows(const Case& c, const Measurement& m, const Tuning& tuning) {
  constexpr double kMiB = 1 << 20;
  const Sides sides = c.kernel->sides;
  const Index dense = 8 * c.number("elements");
  const Index stride = c.number("stride");
  const auto bytes = static_cast<double>(m.bytes_moved());
  std::string rows;
  for (const double seconds : m.timings.seconds) {
    rows +=
        fmt::format("{} {} {} {:.9f} {} {} {} {} {:.0f} {:.6f} {} {} {} 0\n", upper_case(c.backend),
                    sides.gathers ? (sides.scatters ? "SG" : "GATHER") : "SCATTER",
                    c.kernel->effect == Effect::kAdds ? "ACCUM" : "COPY", seconds,
                    dense * (sides.gathers ? stride : 1), dense * (sides.scatters ? stride : 1),
                    dense, m.worksets, bytes, bytes / seconds / kMiB, m.threads,
                    std::max<Index>(tuning.vec, 1), std::max<Index>(tuning.block, 1));
  }
  return rows;
}

}  // namespace spatter
