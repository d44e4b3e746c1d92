#include "harness/explain/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "harness/explain/changes.hpp"
#include "text/columns.hpp"
#include "text/number.hpp"
#include "text/text.hpp"

namespace spatter::explain {
namespace {

std::string item(std::string_view title, std::string_view text) {
  constexpr std::size_t kIndent = 13;
  return wrapped(fmt::format("  {:<{}}", title, kIndent - 2), text, kIndent);
}

std::string size(Index bytes) { return format_bytes(static_cast<double>(bytes)); }

std::string grouping(const Subject& subject) {
  const Rows& rows = subject.accesses.rows;
  const Pattern& pattern = subject.pattern();
  std::string text;
  if (pattern.count > 1) text = fmt::format(" in {} repeats", pattern.count);
  if (rows.is_flat()) return text;
  if (rows.length() == 0) return text + fmt::format(" in {} rows", rows.count());
  return text + fmt::format(" in {} of {}", pattern.shape.bag > 1 ? "bags" : "rows", rows.length());
}

std::string against(Index footprint, Index room) {
  const double ratio = static_cast<double>(footprint) / static_cast<double>(room);
  return ratio > 1 ? fmt::format("{}x", figure(ratio)) : "within";
}

std::string percent(double share) { return fmt::format("{:.0f}%", 100 * share); }

std::string duration(double seconds) {
  if (seconds >= 1) return figure(seconds) + " s";
  return seconds >= 1e-3 ? figure(1e3 * seconds) + " ms" : figure(1e6 * seconds) + " us";
}

std::string row(std::string_view change, std::string_view speedup, std::string_view interval,
                std::string_view pays, std::string_view what) {
  const std::string cells =
      fmt::format("  {:<10} {:>8}  {:<14}  {:>14}  ", change, speedup, interval, pays);
  return wrapped(cells, what, cells.size());
}

std::string table(const std::vector<Finding>& findings) {
  std::string lines;
  std::vector<std::string> idle;
  std::string in_order;
  for (const Finding& finding : findings) {
    const auto& [value, low, high] = finding.speedup;
    if (finding.is_same) {
      in_order += finding.change == "sort"
                      ? "  The list is in order already, so sorting gains nothing.\n"
                      : "  The elements are in that order already, so renumbering gains nothing.\n";
    }
    if (!finding.gains() && !finding.loses()) {
      idle.push_back(finding.is_unsure()
                         ? fmt::format("{} (unsure: {:.2f} to {:.2f})", finding.change, low, high)
                         : finding.change);
      continue;
    }
    lines += row(finding.change, fmt::format("{:.2f}x", value),
                 fmt::format("{:.2f} to {:.2f}", low, high),
                 finding.passes_to_pay ? passes_text(*finding.passes_to_pay) : "", finding.what);
  }
  if (!lines.empty())
    lines.insert(0, row("Change", "Speed-up", "95% interval", "Pays after", "How"));
  if (!idle.empty())
    lines += wrapped("  ", fmt::format("No difference: {}", fmt::join(idle, ", ")), 4);
  return lines + in_order;
}

// Those that can simply be applied come first, and then a table for each thing that others need.
std::string tables(const std::vector<Finding>& findings) {
  std::vector<std::pair<std::string_view, std::vector<Finding>>> groups(1);
  for (const Finding& finding : findings) {
    const std::string_view needs =
        finding.gains() || finding.needs == kSerialLoop ? std::string_view(finding.needs) : "";
    auto group = std::ranges::find(groups, needs, [](const auto& each) { return each.first; });
    if (group == groups.end()) group = groups.insert(group, {needs, {}});
    group->second.push_back(finding);
  }
  std::string text;
  for (const auto& [needs, group] : groups) {
    const std::string lead = needs == kSerialLoop
                                 ? "Adds meet, so the loop was taken to be serial. If it is, these "
                                   "use the other cores; if not, say how it adds with --adds."
                                 : fmt::format("Only with {}:", needs);
    text += (needs.empty() ? "" : "\n" + wrapped("  ", lead, 2)) + table(group);
  }
  return text;
}

std::string threads_of(const Measurement& m) {
  return m.workers == 1 ? " on one thread" : fmt::format(" on each of {} threads", m.workers);
}

std::string in_the_program(const Case& c) {
  const Origin& origin = origin_of(c);
  std::vector<std::string> facts;
  if (origin.share) facts.push_back(percent_of_time(*origin.share) + " of the time");
  if (origin.seconds) facts.push_back(duration(*origin.seconds) + " a pass");
  if (origin.is_computed) facts.emplace_back("computed indices");
  return fmt::format("{}", fmt::join(facts, ", "));
}

}  // namespace

std::string line_of(const SourceLine& source) {
  if (source.line == 0) return source.function;
  return fmt::format("{}:{}", source.file.substr(source.file.rfind('/') + 1), source.line);
}

std::string place_of(const Case& c) {
  const std::optional<SourceLine>& source = origin_of(c).source;
  if (!source) return c.pattern_name();
  const bool has_both = source->line != 0 && !source->function.empty();
  return fmt::format("{}{} ({})", line_of(*source), has_both ? " in " + source->function : "",
                     c.pattern_name());
}

std::string percent_of_time(double share) {
  return fmt::format("{:.{}f}%", 100 * share, share < 0.0995 ? 1 : 0);
}

std::string passes_text(double passes) {
  return passes > 1 ? fmt::format("{:.0f} passes", std::ceil(passes)) : "1 pass";
}

std::string title_of(const Case& c) {
  std::string text =
      fmt::format("{} {} {} {}", c.kernel->name, c.backend, c.allocator->name, c.pattern_name());
  for (const auto& [key, value] : c.options()) text += fmt::format(" {}:{}", key, value);
  for (const auto& [axis, value] : c.axes()) {
    if (value != 0 || (axis != "vec" && axis != "block"))
      text += fmt::format(" {}:{}", axis, value);
  }
  return wrapped("", text, 4);
}

std::string describe(const Subject& subject, const Locality& locality) {
  std::string text =
      item("Accesses", fmt::format("{}{}, to {} distinct {}; {} of each line is used",
                                   locality.accesses, grouping(subject), locality.distinct,
                                   subject.pattern().shape.width > 1 ? "structures" : "elements",
                                   percent(locality.line_use)));
  std::vector<std::string> rooms;
  std::vector<std::string> shares;
  for (const Locality::Level& cache : locality.caches) {
    rooms.push_back(fmt::format("{} {} ({})", against(locality.footprint, cache.bytes), cache.name,
                                size(cache.bytes)));
    shares.push_back(fmt::format("{} for {}", cache.name, percent(cache.hit_share)));
  }
  if (rooms.empty()) rooms.emplace_back("the device does not give the size of its cache");
  text +=
      item("Footprint", fmt::format("{}: {}", size(locality.footprint), fmt::join(rooms, ", ")));
  if (!shares.empty())
    text += item("Reuse", fmt::format("the distance fits {} of accesses", fmt::join(shares, ", ")));
  if (subject.plan.compressed) text += item("Compressed", "its pages were renumbered, to fit");
  return text;
}

std::string describe(const Explanation& explanation, const CaseResult& given, bool is_host) {
  const Measurement& m = given.typical();
  std::string text;
  if (explanation.source) text += item("Source", place_of(*given.c));
  if (const std::string real = in_the_program(*given.c); !real.empty())
    text += item("Program", real);
  text += item("As given",
               fmt::format("{} a pass: {} ns an access{}", duration(m.mean_seconds()),
                           figure(m.nanoseconds_per_access()), is_host ? threads_of(m) : ""));
  return fmt::format("{}\n{}\n{}", text, tables(explanation.findings),
                     wrapped("  ", explanation.limit.evidence, 2));
}

std::string describe_briefly(const Explanation& explanation, const CaseResult& given) {
  const Case& c = *given.c;
  const Measurement& m = given.typical();
  std::string text = wrapped("", place_of(c), 4);
  if (const std::string real = in_the_program(c); !real.empty()) text += item("Program", real);
  text += item("Replay",
               fmt::format("{} a pass: {} of {} accesses over {}{}", duration(m.mean_seconds()),
                           c.kernel->name, m.accesses, format_bytes(m.line_bytes),
                           m.threads > 0 ? ", on " + counted(m.threads, "thread") : ""));
  if (explanation.withheld) return text + item("No advice", *explanation.withheld);
  std::vector<std::string> gains;
  for (const Finding& finding : explanation.findings) {
    if (finding.gains())
      gains.push_back(fmt::format("{} {:.2f}x{}", finding.change, finding.speedup.value,
                                  finding.needs.empty() ? "" : " (if it can be done)"));
  }
  return text +
         item("It gains", gains.empty() ? "from no change that was tried"
                                        : fmt::format("{}", fmt::join(gains, ", "))) +
         wrapped("  ", explanation.limit.evidence, 2);
}

std::string why_no_row(const CaseResult& result) {
  const Case& c = *result.c;
  const std::string reason =
      fmt::format("{}: {}", result.status_word(), printable(split(result.reason, '\n').front()));
  return wrapped("  ", c.change ? fmt::format("{} {}", c.change->name, reason) : reason, 4);
}

std::string closing_words() {
  return "The replay leaves out your loop's arithmetic, so a loop with many instructions gains "
         "less.\n";
}

}  // namespace spatter::explain
