#include "tracer/output/tables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <tuple>
#include <utility>

#include "text/columns.hpp"
#include "text/number.hpp"
#include "text/text.hpp"

namespace spatter::tracer {
namespace {

constexpr std::array kKindNames = {"read", "write", "update"};
constexpr std::array kMotionNames = {"irregular", "strided", "contiguous"};

Word total_of(const std::vector<Access>& accesses) {
  Word total = 0;
  for (const Access& access : accesses) total += access.site->count;
  return total;
}

std::string share(double part, double total) { return fmt::format("{:.1f}%", 100 * part / total); }

std::string share(Word part, Word total) {
  return share(static_cast<double>(part), static_cast<double>(total));
}

struct Line {
  const Access* first = nullptr;
  int last_line = 0;
  std::vector<const Site*> sites;
  Word count = 0;

  void add(const Line& other) {
    if (first == nullptr || other.first->place.line < first->place.line) first = other.first;
    last_line = std::max(last_line, other.last_line);
    sites.insert(sites.end(), other.sites.begin(), other.sites.end());
    count += other.count;
  }
};

auto likeness(const Access& access) {
  return std::tuple(access.place.file, access.place.function, access.kind,
                    access.site->size_varies ? 0 : access.site->size, access.motion);
}

std::vector<Line> lines_of(const std::vector<Access>& accesses, const std::vector<Loop>& loops) {
  using Likeness = decltype(likeness(accesses[0]));
  std::map<std::pair<Likeness, int>, Line> by_key;
  std::map<const Site*, Line*> by_site;
  for (const Access& access : accesses) {
    Line& line = by_key[{likeness(access), access.place.line}];
    line.add({&access, access.place.line, {access.site}, access.site->count});
    by_site[access.site] = &line;
  }
  for (const Loop& loop : loops) {
    for (const Entry& entry : loop.entries) {
      std::map<Likeness, Line*> joined;
      for (const Trail* trail : entry.trails()) {
        Line* own = by_site.at(trail->site);
        Line* line = joined.try_emplace(likeness(*own->first), own).first->second;
        if (line == own) continue;
        for (const Site* site : own->sites) by_site[site] = line;
        line->add(std::exchange(*own, {}));
      }
    }
  }
  std::vector<Line> lines;
  for (auto& [key, line] : by_key) {
    if (line.count != 0) lines.push_back(std::move(line));
  }
  std::ranges::stable_sort(lines, std::greater(), &Line::count);
  return lines;
}

template <class Test>
bool any_log(const Line& line, Test test) {
  return std::ranges::any_of(line.sites, [&](const Site* site) {
    return std::ranges::any_of(site->logs, [&](const Log& log) { return test(log.record); });
  });
}

// Its steps changed far more often after its log had stopped than before.
bool turns_irregular(const format::Log& log) {
  if (log.state == State::kLogging || log.count < 2 * log.kept) return false;
  const auto rate = [](Word turns, Word count) {
    return static_cast<double>(turns) / static_cast<double>(count);
  };
  return rate(log.turns - log.kept_turns, log.count - log.kept) >
         rate(log.kept_turns, log.kept) + 0.3;
}

Cells cells_of(const Line& line, Word total) {
  const Access& access = *line.first;
  const bool varies = access.site->size_varies;
  const bool is_cut =
      any_log(line, [](const format::Log& log) { return log.state == State::kFull; });
  return {share(line.count, total),
          std::to_string(line.count),
          access.place.text() +
              (line.last_line > access.place.line ? fmt::format("-{}", line.last_line) : ""),
          printable(access.place.function),
          kKindNames[static_cast<int>(access.kind)],
          varies ? "varies" : std::to_string(access.site->size),
          kMotionNames[static_cast<int>(access.motion)],
          varies
              ? ""
              : (is_cut ? ">" : "") + format_bytes(static_cast<double>(footprint_of(line.sites)))};
}

}  // namespace

std::string table_of_sites(const std::vector<Access>& accesses, const std::vector<Loop>& loops,
                           Word top) {
  const std::vector<Line> lines = lines_of(accesses, loops);
  const Word total = total_of(accesses);
  std::vector<Cells> rows = {
      {"share", "accesses", "line", "function", "access", "bytes", "pattern", "footprint"}};
  for (const bool contiguous : {false, true}) {
    std::vector<const Line*> shown;
    Word left_out = 0, their_count = 0;
    for (const Line& line : lines) {
      if ((line.first->motion == Motion::kContiguous) != contiguous) continue;
      if (shown.size() < (contiguous ? (top + 1) / 2 : top)) {
        shown.push_back(&line);
      } else {
        ++left_out, their_count += line.count;
      }
    }
    if (!shown.empty() && rows.size() > 1) rows.push_back({""});
    std::ranges::move(in_parallel(shown, [&](const Line* line) { return cells_of(*line, total); }),
                      std::back_inserter(rows));
    if (left_out > 0) {
      rows.push_back({share(their_count, total), std::to_string(their_count),
                      fmt::format("{} more", left_out)});
    }
  }
  return aligned(rows, ">><<<><>", "");
}

std::string changed_patterns(const std::vector<Access>& accesses) {
  const Word total = total_of(accesses);
  std::string text;
  for (const Line& line : lines_of(accesses, {})) {
    if (line.count * 100 < total || !any_log(line, turns_irregular)) continue;
    text += fmt::format("{} grew less regular after its first pass; --skip traces a later one.\n",
                        line.first->place.text());
  }
  return text;
}

std::string table_of_entries(const std::vector<Loop>& loops, const std::vector<Access>& accesses,
                             std::optional<double> run_seconds) {
  const Word total = total_of(accesses);
  const auto share_of = [&](const auto& part) {
    return run_seconds ? share(part.seconds, *run_seconds) : share(part.accesses, total);
  };
  std::vector<Cells> rows = {{"loop", "entry", "share", "line", "kernel", "type", "index", "width",
                              "fields", "indices", "function"}};
  Word number = 0;
  for (const Loop& loop : loops) {
    for (const Entry& entry : loop.entries) {
      rows.push_back({&entry == loop.entries.data() ? share_of(loop) : "", std::to_string(number++),
                      share_of(entry), entry.place.text(), entry.kernel_name(), entry.type(),
                      entry.is_computed ? "-" : entry.index(),
                      std::to_string(entry.main_side().shape.width), std::to_string(entry.fields),
                      (entry.is_sample() ? ">" : "") + std::to_string(entry.length),
                      printable(entry.place.function)});
      for (const std::string& note : entry.notes) rows.push_back({"              note: " + note});
    }
  }
  return aligned(rows, ">>><<<<>>><", "");
}

}  // namespace spatter::tracer
