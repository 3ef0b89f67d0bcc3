// The waves of a block, in one to three dimensions.
#ifndef GFX_WAVE_BLOCK_HPP
#define GFX_WAVE_BLOCK_HPP

#include "width.hpp"

#if GFX_WAVE_GPU_COMPILER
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

}  // namespace gfx_wave
#endif

#endif
