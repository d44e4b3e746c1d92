#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "profiler/ptx/syntax.hpp"

namespace spatter::profiler {

/// The modules of a PTX file, of a .cu file (through nvcc, with `nvcc_options`), or of an
/// executable, library or object file (through cuobjdump). Throws InputError.
std::vector<ptx::Module> read_modules(const std::filesystem::path& path,
                                      const std::vector<std::string>& nvcc_options = {});

}  // namespace spatter::profiler
