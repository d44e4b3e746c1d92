#pragma once

#include <map>

#include "benchmarks/report/row.hpp"

namespace spatter {

struct TableStyle {
  bool has_energy = false;
  bool has_ranks = false;
  bool has_aggregates = false;
  bool has_byte_counts = false;
  std::optional<std::string> time_unit;
  bool colour = false;
};

/// The text of the table, a line at a time. What all names share is said once, above it.
class Table {
 public:
  Table(const std::vector<Case>& cases, TableStyle style);

  std::string heading() const;
  std::string line(const Case& c, const Row& row) const;
  std::string line(const Case& c, const NotMeasured& missing) const;

 private:
  struct Column {
    std::string title;
    std::string counter;  // empty for the time
    double scale;
    int decimals;
    std::size_t width;
  };

  std::string short_name(const Case& c) const;
  std::string name_cell(const Case& c, std::string_view suffix, std::string_view colour) const;

  TableStyle style_;
  std::vector<std::string> shared_;
  std::size_t name_width_ = 0;
  std::vector<Column> columns_;
};

/// Quartiles and the harmonic mean of the entries of each deck.
class DeckSummary {
 public:
  void add(const Case& c, double best_bytes_per_second);
  /// Empty unless a deck had several entries.
  std::string text() const;

 private:
  std::map<std::string, std::map<std::string, double>> decks_;  // the best of each entry
};

}  // namespace spatter
