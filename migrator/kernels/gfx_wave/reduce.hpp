// Reductions over a wave or a group of lanes. `op` must be associative and commutative.
#ifndef GFX_WAVE_REDUCE_HPP
#define GFX_WAVE_REDUCE_HPP

#include "operators.hpp"
#include "shuffle.hpp"

namespace gfx_wave {
namespace detail {

template <int Width, class Value, class Op>
GFX_WAVE_DEVICE Value reduce_group(Value value, Op op) {
#pragma unroll
  for (int distance = 1; distance < Width; distance *= 2) {
#if GFX_WAVE_PASS_LANES == 64
    // Blocks of 32 or 96 threads, common in code written for 32 lanes, leave half of a wave empty.
    if (distance == 32 && active_mask() >> 32 == 0) break;
#endif
    value = op(value, gfx_wave::shuffle_xor(value, distance, Width));
  }
  return value;
}

#if !GFX_WAVE_HIP && defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
// From Ampere on, one instruction reduces 32-bit integers.
#define GFX_WAVE_REDUCE_WITH(instruction, Value, Op)                           \
  template <>                                                                  \
  GFX_WAVE_DEVICE Value reduce_group<32, Value, Op>(Value value, Op) {         \
    return instruction(full_mask(), value);                                    \
  }
GFX_WAVE_REDUCE_WITH(__reduce_add_sync, int, plus)
GFX_WAVE_REDUCE_WITH(__reduce_min_sync, int, minimum)
GFX_WAVE_REDUCE_WITH(__reduce_max_sync, int, maximum)
GFX_WAVE_REDUCE_WITH(__reduce_add_sync, unsigned, plus)
GFX_WAVE_REDUCE_WITH(__reduce_min_sync, unsigned, minimum)
GFX_WAVE_REDUCE_WITH(__reduce_max_sync, unsigned, maximum)
#undef GFX_WAVE_REDUCE_WITH
#endif

}  // namespace detail

// Every lane of the group calls it, and gets the result.
template <int Group = whole_wave, class Value, class Op = plus>
GFX_WAVE_DEVICE Value reduce(Value value, Op op = {}) {
  return detail::reduce_group<detail::group_width<Group>()>(value, op);
}

// For a wave that is cut short: its first `lanes` lanes call it, and get the result.
template <class Value, class Op = plus>
GFX_WAVE_DEVICE Value reduce_partial(Value value, int lanes, Op op = {}) {
  if (lanes >= size()) return gfx_wave::reduce(value, op);
  const mask_t callers = lanes_below(lanes);
  for (int distance = 1; distance < lanes; distance *= 2) {
    const Value above = gfx_wave::shuffle_down_sync(callers, value, distance);
    if (lane_id() + distance < lanes) value = op(value, above);
  }
  return gfx_wave::broadcast_sync(callers, value);
}

}  // namespace gfx_wave

#endif
