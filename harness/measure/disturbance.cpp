#include "harness/measure/disturbance.hpp"

#include <algorithm>
#include <chrono>
#include <fstream>
#include <map>

#include "platform/system_files.hpp"

namespace spatter {
namespace {

constexpr double kRetryShare = 0.25;

// The seconds that each thread has spent on a run queue.
std::map<std::filesystem::path, double> run_queue_seconds() {
  std::map<std::filesystem::path, double> seconds;
  std::error_code error;
  for (std::filesystem::directory_iterator task(system_root() / "proc/self/task", error), end;
       !error && task != end; task.increment(error)) {
    double running = 0;
    double waiting = 0;
    if (std::ifstream(task->path() / "schedstat") >> running >> waiting)
      seconds[task->path()] = waiting / 1e9;
  }
  return seconds;
}

}  // namespace

std::optional<double> cpu_wait_during(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  auto before = run_queue_seconds();
  work();
  const auto after = run_queue_seconds();
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  if (after.empty()) return {};
  double longest = 0;
  for (const auto& [thread, seconds] : after) longest = std::max(longest, seconds - before[thread]);
  return std::min(longest / elapsed.count(), 1.0);
}

void RetryBudget::count_first_attempt(double seconds) {
  if (attempts_left_ > 0) --attempts_left_;
  first_seconds_ += seconds;
  seconds_to_come_ = std::min(seconds_to_come_, seconds);
}

bool RetryBudget::allows_retry(double seconds) const {
  const double run = first_seconds_ + static_cast<double>(attempts_left_) * seconds_to_come_;
  return retry_seconds_ + seconds <= kRetryShare * run;
}

}  // namespace spatter
