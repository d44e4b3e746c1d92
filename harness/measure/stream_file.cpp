#include "harness/measure/stream_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <sstream>
#include <utility>

#include "patterns/read/input_file.hpp"
#include "text/number.hpp"
#include "text/text.hpp"

namespace spatter {
namespace {

constexpr double kMega = 1e6;

double positive(std::string_view text) {
  double value = 0;
  try {
    value = parse_real(text);
  } catch (const InputError&) {
    // Refused below.
  }
  if (value < 1e-6 || value > 1e15) throw InputError(in_quotes(text) + " is not a bandwidth");
  return value;
}

// Both programs print a table whose heading starts with "Function", and gives the unit.
struct Heading {
  std::string text;
  std::size_t unit_at = std::string::npos;
  double unit = 0;     // bytes, from "MiBytes/sec" or "max_GB_per_sec"; 0 if there is none
  char separator = 0;  // of BabelStream's CSV, which a spreadsheet may have saved with another
};

Heading heading_of(const std::string& line) {
  constexpr std::array<std::pair<std::string_view, double>, 8> kUnits = {{{"kib", 0x1p10},
                                                                          {"mib", 0x1p20},
                                                                          {"gib", 0x1p30},
                                                                          {"tib", 0x1p40},
                                                                          {"kb", 1e3},
                                                                          {"mb", 1e6},
                                                                          {"gb", 1e9},
                                                                          {"tb", 1e12}}};
  Heading heading{line};
  for (const auto& [name, bytes] : kUnits) {
    if (line.find(name) >= heading.unit_at) continue;
    heading.unit_at = line.find(name);
    heading.unit = bytes;
  }
  if (const std::size_t at = line.find_first_of(",;\t"); at < heading.unit_at)
    heading.separator = line[at];
  return heading;
}

// The CSV has other numbers before the rate, and none may be taken for it.
std::string cell_under(const Heading& heading, const std::string& line) {
  std::string before = heading.text.substr(0, heading.unit_at);
  if (heading.separator != 0) {
    const auto cells = split(line, heading.separator);
    if (cells.size() != split(heading.text, heading.separator).size())
      throw InputError("it has not as many cells as the heading; are there thousands separators?");
    return std::string(cells[std::ranges::count(before, heading.separator)]);
  }
  std::ranges::replace_if(
      before, [](char c) { return c < 'a' || c > 'z'; }, ' ');
  for (const std::string_view word : split(before, ' ')) {
    if (!word.empty() && word != "function" && word != "best" && word != "rate" && word != "max")
      throw InputError("the rate should be the first column after 'Function'");
  }
  std::string rate;
  std::istringstream(line.substr(std::string_view("copy:").size())) >> rate;
  if (std::ranges::count(rate, '.') > 1) {
    throw InputError(fmt::format(
        "two columns ran together in {}; give the rate as a number of MB/s", in_quotes(rate)));
  }
  return rate;
}

// What a launcher puts before each line: "0: " (srun -l), "[0] " or "[1,0]<stdout>:" (mpirun).
std::string take_rank(std::string& line) {
  std::size_t end = line.find_first_not_of("0123456789");
  if (line.starts_with('[')) end = line.find_first_not_of("0123456789,", 1);
  if (end == 0 || end == std::string::npos || line[end] != (line[0] == '[' ? ']' : ':')) return {};
  std::string rank = line.substr(0, end);
  line.erase(0, end + 1);
  if (line.starts_with("<stdout>:") || line.starts_with("<stderr>:"))
    line.erase(0, line.find(':') + 1);
  line = trimmed(line);
  return rank;
}

struct Run {
  double rate;
  std::int64_t failure_line;  // 0 if it did not fail
};

// One rank's lines. STREAM reports a failure after its table, and BabelStream before.
struct Log {
  Heading heading;
  std::vector<Run> runs;
  std::int64_t coming_failure = 0;

  void read(const std::string& line, std::int64_t number) {
    const auto says = [&](const char* words) { return line.find(words) != std::string::npos; };
    if (says("validation failed") || says("failed validation of")) {
      coming_failure = number;
    } else if (says("failed validation") && !runs.empty()) {
      runs.back().failure_line = number;
    } else if (line.starts_with("function")) {
      heading = heading_of(line);
    } else if (heading.unit > 0 && line.starts_with("copy") &&
               line.find_first_of(": ,;\t") == std::string_view("copy").size()) {
      runs.push_back(
          {heading.unit * positive(cell_under(heading, line)), std::exchange(coming_failure, 0)});
      if (heading.separator == 0) heading = {};
    }
  }
};

std::vector<Run> read_runs(InputFile& file) {
  file.start_text();
  std::map<std::string, Log> logs;
  at_line(file, [&] {
    while (const auto raw = file.read_line()) {
      std::string line = lower_case(trimmed(*raw));
      std::erase(line, '"');
      const std::string rank = take_rank(line);
      logs[rank].read(line, file.line_number());
    }
  });
  std::vector<Run> runs;
  for (auto& [rank, log] : logs) {
    // Standard error may have been added after the table.
    if (log.coming_failure > 0 && !log.runs.empty())
      log.runs.back().failure_line = log.coming_failure;
    runs.insert(runs.end(), log.runs.begin(), log.runs.end());
  }
  if (runs.empty()) {
    throw InputError(
        "it has no Copy line under a 'Function' heading, as STREAM and BabelStream print");
  }
  return runs;
}

}  // namespace

double read_stream(const std::string& number_or_file, std::vector<std::string>& warnings) {
  if (number_or_file.find_first_not_of("0123456789.eE+-") == std::string::npos)
    return kMega * positive(number_or_file);
  if (std::error_code ignored; !std::filesystem::exists(number_or_file, ignored)) {
    throw InputError(in_quotes(number_or_file) + " is neither a number of MB/s nor a file");
  }
  return read_file(number_or_file, [&](InputFile& file) {
    const std::vector<Run> runs = read_runs(file);
    double best = 0;
    for (const Run& run : runs) best = std::max(best, run.failure_line == 0 ? run.rate : 0);
    if (best == 0)
      throw InputError(
          fmt::format("line {}: that run failed its validation", runs[0].failure_line));
    if (runs.size() > 1) {
      warnings.push_back(fmt::format(
          "{}: it holds {} runs; the best valid one, {:.1f} GB/s, is taken. For another, give "
          "--stream its MB/s",
          printable(std::filesystem::path(number_or_file).filename().string()), runs.size(),
          best / 1e9));
    }
    return best;
  });
}

}  // namespace spatter
