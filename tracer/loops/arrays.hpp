#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "tracer/loops/trail.hpp"

namespace spatter::tracer {

/// Sites of one loop that reach one array through one index stream: the members of a structure,
/// the two ends of an edge, or the copies of an unrolled access.
using Array = std::vector<const Trail*>;

/// Drops the sites that only look sparse because a condition in a contiguous loop leaves out some
/// elements, or gives them to another branch.
void drop_contiguous_branches(std::vector<Trail>& trails, Tracker& tracker);

std::vector<Array> arrays_of(const std::vector<Trail>& trails);

/// An array's accesses as a replay can make them: an index selects `width` elements.
struct Rows {
  Word element_bytes = 8;
  Word width = 1;
  std::vector<std::int64_t> indices;
  bool is_whole = true;
  bool is_contiguous = false;
  bool is_strided = false;
  std::set<std::string> notes;  ///< where the replay differs from the program
};

/// With `counts_from_one`, as in Fortran, the list's value 1 is the array's first element.
Rows rows_of(const Array& array, bool counts_from_one, Tracker& tracker);

}  // namespace spatter::tracer
