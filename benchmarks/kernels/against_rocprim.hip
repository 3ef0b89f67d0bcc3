// One kernel for each library, operation and type. count_instructions.py compiles this and reads the assembly.

// rocPRIM 6 needs this macro, which clang 22 no longer defines.
#ifndef __AMDGCN_WAVEFRONT_SIZE
#ifdef __GFX9__
#define __AMDGCN_WAVEFRONT_SIZE 64
#else
#define __AMDGCN_WAVEFRONT_SIZE 32
#endif
#endif

#include <hip/hip_runtime.h>

#include <rocprim/block/block_reduce.hpp>
#include <rocprim/warp/warp_reduce.hpp>
#include <rocprim/warp/warp_scan.hpp>

#include "gfx_wave/wave.hpp"

constexpr int threads = 256;

// An operator that neither library knows.
struct product {
  template <class Value>
  __device__ Value operator()(Value left, Value right) const { return left * right; }
};

// rocPRIM is held to our contract: a reduction's total in every lane, and a barrier after block_reduce.
template <int Lanes, class Value, class Op>
__device__ Value rocprim_reduce(Value value, Op op) {
  using reducer = rocprim::warp_reduce<Value, Lanes, true>;
  __shared__ typename reducer::storage_type storage[threads / Lanes];
  reducer().reduce(value, value, storage[threadIdx.x / Lanes], op);
  return value;
}

template <int Lanes, class Value, class Op>
__device__ Value rocprim_scan(Value value, Op op) {
  using scanner = rocprim::warp_scan<Value, Lanes>;
  __shared__ typename scanner::storage_type storage[threads / Lanes];
  scanner().inclusive_scan(value, value, storage[threadIdx.x / Lanes], op);
  return value;
}

template <class Value, class Op>
__device__ Value rocprim_block_reduce(Value value, Op op) {
  using reducer = rocprim::block_reduce<Value, threads>;
  __shared__ typename reducer::storage_type storage;
  reducer().reduce(value, value, storage, op);
  __syncthreads();
  return value;
}

#define KERNEL(name, Value, result)                                                               \
  extern "C" __global__ __launch_bounds__(threads) void name(const Value* values, Value* out) {   \
    const Value value = values[threadIdx.x];                                                      \
    out[threadIdx.x] = result;                                                                    \
  }

#define OPERATIONS(Value, op, ours, theirs)                                                       \
  KERNEL(ours_reduce_##op##_##Value, Value, gfx_wave::reduce(value, ours))                        \
  KERNEL(ours_reduce8_##op##_##Value, Value, gfx_wave::reduce<8>(value, ours))                    \
  KERNEL(ours_scan_##op##_##Value, Value, gfx_wave::inclusive_scan(value, ours))                  \
  KERNEL(ours_block_##op##_##Value, Value, gfx_wave::block_reduce<threads>(value, ours))          \
  KERNEL(rocprim_reduce_##op##_##Value, Value, rocprim_reduce<gfx_wave::size()>(value, theirs))   \
  KERNEL(rocprim_reduce8_##op##_##Value, Value, rocprim_reduce<8>(value, theirs))                 \
  KERNEL(rocprim_scan_##op##_##Value, Value, rocprim_scan<gfx_wave::size()>(value, theirs))       \
  KERNEL(rocprim_block_##op##_##Value, Value, rocprim_block_reduce(value, theirs))

#define OPERATORS(Value)                                                                          \
  KERNEL(copy_##Value, Value, value)                                                              \
  OPERATIONS(Value, sum, gfx_wave::plus{}, rocprim::plus<Value>{})                                \
  OPERATIONS(Value, maximum, gfx_wave::maximum{}, rocprim::maximum<Value>{})                      \
  OPERATIONS(Value, product, product{}, product{})

OPERATORS(int)
OPERATORS(float)
OPERATORS(double)
