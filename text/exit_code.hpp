#pragma once

#include <iostream>

#include "text/input_error.hpp"

namespace spatter {

inline constexpr int kExitFailure = 1;
inline constexpr int kExitBadInput = 2;
inline constexpr int kExitSignalBase = 128;

/// For main(): turns what `body` throws into a message and an exit code.
template <class Body>
int exit_code_of(const char* program, const char* out_of_memory, const Body& body) {
  try {
    const int code = body();
    if (!std::cout.flush()) throw std::runtime_error("standard output cannot be written");
    return code;
  } catch (const std::exception& error) {
    const bool lacks_memory = dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
    std::cerr << program << ": " << (lacks_memory ? out_of_memory : error.what()) << '\n';
    return dynamic_cast<const InputError*>(&error) != nullptr ? kExitBadInput : kExitFailure;
  }
}

}  // namespace spatter
