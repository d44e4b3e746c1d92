#pragma once

#include "harness/cases/request.hpp"

namespace spatter {

struct SpatterOptions {
  bool is_paper = false;      ///< the paper's command line, which has no pattern
  bool is_version_1 = false;  ///< it names its deck as Spatter 1.x does, by -pFILE=
  Request request;
  std::vector<std::string> warnings;
  std::optional<std::string> device;
  std::optional<int> numa_node;
  int verbosity = 1;
  Index quiet = 0;  ///< the number after -q
  bool aggregates = false;
  std::optional<std::string> answer;  ///< to --help or --version: print it, and do no more
};

/// Spatter 2.1's flags if there is a pattern or deck, else the paper's. Throws InputError.
SpatterOptions parse_spatter_options(std::vector<std::string> arguments);

}  // namespace spatter
