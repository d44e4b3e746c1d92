// As loops.c, through the standard library, and with threads that last for one time step.
#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <thread>
#include <vector>

namespace {

struct Grid {
  std::vector<int> list;
  std::vector<double> s = std::vector<double>(5000), t = s;
  std::vector<std::atomic<long>> counts = std::vector<std::atomic<long>>(5000);

  void sweep(std::size_t begin, std::size_t end) {
    for (auto i = begin; i < end; ++i) t[i] = s.at(list[i]);         // gather
    for (auto i = begin; i < end; ++i) t[list[i]] += s[i];           // add
    for (auto i = begin; i < end; ++i) counts[list[i]] += 2;         // atomic
    for (auto i = begin; i < end; ++i) std::swap(t[list[i]], s[i]);  // library
    std::transform(&s[begin], &s[end], &t[begin], [](double value) { return 2 * value; });
  }
};

}  // namespace

int main() {
  Grid grid;
  for (int i = 0; i < 3001; ++i)
    std::printf("%d ", grid.list.emplace_back(10 + std::rand() % 4990));
  const std::size_t n = grid.list.size(), threads = std::atoi(std::getenv("OMP_NUM_THREADS"));
  for (int step = 0; step < 3; ++step) {
    std::thread second;
    if (threads == 2) second = std::thread([&] { grid.sweep(n / 2, n); });
    grid.sweep(0, n / threads);
    if (threads == 2) second.join();
  }
  long total = 0;
  for (const auto& count : grid.counts) total += count;
  return total != 6 * 3001;
}
