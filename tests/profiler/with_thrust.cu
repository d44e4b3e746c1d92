// Thrust under `spatter_profile run`. For sm_90, transform moves its tiles by bulk copies.

#include <thrust/device_vector.h>
#include <thrust/scan.h>
#include <thrust/transform.h>

#include <cuda/functional>

struct Lookup {
  const int* table;
  __device__ int operator()(int index) const { return table[index + 3]; }  // the functor
};

int main() {
  const int n = 10007;
  const thrust::device_vector<int> table(4, 2);  // the table
  thrust::device_vector<int> values(n);
  const auto lookup =
      cuda::proclaim_copyable_arguments(Lookup{thrust::raw_pointer_cast(table.data())});
  thrust::transform(values.begin(), values.end(), values.begin(), lookup);  // the transform
  thrust::inclusive_scan(values.begin(), values.end(), values.begin());
  return values[n - 1] == 2 * n && values[n / 2] == 2 * (n / 2 + 1) ? 0 : 1;
}
