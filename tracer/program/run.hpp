#pragma once

#include "tracer/program/command_line.hpp"

namespace spatter::tracer {

/// Runs the program, then prints the tables and writes the deck of each rank that was traced.
/// `ending` is set as soon as the program has ended, so that it outlives an exception.
void trace_program(const Command& command, Ending& ending);

}  // namespace spatter::tracer
