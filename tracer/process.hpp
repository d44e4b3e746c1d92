#pragma once

#include <string>
#include <vector>

// A program that cannot be started is an InputError.
namespace spatter::tracer {

using Words = std::vector<std::string>;

struct Ending {
  int code = 0;    ///< as a shell gives it: 128 + the signal, if there was one
  int signal = 0;  ///< that killed it
};

/// Runs `command` on our own input and output. Signals sent to us meanwhile go to it.
Ending run_to_end(const Words& command);

/// Its standard output and error.
std::string output_of(const Words& command);

[[noreturn]] void become(const Words& command);

}  // namespace spatter::tracer
