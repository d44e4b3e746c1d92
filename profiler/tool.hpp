#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace spatter::profiler {

/// Runs a program of the CUDA toolkit, found on PATH and with no shell, and returns its standard
/// output. Its messages go to our standard error. Throws InputError if it is missing, fails, or
/// writes more than `most_bytes`.
std::string run_tool(std::vector<std::string> command, std::size_t most_bytes);

}  // namespace spatter::profiler
