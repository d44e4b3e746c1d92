#include "benchmarks/measure/stream_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <sstream>

#include "patterns/input_file.hpp"
#include "patterns/number.hpp"
#include "patterns/text.hpp"

namespace spatter {
namespace {

constexpr double kMega = 1e6;

double positive(std::string_view text) {
  const double value = parse_real(text);
  if (value <= 0 || value > 1e15) throw InputError(in_quotes(text) + " is not a bandwidth");
  return value;
}

// Bytes in the unit that a heading names, such as "MiBytes/sec" or "max_GB_per_sec"; 0 if none.
double unit_of(const std::string& heading) {
  constexpr std::array<std::pair<std::string_view, double>, 8> kUnits = {{{"kib", 0x1p10},
                                                                          {"mib", 0x1p20},
                                                                          {"gib", 0x1p30},
                                                                          {"tib", 0x1p40},
                                                                          {"kb", 1e3},
                                                                          {"mb", 1e6},
                                                                          {"gb", 1e9},
                                                                          {"tb", 1e12}}};
  for (const auto& [name, bytes] : kUnits) {
    if (heading.find(name) != std::string::npos) return bytes;
  }
  return 0;
}

// Both programs print a table whose heading starts with "Function", and gives the unit.
double read_copy_rate(InputFile& file) {
  file.start_text();
  double unit = 0;
  char separator = ',';
  std::size_t csv_column = 0;
  std::size_t columns = 0;
  while (const auto raw = file.read_line()) {
    std::string line = lower_case(trimmed(*raw));
    std::erase(line, '"');
    // A spreadsheet may have saved BabelStream's CSV with another separator.
    if (line.starts_with("function")) separator = line.c_str()[std::string_view("function").size()];
    const auto cells = split(line, separator == ';' || separator == '\t' ? separator : ',');
    if (line.starts_with("function")) {
      csv_column =
          std::ranges::find_if(
              cells, [](std::string_view cell) { return unit_of(std::string(cell)) > 0; }) -
          cells.begin();
      columns = cells.size();
      unit = unit_of(line);
    } else if (unit > 0 && line.starts_with("copy")) {
      std::string rate;
      std::istringstream(line) >> rate >> rate;
      if (csv_column > 0 && cells.size() != columns) {
        throw InputError(fmt::format(
            "line {}: {} cells under {} headings; do its numbers have thousands separators?",
            file.line_number(), cells.size(), columns));
      }
      if (csv_column > 0) rate = cells[csv_column];
      return unit *
             at_place(fmt::format("line {}", file.line_number()), [&] { return positive(rate); });
    }
  }
  throw InputError(
      "it has no Copy line under a 'Function' heading, as STREAM and BabelStream print");
}

}  // namespace

double read_stream_baseline(const std::string& number_or_file) {
  if (number_or_file.find_first_not_of("0123456789.eE+-") == std::string::npos)
    return kMega * positive(number_or_file);
  if (std::error_code ignored; !std::filesystem::exists(number_or_file, ignored)) {
    throw InputError(in_quotes(number_or_file) + " is neither a number of MB/s nor a file");
  }
  return read_file(number_or_file, read_copy_rate);
}

}  // namespace spatter
