#pragma once

#include "benchmarks/report/library_flags.hpp"
#include "benchmarks/report/row.hpp"

// Where Google Benchmark runs the BM_ functions. It is never told of a skip or a failure, since one
// in only some repetitions crashes it.
namespace spatter {

/// Call it once in a process, before the others.
void initialise_library(const LibraryFlags& flags, const std::string& program);

/// A result file of the library's with no rows: its context, as JSON.
std::string library_context();

/// Registers the case, and runs its benchmark's function on each repetition.
std::vector<Row> rows_of(const Case& c, const std::vector<Measurement>& repetitions);

}  // namespace spatter
