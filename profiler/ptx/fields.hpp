#pragma once

#include <cstdint>
#include <vector>

#include "profiler/ptx/program.hpp"

namespace spatter::ptx {

/// A parameter, or a member of one that is a struct.
struct Field {
  std::uint64_t offset = 0;  ///< Within the parameter.
  Type type;
  bool is_pointer = false;
};

/// The fields of each parameter, in order of offset. PTX declares a pointer as a 64-bit integer
/// and a struct as bytes, so this goes by what the kernel does: it has the members that are
/// loaded, and a pointer is a value that addresses are made from by adding to it.
std::vector<std::vector<Field>> parameter_fields(const Program& program);

}  // namespace spatter::ptx
