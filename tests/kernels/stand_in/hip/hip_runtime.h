// Stands in for HIP's device functions, with ROCm 7's rules: warpSize is no constant, ballots have 64 bits,
// and a _sync mask must have 64 bits too. HIP's debug check that the mask equals the active lanes is left out.
#pragma once

#include <stdint.h>

#include "hip_runtime_api.h"

#ifndef __HIP_PLATFORM_AMD__
#define __HIP_PLATFORM_AMD__
#endif

#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __forceinline__ inline __attribute__((always_inline))
#define __launch_bounds__(threads, ...) __attribute__((amdgpu_flat_work_group_size(1, threads)))
#define hipLaunchKernelGGL(kernel, grid, block, shared, stream, ...) kernel<<<grid, block, shared, stream>>>(__VA_ARGS__)

#define STAND_IN __device__ __forceinline__

// Where a thread is

#define STAND_IN_AXES(name, read)                                                             \
  struct name##_axes {                                                                        \
    __declspec(property(get = get_x)) unsigned x;                                             \
    __declspec(property(get = get_y)) unsigned y;                                             \
    __declspec(property(get = get_z)) unsigned z;                                             \
    static STAND_IN unsigned get_x() { return read(x); }                                      \
    static STAND_IN unsigned get_y() { return read(y); }                                      \
    static STAND_IN unsigned get_z() { return read(z); }                                      \
  };                                                                                          \
  static constexpr name##_axes name{};
#define STAND_IN_THREAD(axis) __builtin_amdgcn_workitem_id_##axis()
#define STAND_IN_BLOCK(axis) __builtin_amdgcn_workgroup_id_##axis()
#define STAND_IN_SIZE(axis) __builtin_amdgcn_workgroup_size_##axis()
#define STAND_IN_COUNT(axis) __builtin_amdgcn_grid_size_##axis() / STAND_IN_SIZE(axis)
STAND_IN_AXES(threadIdx, STAND_IN_THREAD)
STAND_IN_AXES(blockIdx, STAND_IN_BLOCK)
STAND_IN_AXES(blockDim, STAND_IN_SIZE)
STAND_IN_AXES(gridDim, STAND_IN_COUNT)

static constexpr struct {
  STAND_IN operator int() const { return __builtin_amdgcn_wavefrontsize(); }
} warpSize{};

STAND_IN unsigned __lane_id() { return __builtin_amdgcn_mbcnt_hi(~0u, __builtin_amdgcn_mbcnt_lo(~0u, 0u)); }

STAND_IN void __threadfence() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent"); }

STAND_IN void __syncthreads() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

// Bits and numbers

STAND_IN unsigned __popc(unsigned bits) { return __builtin_popcount(bits); }
STAND_IN unsigned __popcll(unsigned long long bits) { return __builtin_popcountll(bits); }
STAND_IN unsigned __ffs(unsigned bits) { return bits ? __builtin_ctz(bits) + 1 : 0; }
STAND_IN unsigned __ffsll(unsigned long long bits) { return bits ? __builtin_ctzll(bits) + 1 : 0; }
STAND_IN int __clz(unsigned bits) { return bits ? __builtin_clz(bits) : 32; }
STAND_IN int __clzll(unsigned long long bits) { return bits ? __builtin_clzll(bits) : 64; }
STAND_IN unsigned __brev(unsigned bits) { return __builtin_bitreverse32(bits); }
STAND_IN unsigned long long __brevll(unsigned long long bits) { return __builtin_bitreverse64(bits); }

STAND_IN int __float_as_int(float value) { return __builtin_bit_cast(int, value); }
STAND_IN unsigned __float_as_uint(float value) { return __builtin_bit_cast(unsigned, value); }
STAND_IN float __int_as_float(int bits) { return __builtin_bit_cast(float, bits); }
STAND_IN float __uint_as_float(unsigned bits) { return __builtin_bit_cast(float, bits); }
STAND_IN long long __double_as_longlong(double value) { return __builtin_bit_cast(long long, value); }
STAND_IN double __longlong_as_double(long long bits) { return __builtin_bit_cast(double, bits); }

template <class T> STAND_IN T min(T a, T b) { return b < a ? b : a; }
template <class T> STAND_IN T max(T a, T b) { return a < b ? b : a; }
STAND_IN float fminf(float a, float b) { return __builtin_fminf(a, b); }
STAND_IN float fmaxf(float a, float b) { return __builtin_fmaxf(a, b); }
STAND_IN float fabsf(float a) { return __builtin_fabsf(a); }
STAND_IN float sqrtf(float a) { return __builtin_sqrtf(a); }
STAND_IN double fmin(double a, double b) { return __builtin_fmin(a, b); }
STAND_IN double fmax(double a, double b) { return __builtin_fmax(a, b); }
STAND_IN double fabs(double a) { return __builtin_fabs(a); }

