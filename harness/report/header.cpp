#include "harness/report/header.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/measure/all_ranks.hpp"
#include "text/columns.hpp"
#include "text/text.hpp"
#include "text/version.hpp"

namespace spatter {
namespace {

// Also notes the backend's first rate in `rates`.
std::string describe_baselines(const OpenDevice& open, const RunFacts& facts, CaseRunner& runner,
                               CopyRates& rates) {
  if (open.given_stream) {
    rates[open.name] = *open.given_stream;
    return fmt::format("{:.1f} GB/s (given)", *open.given_stream / 1e9);
  }
  std::set<std::string> kinds;
  std::vector<std::string> figures;
  for (const Case& c : facts.cases) {
    const std::string kind = Baselines::kind_of(c);
    if (c.backend != open.name || c.refusal || !kinds.insert(kind).second) continue;
    try {
      if (const auto rate = runner.baseline(c)) {
        rates.try_emplace(open.name, *rate);
        figures.push_back(fmt::format("{:.1f} GB/s{}", *rate / 1e9,
                                      kind.empty() ? "" : fmt::format(" ({})", kind)));
      }
    } catch (const Failure&) {
      // The cases that need this baseline will fail with the reason.
    } catch (const Interrupted&) {
      break;
    }
  }
  if (figures.empty()) return "not measured";
  return fmt::format("{} now; it is timed again beside each row", fmt::join(figures, ", "));
}

std::string describe_threads(const OpenDevice& open, const std::vector<Case>& cases) {
  const std::set<int> counts = threads_used(open, cases);
  if (counts.empty()) return {};
  const std::vector<int> cpus = cpus_used(open, cases);
  return fmt::format("{} thread{} on CPU{} {}, ", fmt::join(counts, ","),
                     *counts.rbegin() == 1 ? "" : "s", cpus.size() == 1 ? "" : "s",
                     format_cpus(cpus));
}

}  // namespace

std::string header_of(const RunFacts& facts, std::size_t count, CaseRunner& runner,
                      CopyRates& rates) {
  constexpr std::size_t kIndent = 8;
  std::string text = fmt::format("spatter_bench {}: {}", version(), counted(count, "case"));
  if (world().size() > 1) {
    text += fmt::format(
        ", {} ranks on {} (rank 0's device is shown)", world().size(),
        counted(std::set(world().hosts().begin(), world().hosts().end()).size(), "host"));
  }
  text += '\n';
  const auto add = [&](std::string_view start, const std::string& line) {
    text += wrapped(padded_to(start, kIndent), printable(line), kIndent);
  };
  for (const OpenDevice& open : facts.devices.open) {
    const EnergySource& energy = *open.energy;
    add(open.name, fmt::format("{}: {}{}", open.device().shown_name(),
                               describe_threads(open, facts.cases), open.device().summary));
    add("", "STREAM copy " + describe_baselines(open, facts, runner, rates));
    if (!energy.why_none().empty()) {
      add("", fmt::format("No MB/J without --tdp={}:WATTS: {}", open.name, energy.why_none()));
    } else if (energy.name() != "none") {
      add("", fmt::format("MB/J from {}", energy.name()));
    }
  }
  return text + '\n';
}

}  // namespace spatter
