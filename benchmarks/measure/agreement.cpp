#include "benchmarks/measure/agreement.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <numeric>

#include "kernels/job.hpp"
#include "patterns/input_error.hpp"

namespace spatter {
namespace {

std::atomic<int> pending_signal = 0;

// The first character of an outcome; the gravest is the greatest.
constexpr char kSkipped = '1';
constexpr char kBadInput = '2';
constexpr char kFailed = '3';
constexpr char kInterrupted = '4';

std::string outcome_of(const std::function<void()>& step) {
  try {
    step();
    return {};
  } catch (const Interrupted& stop) {
    return kInterrupted + std::to_string(stop.signal);
  } catch (const Skip& error) {
    return kSkipped + std::string(error.what());
  } catch (const std::bad_alloc&) {
    return kSkipped + std::string("needs more memory than the system would give");
  } catch (const InputError& error) {
    return kBadInput + std::string(error.what());
  } catch (const std::exception& error) {
    return kFailed + std::string(error.what());
  }
}

}  // namespace

void catch_interrupts() {
  struct sigaction action {};
  action.sa_handler = [](int signal) { pending_signal = signal; };
  action.sa_flags = SA_RESTART;
  sigaction(SIGTERM, &action, nullptr);
  sigaction(SIGINT, &action, nullptr);
}

bool interrupt_is_pending() { return pending_signal != 0; }

void together(const Ranks& ranks, const std::function<void()>& step) {
  const std::vector<std::string> outcomes = ranks.gather(outcome_of(step));
  const auto gravest = std::ranges::max_element(
      outcomes, {}, [](const std::string& text) { return text.c_str()[0]; });
  if (gravest->empty()) return;
  std::string message = gravest->substr(1);
  if (gravest->front() == kInterrupted) throw Interrupted{std::stoi(message)};
  if (std::ranges::count(outcomes, *gravest) < ranks.size()) {
    const auto rank = gravest - outcomes.begin();
    message = fmt::format("rank {} on {}: {}", rank, ranks.hosts()[rank], message);
  }
  if (gravest->front() == kSkipped) throw Skip(message);
  if (gravest->front() == kBadInput) throw InputError(message);
  throw Failure(message);
}

void together_unless_interrupted(const Ranks& ranks, const std::function<void()>& step) {
  together(ranks, [&] {
    if (interrupt_is_pending()) throw Interrupted{pending_signal};
    step();
  });
}

std::optional<std::string> refusal_of(const std::function<void()>& step) {
  try {
    step();
    return {};
  } catch (const Skip& skip) {
    return skip.what();
  }
}

double sum_over(const Ranks& ranks, double value) {
  const std::vector<double> values = ranks.gather(value);
  return std::accumulate(values.begin(), values.end(), 0.0);
}

double greatest_over(const Ranks& ranks, double value) {
  return std::ranges::max(ranks.gather(value));
}

}  // namespace spatter
