// Prefix scans over a wave or a group of lanes. `op` must be associative; lower lanes are on its left.
// Every lane of the group calls them. Lanes missing from the end of a block do no harm.
#ifndef GFX_WAVE_SCAN_HPP
#define GFX_WAVE_SCAN_HPP

#include "operators.hpp"
#include "shuffle.hpp"

namespace gfx_wave {

template <int Group = whole_wave, class Value, class Op = plus>
GFX_WAVE_DEVICE Value inclusive_scan(Value value, Op op = {}) {
  constexpr int width = detail::group_width<Group>();
  const int place = lane_id() & (width - 1);
#pragma unroll
  for (int distance = 1; distance < width; distance *= 2) {
    const Value below = gfx_wave::shuffle_up(value, distance, width);
    if (place >= distance) value = op(below, value);
  }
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
