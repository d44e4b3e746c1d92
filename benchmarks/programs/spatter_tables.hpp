#pragma once

#include "benchmarks/cases/case.hpp"
#include "benchmarks/measure/measurement.hpp"

// The output of Spatter 2.1 and of the paper's program, column for column: scripts scrape it.
namespace spatter {

std::string spatter_preamble(std::string_view backend, const Device& device, bool aggregates);
/// What -v 2 shows: each entry with its expanded pattern.
std::string spatter_configurations(const std::vector<Case>& cases, int default_threads);
std::string spatter_heading(bool under_mpi);
std::string spatter_row(std::size_t config, const Measurement& measurement, bool under_mpi);
std::string spatter_aggregate(const std::vector<double>& megabytes_per_second);

std::string paper_heading();
/// One line for each run.
std::string paper_rows(const Case& c, const Measurement& measurement);

}  // namespace spatter
