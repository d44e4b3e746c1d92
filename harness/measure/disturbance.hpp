#pragma once

#include <functional>
#include <optional>

namespace spatter {

/// The greatest part of `work`'s time for which one thread of this process was ready to run, and
/// had no CPU. Nothing where Linux does not say. Work that shares a core evenly is slow but not
/// noisy, so its times alone cannot show that.
std::optional<double> cpu_wait_during(const std::function<void()>& work);

/// Keeps the time for measuring disturbed cases again within a quarter of the rest of the run.
class RetryBudget {
 public:
  /// So many more first attempts will follow.
  void expect(std::size_t attempts) { attempts_left_ += attempts; }
  void count_first_attempt(double seconds);
  void count_retry(double seconds) { retry_seconds_ += seconds; }
  bool allows_retry(double seconds) const;

 private:
  std::size_t attempts_left_ = 0;
  double first_seconds_ = 0;
  double retry_seconds_ = 0;
  /// An attempt to come counts as the quickest so far and at most this, so that the first cases
  /// can be measured again too, and a slow one cannot spend time that the run will not earn.
  double seconds_to_come_ = 0.5;
};

}  // namespace spatter
