// Kernels that nvcc compiled compute what plain loops do.

#include <gtest/gtest.h>

#include <fstream>
#include <numeric>
#include <random>
#include <sstream>

#include "tests/profiler/mixture.hpp"
#include "tests/profiler/ptx_runner.hpp"

namespace spatter::ptx {
namespace {

using Floats = std::vector<float>;

std::string text_of(const std::string& build) {
  std::ostringstream text;
  text << std::ifstream(SPATTER_PTX_FOLDER "/" + build + ".ptx").rdbuf();
  return text.str();
}

class PtxKernels : public testing::TestWithParam<const char*> {
 protected:
  template <class Real = float>
  std::vector<Real> reals(std::size_t count) {
    std::vector<Real> values(count);
    for (Real& value : values) value = static_cast<Real>(random() % 2001) / 1000 - 1;
    return values;
  }

  template <class Real = float>
  void expect_near(std::uint64_t address, const std::vector<double>& expected,
                   double tolerance = 1e-5) {
    const std::vector<Real> found = gpu.download<Real>(address);
    ASSERT_EQ(found.size(), expected.size());
    for (std::size_t i = 0; i < found.size(); ++i)
      ASSERT_NEAR(found[i], expected[i], tolerance) << i;
  }

  void TearDown() override { EXPECT_EQ(gpu.guesses, std::vector<std::string>{}); }

  std::mt19937_64 random{7};
  Runner gpu{text_of(GetParam())};
};

INSTANTIATE_TEST_SUITE_P(Nvcc, PtxKernels, testing::Values("optimised", "debug"),
                         [](const auto& build) { return build.param; });

TEST_P(PtxKernels, Gemm) {
  constexpr int n = 37;
  const Floats a = reals(n * n);
  const Floats b = reals(n * n);
  const Floats c = reals(n * n);
  std::vector<double> expected(n * n);
  for (int i = 0; i < n * n; ++i) {
    expected[i] = 0.5 * c[i];
    for (int k = 0; k < n; ++k) expected[i] += 1.5 * a[i / n * n + k] * b[k * n + i % n];
  }
  for (const char* kernel : {"gemm", "gemm_tiled"}) {
    const auto result = gpu.upload(c);
    gpu.run(kernel, {3, 3}, {16, 16}, n, 1.5F, 0.5F, gpu.upload(a), gpu.upload(b), result);
    expect_near(result, expected);
  }
}

TEST_P(PtxKernels, Bicg) {
  constexpr int n = 45;
  const Floats a = reals(n * n);
  const Floats v = reals(n);
  std::vector<double> q(n);
  std::vector<double> s(n);
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j < n; ++j) {
      q[i] += a[i * n + j] * v[j];
      s[j] += a[i * n + j] * v[i];
    }
  }
  for (const auto& [kernel, expected] : {std::pair("bicg_q", q), std::pair("bicg_s", s)}) {
    const auto result = gpu.upload(Floats(n));
    gpu.run(kernel, {3, 2}, {16, 8}, n, gpu.upload(a), gpu.upload(v), result);
    expect_near(result, expected);
  }
}

TEST_P(PtxKernels, Histogram) {
  std::vector<std::uint8_t> bytes(4 * 1000);
  std::vector<unsigned> expected(64);
  for (std::uint8_t& byte : bytes) ++expected[(byte = random()) / 4];
  const auto bins = gpu.upload(std::vector<unsigned>(64));
  gpu.run("histogram", {2, 2}, {96}, 1000, gpu.upload(bytes), bins);
  EXPECT_EQ(gpu.download<unsigned>(bins), expected);
}

TEST_P(PtxKernels, LstmCell) {
  constexpr int n = 50;
  const Floats x = reals(n);
  const Floats w = reals(4 * n * n);
  const Floats u = reals(4 * n * n);
  const Floats bias = reals(4 * n);
  const Floats h = reals(n);
  const Floats c = reals(n);
  std::vector<double> gates(bias.begin(), bias.end());
  for (int i = 0; i < 4 * n * n; ++i)
    gates[i % (4 * n)] += x[i / (4 * n)] * w[i] + h[i / (4 * n)] * u[i];
  const auto sigmoid = [](double value) { return 1 / (1 + std::exp(-value)); };
  std::vector<double> next_c(n);
  std::vector<double> next_h(n);
  for (int i = 0; i < n; ++i) {
    next_c[i] = sigmoid(gates[n + i]) * c[i] + sigmoid(gates[i]) * std::tanh(gates[2 * n + i]);
    next_h[i] = sigmoid(gates[3 * n + i]) * std::tanh(next_c[i]);
  }
  const auto h_result = gpu.upload(h);
  const auto c_result = gpu.upload(c);
  gpu.run("lstm", {}, {n}, n, gpu.upload(x), gpu.upload(w), gpu.upload(u), gpu.upload(bias),
          h_result, c_result);
  expect_near(h_result, next_h);
  expect_near(c_result, next_c);
}

TEST_P(PtxKernels, ShuffleReduction) {
  std::vector<int> values(1234);
  for (int& value : values) value = static_cast<int>(random() % 2000) - 1000;
  const auto total = gpu.upload(std::vector<int>(1));
  gpu.launch.dynamic_shared_bytes = 4 * sizeof(int);
  gpu.run("shuffle_sum", {3}, {128}, 1234, gpu.upload(values), total);
  EXPECT_EQ(gpu.download<int>(total)[0], std::accumulate(values.begin(), values.end(), 0));
}

TEST_P(PtxKernels, CsrSpmv) {
  constexpr int rows = 150;
  const auto x = reals<double>(rows);
  const auto values = reals<double>(12 * rows);
  std::vector<int> starts = {0};
  std::vector<int> columns;
  std::vector<double> expected(rows);
  for (double& sum : expected) {
    for (auto left = random() % 12; left > 0; --left) {
      columns.push_back(random() % rows);
      sum += values[columns.size() - 1] * x[columns.back()];
    }
    starts.push_back(columns.size());
  }
  const auto y = gpu.upload(reals<double>(rows));
  gpu.run("spmv", {3}, {64}, rows, gpu.upload(starts), gpu.upload(columns), gpu.upload(values),
          gpu.upload(x), y);
  expect_near<double>(y, expected, 1e-13);
}

TEST_P(PtxKernels, AsynchronousCopy) {
  std::vector<int> values(64);
  std::iota(values.begin(), values.end(), 1);
  const auto out = gpu.upload(values);
  gpu.run("reverse_async", {}, {64}, gpu.upload(values), out);
  EXPECT_EQ(gpu.download<int>(out), std::vector<int>(values.rbegin(), values.rend()));
}

TEST_P(PtxKernels, CallsStructsAndMixedArithmetic) {
  const Mixture start{12345, -2.5, -7, 20};
  std::vector<std::uint64_t> values(500);
  for (std::uint64_t& value : values) value = random();
  const auto result = gpu.upload(values);
  gpu.run("mix_all", {5}, {100}, start, result);
  for (std::uint64_t& value : values) value = mix(start, value);
  EXPECT_EQ(gpu.download<std::uint64_t>(result), values);
}

TEST_P(PtxKernels, CudasMathsLibrary) {
  std::vector<double> x = reals<double>(96);
  const auto out = gpu.upload(x);
  gpu.run("library_functions", {}, {96}, gpu.upload(x), out);
  for (double& v : x)
    v = std::sin(v * 1e9) + std::log(v + 2) + std::pow(v + 2, 1.5) + std::cos(v) + std::erf(v);
  expect_near<double>(out, x, 1e-6);
}

}  // namespace
}  // namespace spatter::ptx
