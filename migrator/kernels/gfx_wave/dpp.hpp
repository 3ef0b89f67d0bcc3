// AMD's data-parallel primitives (DPP): fixed moves between lanes, with no trip through LDS.
// A row is 16 lanes.
#ifndef GFX_WAVE_DPP_HPP
#define GFX_WAVE_DPP_HPP

#include "lanes.hpp"
#include "words.hpp"

// Any other target takes the portable path, which is slower but assumes nothing about rows.
#if !GFX_WAVE_HIP || defined(GFX_WAVE_NO_DPP)
#define GFX_WAVE_DPP 0
#elif defined(__GFX9__) || defined(__GFX10__) || defined(__GFX11__) || defined(__gfx1200__) || \
    defined(__gfx1201__) || defined(__gfx12_generic__)
#define GFX_WAVE_DPP 1
#else
#define GFX_WAVE_DPP 0
#endif

#if GFX_WAVE_DPP
namespace gfx_wave {
namespace detail {
namespace dpp {

// Controls say which lane each lane reads. They have the names of AMD's manuals.
constexpr int quad_perm(int a, int b, int c, int d) { return a | b << 2 | c << 4 | d << 6; }
constexpr int row_shr(int distance) { return 0x110 + distance; }
constexpr int row_mirror = 0x140;
constexpr int row_half_mirror = 0x141;
// 64-lane targets only.
constexpr int wave_shr1 = 0x138;
constexpr int row_bcast15 = 0x142;
constexpr int row_bcast31 = 0x143;
// 32-lane targets only.
constexpr int row_xmask(int bits) { return 0x160 + bits; }

// Masks of the rows that a move writes.
constexpr int all_rows = 0xf;
constexpr int odd_rows = 0xa;
constexpr int upper_rows = 0xc;
constexpr int all_banks = 0xf;

// A lane with no active source, or outside `Rows`, gets zero bits. The compiler can then fold the move into an add.
template <int Control, int Rows = all_rows, class Value>
GFX_WAVE_DEVICE Value move(Value value) {
  int words[word_count<Value>] = {};
  detail::to_words(words, value);
#pragma unroll
  for (int& word : words) word = __builtin_amdgcn_update_dpp(0, word, Control, Rows, all_banks, true);
  detail::from_words(value, words);
  return value;
}

// Such a lane gets `fallback` instead.
template <int Control, int Rows = all_rows, class Value>
GFX_WAVE_DEVICE Value move_or(Value fallback, Value value) {
  int kept[word_count<Value>] = {};
  detail::to_words(kept, fallback);
  int words[word_count<Value>] = {};
  detail::to_words(words, value);
#pragma unroll
  for (int i = 0; i < word_count<Value>; ++i) {
    words[i] = __builtin_amdgcn_update_dpp(kept[i], words[i], Control, Rows, all_banks, false);
  }
  detail::from_words(value, words);
  return value;
}

#if GFX_WAVE_PASS_LANES == 32
// Every lane gets lane `Place` of the other row.
template <unsigned Place, class Value>
GFX_WAVE_DEVICE Value from_other_row(Value value) {
  constexpr unsigned places = Place * 0x11111111u;
  int words[word_count<Value>] = {};
  detail::to_words(words, value);
#pragma unroll
  for (int& word : words) {
    word = static_cast<int>(__builtin_amdgcn_permlanex16(0, static_cast<unsigned>(word), places, places, false, true));
  }
  detail::from_words(value, words);
  return value;
}
#endif

// Reads a lane in the other half of the caller's group of 2 * Half lanes. On 64 lanes the group is at most a row.
template <int Half, class Value>
GFX_WAVE_DEVICE Value from_other_half(Value value) {
#if GFX_WAVE_PASS_LANES == 64
  if constexpr (Half <= 2) {
    return dpp::move<quad_perm(0 ^ Half, 1 ^ Half, 2 ^ Half, 3 ^ Half)>(value);
  } else {
    return dpp::move<Half == 4 ? row_half_mirror : row_mirror>(value);
  }
#else
  if constexpr (Half <= 8) {
    return dpp::move<row_xmask(Half)>(value);
  } else {
    return dpp::from_other_row<0>(value);
  }
#endif
}

// Reads the first lane of the caller's group of `Width` lanes, within a row.
template <int Width, class Value>
GFX_WAVE_DEVICE Value from_first_lane(Value value) {
  if constexpr (Width == 2) {
    return dpp::move<quad_perm(0, 0, 2, 2)>(value);
  } else if constexpr (Width == 4) {
    return dpp::move<quad_perm(0, 0, 0, 0)>(value);
  } else {
    const Value own_half = dpp::from_first_lane<Width / 2>(value);
    const Value other_half = dpp::from_other_half<Width / 2>(own_half);
    return lane_id() & Width / 2 ? other_half : own_half;
  }
}

// Reads the lane below. What the first lane of a group of `Width` lanes gets means nothing.
template <int Width, class Value>
GFX_WAVE_DEVICE Value from_lane_below(Value value) {
  if constexpr (Width <= 16) {
    return dpp::move<row_shr(1)>(value);
  } else {
#if GFX_WAVE_PASS_LANES == 64
    return dpp::move<wave_shr1>(value);
#else
    return dpp::move_or<row_shr(1)>(dpp::from_other_row<15>(value), value);
#endif
  }
}

}  // namespace dpp
}  // namespace detail
}  // namespace gfx_wave
#endif

#endif
