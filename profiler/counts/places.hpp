#pragma once

// Which line of source an instruction is put down to.

#include <string_view>

#include "profiler/counts/profile.hpp"

namespace spatter::profiler {

/// Whether a source file is a header of the CUDA toolkit, of Thrust or CUB, or of the system.
bool is_library(std::string_view path);

/// `launched_at` stands in as the user's line where the instruction comes from a library alone.
Place place_of(const ptx::Program& program, const ptx::Instruction& instruction,
               const SourcePlace& launched_at = {});

/// "app.cu:12", or "-".
std::string text_of(const SourcePlace& place);

}  // namespace spatter::profiler
