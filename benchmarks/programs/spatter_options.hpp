#pragma once

#include "benchmarks/cases/request.hpp"

namespace spatter {

struct SpatterOptions {
  bool is_paper = false;  ///< the paper's command line, which has no pattern
  Request request;
  std::optional<std::string> device;
  std::optional<int> numa_node;
  int verbosity = 1;
  bool aggregates = false;
  std::optional<std::string> answer;  ///< to --help or --version: print it, and do no more
};

/// Spatter 2.1's flags if there is a pattern or deck, else the paper's. Throws InputError.
SpatterOptions parse_spatter_options(std::vector<std::string> arguments);

}  // namespace spatter
