#include "harness/measure/all_ranks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "kernels/job.hpp"
#include "platform/signals.hpp"
#include "text/input_error.hpp"

namespace spatter {
namespace {

std::optional<Ranks> the_world;

// The first character of an outcome; the gravest is the greatest.
constexpr char kNoRoom = '1';
constexpr char kSkipped = '2';
constexpr char kBadInput = '3';
constexpr char kFailed = '4';
constexpr char kInterrupted = '5';

std::string outcome_of(const std::function<void()>& step) {
  try {
    step();
    return {};
  } catch (const Interrupted& stop) {
    return kInterrupted + std::to_string(stop.signal);
  } catch (const NoRoom& error) {
    return kNoRoom + std::string(error.what());
  } catch (const Skip& error) {
    return kSkipped + std::string(error.what());
  } catch (const std::bad_alloc&) {
    return kNoRoom + std::string("needs more memory than the system would give");
  } catch (const InputError& error) {
    return kBadInput + std::string(error.what());
  } catch (const std::exception& error) {
    return kFailed + std::string(error.what());
  }
}

}  // namespace

const Ranks& world() { return the_world ? *the_world : the_world.emplace(); }

void end_world() { the_world.reset(); }

bool interrupt_is_pending() { return pending_signal() != 0; }

void on_all_ranks(const std::function<void()>& step) {
  const std::vector<std::string> outcomes = world().gather(outcome_of(step));
  const auto gravest = std::ranges::max_element(
      outcomes, {}, [](const std::string& text) { return text.c_str()[0]; });
  if (gravest->empty()) return;
  std::string message = gravest->substr(1);
  if (gravest->front() == kInterrupted) throw Interrupted{std::stoi(message)};
  if (std::ranges::count(outcomes, *gravest) < world().size()) {
    const auto rank = gravest - outcomes.begin();
    message = fmt::format("rank {} on {}: {}", rank, world().hosts()[rank], message);
  }
  if (gravest->front() == kNoRoom) throw NoRoom(message);
  if (gravest->front() == kSkipped) throw Skip(message);
  if (gravest->front() == kBadInput) throw InputError(message);
  throw Failure(message);
}

void on_all_ranks_unless_interrupted(const std::function<void()>& step) {
  on_all_ranks([&] {
    if (interrupt_is_pending()) throw Interrupted{pending_signal()};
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

double sum_over_ranks(double value) {
  const std::vector<double> values = world().gather(value);
  return std::accumulate(values.begin(), values.end(), 0.0);
}

double greatest_over_ranks(double value) { return std::ranges::max(world().gather(value)); }

bool on_any_rank(bool here) { return greatest_over_ranks(here ? 1 : 0) > 0; }

}  // namespace spatter
