#pragma once

#include <optional>
#include <string>
#include <vector>

#include "profiler/ptx/fields.hpp"

namespace spatter::profiler {

/// What is known of a kernel's parameter, from its C++ type where the kernel's name has one, and
/// otherwise from its use.
struct ParameterInfo {
  std::string cxx_type;  ///< May be empty.
  bool is_struct = false;
  bool is_certain = false;  ///< Whether the C++ type settles that it is a pointer or a number.
  std::optional<ptx::Type> pointee;
  std::vector<ptx::Field> fields;  ///< One, unless it is a struct.
};

std::vector<ParameterInfo> signature_of(const ptx::Program& program);

}  // namespace spatter::profiler
