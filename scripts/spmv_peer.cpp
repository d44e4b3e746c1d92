// y = A x by Eigen and by MKL, in doubles with 32-bit indices and on huge pages, for scripts/peers.
//   spmv_peer OFFSETS.i32 COLUMNS.i32
// Prints the mean seconds of a product for each.
#include <mkl_spblas.h>
#include <omp.h>
#include <sys/mman.h>

#include <Eigen/Sparse>
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <span>

namespace {

template <class T>
std::span<T> filled(std::size_t size, T value) {
  constexpr std::size_t kPage = 2 << 20;
  const std::size_t bytes = (size * sizeof(T) / kPage + 1) * kPage;
  T* const array = static_cast<T*>(std::aligned_alloc(kPage, bytes));
  madvise(array, bytes, MADV_HUGEPAGE);
#pragma omp parallel for schedule(static)
  for (std::size_t i = 0; i < size; ++i) array[i] = value;
  return {array, size};
}

std::span<int> read_list(const char* path) {
  const std::span list = filled(std::filesystem::file_size(path) / sizeof(int), 0);
  std::ifstream(path, std::ios::binary)
      .read(reinterpret_cast<char*>(list.data()), static_cast<std::streamsize>(list.size_bytes()));
  return list;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const std::span offsets = read_list(argv[1]);
  const std::span list = read_list(argv[2]);
  const int rows = static_cast<int>(offsets.size()) - 1;
  const int columns = std::ranges::max(list) + 1;
  const std::span values = filled(list.size(), 3.0);
  const std::span x = filled(columns, 2.0);
  const std::span y = filled(rows, 0.0);

  const auto time = [&](const char* name, const auto& multiply) {
    constexpr int kPasses = 16;
    std::ranges::fill(y, -1);
    multiply();
    const double start = omp_get_wtime();
    for (int pass = 0; pass < kPasses; ++pass) multiply();
    std::printf("%s %g\n", name, (omp_get_wtime() - start) / kPasses);
    for (int row = 0; row < rows; ++row) {
      if (y[row] == 6.0 * (offsets[row + 1] - offsets[row])) continue;
      std::fprintf(stderr, "%s: row %d is wrong\n", name, row);
      std::exit(1);
    }
  };

  const Eigen::Map<Eigen::SparseMatrix<double, Eigen::RowMajor>> matrix(
      rows, columns, std::ssize(list), offsets.data(), list.data(), values.data());
  time("eigen", [&] {
    Eigen::Map<Eigen::VectorXd>(y.data(), rows).noalias() =
        matrix * Eigen::Map<Eigen::VectorXd>(x.data(), columns);
  });

  sparse_matrix_t handle = nullptr;
  mkl_sparse_d_create_csr(&handle, SPARSE_INDEX_BASE_ZERO, rows, columns, offsets.data(),
                          offsets.data() + 1, list.data(), values.data());
  const matrix_descr general{.type = SPARSE_MATRIX_TYPE_GENERAL};
  const auto by_mkl = [&] {
    mkl_sparse_d_mv(SPARSE_OPERATION_NON_TRANSPOSE, 1, handle, general, x.data(), 0, y.data());
  };
  time("mkl", by_mkl);
  mkl_sparse_set_mv_hint(handle, SPARSE_OPERATION_NON_TRANSPOSE, general, 10000);
  mkl_sparse_optimize(handle);
  time("mkl-optimised", by_mkl);
}
