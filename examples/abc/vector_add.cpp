#include <abc/abc.hpp>
#include <iostream>

int main() try {
  constexpr int N = 100;
  abc::group sample;
  abc::array<double> a(N, sample), b(N, sample);

  for (int i = 0; i < N; i++) {
    a(i) = 1.0;
    b(i) = 2.0;
  }
  for (int i = 0; i < N; i++) b(i) += a(i);

  std::cout << "b(0) = " << b(0) << ", and b lies "
            << sample.geometry().distance(b.data(), a.data()) << " of " << sample.geometry().banks()
            << " banks after a\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
