// Prefix scans over a wave or a group of lanes. `op` must be associative; lower lanes are on its left.
// Every lane of the group calls them. Lanes missing from the end of a block do no harm.
#ifndef GFX_WAVE_SCAN_HPP
#define GFX_WAVE_SCAN_HPP

#include "dpp.hpp"
#include "operators.hpp"
#include "shuffle.hpp"

#if GFX_WAVE_GPU_COMPILER
namespace gfx_wave {
namespace detail {

#if GFX_WAVE_DPP
// The lanes that have a source combine its `source` with their `value`.
template <int Width, int Control, int Rows, class Value, class Op>
GFX_WAVE_DEVICE Value combine_below(Value value, Value source, [[maybe_unused]] bool has_source, Op op) {
  // Groups of whole rows need no test of the lane: the move can give the other lanes a neutral value.
  if constexpr (Width < 16 || !is_arithmetic<Value, Op>) {
    const Value below = dpp::move<Control>(source);
    return has_source ? op(below, value) : value;
  } else if constexpr (is_same<Op, plus>) {
    return op(dpp::move<Control, Rows>(source), value);
  } else {
    return op(dpp::move_or<Control, Rows>(detail::neutral_for(value, op), source), value);
  }
}

template <int Width, int Distance, class Value, class Op>
GFX_WAVE_DEVICE Value scan_step(Value value, Op op) {
  const int lane = lane_id();
  if constexpr (Distance < 16) {
    const bool has_source = (lane & (Width - 1) & 15) >= Distance;
    return detail::combine_below<Width, dpp::row_shr(Distance), dpp::all_rows>(value, value, has_source, op);
  } else if constexpr (Distance == 32) {
    return detail::combine_below<Width, dpp::row_bcast31, dpp::upper_rows>(value, value, lane >= 32, op);
  } else {
#if GFX_WAVE_PASS_LANES == 64
    return detail::combine_below<Width, dpp::row_bcast15, dpp::odd_rows>(value, value, lane & 16, op);
#else
    constexpr int same_lane = dpp::quad_perm(0, 1, 2, 3);
    const Value row_total = dpp::from_other_row<15>(value);
    return detail::combine_below<Width, same_lane, dpp::odd_rows>(value, row_total, lane >= 16, op);
#endif
  }
}
#else
template <int Width, int Distance, class Value, class Op>
GFX_WAVE_DEVICE Value scan_step(Value value, [[maybe_unused]] Op op) {
#if !GFX_WAVE_HIP
  if constexpr (is_one_of<Value, int, unsigned> && is_same<Op, plus>) {
    // NVIDIA's shuffle also says whether its source was in range, which saves an instruction a step.
    asm volatile(
        "{ .reg .b32 below; .reg .pred in_range;"
        "  shfl.sync.up.b32 below|in_range, %0, %1, %2, %3;"
        "  @in_range add.u32 %0, %0, below; }"
        : "+r"(value)
        : "n"(Distance), "n"((32 - Width) << 8), "r"(group_mask(Width)));
  } else
#endif
  {
    const Value below = gfx_wave::shuffle_up(value, Distance, Width);
    if ((lane_id() & (Width - 1)) >= Distance) value = op(below, value);
  }
  return value;
}
#endif

template <int Width, int Distance = 1, class Value, class Op>
GFX_WAVE_DEVICE Value scan_group(Value value, [[maybe_unused]] Op op) {
  if constexpr (Distance >= Width) {
    return value;
  } else {
    return detail::scan_group<Width, 2 * Distance>(detail::scan_step<Width, Distance>(value, op), op);
  }
}

// An exclusive sum of integers is the inclusive one less the lane's own value, which saves a shuffle.
template <class Integer>
GFX_WAVE_DEVICE Integer wrapping_difference(Integer left, Integer right) {
  return static_cast<Integer>(static_cast<unsigned long long>(left) - static_cast<unsigned long long>(right));
}

}  // namespace detail

template <int Group = whole_wave, class Value, class Op = plus>
GFX_WAVE_DEVICE Value inclusive_scan(Value value, Op op = {}) {
  return detail::scan_group<detail::group_width<Group>()>(value, op);
}

// The group's first lane gets `identity`, which must leave any value unchanged under `op`.
template <int Group = whole_wave, class Value, class Op>
GFX_WAVE_DEVICE Value exclusive_scan(Value value, typename detail::same_as<Value>::type identity, Op op) {
  constexpr int width = detail::group_width<Group>();
  const Value inclusive = gfx_wave::inclusive_scan<Group>(value, op);
#if GFX_WAVE_DPP
  const Value below = detail::dpp::from_lane_below<width>(inclusive);
#else
  const Value below = gfx_wave::shuffle_up(inclusive, 1, width);
#endif
  return (lane_id() & (width - 1)) == 0 ? identity : below;
}

// The sum of the lanes below.
template <int Group = whole_wave, class Value>
GFX_WAVE_DEVICE Value exclusive_scan(Value value) {
  if constexpr (detail::is_integer<Value>) {
    return detail::wrapping_difference(gfx_wave::inclusive_scan<Group>(value), value);
  } else {
    return gfx_wave::exclusive_scan<Group>(value, Value{}, plus{});
  }
}

}  // namespace gfx_wave
#endif

#endif
