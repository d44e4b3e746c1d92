#pragma once

#include <functional>
#include <optional>
#include <stdexcept>
#include <string>

#include "platform/ranks.hpp"

// Steps that all ranks take. They get the same result, so that none is left waiting for another.
// A single process is one rank.
namespace spatter {

/// The ranks of this run, which the first call starts. Throws as Ranks() does.
const Ranks& world();
/// Finalises MPI. Call it last.
void end_world();

/// A step that went wrong on some rank; every rank knows.
class Failure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Some rank was asked to stop; every rank knows.
struct Interrupted {
  int signal;
};

/// Whether a signal has asked this rank to stop, which it does after the pass in hand.
bool interrupt_is_pending();

/// Runs `step` on this rank. If it throws on any rank, every rank throws the same InputError, Skip,
/// NoRoom or Failure.
void on_all_ranks(const std::function<void()>& step);

/// The same, but an interrupt on any rank throws Interrupted on all.
void on_all_ranks_unless_interrupted(const std::function<void()>& step);

/// The reason, if `step` throws Skip.
std::optional<std::string> refusal_of(const std::function<void()>& step);

double sum_over_ranks(double value);
double greatest_over_ranks(double value);
bool on_any_rank(bool here);

}  // namespace spatter
