#pragma once

#include <sys/types.h>

#include <cstddef>
#include <string>
#include <vector>

namespace spatter::profiler {

/// Starts a program with `output` as its standard output. Returns an error number, or 0.
int spawn(std::vector<std::string>& command, int output, pid_t& child);

/// Runs a program, such as nvcc, found on PATH and with no shell, and returns its standard
/// output. Its messages go to our standard error. Throws InputError if it is missing, fails, or
/// writes more than `most_bytes`.
std::string run_tool(std::vector<std::string> command, std::size_t most_bytes);

}  // namespace spatter::profiler
