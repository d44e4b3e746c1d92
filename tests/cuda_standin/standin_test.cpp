// The stand-in catches the mistakes that a GPU would, or tests that pass on it would mean little.

#include <gtest/gtest.h>

#include <cstdlib>

#include "tests/cuda_standin/probe.hpp"

namespace {

class CudaStandin : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_EQ(cudaMalloc(reinterpret_cast<void**>(&values), 64 * sizeof(int)), cudaSuccess);
  }
  void TearDown() override { EXPECT_EQ(cudaFree(values), cudaSuccess); }

  int last_value() const {
    int value = 0;
    EXPECT_EQ(cudaMemcpy(&value, values + 63, sizeof value, cudaMemcpyDeviceToHost), cudaSuccess);
    return value;
  }

  int* values = nullptr;
};

TEST_F(CudaStandin, MemoryIsRubbishUntilAKernelThatWasWaitedForWritesIt) {
  cudaStream_t stream = nullptr;
  ASSERT_EQ(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cudaSuccess);
  launch_numbering(values, 2, 32, stream);
  EXPECT_EQ(last_value(), static_cast<int>(0xcdcdcdcd));
  EXPECT_EQ(cudaStreamSynchronize(stream), cudaSuccess);
  EXPECT_EQ(last_value(), 31);
  EXPECT_EQ(cudaStreamDestroy(stream), cudaSuccess);
  EXPECT_EQ(cudaStreamSynchronize(stream), cudaErrorInvalidResourceHandle);
  cudaGetLastError();
}

TEST_F(CudaStandin, EventsHaveTimesOnlyOnceTheyAreReached) {
  cudaEvent_t events[2] = {};
  for (cudaEvent_t& event : events) {
    cudaEventCreate(&event);
    launch_numbering(values, 1, 64);
    cudaEventRecord(event);
  }
  float milliseconds = 0;
  EXPECT_EQ(cudaEventElapsedTime(&milliseconds, events[0], events[1]), cudaErrorNotReady);
  cudaEventSynchronize(events[1]);
  EXPECT_EQ(cudaEventElapsedTime(&milliseconds, events[0], events[1]), cudaSuccess);
  EXPECT_GT(milliseconds, 0);
}

TEST_F(CudaStandin, BadCallsFailAndDoNoLastingHarm) {
  int host[65] = {};
  void* pointer = nullptr;
  EXPECT_EQ(cudaMemcpy(values, host, sizeof host, cudaMemcpyHostToDevice), cudaErrorInvalidValue);
  EXPECT_EQ(cudaMemcpy(values, host, 4, cudaMemcpyDeviceToHost), cudaErrorInvalidValue);
  EXPECT_EQ(cudaFree(values + 1), cudaErrorInvalidValue);
  EXPECT_EQ(cudaMalloc(&pointer, 128 << 20), cudaErrorMemoryAllocation);
  EXPECT_EQ(cudaSetDevice(1), cudaErrorInvalidDevice);
  launch_numbering(values, 1, 1025);
  EXPECT_EQ(cudaGetLastError(), cudaErrorInvalidConfiguration);
  EXPECT_EQ(cudaGetLastError(), cudaSuccess);
}

TEST_F(CudaStandin, RegistersLimitABlockAndTheOccupancy) {
  cudaFuncAttributes attributes{};
  ASSERT_EQ(cudaFuncGetAttributes(&attributes, hoarding_kernel()), cudaSuccess);
  ASSERT_GT(attributes.numRegs, 96);
  ASSERT_LE(attributes.numRegs, 128);
  EXPECT_EQ(attributes.maxThreadsPerBlock, 512);
  int blocks = 0;
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, hoarding_kernel(), 128, 0);
  EXPECT_EQ(blocks, 4);
  void* arguments[] = {static_cast<void*>(&values)};
  cudaLaunchKernel(hoarding_kernel(), 1, 513, arguments, 0, nullptr);
  EXPECT_EQ(cudaGetLastError(), cudaErrorLaunchOutOfResources);
}

TEST_F(CudaStandin, AKernelWaitsForAFlagInMappedMemory) {
  void* host = nullptr;
  void* flag = nullptr;
  ASSERT_EQ(cudaHostAlloc(&host, sizeof(int), cudaHostAllocMapped), cudaSuccess);
  ASSERT_EQ(cudaHostGetDevicePointer(&flag, host, 0), cudaSuccess);
  *static_cast<int*>(host) = 0;
  float cells[] = {1, 0, 0, 2, 0};
  auto* device = reinterpret_cast<float*>(values);
  cudaMemcpy(device, cells, sizeof cells, cudaMemcpyHostToDevice);
  launch_awaiting(static_cast<int*>(flag), device, device + 4);
  cudaMemcpyAsync(device, device + 4, sizeof(float), cudaMemcpyDeviceToDevice);
  *static_cast<int*>(host) = 1;
  EXPECT_EQ(cudaMemcpy(cells, device, sizeof cells, cudaMemcpyDeviceToHost), cudaSuccess);
  EXPECT_EQ(cells[0], 96);
  EXPECT_EQ(cudaFreeHost(host), cudaSuccess);
}

TEST_F(CudaStandin, AStrayWriteSpoilsEveryLaterCall) {
  const auto stray = [&] {
    launch_numbering(values, 1, 65);
    const bool lasts = cudaGetLastError() == cudaSuccess &&
                       cudaDeviceSynchronize() == cudaErrorIllegalAddress &&
                       cudaGetLastError() == cudaErrorIllegalAddress &&
                       cudaFree(values) == cudaErrorIllegalAddress;
    std::_Exit(lasts ? 0 : 1);
  };
  EXPECT_EXIT(stray(), testing::ExitedWithCode(0), "thread 64 .* offset 256");
}

TEST_F(CudaStandin, TheHostCannotReadDeviceMemory) {
  EXPECT_DEATH(std::_Exit(*static_cast<volatile int*>(values) * 0), "");
}

}  // namespace
