#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace spatter {

/// Bad usage or bad input: programs print the message and exit 2.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Calls `action`, and puts `place` in front of the message of any InputError from it.
template <class Action>
decltype(auto) at_place(std::string_view place, const Action& action) {
  try {
    return action();
  } catch (const InputError& error) {
    throw InputError(std::string(place) + ": " + error.what());
  }
}

}  // namespace spatter
