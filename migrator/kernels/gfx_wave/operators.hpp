// What reductions and scans share: the operators, and the size of the group that they run over.
#ifndef GFX_WAVE_OPERATORS_HPP
#define GFX_WAVE_OPERATORS_HPP

#include "width.hpp"

namespace gfx_wave {

struct plus {
  template <class Value>
  GFX_WAVE_DEVICE Value operator()(Value left, Value right) const {
    return static_cast<Value>(left + right);
  }
};

struct minimum {
  template <class Value>
  GFX_WAVE_DEVICE Value operator()(Value left, Value right) const {
    return right < left ? right : left;
  }
};

struct maximum {
  template <class Value>
  GFX_WAVE_DEVICE Value operator()(Value left, Value right) const {
    return left < right ? right : left;
  }
};

// The default group. It is not size(), since the host pass would see a default template argument.
constexpr int whole_wave = 0;

namespace detail {

template <int Group>
GFX_WAVE_DEVICE constexpr int group_width() {
  static_assert(Group >= 0 && (Group & (Group - 1)) == 0, "gfx_wave: a group must be a power of two");
  static_assert(Group <= GFX_WAVE_PASS_LANES, "gfx_wave: this group is wider than the target's wave");
  return Group == whole_wave ? size() : Group;
}

// Keeps a parameter out of deduction, so that `1` may be passed where the value is a double.
template <class Value>
struct same_as {
  using type = Value;
};

}  // namespace detail
}  // namespace gfx_wave

#endif
