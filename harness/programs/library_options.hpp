#pragma once

#include "harness/measure/library_flags.hpp"
#include "text/flags.hpp"

namespace spatter {

/// Adds Google Benchmark's flags, and reads its BENCHMARK_* variables. Throws InputError.
void add_library_flags(Flags& flags, LibraryFlags& library, bool& is_dry_run);

}  // namespace spatter
