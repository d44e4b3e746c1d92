#include "harness/programs/bench.hpp"

int main(int argc, char** argv) {
  return spatter::run_spatter_bench(argc, argv, spatter::all_backends());
}
