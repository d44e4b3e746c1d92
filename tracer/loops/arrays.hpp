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
  Word length = 0, highest = 0, digest = 0;  ///< of the indices
  std::map<Word, Word> lengths;              ///< by thread
  bool is_whole = true;
  bool is_contiguous = false;
  bool is_strided = false;
  std::set<std::string> notes;  ///< where the replay differs from the program

  Word row_bytes() const { return width * element_bytes; }
};

struct Indices {
  Rows rows;
  std::vector<std::int64_t> values;
  std::vector<std::uint32_t> marks, threads;  ///< for each value, as in Visit
  double sweeps = 1;  ///< how many times as many accesses the whole run made
};

/// At most `most` of them. In Fortran, the list's value 1 is the array's first element.
Indices indices_of(const Array& array, Tracker& tracker, Word most, const Site* marker = nullptr);

/// Equal for arrays that have the same Rows.
Word likeness_of(const Array& array);

}  // namespace spatter::tracer
