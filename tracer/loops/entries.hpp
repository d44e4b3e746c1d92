#pragma once

#include <set>
#include <string>
#include <vector>

#include "tracer/loops/analysis.hpp"

namespace spatter::tracer {

enum class Kernel {
  kGather,
  kGatherSum,
  kSpMV,
  kGatherChain,
  kScatter,
  kScatterAdd,
  kCount,
  kGS,
  kGSAdd
};

/// One entry of a deck. Each side stands for `fields` arrays with the same indices.
struct Entry {
  const Side* gather = nullptr;
  const Side* scatter = nullptr;
  std::vector<const Side*> sides;  ///< all that it stands for
  Word fields = 1;
  Word accesses = 0;
  Word accesses_of_copies = 0;  ///< the part of them that other copies of its loop made
  Place place;
  std::set<std::string> notes;

  Kernel kernel = Kernel::kGather;
  bool is_computed = false;  ///< the program reads no list that it could reorder
  /// Of a sum or a chain: the site that moves on after each row, if there is one, and the mean
  /// number of indices in a row, or 0 if each thread has one row.
  const Facts* row_marker = nullptr;
  double row_length = 0;

  Word length = 0;     ///< the indices that the deck gets
  double seconds = 0;  ///< of the whole run of the usual build

  const Side& main_side() const { return scatter != nullptr ? *scatter : *gather; }
  /// The trail with the most iterations, of the main side.
  const Trail& leader() const;
  /// The leader's, in the whole run.
  double iterations() const;
  std::vector<const Trail*> trails() const;
  /// The bytes from its first element to its last.
  Word reach() const { return (main_side().shape.highest + 1) * main_side().shape.row_bytes(); }
  bool has_two_lists() const;
  bool has_rows() const;
  bool is_sample() const;
  std::string kernel_name() const;
  std::string type() const;
  /// Empty if the indices are computed.
  std::string index() const;
};

/// Joins the sides of each loop. The kernels are only those that the sides alone tell.
std::vector<Entry> entries_of(const std::vector<Side>& sides);

/// Whether they have the same indices.
bool share_list(const Side& a, const Side& b);

}  // namespace spatter::tracer
