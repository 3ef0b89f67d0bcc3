// Reductions over a wave or a group of lanes. `op` must be associative and commutative.
#ifndef GFX_WAVE_REDUCE_HPP
#define GFX_WAVE_REDUCE_HPP

#include "dpp.hpp"
#include "operators.hpp"
#include "scan.hpp"
#include "shuffle.hpp"

#if GFX_WAVE_GPU_COMPILER
namespace gfx_wave {
namespace detail {

// In a butterfly, partners compute op(a, b) and op(b, a). For a user's operator on floats these can round
// differently, and then one lane's total is copied to the rest.
template <class Value, class Op>
inline constexpr bool lanes_agree = is_integer<Value> || is_arithmetic<Value, Op>;

// Stops the compiler from fusing the caller's arithmetic with the butterfly's, which would also split the lanes.
template <class Value>
GFX_WAVE_DEVICE Value opaque(Value value) {
#if GFX_WAVE_HIP && defined(__HIP_DEVICE_COMPILE__)
  if constexpr (is_real<Value>) asm("" : "+v"(value));
#endif
  return value;
}

// Blocks of 32 or 96 threads, common in code written for 32 lanes, leave half of a 64-lane wave empty.
GFX_WAVE_DEVICE bool has_upper_half() { return static_cast<mask64_t>(active_mask()) >> 32 != 0; }

#if GFX_WAVE_DPP
template <int Width, class Value, class Op>
GFX_WAVE_DEVICE Value butterfly(Value value, [[maybe_unused]] Op op) {
  if constexpr (Width == 1) {
    return value;
  } else {
    const Value half = detail::butterfly<Width / 2>(value, op);
    return op(half, dpp::from_other_half<Width / 2>(half));
  }
}

// On 64 lanes, `Rows` combine their total with one from the rows below. The other rows' result means nothing.
template <int Control, int Rows, class Value, class Op>
GFX_WAVE_DEVICE Value pass_up(Value total, Op op) {
  if constexpr (is_arithmetic<Value, Op>) {
    return op(dpp::move<Control>(total), total);
  } else {
    // A user's operator sees only real values: they may be pointers.
    return op(dpp::move_or<Control, Rows>(total, total), total);
  }
}

// Totals form in lanes 31 and 63, and are read from there.
template <int Width, class Value, class Op>
GFX_WAVE_DEVICE Value reduce_rows(Value value, Op op) {
  const Value row = detail::butterfly<16>(value, op);
  const Value half = detail::pass_up<dpp::row_bcast15, dpp::odd_rows>(row, op);
  const Value lower = detail::read_lane(half, 31);
  if constexpr (Width == 32) {
    const Value upper = detail::read_lane(half, 63);
    return lane_id() < 32 ? lower : upper;
  } else {
    return has_upper_half() ? detail::read_lane(op(lower, half), 63) : lower;
  }
}

template <int Width, class Value, class Op>
GFX_WAVE_DEVICE Value reduce_group(Value value, Op op) {
  if constexpr (Width == 64 && is_arithmetic<Value, Op>) {
    // Like a loop of shuffles, this is also right when the lanes at the end of the wave have returned.
    const int last = 63 - __builtin_clzll(active_mask());
    return detail::read_lane(detail::scan_group<64>(value, op), last);
  } else if constexpr (Width >= 32 && size() == 64) {
    return detail::reduce_rows<Width>(value, op);
  } else if constexpr (lanes_agree<Value, Op> || Width == 1) {
    return detail::opaque(detail::butterfly<Width>(detail::opaque(value), op));
  } else if constexpr (Width == 32) {
    return detail::read_lane(detail::butterfly<32>(value, op), 0);
  } else {
    return dpp::from_first_lane<Width>(detail::butterfly<Width>(value, op));
  }
}
#else
// From Ampere on, one instruction reduces 32-bit integers.
#if !GFX_WAVE_HIP && defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
template <class Value, class Op>
inline constexpr bool has_reduce_instruction = is_one_of<Value, int, unsigned> && is_arithmetic<Value, Op>;

template <class Value, class Op>
GFX_WAVE_DEVICE Value reduce_instruction(Value value, Op) {
  if constexpr (is_same<Op, plus>) {
    return __reduce_add_sync(full_mask(), value);
  } else if constexpr (is_same<Op, minimum>) {
    return __reduce_min_sync(full_mask(), value);
  } else {
    return __reduce_max_sync(full_mask(), value);
  }
}
#else
template <class Value, class Op>
inline constexpr bool has_reduce_instruction = false;

// Named only in code that is discarded.
template <class Value, class Op>
GFX_WAVE_DEVICE Value reduce_instruction(Value, Op);
#endif

// `Callers` may name a wider group than `Width`, if all of it calls. NVIDIA then needs no test of the mask.
template <int Width, int Callers = Width, class Value, class Op>
GFX_WAVE_DEVICE Value butterfly(Value value, [[maybe_unused]] Op op) {
  if constexpr (Width == 32 && has_reduce_instruction<Value, Op>) {
    value = detail::reduce_instruction(value, op);
  } else {
#pragma unroll
    for (int distance = 1; distance < Width; distance *= 2) {
      if (size() == 64 && distance == 32 && !has_upper_half()) break;
      value = op(value, gfx_wave::shuffle_xor(value, distance, Callers));
    }
  }
  return value;
}

template <int Width, class Value, class Op>
GFX_WAVE_DEVICE Value reduce_group(Value value, Op op) {
  if constexpr (lanes_agree<Value, Op> || Width == 1) {
    return detail::opaque(detail::butterfly<Width>(detail::opaque(value), op));
  } else {
    return gfx_wave::broadcast(detail::butterfly<Width>(value, op), 0, Width);
  }
}
#endif

}  // namespace detail

// Every lane of the group calls it, and gets the same result.
template <int Group = whole_wave, class Value, class Op = plus>
GFX_WAVE_DEVICE Value reduce(Value value, Op op = {}) {
  return detail::reduce_group<detail::group_width<Group>()>(value, op);
}

// For a wave that is cut short: its first `lanes` lanes call it, and get the result.
template <class Value, class Op = plus>
GFX_WAVE_DEVICE Value reduce_partial(Value value, int lanes, Op op = {}) {
#if GFX_WAVE_DPP
  return detail::read_lane(gfx_wave::inclusive_scan(value, op), (lanes < size() ? lanes : size()) - 1);
#else
  if (lanes >= size()) return gfx_wave::reduce(value, op);
  const mask_t callers = lanes_below(lanes);
  for (int distance = 1; distance < lanes; distance *= 2) {
    const Value above = gfx_wave::shuffle_down_sync(callers, value, distance);
    if (lane_id() + distance < lanes) value = op(value, above);
  }
  return detail::broadcast_to_callers(callers, value, 0);
#endif
}

}  // namespace gfx_wave
#endif

#endif
