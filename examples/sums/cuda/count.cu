__global__ void count_positive(const float* values, int* total) {
  const unsigned votes = __ballot_sync(__activemask(), values[threadIdx.x] > 0.0f);
  if (threadIdx.x % warpSize == 0) atomicAdd(total, __popc(votes));
}
