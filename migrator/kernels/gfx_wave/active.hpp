// Reductions and scans over some of a wave's lanes, such as those that remain in the tail of a loop.
#ifndef GFX_WAVE_ACTIVE_HPP
#define GFX_WAVE_ACTIVE_HPP

#include "reduce.hpp"
#include "scan.hpp"

#if GFX_WAVE_GPU_COMPILER
namespace gfx_wave {
namespace detail {

// In the functions of this namespace, `members` is exactly the lanes of the caller's set.

// True if the members are lanes 0 to n, for some n.
GFX_WAVE_DEVICE bool has_no_gaps(mask_t members) { return (members & (members + 1)) == 0; }

// Each step doubles the size of the blocks: a block's upper half takes the total of its lower half.
template <class Value, class Op>
GFX_WAVE_DEVICE Value scan_scattered(mask_t members, Value value, Op op) {
  const int lane = lane_id();
#pragma unroll
  for (int half = 1; half < size(); half *= 2) {
    const mask_t lower_half = members & group_mask(2 * half) & lanes_below(lane & -half);
    const Value below = gfx_wave::shuffle_sync(members, value, lower_half ? gfx_wave::last_lane(lower_half) : lane);
    if (lower_half) value = op(below, value);
  }
  return value;
}

template <class Value, class Op>
GFX_WAVE_DEVICE Value inclusive_scan_of(mask_t members, Value value, Op op) {
  // NVIDIA's scan would wait for the lanes that are not members.
  const bool plain_scan_will_do = GFX_WAVE_HIP ? has_no_gaps(members) : members == full_mask();
  return plain_scan_will_do ? gfx_wave::inclusive_scan(value, op) : detail::scan_scattered(members, value, op);
}

template <class Value, class Op>
GFX_WAVE_DEVICE Value exclusive_scan_of(mask_t members, Value value, Value identity, Op op) {
  const Value inclusive = detail::inclusive_scan_of(members, value, op);
  if constexpr (is_integer<Value> && is_same<Op, plus>) {
    return detail::wrapping_difference(inclusive, value);
  } else {
    const mask_t earlier = members & lanes_below();
    const Value below = gfx_wave::shuffle_sync(members, inclusive, earlier ? gfx_wave::last_lane(earlier) : lane_id());
    return earlier ? below : identity;
  }
}

template <class Value, class Op>
GFX_WAVE_DEVICE Value reduce_of(mask_t members, Value value, Op op) {
  if (has_no_gaps(members)) return gfx_wave::reduce_partial(value, gfx_wave::count(members), op);
  return gfx_wave::shuffle_sync(members, detail::scan_scattered(members, value, op), gfx_wave::last_lane(members));
}

}  // namespace detail

// All of `lanes` call these, less any that have exited. Disjoint sets may share one call.

template <class Mask, class Value, class Op = plus>
GFX_WAVE_DEVICE Value reduce_sync(Mask lanes, Value value, Op op = {}) {
  return detail::reduce_of(gfx_wave::ballot_sync(lanes, true), value, op);
}

template <class Mask, class Value, class Op = plus>
GFX_WAVE_DEVICE Value inclusive_scan_sync(Mask lanes, Value value, Op op = {}) {
  return detail::inclusive_scan_of(gfx_wave::ballot_sync(lanes, true), value, op);
}

template <class Mask, class Value, class Op>
GFX_WAVE_DEVICE Value exclusive_scan_sync(Mask lanes, Value value, typename detail::same_as<Value>::type identity,
                                          Op op) {
  return detail::exclusive_scan_of(gfx_wave::ballot_sync(lanes, true), value, identity, op);
}

template <class Mask, class Value>
GFX_WAVE_DEVICE Value exclusive_scan_sync(Mask lanes, Value value) {
  return gfx_wave::exclusive_scan_sync(lanes, value, Value{}, plus{});
}

// Any lanes call these, and they run over active_mask().

template <class Value, class Op = plus>
GFX_WAVE_DEVICE Value reduce_active(Value value, Op op = {}) {
  return detail::reduce_of(active_mask(), value, op);
}

template <class Value, class Op = plus>
GFX_WAVE_DEVICE Value inclusive_scan_active(Value value, Op op = {}) {
  return detail::inclusive_scan_of(active_mask(), value, op);
}

template <class Value, class Op>
GFX_WAVE_DEVICE Value exclusive_scan_active(Value value, typename detail::same_as<Value>::type identity, Op op) {
  return detail::exclusive_scan_of(active_mask(), value, identity, op);
}

template <class Value>
GFX_WAVE_DEVICE Value exclusive_scan_active(Value value) {
  return gfx_wave::exclusive_scan_active(value, Value{}, plus{});
}

}  // namespace gfx_wave
#endif

#endif
