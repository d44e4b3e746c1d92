#pragma once

#include <string>

namespace spatter::standin {

/// The PTX behind the pointer that nvcc's code passes to __cudaRegisterFatBinary. The layout is
/// undocumented, so every step is checked, and a surprise ends the program.
std::string ptx_of(const void* wrapper);

}  // namespace spatter::standin
