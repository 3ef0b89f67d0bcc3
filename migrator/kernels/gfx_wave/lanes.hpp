// Lane numbers, lane masks, votes and a barrier, all of the wave's own width.
#ifndef GFX_WAVE_LANES_HPP
#define GFX_WAVE_LANES_HPP

#include "width.hpp"

#if GFX_WAVE_GPU_COMPILER
namespace gfx_wave {

// For device locals only: its size differs between the host and device passes. Elsewhere use mask64_t.
#if GFX_WAVE_PASS_LANES == 64
using mask_t = unsigned long long;
#else
using mask_t = unsigned int;
#endif

namespace detail {

// A 32-bit mask would quietly leave out lanes 32 to 63.
template <class Mask>
GFX_WAVE_CONSTANT mask_t whole_mask(Mask lanes) {
  static_assert(sizeof(Mask) >= sizeof(mask_t), "gfx_wave: this mask is narrower than the wave; use mask_t");
  return static_cast<mask_t>(lanes);
}

}  // namespace detail

GFX_WAVE_DEVICE int lane_id() {
#if !GFX_WAVE_HIP
  int lane;
  asm("mov.u32 %0, %%laneid;" : "=r"(lane));
  return lane;
#elif GFX_WAVE_PASS_LANES == 64
  return static_cast<int>(__builtin_amdgcn_mbcnt_hi(~0u, __builtin_amdgcn_mbcnt_lo(~0u, 0u)));
#else
  return static_cast<int>(__builtin_amdgcn_mbcnt_lo(~0u, 0u));
#endif
}

GFX_WAVE_CONSTANT mask_t full_mask() { return ~mask_t{0}; }

GFX_WAVE_CONSTANT mask_t lane_bit(int lane) { return mask_t{1} << lane; }

GFX_WAVE_CONSTANT mask_t lanes_below(int lane) { return lane_bit(lane) - 1; }

GFX_WAVE_DEVICE mask_t lanes_below() { return lanes_below(lane_id()); }

// The lanes of the caller's group of `width` consecutive lanes.
GFX_WAVE_DEVICE mask_t group_mask(int width) {
  return width >= size() ? full_mask() : lanes_below(width) << (lane_id() & -width);
}

// For code that counts in groups of 32: the caller's group's part of a mask, with its first lane as bit 0.
GFX_WAVE_DEVICE unsigned to_group32(mask_t lanes) {
  return static_cast<unsigned>(lanes >> (lane_id() & (size() - 32)));
}

// The reverse: the lanes of the wave that those 32 bits stand for.
GFX_WAVE_DEVICE mask_t from_group32(unsigned bits) { return mask_t{bits} << (lane_id() & (size() - 32)); }

// The active lanes for which `vote` is true.
GFX_WAVE_DEVICE mask_t ballot(bool vote) {
#if !GFX_WAVE_HIP
  return __ballot_sync(__activemask(), vote);
#elif GFX_WAVE_PASS_LANES == 64
  return __builtin_amdgcn_ballot_w64(vote);
#else
  return __builtin_amdgcn_ballot_w32(vote);
#endif
}

GFX_WAVE_DEVICE mask_t active_mask() {
#if GFX_WAVE_HIP
  return ballot(true);
#else
  return __activemask();
#endif
}

GFX_WAVE_DEVICE bool any(bool vote) { return ballot(vote) != 0; }

GFX_WAVE_DEVICE bool all(bool vote) { return ballot(!vote) == 0; }

// The _sync forms name their lanes. NVIDIA's lanes can drift apart, and these wait for them.
template <class Mask>
GFX_WAVE_DEVICE mask_t ballot_sync(Mask lanes, bool vote) {
#if GFX_WAVE_HIP
  return ballot(vote) & detail::whole_mask(lanes);
#else
  return __ballot_sync(detail::whole_mask(lanes), vote) & detail::whole_mask(lanes);
#endif
}

template <class Mask>
GFX_WAVE_DEVICE bool any_sync(Mask lanes, bool vote) {
  return gfx_wave::ballot_sync(lanes, vote) != 0;
}

template <class Mask>
GFX_WAVE_DEVICE bool all_sync(Mask lanes, bool vote) {
  return gfx_wave::ballot_sync(lanes, !vote) == 0;
}

// In place of __syncwarp: `lanes` wait for each other, and then see what each other wrote to memory.
template <class Mask>
GFX_WAVE_DEVICE void wave_barrier(Mask lanes) {
  [[maybe_unused]] const mask_t callers = detail::whole_mask(lanes);
#if GFX_WAVE_HIP
  // The wave is in lockstep already. These keep the compiler from moving loads and stores across the call.
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
#else
  __syncwarp(callers);
#endif
}

GFX_WAVE_DEVICE void wave_barrier() { gfx_wave::wave_barrier(full_mask()); }

// These three take a mask_t or a mask64_t, and use instructions of that size.
template <class Mask>
GFX_WAVE_DEVICE int count(Mask lanes) {
#if GFX_WAVE_HIP
  return sizeof(Mask) > 4 ? __builtin_popcountll(static_cast<mask64_t>(lanes))
                          : __builtin_popcount(static_cast<unsigned>(lanes));
#else
  return sizeof(Mask) > 4 ? __popcll(static_cast<mask64_t>(lanes)) : __popc(static_cast<unsigned>(lanes));
#endif
}

// The lowest lane of a mask, or -1 if it is empty.
template <class Mask>
GFX_WAVE_DEVICE int first_lane(Mask lanes) {
#if GFX_WAVE_HIP
  if (lanes == 0) return -1;
  return sizeof(Mask) > 4 ? __builtin_ctzll(static_cast<mask64_t>(lanes))
                          : __builtin_ctz(static_cast<unsigned>(lanes));
#else
  return (sizeof(Mask) > 4 ? __ffsll(static_cast<long long>(lanes)) : __ffs(static_cast<int>(lanes))) - 1;
#endif
}

// The highest lane of a mask, or -1 if it is empty.
template <class Mask>
GFX_WAVE_DEVICE int last_lane(Mask lanes) {
#if GFX_WAVE_HIP
  if (lanes == 0) return -1;
  return sizeof(Mask) > 4 ? 63 - __builtin_clzll(static_cast<mask64_t>(lanes))
                          : 31 - __builtin_clz(static_cast<unsigned>(lanes));
#else
  return sizeof(Mask) > 4 ? 63 - __clzll(static_cast<long long>(lanes)) : 31 - __clz(static_cast<int>(lanes));
#endif
}

}  // namespace gfx_wave
#endif

#endif
