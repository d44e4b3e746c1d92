#pragma once

// Starts a user's program with the stand-in in the place of NVIDIA's runtime.

#include <filesystem>
#include <string>
#include <vector>

#include "platform/process.hpp"

namespace spatter::profiler {

/// The file that a shell would run for `name`. Throws InputError.
std::filesystem::path find_program(const std::string& name);

/// Throws InputError, with the remedy, for a program that the stand-in plainly cannot serve.
void require_shared_cudart(const std::filesystem::path& program);

/// Runs `command` to its end, and passes interrupts on to it. With `keeps_stdout`, what it prints
/// goes to standard error.
Ending run_child(const std::vector<std::string>& command, const std::filesystem::path& folder,
                 bool keeps_stdout);

}  // namespace spatter::profiler
