#pragma once

#include "platform/process.hpp"
#include "text/flags.hpp"

namespace spatter::tracer {

/// Runs a compile or link line with the hooks, debug lines and the runtime added, and returns the
/// compiler's exit code.
int build_for_tracing(Words command);

}  // namespace spatter::tracer
