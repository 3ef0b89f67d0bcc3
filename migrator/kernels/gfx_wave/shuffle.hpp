// Values passed between lanes. `width` splits the wave into groups: a power of two, cut down to size().
#ifndef GFX_WAVE_SHUFFLE_HPP
#define GFX_WAVE_SHUFFLE_HPP

#include "lanes.hpp"
#include "words.hpp"

#if GFX_WAVE_GPU_COMPILER
namespace gfx_wave {
namespace detail {

// `uniform` is `index` where all the active lanes name the same source.
enum class route { index, up, down, flip, uniform };

#if GFX_WAVE_HIP
// A lane whose source is outside its group reads itself, as under CUDA.
template <route Route>
GFX_WAVE_DEVICE unsigned source_lane(unsigned operand, unsigned width) {
  const unsigned lane = static_cast<unsigned>(lane_id());
  const unsigned start = width == size() ? 0 : lane & -width;
  switch (Route) {
    case route::up:
      return operand > lane - start ? lane : lane - operand;
    case route::down:
      return operand >= start + width - lane ? lane : lane + operand;
    case route::flip:
      return operand < width || (lane ^ operand) < start + width ? lane ^ operand : lane;
    default:
      return start + (operand & (width - 1));
  }
}

// An AMD wave runs in lockstep, so there are no lanes to wait for.
template <route Route>
GFX_WAVE_DEVICE int exchange_word(mask_t, int word, int operand, int width) {
  if (Route == route::uniform && width == size()) return detail::read_lane(word, operand & (size() - 1));
  const unsigned source = source_lane<Route>(static_cast<unsigned>(operand), static_cast<unsigned>(width));
  return __builtin_amdgcn_ds_bpermute(static_cast<int>(4 * source), word);
}
#else
template <route Route>
GFX_WAVE_DEVICE int exchange_word(mask_t lanes, int word, int operand, int width) {
  // The hardware reads only 5 bits, and would take 33 for 1. A distance of 0 gives each lane its own value.
  const int distance = static_cast<unsigned>(operand) < 32 ? operand : 0;
  switch (Route) {
    case route::up:
      return __shfl_up_sync(lanes, word, static_cast<unsigned>(distance), width);
    case route::down:
      return __shfl_down_sync(lanes, word, static_cast<unsigned>(distance), width);
    case route::flip:
      return __shfl_xor_sync(lanes, word, distance, width);
    default:
      return __shfl_sync(lanes, word, operand, width);
  }
}
#endif

template <route Route, class Value>
GFX_WAVE_DEVICE Value exchange(mask_t lanes, Value value, int operand, int width) {
  int words[word_count<Value>] = {};
  detail::to_words(words, value);
#pragma unroll
  for (int& word : words) {
    word = detail::exchange_word<Route>(lanes, word, operand, width < size() ? width : size());
  }
  detail::from_words(value, words);
  return value;
}

// Cheaper on AMD than broadcast_sync, but `callers` must be the only set of lanes in the call.
template <class Value>
GFX_WAVE_DEVICE Value broadcast_to_callers(mask_t callers, Value value, int source) {
  return detail::exchange<route::uniform>(callers, value, source, size());
}

}  // namespace detail

// Every lane of the group calls these.

template <class Value>
GFX_WAVE_DEVICE Value shuffle(Value value, int source, int width = max_size) {
  return detail::exchange<detail::route::index>(group_mask(width), value, source, width);
}

template <class Value>
GFX_WAVE_DEVICE Value shuffle_up(Value value, int delta, int width = max_size) {
  return detail::exchange<detail::route::up>(group_mask(width), value, delta, width);
}

template <class Value>
GFX_WAVE_DEVICE Value shuffle_down(Value value, int delta, int width = max_size) {
  return detail::exchange<detail::route::down>(group_mask(width), value, delta, width);
}

template <class Value>
GFX_WAVE_DEVICE Value shuffle_xor(Value value, int bits, int width = max_size) {
  return detail::exchange<detail::route::flip>(group_mask(width), value, bits, width);
}

// A shuffle whose `source` is the same in every lane of the group, which AMD hardware does more cheaply.
template <class Value>
GFX_WAVE_DEVICE Value broadcast(Value value, int source = 0, int width = max_size) {
  return detail::exchange<detail::route::uniform>(group_mask(width), value, source, width);
}

// For divergent code: the lanes named in `lanes` call these, and read only from each other.
// Disjoint sets may share one call.

template <class Mask, class Value>
GFX_WAVE_DEVICE Value shuffle_sync(Mask lanes, Value value, int source, int width = max_size) {
  return detail::exchange<detail::route::index>(detail::whole_mask(lanes), value, source, width);
}

template <class Mask, class Value>
GFX_WAVE_DEVICE Value shuffle_up_sync(Mask lanes, Value value, int delta, int width = max_size) {
  return detail::exchange<detail::route::up>(detail::whole_mask(lanes), value, delta, width);
}

template <class Mask, class Value>
GFX_WAVE_DEVICE Value shuffle_down_sync(Mask lanes, Value value, int delta, int width = max_size) {
  return detail::exchange<detail::route::down>(detail::whole_mask(lanes), value, delta, width);
}

template <class Mask, class Value>
GFX_WAVE_DEVICE Value shuffle_xor_sync(Mask lanes, Value value, int bits, int width = max_size) {
  return detail::exchange<detail::route::flip>(detail::whole_mask(lanes), value, bits, width);
}

template <class Mask, class Value>
GFX_WAVE_DEVICE Value broadcast_sync(Mask lanes, Value value, int source = 0, int width = max_size) {
#if GFX_WAVE_HIP
  // Only a constant is sure to be the same in every set that shares the call.
  if (__builtin_constant_p(source)) {
    return detail::exchange<detail::route::uniform>(detail::whole_mask(lanes), value, source, width);
  }
#endif
  return gfx_wave::shuffle_sync(lanes, value, source, width);
}

}  // namespace gfx_wave
#endif

#endif
