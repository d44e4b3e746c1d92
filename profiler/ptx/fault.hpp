#pragma once

#include <stdexcept>
#include <string>

namespace spatter::ptx {

struct Instruction;

/// A kernel did what a GPU would stop it for, or ran past a budget.
class Fault : public std::runtime_error {
 public:
  enum class Kind {
    kIllegalAddress,
    kSharedAddress,
    kMisalignedAddress,
    kTrap,
    kAssertion,
    kDeadlock,
    kStepBudget,
    kMemoryBudget
  };

  Fault(Kind kind, const std::string& message, const Instruction* at = nullptr)
      : std::runtime_error(message), instruction(at), kind_(kind) {}
  Kind kind() const { return kind_; }

  const Instruction* instruction;  ///< Null if none is to blame.

 private:
  Kind kind_;
};

}  // namespace spatter::ptx
