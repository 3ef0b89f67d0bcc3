// A reduction over a block of any size and shape.
#ifndef GFX_WAVE_BLOCK_REDUCE_HPP
#define GFX_WAVE_BLOCK_REDUCE_HPP

#include "block.hpp"
#include "reduce.hpp"

#if GFX_WAVE_GPU_COMPILER
namespace gfx_wave {
namespace detail {

#if GFX_WAVE_DPP
// The total of a full wave, in its last lane only, which saves handing it to the others.
template <class Value, class Op>
GFX_WAVE_DEVICE Value total_in_last_lane(Value value, Op op) {
  if constexpr (size() == 32) {
    return detail::butterfly<32>(value, op);
  } else {
    const Value row = detail::butterfly<16>(value, op);
    const Value half = detail::pass_up<dpp::row_bcast15, dpp::odd_rows>(row, op);
    return detail::pass_up<dpp::row_bcast31, dpp::upper_rows>(half, op);
  }
}

// Leaves the total in `value` too, in the lane that stores it.
template <int Threads, class Value, class Op>
GFX_WAVE_DEVICE void store_wave_total(Value* totals, int threads, Value& value, Op op) {
  const int thread = static_cast<int>(thread_in_block());
  const bool in_last_lane = (thread & (size() - 1)) == size() - 1;
  if constexpr (Threads != 0 && Threads % size() == 0) {
    value = detail::total_in_last_lane(value, op);
    if (in_last_lane) totals[wave_id()] = value;
  } else {
    value = gfx_wave::inclusive_scan(value, op);
    if (in_last_lane || thread == threads - 1) totals[wave_id()] = value;
  }
}
#else
template <int Threads, class Value, class Op>
GFX_WAVE_DEVICE void store_wave_total(Value* totals, int threads, Value& value, Op op) {
  if (threads % size() == 0) {
    value = detail::butterfly<size()>(value, op);
  } else {
    // Faster than reduce_partial, which must name its lanes. Here the missing lanes never started.
    const int lanes_left = threads - static_cast<int>(thread_in_block());
#pragma unroll
    for (int distance = 1; distance < size(); distance *= 2) {
      const Value above = gfx_wave::shuffle_down(value, distance);
      if (distance < lanes_left) value = op(value, above);
    }
  }
  if (lane_id() == 0) totals[wave_id()] = value;
}
#endif

// The block's first thread gets the result.
template <int Threads, class Value, class Op>
GFX_WAVE_DEVICE Value combine_wave_totals(const Value* totals, int threads, Value value, Op op) {
  const int thread = static_cast<int>(thread_in_block());
  const int waves = (threads + size() - 1) / size();
  constexpr int batch = 8;
  if constexpr (GFX_WAVE_DPP && (Threads == 0 || Threads > batch * size())) {
    if (thread < waves) value = gfx_wave::reduce_partial(totals[thread], waves, op);
  } else if (thread == 0) {
    // Without DPP, this thread holds its own wave's total already.
    if (GFX_WAVE_DPP) value = totals[0];
    // In batches, so that the loads do not wait for each other when the count is not a constant.
    for (int first = 0; first < waves; first += batch) {
#pragma unroll
      for (int step = 0; step < batch; ++step) {
        const Value total = totals[first + step];
        if (first + step > 0 && first + step < waves) value = op(value, total);
      }
    }
  }
  return value;
}

template <int Threads, class Value, class Op>
GFX_WAVE_DEVICE Value reduce_by_waves(Value value, Op op) {
  // Bytes, since shared memory runs no constructors.
  alignas(16) alignas(Value) GFX_WAVE_SHARED unsigned char bytes[max_waves_in_block * sizeof(Value)];
  Value* const totals = reinterpret_cast<Value*>(bytes);
  const int threads = Threads ? Threads : static_cast<int>(threads_in_block());
  detail::store_wave_total<Threads>(totals, threads, value, op);
  block_barrier();
  value = detail::combine_wave_totals<Threads>(totals, threads, value, op);
  // Without this, a fast wave's next call could overwrite a total that has not been read.
  block_barrier();
  return value;
}

#if !GFX_WAVE_HIP
// NVIDIA's form for a size that is read at run time. Each wave stops at groups of `Group` lanes, and the first wave
// finishes for all of them. The shuffles that this saves pay for the tests of the size.
template <int Group, class Value, class Op>
GFX_WAVE_DEVICE Value reduce_by_groups(Value value, Op op) {
  constexpr int groups_in_wave = size() / Group;
  alignas(16) GFX_WAVE_SHARED Value totals[max_waves_in_block * groups_in_wave];
  const unsigned thread = thread_in_block();
  const int waves = waves_in_block();
  value = detail::butterfly<Group, size()>(value, op);
  if (thread % Group == 0) totals[thread / Group] = value;
  block_barrier();
  if (thread < size()) {
    Value wave_total = totals[thread * groups_in_wave];
#pragma unroll
    for (int group = 1; group < groups_in_wave; ++group) {
      wave_total = op(wave_total, totals[thread * groups_in_wave + group]);
    }
    value = static_cast<int>(thread) < waves ? wave_total : detail::neutral_for(value, op);
    if constexpr (has_reduce_instruction<Value, Op>) {
      value = gfx_wave::reduce(value, op);
    } else {
#pragma unroll
      for (int distance = 1; distance < size(); distance *= 2) {
        if (distance >= waves) break;
        value = op(value, gfx_wave::shuffle_xor(value, distance));
      }
    }
  }
  block_barrier();
  return value;
}
#endif

}  // namespace detail

// Every thread of the block calls it; only the first thread gets the result.
// `Threads` is the block's size, where that is a constant: it saves the checks for a short wave.
template <int Threads = 0, class Value, class Op = plus>
GFX_WAVE_DEVICE Value block_reduce(Value value, Op op = {}) {
  static_assert(Threads >= 0 && Threads <= 1024, "gfx_wave: a block has at most 1024 threads");
#if !GFX_WAVE_HIP
  if constexpr (Threads == 0 && detail::has_reduce_instruction<Value, Op>) {
    // That instruction skips the lanes that a short wave lacks.
    return detail::reduce_by_groups<size()>(value, op);
  } else if constexpr (Threads == 0 && detail::is_arithmetic<Value, Op>) {
    // Either way a wave leaves at most 16 bytes, which is one load.
    constexpr int group = sizeof(Value) > 4 ? 16 : 8;
    if (detail::threads_in_block() % size() == 0) return detail::reduce_by_groups<group>(value, op);
    return detail::reduce_by_waves<Threads>(value, op);
  } else
#endif
  {
    return detail::reduce_by_waves<Threads>(value, op);
  }
}

}  // namespace gfx_wave
#endif

#endif
