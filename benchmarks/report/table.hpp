#pragma once

#include <map>

#include "benchmarks/report/row.hpp"

namespace spatter {

struct TableStyle {
  bool has_energy = false;
  bool has_aggregates = false;
  bool aggregates_only = false;
  bool has_byte_counts = false;
  bool has_all_notes = false;
  std::optional<std::string> time_unit;
  bool colour = false;
};

/// The table of docs/table.md, a case at a time. What the next rows share stands above them.
class Table {
 public:
  /// `cases` must outlive it.
  Table(const std::vector<Case>& cases, TableStyle style);

  std::string heading() const;
  std::string lines(const CaseReport& report);

 private:
  struct Column {
    std::string title;
    std::size_t width;
    std::function<std::string(const Row&)> cell;
  };
  struct Place {
    std::string section;
    std::string name;  // what sets the case apart in its section
  };

  void name_cases(const std::vector<Case>& cases);
  void choose_columns(const std::vector<Case>& cases);
  std::string name_cell(const std::string& name, std::string_view colour) const;
  std::string row_lines(const Case& c, const Row& row);

  TableStyle style_;
  std::map<const Case*, Place> places_;
  std::size_t name_width_ = 0;
  std::vector<Column> columns_;
  std::string latest_section_;
  std::string latest_notes_;
};

/// Quartiles and the harmonic mean of the entries of each deck; empty unless one had several.
std::string deck_summary(const std::vector<CaseReport>& reports);

}  // namespace spatter
