#pragma once

#include "harness/cases/case.hpp"
#include "harness/results/measurement.hpp"

// The output of Spatter 2.1, of 1.x and of the paper's program, column for column: scripts scrape
// it.
namespace spatter {

std::string spatter_preamble(std::string_view backend, const Device& device, bool aggregates);
/// What -v 2 shows: each entry with its expanded pattern.
std::string spatter_configurations(const std::vector<Case>& cases, int default_threads);
std::string spatter_heading(bool under_mpi);
std::string spatter_row(std::size_t config, const Measurement& measurement, bool under_mpi);
std::string spatter_aggregate(const std::vector<double>& megabytes_per_second);

std::string version_1_heading();
/// One line for each rank.
std::string version_1_rows(std::size_t config, const Measurement& measurement);

/// Why the figures of these cases on a GPU differ from those of Spatter 2.1.
std::vector<std::string> differences_on_gpu(const std::vector<Case>& cases);

std::string paper_heading();
/// One line for each run.
std::string paper_rows(const Case& c, const Measurement& measurement, const Tuning& tuning);

}  // namespace spatter
