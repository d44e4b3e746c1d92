#pragma once

#include <map>
#include <optional>
#include <vector>

#include "tracer/log/trace.hpp"

// How the sites of one loop depend on each other, from the first accesses of each.
namespace spatter::tracer {

/// A site's address is base + `pitch` x the value that `list` loaded last.
struct Indexing {
  const Site* list = nullptr;
  Word pitch = 0;
  /// The site did not simply move to its next element, as it may by chance beside a regular list.
  bool is_evident = false;
};

/// Whether the site loads values that could be indices.
bool may_be_list(const Site& site);

/// Quickest when it is asked about sites in the order of their start().
class Dependences {
 public:
  /// With `began_midway`, the trace may have begun between two accesses of one iteration.
  explicit Dependences(bool began_midway) : began_midway_(began_midway) {}

  static Word start(const Site& site) { return site.longest_log().record.first_time; }

  /// For each of `sites`, which of `lists` gives it its addresses, if any does.
  std::vector<std::optional<Indexing>> indexings_of(const std::vector<const Site*>& sites,
                                                    const std::vector<const Site*>& lists);

  /// Whether `write` stores to the cell that `read` has just loaded.
  bool writes_back(const Site& write, const Site& read);

 private:
  std::optional<Cursor> cursor_beside(const Log& log, const Site& earlier);

  bool began_midway_;
  std::map<const Log*, Cursor> cursors_;
};

}  // namespace spatter::tracer
