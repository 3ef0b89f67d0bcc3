// Prefix scans over a wave or a group of lanes. `op` must be associative; lower lanes are on its left.
// Every lane of the group calls them. Lanes missing from the end of a block do no harm.
#ifndef GFX_WAVE_SCAN_HPP
#define GFX_WAVE_SCAN_HPP

#include "operators.hpp"
#include "shuffle.hpp"

namespace gfx_wave {
namespace detail {

template <int Width, class Value, class Op>
GFX_WAVE_DEVICE Value scan_step(Value value, int distance, Op op) {
  const Value below = gfx_wave::shuffle_up(value, distance, Width);
  if ((lane_id() & (Width - 1)) >= distance) value = op(below, value);
  return value;
}

#if !GFX_WAVE_HIP
// NVIDIA's shuffle also says whether its source was in range, which saves an instruction a step.
template <int Width>
GFX_WAVE_DEVICE unsigned scan_step(unsigned value, int distance, plus) {
  asm volatile(
      "{ .reg .b32 below; .reg .pred in_range;"
      "  shfl.sync.up.b32 below|in_range, %0, %1, %2, %3;"
      "  @in_range add.u32 %0, %0, below; }"
      : "+r"(value)
      : "r"(distance), "n"((32 - Width) << 8), "r"(group_mask(Width)));
  return value;
}

template <int Width>
GFX_WAVE_DEVICE int scan_step(int value, int distance, plus op) {
  return static_cast<int>(detail::scan_step<Width>(static_cast<unsigned>(value), distance, op));
}
#endif

}  // namespace detail

template <int Group = whole_wave, class Value, class Op = plus>
GFX_WAVE_DEVICE Value inclusive_scan(Value value, Op op = {}) {
  constexpr int width = detail::group_width<Group>();
#pragma unroll
  for (int distance = 1; distance < width; distance *= 2) value = detail::scan_step<width>(value, distance, op);
  return value;
}

// The group's first lane gets `identity`, which must leave any value unchanged under `op`.
template <int Group = whole_wave, class Value, class Op>
GFX_WAVE_DEVICE Value exclusive_scan(Value value, typename detail::same_as<Value>::type identity, Op op) {
  constexpr int width = detail::group_width<Group>();
  const Value below = gfx_wave::shuffle_up(gfx_wave::inclusive_scan<Group>(value, op), 1, width);
  return (lane_id() & (width - 1)) == 0 ? identity : below;
}

namespace detail {

template <class Value>
constexpr bool subtracts_exactly = false;
template <>
inline constexpr bool subtracts_exactly<int> = true;
template <>
inline constexpr bool subtracts_exactly<unsigned> = true;
template <>
inline constexpr bool subtracts_exactly<long> = true;
template <>
inline constexpr bool subtracts_exactly<unsigned long> = true;
template <>
inline constexpr bool subtracts_exactly<long long> = true;
template <>
inline constexpr bool subtracts_exactly<unsigned long long> = true;

}  // namespace detail

// The sum of the lanes below.
template <int Group = whole_wave, class Value>
GFX_WAVE_DEVICE Value exclusive_scan(Value value) {
  if constexpr (detail::subtracts_exactly<Value>) {
    return gfx_wave::inclusive_scan<Group>(value) - value;  // Saves a shuffle.
  } else {
    return gfx_wave::exclusive_scan<Group>(value, Value{}, plus{});
  }
}

}  // namespace gfx_wave

#endif
