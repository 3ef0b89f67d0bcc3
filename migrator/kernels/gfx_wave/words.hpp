// Any value as 32-bit words, which is what the hardware moves between lanes.
#ifndef GFX_WAVE_WORDS_HPP
#define GFX_WAVE_WORDS_HPP

#include "width.hpp"

#if GFX_WAVE_GPU_COMPILER
namespace gfx_wave {
namespace detail {

GFX_WAVE_DEVICE void copy_bytes(void* to, const void* from, decltype(sizeof 0) bytes) {
#if GFX_WAVE_HIP
  __builtin_memcpy(to, from, bytes);
#else
  memcpy(to, from, bytes);
#endif
}

template <class Value>
inline constexpr int word_count = (sizeof(Value) + 3) / 4;

template <class Value>
GFX_WAVE_DEVICE void to_words(int (&words)[word_count<Value>], const Value& value) {
  static_assert(__is_trivially_copyable(Value), "gfx_wave: a shuffled value must be trivially copyable");
  detail::copy_bytes(words, &value, sizeof(Value));
}

// Overwrites a value, since its type may have no default constructor.
template <class Value>
GFX_WAVE_DEVICE void from_words(Value& value, const int (&words)[word_count<Value>]) {
  detail::copy_bytes(&value, words, sizeof(Value));
}

#if GFX_WAVE_HIP
// The active lanes must all name the same lane.
template <class Value>
GFX_WAVE_DEVICE Value read_lane(Value value, int lane) {
  int words[word_count<Value>] = {};
  detail::to_words(words, value);
#pragma unroll
  for (int& word : words) word = __builtin_amdgcn_readlane(word, lane);
  detail::from_words(value, words);
  return value;
}
#endif

}  // namespace detail
}  // namespace gfx_wave
#endif

#endif