// Votes

STAND_IN unsigned long long __ballot(int vote) {
#if __has_builtin(__builtin_amdgcn_ballot_w32)
  return __builtin_amdgcn_ballot_w32(vote);
#else
  return __builtin_amdgcn_ballot_w64(vote);
#endif
}
STAND_IN unsigned long long __activemask() { return __ballot(1); }
STAND_IN int __any(int vote) { return __ballot(vote) != 0; }
STAND_IN int __all(int vote) { return __ballot(!vote) == 0; }

template <class Mask> STAND_IN unsigned long long stand_in_mask(Mask mask) {
  static_assert(sizeof(Mask) == 8, "a _sync mask must be a 64-bit integer");
  return mask;
}
template <class Mask> STAND_IN unsigned long long __ballot_sync(Mask mask, int vote) {
  return __ballot(vote) & stand_in_mask(mask);
}
template <class Mask> STAND_IN int __any_sync(Mask mask, int vote) { return __ballot_sync(mask, vote) != 0; }
template <class Mask> STAND_IN int __all_sync(Mask mask, int vote) { return __ballot_sync(mask, !vote) == 0; }

STAND_IN void __syncwarp() { __builtin_amdgcn_wave_barrier(); }
template <class Mask> STAND_IN void __syncwarp(Mask mask) { stand_in_mask(mask), __syncwarp(); }

// Shuffles

template <class T> STAND_IN T stand_in_pull(T value, int lane) {
  int words[(sizeof(T) + 3) / 4] = {};
  __builtin_memcpy(words, &value, sizeof(T));
  for (int& word : words) word = __builtin_amdgcn_ds_bpermute(lane * 4, word);
  __builtin_memcpy(&value, words, sizeof(T));
  return value;
}
template <class T> STAND_IN T __shfl(T value, int source, int width = warpSize) {
  return stand_in_pull(value, (__lane_id() & -width) + (source & (width - 1)));
}
template <class T> STAND_IN T __shfl_up(T value, unsigned delta, int width = warpSize) {
  const unsigned lane = __lane_id();
  return stand_in_pull(value, (lane & (width - 1)) < delta ? lane : lane - delta);
}
template <class T> STAND_IN T __shfl_down(T value, unsigned delta, int width = warpSize) {
  const unsigned lane = __lane_id();
  return stand_in_pull(value, (lane & (width - 1)) + delta < unsigned(width) ? lane + delta : lane);
}
template <class T> STAND_IN T __shfl_xor(T value, int bits, int width = warpSize) {
  const int lane = __lane_id();
  return stand_in_pull(value, (lane ^ bits) < (lane & -width) + width ? lane ^ bits : lane);
}

#define STAND_IN_SYNC(name)                                                                                        \
  template <class Mask, class T> STAND_IN T name##_sync(Mask mask, T value, int operand, int width = warpSize) {   \
    return stand_in_mask(mask), name(value, operand, width);                                                       \
  }
STAND_IN_SYNC(__shfl)
STAND_IN_SYNC(__shfl_up)
STAND_IN_SYNC(__shfl_down)
STAND_IN_SYNC(__shfl_xor)

// Atomics

#define STAND_IN_ATOMIC(name, builtin)                                       \
  template <class T> STAND_IN T name(T* address, decltype(T()) value) {    \
    return builtin(address, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT); \
  }
STAND_IN_ATOMIC(atomicAdd, __hip_atomic_fetch_add)
STAND_IN_ATOMIC(unsafeAtomicAdd, __hip_atomic_fetch_add)
STAND_IN_ATOMIC(atomicSub, __hip_atomic_fetch_sub)
STAND_IN_ATOMIC(atomicMin, __hip_atomic_fetch_min)
STAND_IN_ATOMIC(atomicMax, __hip_atomic_fetch_max)
STAND_IN_ATOMIC(atomicAnd, __hip_atomic_fetch_and)
STAND_IN_ATOMIC(atomicOr, __hip_atomic_fetch_or)
STAND_IN_ATOMIC(atomicXor, __hip_atomic_fetch_xor)
STAND_IN_ATOMIC(atomicExch, __hip_atomic_exchange)

template <class T> STAND_IN T atomicCAS(T* address, decltype(T()) expected, decltype(T()) desired) {
  __hip_atomic_compare_exchange_strong(address, &expected, desired, __ATOMIC_RELAXED, __ATOMIC_RELAXED,
                                       __HIP_MEMORY_SCOPE_AGENT);
  return expected;
}
