// The waves of a block, in one to three dimensions, and a reduction over them.
#ifndef GFX_WAVE_BLOCK_HPP
#define GFX_WAVE_BLOCK_HPP

#include "reduce.hpp"

namespace gfx_wave {
namespace detail {

#if GFX_WAVE_HIP
GFX_WAVE_DEVICE unsigned block_in_grid_x() { return __builtin_amdgcn_workgroup_id_x(); }

GFX_WAVE_DEVICE unsigned threads_in_block() {
  const unsigned row = __builtin_amdgcn_workgroup_size_x();
  return row * __builtin_amdgcn_workgroup_size_y() * __builtin_amdgcn_workgroup_size_z();
}

GFX_WAVE_DEVICE unsigned thread_in_block() {
  const unsigned row =
      __builtin_amdgcn_workitem_id_z() * __builtin_amdgcn_workgroup_size_y() + __builtin_amdgcn_workitem_id_y();
  return row * __builtin_amdgcn_workgroup_size_x() + __builtin_amdgcn_workitem_id_x();
}

GFX_WAVE_DEVICE void block_barrier() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}
#else
GFX_WAVE_DEVICE unsigned block_in_grid_x() { return blockIdx.x; }

GFX_WAVE_DEVICE unsigned threads_in_block() { return blockDim.x * blockDim.y * blockDim.z; }

GFX_WAVE_DEVICE unsigned thread_in_block() {
  return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

GFX_WAVE_DEVICE void block_barrier() { __syncthreads(); }
#endif

}  // namespace detail

// The number of the caller's wave in its block.
GFX_WAVE_DEVICE int wave_id() { return static_cast<int>(detail::thread_in_block() / unsigned{size()}); }

// Counts a last wave that is cut short.
GFX_WAVE_DEVICE int waves_in_block() {
  return static_cast<int>((detail::threads_in_block() + unsigned{size() - 1}) / unsigned{size()});
}

// Every thread of the block calls it; only the first thread gets the result.
// `Threads` is the block's size, where that is a constant: it saves the checks for a short wave.
template <int Threads = 0, class Value, class Op = plus>
GFX_WAVE_DEVICE Value block_reduce(Value value, Op op = {}) {
  static_assert(Threads >= 0 && Threads <= 1024, "gfx_wave: a block has at most 1024 threads");
  // Bytes, since shared memory runs no constructors.
  alignas(16) alignas(Value) GFX_WAVE_SHARED unsigned char bytes[max_waves_in_block * sizeof(Value)];
  Value* const totals = reinterpret_cast<Value*>(bytes);

  const int threads = Threads ? Threads : static_cast<int>(detail::threads_in_block());
  const int wave = wave_id();
  if (threads % size() == 0) {
    value = gfx_wave::reduce(value, op);
  } else {
    value = gfx_wave::reduce_partial(value, threads - wave * size(), op);
  }
  if (lane_id() == 0) totals[wave] = value;
  detail::block_barrier();
  if (detail::thread_in_block() == 0) {
    // In batches, so that the loads do not wait for each other when the count is not a constant.
    constexpr int batch = 8;
    for (int first = 0; first * size() < threads; first += batch) {
#pragma unroll
      for (int step = 0; step < batch; ++step) {
        const Value total = totals[first + step];
        if (first + step > 0 && (first + step) * size() < threads) value = op(value, total);
      }
    }
  }
  // Without this, a fast wave's next call could overwrite a total that has not been read.
  detail::block_barrier();
  return value;
}

}  // namespace gfx_wave

#endif
