// Values passed between lanes. `width` splits the wave into groups: a power of two, at most size().
#ifndef GFX_WAVE_SHUFFLE_HPP
#define GFX_WAVE_SHUFFLE_HPP

#include "lanes.hpp"

namespace gfx_wave {
namespace detail {

GFX_WAVE_DEVICE void copy_bytes(void* to, const void* from, decltype(sizeof 0) bytes) {
#if GFX_WAVE_HIP
  __builtin_memcpy(to, from, bytes);
#else
  memcpy(to, from, bytes);
#endif
}

enum class route { index, up, down, flip, uniform };

#if GFX_WAVE_HIP
// A lane whose source is outside its group reads itself, as under CUDA.
template <route Route>
GFX_WAVE_DEVICE int source_lane(int operand, int width) {
  const int lane = lane_id();
  const int start = width >= size() ? 0 : lane & -width;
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
  if (Route == route::uniform && width >= size()) {
    return __builtin_amdgcn_readlane(word, operand & (size() - 1));
  }
  return __builtin_amdgcn_ds_bpermute(4 * source_lane<Route>(operand, width), word);
}
#else
template <route Route>
GFX_WAVE_DEVICE int exchange_word(mask_t lanes, int word, int operand, int width) {
  switch (Route) {
    case route::up:
      return __shfl_up_sync(lanes, word, static_cast<unsigned>(operand), width);
    case route::down:
      return __shfl_down_sync(lanes, word, static_cast<unsigned>(operand), width);
    case route::flip:
      return __shfl_xor_sync(lanes, word, operand, width);
    default:
      return __shfl_sync(lanes, word, operand, width);
  }
}
#endif

// The hardware moves 32 bits at a time.
template <route Route, class Value>
GFX_WAVE_DEVICE Value exchange(mask_t lanes, Value value, int operand, int width) {
  static_assert(__is_trivially_copyable(Value), "gfx_wave: a shuffled value must be trivially copyable");
  int words[(sizeof(Value) + 3) / 4] = {};
  detail::copy_bytes(words, &value, sizeof(Value));
#pragma unroll
  for (int& word : words) word = detail::exchange_word<Route>(lanes, word, operand, width);
  detail::copy_bytes(&value, words, sizeof(Value));
  return value;
}

}  // namespace detail

// Every lane of the group calls these.

template <class Value>
GFX_WAVE_DEVICE Value shuffle(Value value, int source, int width = size()) {
  return detail::exchange<detail::route::index>(group_mask(width), value, source, width);
}

template <class Value>
GFX_WAVE_DEVICE Value shuffle_up(Value value, int delta, int width = size()) {
  return detail::exchange<detail::route::up>(group_mask(width), value, delta, width);
}

template <class Value>
GFX_WAVE_DEVICE Value shuffle_down(Value value, int delta, int width = size()) {
  return detail::exchange<detail::route::down>(group_mask(width), value, delta, width);
}

template <class Value>
GFX_WAVE_DEVICE Value shuffle_xor(Value value, int bits, int width = size()) {
  return detail::exchange<detail::route::flip>(group_mask(width), value, bits, width);
}

// A shuffle whose `source` is the same in every lane of the group, which AMD hardware does more cheaply.
template <class Value>
GFX_WAVE_DEVICE Value broadcast(Value value, int source = 0, int width = size()) {
  return detail::exchange<detail::route::uniform>(group_mask(width), value, source, width);
}

// For divergent code: the lanes named in `lanes` call these, and read only from each other.

template <class Mask, class Value>
GFX_WAVE_DEVICE Value shuffle_sync(Mask lanes, Value value, int source, int width = size()) {
  return detail::exchange<detail::route::index>(detail::whole_mask(lanes), value, source, width);
}

template <class Mask, class Value>
GFX_WAVE_DEVICE Value shuffle_up_sync(Mask lanes, Value value, int delta, int width = size()) {
  return detail::exchange<detail::route::up>(detail::whole_mask(lanes), value, delta, width);
}

template <class Mask, class Value>
GFX_WAVE_DEVICE Value shuffle_down_sync(Mask lanes, Value value, int delta, int width = size()) {
  return detail::exchange<detail::route::down>(detail::whole_mask(lanes), value, delta, width);
}

template <class Mask, class Value>
GFX_WAVE_DEVICE Value shuffle_xor_sync(Mask lanes, Value value, int bits, int width = size()) {
  return detail::exchange<detail::route::flip>(detail::whole_mask(lanes), value, bits, width);
}

template <class Mask, class Value>
GFX_WAVE_DEVICE Value broadcast_sync(Mask lanes, Value value, int source = 0, int width = size()) {
  return detail::exchange<detail::route::uniform>(detail::whole_mask(lanes), value, source, width);
}

}  // namespace gfx_wave

#endif
