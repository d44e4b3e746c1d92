#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace spatter::profiler {

struct Source {
  std::string name;  ///< For messages.
  std::string ptx;   ///< Cut short soon after ptx::kLargestText, which the parser refuses.
};

/// The PTX of a PTX file, of a .cu file (through nvcc, with `nvcc_options`), or of an executable,
/// library or object file. Throws InputError.
Source read_source(const std::filesystem::path& path,
                   const std::vector<std::string>& nvcc_options = {});

}  // namespace spatter::profiler
