#pragma once

#include <string>

#include "tracer/analysis.hpp"
#include "tracer/process.hpp"
#include "tracer/trace.hpp"

namespace spatter::tracer {

struct Command {
  enum class Action { kHelp, kVersion, kBuild, kRun };
  Action action = Action::kHelp;
  Words words;  ///< the compiler's line, or the program and its arguments
  std::string deck_file;
  Choice choice;
  Limits limits;
  bool names_ranks = false;
  Word top = 20;
};

/// Throws InputError.
Command parse_command_line(const Words& arguments);

std::string help_text();

}  // namespace spatter::tracer
