// Gathers that are summed row by row. A row has `bag` indices, or those between two offsets. For
// each access j of row r, and each field and element, from zero:
//
//   GatherSum     t[r] += s[g[j]]
//   SpMV          t[r] += v[j] * s[g[j]]
//   GatherChain   t[r] += s[g[j]], where each address waits for the load before it in its row
#include "benchmarks/moves.hpp"

namespace spatter {
namespace {

void quick(Sweep& sweep) {
  sweep
      .add(kTable, {"GatherSum"},
           {{"type", "f32"}, {"width", "128"}, {"bag", "20"}, {"zipf", "1.15"}})
      .ArgsProduct({{655360}, {0}, {0}});
}

// A matrix of 2^20 columns, with its nonzeros anywhere.
void add_product(Sweep& sweep, const char* row_length, const char* zipf) {
  sweep.add(kTable, {"SpMV"}, {{"index", "i32"}, {"bag", row_length}, {"zipf", zipf}})
      .ArgsProduct({{1 << 22}, {0}, {0}});
}

void standard(Sweep& sweep) {
  quick(sweep);
  add_product(sweep, "16", "0");
}

void shapes(Sweep& sweep) {
  for (const char* zipf : {"0", "1.05", "1.15"}) {
    for (const Index width : {32, 128})
      add_rows(sweep, "GatherSum", width, {{"zipf", zipf}, {"bag", "20"}});
  }
  for (const char* row_length : {"4", "16", "256"}) add_product(sweep, row_length, "0");
  add_product(sweep, "16", "1.15");
  add_rows(sweep, "SpMV", 32, {{"index", "i32"}, {"bag", "16"}});
}

const bool kRegistered =
    register_sweeps({{"quick", quick}, {"standard", standard}, {"shapes", shapes}});

}  // namespace
}  // namespace spatter
