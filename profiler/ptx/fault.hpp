#pragma once

#include <stdexcept>
#include <string>

namespace spatter::ptx {

/// A kernel did what a GPU would stop it for, or ran past a budget.
class Fault : public std::runtime_error {
 public:
  enum class Kind {
    kIllegalAddress,
    kSharedAddress,
    kMisalignedAddress,
    kTrap,
    kDeadlock,
    kStepBudget,
    kMemoryBudget
  };

  Fault(Kind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}
  Kind kind() const { return kind_; }

 private:
  Kind kind_;
};

}  // namespace spatter::ptx
