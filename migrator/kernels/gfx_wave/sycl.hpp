// gfx_wave for SYCL 2020, where a wave is a sub-group of up to 64 work-items. Include it in place of wave.hpp.
// SYCL lets no work-item skip a group function, so every work-item of the sub-group calls whatever exchanges
// values. A work-group's last sub-group may be short.
#ifndef GFX_WAVE_SYCL_HPP
#define GFX_WAVE_SYCL_HPP

#include "pair_list.hpp"

#include <sycl/sycl.hpp>
#include <type_traits>

namespace gfx_wave::sycl {

using ::sycl::sub_group;

// Lanes

// 64 bits at every width, since the width is not known at compile time.
using mask_t = unsigned long long;

inline int size(sub_group wave) { return static_cast<int>(wave.get_max_local_range()[0]); }

// Less than size() in a short sub-group.
inline int lanes_present(sub_group wave) { return static_cast<int>(wave.get_local_range()[0]); }

inline int lane_id(sub_group wave) { return static_cast<int>(wave.get_local_linear_id()); }

inline int wave_id(sub_group wave) { return static_cast<int>(wave.get_group_linear_id()); }

inline int waves_in_block(sub_group wave) { return static_cast<int>(wave.get_group_range()[0]); }

constexpr mask_t lane_bit(int lane) { return mask_t{1} << lane; }

constexpr mask_t lanes_below(int lane) { return lane >= 64 ? ~mask_t{0} : lane_bit(lane) - 1; }

inline mask_t lanes_below(sub_group wave) { return lanes_below(lane_id(wave)); }

inline mask_t full_mask(sub_group wave) { return lanes_below(size(wave)); }

inline mask_t active_mask(sub_group wave) { return lanes_below(lanes_present(wave)); }

inline mask_t group_mask(sub_group wave, int width) {
  return (lanes_below(width) << (lane_id(wave) & -width)) & full_mask(wave);
}

inline unsigned to_group32(sub_group wave, mask_t lanes) {
  return static_cast<unsigned>(lanes >> (lane_id(wave) & 32));
}

inline mask_t from_group32(sub_group wave, unsigned bits) { return mask_t{bits} << (lane_id(wave) & 32); }

inline int count(mask_t lanes) { return static_cast<int>(::sycl::popcount(lanes)); }

// Both give -1 for an empty mask.
inline int first_lane(mask_t lanes) { return lanes == 0 ? -1 : static_cast<int>(::sycl::ctz(lanes)); }

inline int last_lane(mask_t lanes) { return 63 - static_cast<int>(::sycl::clz(lanes)); }

inline mask_t ballot(sub_group wave, bool vote) {
  return ::sycl::reduce_over_group(wave, vote ? lane_bit(lane_id(wave)) : mask_t{0}, ::sycl::bit_or<mask_t>{});
}

inline bool any(sub_group wave, bool vote) { return ::sycl::any_of_group(wave, vote); }

inline bool all(sub_group wave, bool vote) { return ::sycl::all_of_group(wave, vote); }

inline void wave_barrier(sub_group wave) { ::sycl::group_barrier(wave); }

// Shuffles. `width` splits the wave into groups: a power of two, cut down to size().

namespace detail {

constexpr int widest = 64;

// Keeps a parameter out of deduction, so that `1` may be passed where the value is a double.
template <class Value>
using same_as = std::enable_if_t<true, Value>;

// The caller's group of lanes, from `start` up to but not including `end`.
struct lane_range {
  int start, end;
};

inline lane_range group_of(sub_group wave, int width) {
  const int start = lane_id(wave) & -width;
  return {start, ::sycl::min(start + width, lanes_present(wave))};
}

template <class Value>
Value read_lane(sub_group wave, Value value, int source) {
  return ::sycl::select_from_group(wave, value, ::sycl::id<1>(static_cast<unsigned>(source)));
}

}  // namespace detail

// A lane whose source is missing from a short sub-group gets its own value.
template <class Value>
Value shuffle(sub_group wave, Value value, int source, int width = detail::widest) {
  const auto [start, end] = detail::group_of(wave, width);
  const int lane = start + (source & (::sycl::min(width, size(wave)) - 1));
  return detail::read_lane(wave, value, lane < end ? lane : lane_id(wave));
}

template <class Value>
Value shuffle_up(sub_group wave, Value value, int delta, int width = detail::widest) {
  const int lane = lane_id(wave);
  const bool in_group = delta >= 0 && delta <= lane - detail::group_of(wave, width).start;
  return detail::read_lane(wave, value, in_group ? lane - delta : lane);
}

template <class Value>
Value shuffle_down(sub_group wave, Value value, int delta, int width = detail::widest) {
  const int lane = lane_id(wave);
  const bool in_group = delta >= 0 && delta < detail::group_of(wave, width).end - lane;
  return detail::read_lane(wave, value, in_group ? lane + delta : lane);
}

template <class Value>
Value shuffle_xor(sub_group wave, Value value, int bits, int width = detail::widest) {
  const int lane = lane_id(wave);
  const bool in_reach = bits >= 0 && (lane ^ bits) < detail::group_of(wave, width).end;
  return detail::read_lane(wave, value, in_reach ? lane ^ bits : lane);
}

template <class Value>
Value broadcast(sub_group wave, Value value, int source = 0, int width = detail::widest) {
  return sycl::shuffle(wave, value, source, width);
}

// Reductions and scans. `op` must be associative; lower lanes are on its left.

namespace detail {

template <class Value>
constexpr bool is_number = std::is_arithmetic_v<Value> && !std::is_same_v<Value, bool>;

template <class Value>
bool is_nan([[maybe_unused]] Value value) {
  if constexpr (std::is_floating_point_v<Value> || std::is_same_v<Value, ::sycl::half>) {
    return ::sycl::isnan(value);
  } else {
    return false;
  }
}

}  // namespace detail

struct plus {
  template <class Value>
  Value operator()(Value left, Value right) const {
    if constexpr (std::is_integral_v<Value> && detail::is_number<Value>) {
      // Wraps, since a partial sum may overflow where the result does not.
      using Unsigned = std::make_unsigned_t<Value>;
      return static_cast<Value>(static_cast<Unsigned>(left) + static_cast<Unsigned>(right));
    } else {
      return static_cast<Value>(left + right);
    }
  }
};

// Both skip a NaN, which sycl::minimum and sycl::maximum do not promise.
struct minimum {
  template <class Value>
  Value operator()(Value left, Value right) const {
    return right < left || detail::is_nan(left) ? right : left;
  }
};

struct maximum {
  template <class Value>
  Value operator()(Value left, Value right) const {
    return left < right || detail::is_nan(left) ? right : left;
  }
};

constexpr int whole_wave = 0;

namespace detail {

template <int Group>
constexpr int group_width() {
  static_assert(Group >= 0 && (Group & (Group - 1)) == 0, "gfx_wave: a group must be a power of two");
  static_assert(Group <= widest, "gfx_wave: this group is wider than any wave");
  return Group == whole_wave ? widest : Group;
}

// SYCL has its own algorithms for these.
template <int Group, class Value, class Op>
constexpr bool is_wave_sum = Group == whole_wave && is_number<Value> && std::is_same_v<Op, plus>;

// Scans each lane's own set of `members`. Each step doubles the size of the blocks: a block's upper half takes the
// total of its lower half.
template <class Value, class Op>
Value scan_members(sub_group wave, mask_t members, Value value, Op op) {
  const int lane = lane_id(wave);
  for (int half = 1; half < lanes_present(wave); half *= 2) {
    const mask_t lower_half = members & group_mask(wave, 2 * half) & lanes_below(lane & -half);
    const Value below = detail::read_lane(wave, value, lower_half ? last_lane(lower_half) : lane);
    if (lower_half) value = op(below, value);
  }
  return value;
}

// A lane that is not active forms a set of its own.
inline mask_t set_of(sub_group wave, bool active) {
  const mask_t active_lanes = ballot(wave, active);
  return active ? active_lanes : lane_bit(lane_id(wave));
}

}  // namespace detail

template <int Group = whole_wave, class Value, class Op = plus>
Value inclusive_scan(sub_group wave, Value value, [[maybe_unused]] Op op = {}) {
  if constexpr (detail::is_wave_sum<Group, Value, Op>) {
    return ::sycl::inclusive_scan_over_group(wave, value, ::sycl::plus<Value>{});
  } else {
    constexpr int width = detail::group_width<Group>();
    for (int distance = 1; distance < ::sycl::min(width, lanes_present(wave)); distance *= 2) {
      const Value below = sycl::shuffle_up(wave, value, distance, width);
      if ((lane_id(wave) & (width - 1)) >= distance) value = op(below, value);
    }
    return value;
  }
}

// The group's first lane gets `identity`, which must leave any value unchanged under `op`.
template <int Group = whole_wave, class Value, class Op>
Value exclusive_scan(sub_group wave, Value value, detail::same_as<Value> identity, Op op) {
  constexpr int width = detail::group_width<Group>();
  const Value below = sycl::shuffle_up(wave, sycl::inclusive_scan<Group>(wave, value, op), 1, width);
  return (lane_id(wave) & (width - 1)) == 0 ? identity : below;
}

template <int Group = whole_wave, class Value>
Value exclusive_scan(sub_group wave, Value value) {
  return sycl::exclusive_scan<Group>(wave, value, Value{}, plus{});
}

// A scan, not a butterfly, since a butterfly is wrong in a short sub-group.
template <int Group = whole_wave, class Value, class Op = plus>
Value reduce(sub_group wave, Value value, [[maybe_unused]] Op op = {}) {
  if constexpr (detail::is_wave_sum<Group, Value, Op>) {
    return ::sycl::reduce_over_group(wave, value, ::sycl::plus<Value>{});
  } else {
    const int last = detail::group_of(wave, detail::group_width<Group>()).end - 1;
    return detail::read_lane(wave, sycl::inclusive_scan<Group>(wave, value, op), last);
  }
}

// These run over the lanes that pass true for `active`. The result means nothing in the others.

template <class Value, class Op = plus>
Value inclusive_scan_active(sub_group wave, bool active, Value value, Op op = {}) {
  return detail::scan_members(wave, detail::set_of(wave, active), value, op);
}

template <class Value, class Op>
Value exclusive_scan_active(sub_group wave, bool active, Value value, detail::same_as<Value> identity, Op op) {
  const mask_t members = detail::set_of(wave, active);
  const mask_t earlier = members & lanes_below(wave);
  const Value inclusive = detail::scan_members(wave, members, value, op);
  const Value below = detail::read_lane(wave, inclusive, earlier ? last_lane(earlier) : lane_id(wave));
  return earlier ? below : identity;
}

template <class Value>
Value exclusive_scan_active(sub_group wave, bool active, Value value) {
  return sycl::exclusive_scan_active(wave, active, value, Value{}, plus{});
}

template <class Value, class Op = plus>
Value reduce_active(sub_group wave, bool active, Value value, Op op = {}) {
  const mask_t members = detail::set_of(wave, active);
  return detail::read_lane(wave, detail::scan_members(wave, members, value, op), last_lane(members));
}

template <class Value, class Op = plus>
Value reduce_partial(sub_group wave, Value value, int lanes, Op op = {}) {
  return sycl::reduce_active(wave, lane_id(wave) < lanes, value, op);
}

// Every work-item of the work-group calls it; only the first gets the result.
// `totals` is local memory with a slot for each sub-group, as a pointer or a local_accessor.
template <int Dimensions, class Totals, class Value, class Op = plus>
Value block_reduce(::sycl::nd_item<Dimensions> item, const Totals& totals, Value value, Op op = {}) {
  const sub_group wave = item.get_sub_group();
  value = sycl::reduce(wave, value, op);
  if (wave.leader()) totals[wave.get_group_linear_id()] = value;
  ::sycl::group_barrier(item.get_group());
  if (item.get_local_linear_id() == 0) {
    value = totals[0];
    for (unsigned other = 1; other < wave.get_group_range()[0]; ++other) value = op(value, totals[other]);
  }
  // Without this, a fast wave's next call could overwrite a total that has not been read.
  ::sycl::group_barrier(item.get_group());
  return value;
}

// Atomics: relaxed, and atomic among the work-items of one device.

// Any work-items call it. Returns the value before the add.
template <class Number>
Number atomic_add(Number* address, detail::same_as<Number> value) {
  return ::sycl::atomic_ref<Number, ::sycl::memory_order::relaxed, ::sycl::memory_scope::device>(*address)
      .fetch_add(value);
}

// One atomic_add a wave for each distinct address. A lane with nothing to add passes a null address.
template <class Real>
void atomic_add_aggregated(sub_group wave, Real* address, detail::same_as<Real> value) {
  mask_t peers = 0;
  for (mask_t unmatched = ballot(wave, address != nullptr); unmatched != 0;) {
    const bool matches = address == detail::read_lane(wave, address, first_lane(unmatched));
    const mask_t matched = ballot(wave, matches);
    if (matches) peers = matched;
    unmatched &= ~matched;
  }
  const Real total = detail::scan_members(wave, peers, value, plus{});
  if (lane_id(wave) == last_lane(peers)) sycl::atomic_add(address, total);
}

// Adds 1 to `*counter` for each lane that wants a slot, and returns that lane's slot, in lane order.
template <class Index>
Index reserve_slot(sub_group wave, Index* counter, bool wanted = true) {
  const mask_t takers = ballot(wave, wanted);
  Index start = 0;
  if (wave.leader() && takers != 0) start = sycl::atomic_add(counter, static_cast<Index>(count(takers)));
  return ::sycl::group_broadcast(wave, start) + static_cast<Index>(count(takers & lanes_below(wave)));
}

// Appends `value` to `output` if `keep` is true. `*length` counts what has been appended.
template <class Value, class Index>
void compact(sub_group wave, Value* output, Index* length, detail::same_as<Value> value, bool keep) {
  const Index slot = sycl::reserve_slot(wave, length, keep);
  if (keep) output[slot] = value;
}

// Pair forces from a cluster pair list: data layout is not hardware width.

namespace pair_list {

using gfx_wave::pair_list::cluster_size;
using gfx_wave::pair_list::entry;
using gfx_wave::pair_list::exclusion;
using gfx_wave::pair_list::j_clusters_in_entry;
using gfx_wave::pair_list::part;
using gfx_wave::pair_list::threads_in_entry;
using gfx_wave::pair_list::threads_in_part;

// A force law maps the squared distance to force over distance; positive repels.
struct lennard_jones {
  float c6, c12, cutoff_squared;

