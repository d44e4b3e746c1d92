#pragma once

#include <functional>
#include <optional>
#include <stdexcept>
#include <string>

#include "platform/ranks.hpp"

// How every rank comes to the same end, so that none is left waiting for another.
namespace spatter {

/// A step that went wrong on some rank; every rank knows.
class Failure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Some rank was asked to stop; every rank knows.
struct Interrupted {
  int signal;
};

/// Makes Ctrl-C and SIGTERM ask for a stop. It comes after the pass in hand.
void catch_interrupts();
bool interrupt_is_pending();

/// Runs `step` on this rank. If it throws on any rank, every rank throws the same InputError, Skip
/// (lack of memory is one) or Failure.
void together(const Ranks& ranks, const std::function<void()>& step);

/// The same, but an interrupt on any rank throws Interrupted on all.
void together_unless_interrupted(const Ranks& ranks, const std::function<void()>& step);

/// The reason, if `step` throws Skip.
std::optional<std::string> refusal_of(const std::function<void()>& step);

double sum_over(const Ranks& ranks, double value);
double greatest_over(const Ranks& ranks, double value);

}  // namespace spatter
