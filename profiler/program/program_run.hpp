#pragma once

#include "profiler/program/command_line.hpp"

namespace spatter::profiler {

/// `spatter_profile run`: runs the program, writes what it leaves, and returns the exit code.
int profile_program(const Command& command);

}  // namespace spatter::profiler
