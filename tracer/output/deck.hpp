#pragma once

#include <iosfwd>
#include <set>
#include <string>
#include <vector>

#include "patterns/deck_writer.hpp"
#include "tracer/loops/analysis.hpp"

namespace spatter::tracer {

/// One entry of a deck. Each side stands for `fields` arrays with the same indices.
struct Entry {
  const Side* gather = nullptr;
  const Side* scatter = nullptr;
  std::vector<const Side*> sides;  ///< all that it stands for
  Word fields = 1;
  Word accesses = 0;
  Place place;
  std::set<std::string> notes;

  const Side& main_side() const { return scatter != nullptr ? *scatter : *gather; }
  bool has_two_lists() const;
  bool is_sample() const;
  std::string kernel() const;
  std::string type() const;
  /// Empty where the program reads no index list that we could find.
  std::string index() const;
};

/// Joins the sides of each loop.
std::vector<Entry> entries_of(const std::vector<Side>& sides);

void write_deck(std::ostream& out, DeckFormat format, const std::vector<Entry>& entries,
                Tracker& tracker);

}  // namespace spatter::tracer
