#pragma once

#include <algorithm>
#include <span>

#include "patterns/index_list.hpp"
#include "text/number.hpp"

namespace spatter {

/// How a list divides into runs of accesses that belong together: edges, cells, bags, or the rows
/// of a matrix. In a flat list each access is a row.
class Rows {
 public:
  /// The last row may be short.
  Rows(Index accesses, Index length)
      : accesses_(accesses), length_(length), count_(ceil_div(accesses, length)) {}
  /// `starts` rise from 0. Those past the list's end are left out.
  Rows(Index accesses, const IndexList& starts)
      : accesses_(accesses),
        owner_(starts),
        starts_(owner_.values()),
        count_(std::ranges::lower_bound(starts_, accesses) - starts_.begin()) {}

  Index count() const { return count_; }
  /// 0 if they may differ.
  Index length() const { return length_; }
  bool is_flat() const { return count_ == accesses_; }

  /// Row count() begins at the list's end.
  Index begin(Index row) const {
    return row == count_ ? accesses_ : length_ > 0 ? row * length_ : starts_[row];
  }
  Index size(Index row) const { return begin(row + 1) - begin(row); }

 private:
  Index accesses_;
  Index length_ = 0;
  IndexList owner_;
  std::span<const Index> starts_;
  Index count_;
};

}  // namespace spatter
