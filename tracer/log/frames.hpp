#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace spatter::tracer {

/// A line of a function, from a program's debug information.
struct Frame {
  enum class Owner { kSource, kOwnHeader, kLibrary };

  std::string file;
  int line = 0;
  std::string function;
  Owner owner = Owner::kLibrary;
  bool is_fortran = false;

  /// Without its folders, which differ between two builds of one program.
  std::string_view file_name() const { return std::string_view(file).substr(file.rfind('/') + 1); }
};

/// The line that holds an instruction, then the lines that this was inlined into.
using Chain = std::vector<Frame>;
using Chains = std::map<std::uint64_t, Chain>;

/// Fills in the chain of each address of that file. It stays empty without debug information.
void describe(const std::string& path, Chains& chains);

}  // namespace spatter::tracer
