// phases HOW SWEEPS LENGTH...: one gather through each list in turn, SWEEPS times before the next,
// and all of that twice. HOW deals out the loop. Prints the lists.
#include <cstdio>
#include <cstdlib>
#include <future>
#include <string>
#include <vector>

namespace {

double* source = new double[100000]();
double* target = new double[100000]();

[[gnu::noinline]] void gather(const int* list, int begin, int end) {
  for (int i = begin; i < end; ++i) target[i] = source[list[i]];  // gather
}

void sweep(const std::string& how, const int* list, int n) {
  constexpr int kParts = 8;
  const auto part = [=](int k) { gather(list, k * n / kParts, (k + 1) * n / kParts); };
  if (how == "async") {
    std::vector<std::future<void>> parts(kParts);
    for (int k = 0; k < kParts; ++k) parts[k] = std::async(std::launch::async, part, k);
  } else if (how == "tasks") {
#pragma omp parallel
#pragma omp single
#pragma omp taskloop num_tasks(kParts)
    for (int k = 0; k < kParts; ++k) part(k);
  } else {
#pragma omp parallel for
    for (int k = 0; k < kParts; ++k) part(k);
  }
}

}  // namespace

int main(int argc, char** argv) {
  std::vector<std::vector<int>> lists;
  for (int a = 3; a < argc; ++a) {
    for (int& index : lists.emplace_back(std::atoi(argv[a])))
      std::printf("%d ", index = std::rand() % 100000);
    std::printf("\n");
  }
  for (int twice = 0; twice < 2; ++twice) {
    for (const auto& list : lists) {
      for (int left = std::atoi(argv[2]); left > 0; --left)
        sweep(argv[1], list.data(), static_cast<int>(list.size()));
    }
  }
}
