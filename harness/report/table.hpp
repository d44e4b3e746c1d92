#pragma once

#include <map>

#include "harness/results/case_result.hpp"

namespace spatter {

struct TableStyle {
  bool has_energy = false;
  bool has_aggregates = false;
  bool has_byte_counts = false;
  bool has_all_notes = false;
  std::optional<std::string> time_unit = {};
};

/// Whether the row's 95% interval reaches over 10% from its mean, a thread waited for a CPU for
/// over 10% of the time, or its GPU throttled.
bool is_disturbed(const CaseResult& result, const Json& row);

/// With fewer decimals, or an exponent, where `value` would be wider than `width`.
std::string fitted(double value, int decimals, std::size_t width);

/// The table of docs/table.md, a case at a time. What the next rows share stands above them.
class Table {
 public:
  Table(const std::vector<Case>& cases, TableStyle style, bool has_colour);

  /// The legend and the columns' titles; empty if there is no case.
  std::string heading() const;
  /// The lines for some of the result's rows.
  std::string lines(const CaseResult& result, std::span<const Json> rows);

 private:
  struct Column {
    std::string title;
    std::size_t width;
    std::function<std::string(const CaseResult&, const Json& row)> cell;
  };
  struct Place {
    std::string section;
    std::string name;  // what sets the case apart in its section
  };

  void name_cases(const std::vector<Case>& cases);
  void choose_columns(const std::vector<Case>& cases);
  std::string name_cell(const std::string& name, std::string_view colour) const;
  std::string row_lines(const CaseResult& result, const Json& row, bool has_notes);

  TableStyle style_;
  bool has_colour_;
  std::map<std::string, Place> places_;  // by the name of the case
  std::size_t name_width_ = 0;
  std::vector<Column> columns_;
  std::string latest_section_;
  std::string latest_notes_;
};

}  // namespace spatter
