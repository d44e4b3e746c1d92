#pragma once

#include <string>

#include "platform/process.hpp"
#include "text/flags.hpp"
#include "tracer/log/trace.hpp"
#include "tracer/loops/analysis.hpp"

namespace spatter::tracer {

struct Command {
  std::optional<std::string> answer;  ///< to --help or --version: print it, and do no more
  bool builds = false;                ///< or else it runs
  Words words;                        ///< the compiler's line, or the program and its arguments
  std::string deck_file;
  std::string native;  ///< the program's usual build, or empty
  Choice choice;
  Limits limits;
  bool names_ranks = false;
  Word top = 20;
};

/// Throws InputError.
Command parse_command_line(const Words& arguments);

}  // namespace spatter::tracer
