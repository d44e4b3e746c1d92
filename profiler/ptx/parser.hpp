#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "profiler/ptx/syntax.hpp"

namespace spatter::ptx {

inline constexpr std::size_t kLargestText = std::size_t{256} << 20;

/// The modules in a PTX file or in the output of `cuobjdump -ptx`; there is at least one.
/// Instructions are only read here: compile() decides whether they can be run.
/// Throws InputError with `file`, the line and the cause.
std::vector<Module> parse(std::string text, const std::string& file);

}  // namespace spatter::ptx
