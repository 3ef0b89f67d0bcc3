#include <hip/hip_runtime.h>

__global__ void sum(const float* values, int n, float* total) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  float value = i < n ? values[i] : 0.0f;
  for (int offset = 16; offset > 0; offset /= 2) value += __shfl_down(value, offset);
  if (threadIdx.x % warpSize == 0) atomicAdd(total, value);
}