  float operator()(float distance_squared) const {
    const float inverse2 = 1.0f / distance_squared;
    const float inverse6 = inverse2 * inverse2 * inverse2;
    return distance_squared < cutoff_squared ? (12.0f * c12 * inverse6 - 6.0f * c6) * inverse6 * inverse2 : 0.0f;
  }
};

// Call it from a kernel with one work-group of threads_in_entry work-items for each entry. Positions and forces are
// x, y, z for each atom. Both atoms of a pair get their force, so the list must allow each pair once.
template <class Law>
void add_forces(::sycl::nd_item<1> item, const entry* entries, const exclusion* exclusions, const float* positions,
                float* forces, Law law) {
  const sub_group wave = item.get_sub_group();
  const entry& work = entries[item.get_group_linear_id()];
  const int lane = lane_id(wave);
  const int thread = wave_id(wave) * size(wave) + lane;

  // By the layout's 32, whatever the size of the sub-group.
  const part masks = work.parts[thread / threads_in_part];
  const unsigned allowed = exclusions[masks.exclusion_index].allowed[thread % threads_in_part];

  const int i = work.i_cluster * cluster_size + thread % cluster_size;
  float i_force[3] = {};
  for (int slot = 0; slot < j_clusters_in_entry; ++slot) {
    // The two parts in a sub-group of 64 must stay together, so a part with no work goes along and adds nothing.
    const bool interacts = masks.interacts >> slot & 1;
    if (!any(wave, interacts)) continue;
    const int j = interacts ? work.j_clusters[slot] * cluster_size + thread / cluster_size : i;
    float apart[3];
    float distance_squared = 0.0f;
    for (int axis = 0; axis < 3; ++axis) {
      apart[axis] = positions[3 * i + axis] - positions[3 * j + axis];
      distance_squared += apart[axis] * apart[axis];
    }
    const float scale = interacts && (allowed >> slot & 1) ? law(distance_squared) : 0.0f;
    for (int axis = 0; axis < 3; ++axis) {
      const float force = scale * apart[axis];
      i_force[axis] += force;
      const float j_force = sycl::reduce<cluster_size>(wave, -force);
      if (interacts && lane % cluster_size == 0) sycl::atomic_add(&forces[3 * j + axis], j_force);
    }
  }

  // The threads that share an i-atom are cluster_size apart.
  for (int axis = 0; axis < 3; ++axis) {
    for (int distance = cluster_size; distance < size(wave); distance *= 2) {
      i_force[axis] += sycl::shuffle_xor(wave, i_force[axis], distance);
    }
    if (lane < cluster_size) sycl::atomic_add(&forces[3 * i + axis], i_force[axis]);
  }
}

}  // namespace pair_list
}  // namespace gfx_wave::sycl

#endif
