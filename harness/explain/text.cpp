#include "harness/explain/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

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
      // A wide interval may hide a gain, so it is shown.
      const bool is_wide = !finding.is_same && (high > 1.25 || low < 0.8);
      idle.push_back(is_wide
                         ? fmt::format("{} (unsure: {:.2f} to {:.2f})", finding.change, low, high)
                         : finding.change);
      continue;
    }
    const double passes = std::ceil(finding.passes_to_pay.value_or(0));
    lines += row(finding.change, fmt::format("{:.2f}x", value),
                 fmt::format("{:.2f} to {:.2f}", low, high),
                 passes > 0 ? fmt::format("{:.0f} pass{}", passes, passes > 1 ? "es" : "") : "",
                 finding.what);
  }
  if (!lines.empty())
    lines.insert(0, row("Change", "Speed-up", "95% interval", "Pays after", "How"));
  if (!idle.empty())
    lines += wrapped("  ", fmt::format("No difference: {}", fmt::join(idle, ", ")), 4);
  return lines + in_order;
}

}  // namespace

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
  if (const auto& tlb = locality.tlb) {
    text += item(
        "Pages",
        fmt::format("{}: {} the TLB's reach ({}, {} {} entries)", size(locality.page_footprint),
                    against(locality.page_footprint, tlb->bytes), size(tlb->bytes),
                    locality.is_tlb_assumed ? "if it has" : "with", locality.tlb_entries));
    shares.push_back(fmt::format("{} for {}", tlb->name, percent(tlb->hit_share)));
  }
  if (!shares.empty())
    text += item("Reuse", fmt::format("the distance fits {} of accesses", fmt::join(shares, ", ")));
  if (subject.plan.compressed) text += item("Compressed", "its pages were renumbered, to fit");
  return text;
}

std::string describe(const Explanation& explanation, const Measurement& given, bool is_host) {
  const std::string where = !is_host ? ""
                            : given.workers == 1
                                ? " on one thread"
                                : fmt::format(" on each of {} threads", given.workers);
  std::vector<Finding> changes;
  std::vector<Finding> threaded;
  for (const Finding& finding : explanation.findings)
    (finding.needs == kSerialLoop ? threaded : changes).push_back(finding);
  std::string tables = table(changes);
  if (!threaded.empty()) {
    tables += "\n" +
              wrapped("  ",
                      "Adds meet, so the loop was taken to be serial. If it is, these use the "
                      "other cores; if not, say how it adds with --adds.",
                      2) +
              table(threaded);
  }
  return fmt::format(
      "{}\n{}\n{}",
      item("As given", fmt::format("{} a pass: {} ns an access{}", duration(given.mean_seconds()),
                                   figure(given.nanoseconds_per_access()), where)),
      tables, wrapped("  ", explanation.limit.evidence, 2));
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
