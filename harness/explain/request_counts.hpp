#pragma once

#include "harness/cases/case.hpp"
#include "harness/results/explanation.hpp"

// What a pattern would cost a GPU, from its indices alone. A warp takes 32 neighbouring indices,
// and each thread moves its row in the widest pieces, of up to 16 bytes, that the row divides into.
// One piece for each thread is a request.
namespace spatter::explain {

struct CountedCase {
  std::vector<RequestCounts> counts;  ///< as given, and then after each change that applies
  double requests = 0;                ///< in a pass, as given
};

CountedCase count_requests(const Case& c);

}  // namespace spatter::explain
