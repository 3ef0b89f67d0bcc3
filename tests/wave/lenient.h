// Lets a kernel that was written for 32 lanes compile as it is, so that a test can see what it does.
#include <hip/hip_runtime.h>

#define __AMDGCN_WAVEFRONT_SIZE warpSize
#define __AMDGCN_WAVEFRONT_SIZE__ warpSize

#define __shfl_sync(mask, ...) __shfl(__VA_ARGS__)
#define __shfl_up_sync(mask, ...) __shfl_up(__VA_ARGS__)
#define __shfl_down_sync(mask, ...) __shfl_down(__VA_ARGS__)
#define __shfl_xor_sync(mask, ...) __shfl_xor(__VA_ARGS__)
#define __ballot_sync(mask, vote) __ballot(vote)
#define __any_sync(mask, vote) __any(vote)
#define __all_sync(mask, vote) __all(vote)
#define __syncwarp(mask) __syncwarp()
#define __lanemask_lt() ((1ull << __lane_id()) - 1)

#define LENIENT_REDUCTION(name, combined)                                                  \
  __device__ inline int name(unsigned, int own) {                                          \
    for (int distance = 1; distance < warpSize; distance *= 2) {                           \
      const int other = __shfl_xor(own, distance);                                         \
      own = combined;                                                                      \
    }                                                                                      \
    return own;                                                                            \
  }
LENIENT_REDUCTION(__reduce_add_sync, own + other)
LENIENT_REDUCTION(__reduce_min_sync, min(own, other))
LENIENT_REDUCTION(__reduce_max_sync, max(own, other))
