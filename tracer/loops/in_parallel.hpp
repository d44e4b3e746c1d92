#pragma once

#include <atomic>
#include <future>
#include <map>
#include <mutex>
#include <optional>
#include <vector>

namespace spatter::tracer {

/// `work` of each item, in their order. Only two threads share it, since one item may take a
/// gigabyte.
template <class Items, class Work>
auto in_parallel(const Items& items, const Work& work) {
  using Result = decltype(work(items[0]));
  std::vector<std::optional<Result>> slots(items.size());
  // From both ends, since neighbours often wait for one entry of a Memo.
  std::atomic<std::size_t> taken = 0;
  const auto take_items = [&](std::size_t i, std::ptrdiff_t step) {
    for (; taken++ < items.size(); i += step) slots[i] = work(items[i]);
  };
  auto other = std::async(std::launch::async, take_items, items.size() - 1, -1);
  take_items(0, 1);
  other.get();
  std::vector<Result> results;
  results.reserve(slots.size());
  for (auto& slot : slots) results.push_back(std::move(slot).value());
  return results;
}

/// Computes each key's value once, whichever threads ask for it.
template <class Key, class Value>
class Memo {
 public:
  template <class Compute>
  const Value& of(const Key& key, const Compute& compute) {
    std::unique_lock lock(mutex_);
    Slot& slot = slots_[key];
    lock.unlock();
    const std::lock_guard own(slot.mutex);
    if (!slot.value) slot.value = compute();
    return *slot.value;
  }

 private:
  struct Slot {
    std::mutex mutex;
    std::optional<Value> value;
  };
  std::mutex mutex_;
  std::map<Key, Slot> slots_;
};

}  // namespace spatter::tracer
