#pragma once

#include "benchmarks/passes.hpp"

// The patterns of every kernel that goes through lists.
namespace spatter {

/// The paper's: index j is j x stride, and `rand` percent of the indices are shuffled.
extern const Benchmark kUniform;
/// Look-ups in an embedding table: the indices are drawn from `rows` rows, by Zipf's law.
extern const Benchmark kTable;

/// Rows of floats, in a table of 512 MiB. A pass moves up to 128 MiB of them.
void add_rows(Sweep& sweep, std::string_view kernel, Index width, Sweep::Options options);

}  // namespace spatter
