#include "benchmarks/report/summary.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <bit>
#include <cmath>
#include <set>

#include "benchmarks/measure/statistics.hpp"
#include "benchmarks/report/columns.hpp"
#include "patterns/text.hpp"

namespace spatter {
namespace {

constexpr Index kGpuElements = Index{1} << 26;  // smaller arrays stay in a GPU's L2
constexpr Index kRandomStride = 8;              // from here on each access has its own cache line
constexpr double kLeastGain = 1.02;
constexpr double kRisk = 0.05;

// A measured case, over its repetitions.
struct Finding {
  const Case* c;
  std::vector<const Row*> rows;

  // The logarithm of a counter in each row that has it.
  std::vector<double> logs(const std::string& counter) const {
    std::vector<double> values;
    for (const Row* row : rows) {
      if (const auto value = row->counter(counter)) values.push_back(std::log(*value));
    }
    return values;
  }
  double typical(const std::string& counter) const {
    const std::vector<double> values = logs(counter);
    return values.empty() ? 0 : std::exp(mean(values));
  }
  double rate() const { return typical("bytes_per_second") / 1e9; }
  bool is_disturbed() const {
    if (rows.size() == 1) return rows.front()->is_disturbed();
    return std::expm1(margin_of_mean(logs("bytes_per_second"))) > kMostReach ||
           rows.front()->has_note("throttled");
  }
  bool is_change() const { return c->options().find("/change:") != std::string::npos; }
};
using Findings = std::vector<Finding>;

Findings findings_of(const std::vector<CaseReport>& reports, std::string_view backend) {
  Findings findings;
  for (const CaseReport& report : reports) {
    Finding finding{report.c, {}};
    // A resumed file may have kept the aggregates alone.
    for (const Row& row : report.rows) {
      if (row.aggregate.empty() || (row.aggregate == "mean" && finding.rows.empty()))
        finding.rows.push_back(&row);
    }
    if (report.c->backend == backend && !finding.rows.empty()) findings.push_back(finding);
  }
  return findings;
}

template <class Key>
std::vector<Findings> grouped(const Findings& findings, const Key& key) {
  std::map<std::string, std::size_t> numbers;
  std::vector<Findings> groups;
  for (const Finding& finding : findings) {
    const std::size_t number = numbers.try_emplace(key(*finding.c), groups.size()).first->second;
    if (number == groups.size()) groups.emplace_back();
    groups[number].push_back(finding);
  }
  return groups;
}

template <class Keep>
Findings those(Findings findings, const Keep& keep) {
  std::erase_if(findings, [&](const Finding& finding) { return !keep(finding); });
  return findings;
}

std::string figure(double value) {
  return value >= 100 ? fmt::format("{:.0f}", value) : fmt::format("{:#.3g}", value);
}

// " (a, b)" of those that are not empty.
std::string aside(std::vector<std::string> parts) {
  std::erase(parts, "");
  return parts.empty() ? "" : fmt::format(" ({})", fmt::join(parts, ", "));
}

std::string details(const Finding& finding, const std::string& first) {
  return aside({first, finding.is_disturbed() ? "disturbed" : "",
                std::string(finding.rows.front()->cache_note())});
}

std::string spaced(std::string_view name) {
  std::string text(name);
  std::ranges::replace(text, '/', ' ');
  return std::string(trimmed(text));
}

std::string described(const Case& c) {
  std::string text =
      fmt::format("{}{}{}", c.kernel->name, c.user ? '/' + c.user->name : "", c.options());
  for (const auto& [axis, value] : c.axes()) {
    if (value != 0) text += fmt::format("/{}:{}", axis, value);
  }
  return spaced(text);
}

// The fastest of many noisy rows would flatter a longer sweep, so the default, tuned one is first.
Finding representative(const Findings& findings) {
  return std::ranges::max(findings, {}, [](const Finding& f) {
    return std::tuple(f.c->allocator == &default_allocator(),
                      f.c->number("vec") == 0 && f.c->number("block") == 0, f.rate());
  });
}

// Of the strided rows, those of one size and options that say most about the device's memory.
Findings leading_series(const Findings& findings, bool is_gpu) {
  const auto is_strided = [](const Finding& f) {
    return f.c->benchmark->has("stride") && f.c->kernel->has_indices() && !f.is_change();
  };
  const auto all = grouped(those(findings, is_strided), [](const Case& c) {
    return fmt::format("{} {}", c.options(), c.number("elements"));
  });
  const auto rank = [&](const Findings& series) {
    const Case& c = *series.front().c;
    bool is_shaped = false;
    bool has_options = false;
    for (const auto& [parameter, value] : c.settings) {
      if (parameter->role == Role::kAxis || value->text == parameter->fallback) continue;
      is_shaped = is_shaped || parameter->role == Role::kShape;
      has_options = has_options || (parameter->key != "threads" && parameter->key != "scaling");
    }
    std::set<Index> strides;
    for (const Finding& finding : series) strides.insert(finding.c->number("stride"));
    return std::tuple(!is_shaped, is_gpu && c.number("elements") == kGpuElements, strides.size(),
                      !has_options, c.number("elements"), c.threads());
  };
  return all.empty() ? Findings() : std::ranges::max(all, {}, rank);
}

std::string stream_sentence(const Findings& findings, const Subject& device) {
  const std::string subject = fmt::format("{} ({})", printable(device.name), device.backend);
  const std::string kind = Baselines::kind_of(*findings.front().c);
  std::vector<double> rates;
  for (const Finding& finding : findings) {
    const double rate = finding.typical("stream_bytes_per_second");
    if (rate > 0 && Baselines::kind_of(*finding.c) == kind) rates.push_back(rate / 1e9);
  }
  if (rates.empty()) return subject + " has no STREAM baseline.";
  return fmt::format("{} copies {} GB/s{}.", subject, figure(median(rates)),
                     aside({device.has_given_stream ? "given STREAM" : "STREAM", kind}));
}

std::string moves_sentence(const Findings& series) {
  if (series.empty()) return {};
  const auto gather =
      std::ranges::find(series, "Gather", [](const Finding& f) { return f.c->kernel->name; });
  const Case& lead = *(gather != series.end() ? gather : series.begin())->c;
  std::vector<std::string> parts;
  for (const Index rand : {0, 100}) {
    const auto strides =
        grouped(those(series,
                      [&](const Finding& f) {
                        return f.c->kernel == lead.kernel && f.c->number("rand") == rand;
                      }),
                [](const Case& c) { return std::string(c.text("stride")); });
    if (strides.empty()) continue;
    const Finding row = representative(std::ranges::min(strides, {}, [&](const Findings& own) {
      const auto stride = static_cast<double>(own.front().c->number("stride"));
      return std::pair(std::abs(std::log2(stride / (rand == 0 ? 1.0 : kRandomStride))), -stride);
    }));
    const Index stride = row.c->number("stride");
    const std::string lookups =
        figure(row.typical("items_per_second") / 1e6) + " million look-ups a second";
    parts.push_back(fmt::format("{} GB/s with {} indices{}{}", figure(row.rate()),
                                rand == 0 ? "ordered" : "shuffled",
                                stride > 1 ? fmt::format(" at stride {}", stride) : "",
                                details(row, rand == 0 ? "" : lookups)));
  }
  if (parts.empty()) return {};
  const auto n = static_cast<std::uint64_t>(lead.number("elements"));
  return fmt::format("{} of {}{} runs at {}.", lead.kernel->name,
                     n >= 1024 && std::has_single_bit(n)
                         ? fmt::format("2^{} elements", std::countr_zero(n))
                         : counted(n, "element"),
                     aside({spaced(lead.options())}), fmt::join(parts, ", and at "));
}

// Of the largest footprint, on huge pages where they were asked for.
std::string latency_sentence(const Findings& findings) {
  const auto time = [](const Finding& f) { return f.typical("ns_per_access"); };
  const auto has_one_chain = [](const Finding& f) { return f.c->number("chains") == 1; };
  const Findings chases =
      those(findings, [](const Finding& f) { return f.c->benchmark->has("chains"); });
  const Findings single = those(chases, has_one_chain);
  if (single.empty()) return {};
  const Finding one = std::ranges::max(single, {}, [](const Finding& f) {
    return std::pair(f.c->number("elements"), f.c->pages() != Pages::kBase);
  });
  const Findings several = those(chases, [&](const Finding& f) {
    return !has_one_chain(f) && f.c->options() == one.c->options() &&
           f.c->number("elements") == one.c->number("elements");
  });
  const std::string latency = fmt::format("A dependent load takes {} ns{}", figure(time(one)),
                                          details(one, described(*one.c)));
  if (several.empty()) return latency + '.';
  const Finding best = std::ranges::min(several, {}, time);
  // A chain has one miss in flight at most, so a greater ratio is drift between the rows.
  const Index chains = best.c->number("chains");
  return fmt::format("{}, and {} chains keep {:.0f} in flight.", latency, chains,
                     std::min(time(one) / time(best), static_cast<double>(chains)));
}

std::string patterns_sentence(const Findings& findings) {
  const auto name = [](const Case& c) {
    return spaced(fmt::format("{}/{}{}", c.kernel->name, c.user->name, c.options()));
  };
  const auto is_users = [](const Finding& f) { return f.c->user && !f.is_change(); };
  Findings entries;
  for (const Findings& own : grouped(those(findings, is_users), name))
    entries.push_back(representative(own));
  if (entries.empty()) return {};
  const auto rate = [&](const Finding& f) {
    return fmt::format("{} GB/s{}", figure(f.rate()), details(f, name(*f.c)));
  };
  const auto [least, most] = std::ranges::minmax(entries, {}, &Finding::rate);
  if (entries.size() == 1) return fmt::format("Your pattern runs at {}.", rate(least));
  return fmt::format("Your {} patterns run at {} to {}.", entries.size(), rate(least), rate(most));
}

// An interval that holds together with those of `cases` - 1 others, so that chance makes no gain in
// a long sweep. Far in its tails a trimmed mean strays more than its own degrees of freedom say.
Interval joint_speedup(const Finding& finding, std::size_t cases) {
  const Index rounds = std::min<Index>(finding.rows.front()->iterations, 16);
  const auto degrees = static_cast<int>(std::max<Index>(rounds - 3 * (rounds / 5) - 1, 1));
  const std::vector<double> logs = finding.logs("speedup");
  const std::vector<double> lows = finding.logs("speedup_low");
  const std::vector<double> highs = finding.logs("speedup_high");
  const double centre = mean(logs);
  const auto count = static_cast<double>(logs.size());
  double within = 0;
  double between = 0;
  for (std::size_t i = 0; i < logs.size(); ++i) {
    within += std::pow((highs.at(i) - lows.at(i)) / 2 / critical_t(degrees, kRisk), 2) / count;
    between += std::pow(logs[i] - centre, 2) / std::max(count - 1, 1.0);
  }
  const double margin = critical_t(degrees, kRisk / static_cast<double>(cases)) *
                        std::sqrt(std::max(within, between) / count);
  return {std::exp(centre), std::exp(centre - margin), std::exp(centre + margin)};
}

std::string padding_sentence(const Findings& findings) {
  const Findings padded = those(findings, [](const Finding& f) {
    return f.c->allocator != &default_allocator() && !f.is_change() && !f.logs("speedup").empty();
  });
  if (padded.empty()) return {};
  std::vector<std::pair<Interval, const Case*>> gains;
  std::vector<std::pair<Interval, const Case*>> losses;
  for (const Finding& finding : padded) {
    const Interval speedup = joint_speedup(finding, padded.size());
    if (speedup.low > kLeastGain) gains.emplace_back(speedup, finding.c);
    if (speedup.high < 1 / kLeastGain) losses.emplace_back(speedup, finding.c);
  }
  const std::string all = counted(padded.size(), "case");
  std::vector<std::string> parts;
  for (const auto& [verb, cases] : {std::pair("gains", gains), {"loses", losses}}) {
    if (cases.empty()) continue;
    const auto [top, c] = std::ranges::max(
        cases, {}, [](const auto& entry) { return std::abs(std::log(entry.first.value)); });
    parts.push_back(fmt::format("{} in {} of {}, {}on {} ({}x; {} to {})", verb, cases.size(), all,
                                cases.size() > 1 ? "most " : "", described(*c), figure(top.value),
                                figure(top.low), figure(top.high)));
  }
  if (parts.empty()) return fmt::format("Padding the arrays shows no difference in {}.", all);
  return fmt::format("Padding the arrays {}.", fmt::join(parts, ", and "));
}

std::string caution_sentence(const Findings& findings) {
  const auto disturbed = std::ranges::count_if(findings, &Finding::is_disturbed);
  if (disturbed == 0) return {};
  return fmt::format("{} of {} {} disturbed: run {} again on a quiet machine before quoting {}.",
                     disturbed, counted(findings.size(), "case"), disturbed == 1 ? "is" : "are",
                     disturbed == 1 ? "it" : "them", disturbed == 1 ? "it" : "them");
}

}  // namespace

std::string summary_of(const std::vector<CaseReport>& reports,
                       const std::vector<Subject>& devices) {
  std::string text;
  for (const Subject& device : devices) {
    const Findings findings = findings_of(reports, device.backend);
    if (findings.empty()) continue;
    const Findings series = leading_series(findings, device.is_gpu);
    text += '\n';
    for (const std::string& sentence :
         {stream_sentence(series.empty() ? findings : series, device), moves_sentence(series),
          latency_sentence(findings), patterns_sentence(findings), padding_sentence(findings),
          caution_sentence(findings)}) {
      if (!sentence.empty()) text += wrapped("", sentence, 2);
    }
  }
  return text;
}

}  // namespace spatter
