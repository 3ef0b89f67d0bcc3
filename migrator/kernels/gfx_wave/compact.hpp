// Stream compaction with one atomic a wave. Any set of lanes may call these, all with the same counter.
#ifndef GFX_WAVE_COMPACT_HPP
#define GFX_WAVE_COMPACT_HPP

#include "operators.hpp"
#include "shuffle.hpp"

#if GFX_WAVE_GPU_COMPILER
namespace gfx_wave {

// Adds 1 to `*counter` for each lane that wants a slot, and returns that lane's slot, in lane order.
// The result means nothing in the other lanes. `Index` is int, unsigned or unsigned long long.
template <class Index>
GFX_WAVE_DEVICE Index reserve_slot(Index* counter, bool wanted = true) {
  const mask_t callers = active_mask();
  const mask_t takers = gfx_wave::ballot_sync(callers, wanted);
  if (takers == 0) return 0;
  const int leader = gfx_wave::first_lane(takers);
  Index start = 0;
  if (lane_id() == leader) {
    const Index slots = static_cast<Index>(gfx_wave::count(takers));
#if GFX_WAVE_HIP
    start = __hip_atomic_fetch_add(counter, slots, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
#else
    start = atomicAdd(counter, slots);
#endif
  }
  const Index ahead = static_cast<Index>(gfx_wave::count(takers & lanes_below()));
  return detail::broadcast_to_callers(callers, start, leader) + ahead;
}

// Appends `value` to `output` if `keep` is true. `*length` counts what has been appended.
template <class Value, class Index>
GFX_WAVE_DEVICE void compact(Value* output, Index* length, typename detail::same_as<Value>::type value,
                             bool keep) {
  const Index slot = gfx_wave::reserve_slot(length, keep);
  if (keep) output[slot] = value;
}

}  // namespace gfx_wave
#endif

#endif
