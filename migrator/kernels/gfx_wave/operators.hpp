// What reductions and scans share: the operators, and the size of the group that they run over.
#ifndef GFX_WAVE_OPERATORS_HPP
#define GFX_WAVE_OPERATORS_HPP

#include "width.hpp"

#if GFX_WAVE_GPU_COMPILER
namespace gfx_wave {
namespace detail {

template <class First, class Second>
inline constexpr bool is_same = false;
template <class Both>
inline constexpr bool is_same<Both, Both> = true;

template <class Type, class... Choices>
inline constexpr bool is_one_of = (is_same<Type, Choices> || ...);

template <class Value>
inline constexpr bool is_integer = is_one_of<Value, char, signed char, unsigned char, short, unsigned short, int,
                                             unsigned, long, unsigned long, long long, unsigned long long>;

template <class Value>
inline constexpr bool is_real = is_one_of<Value, float, double>;

// Keeps a parameter out of deduction, so that `1` may be passed where the value is a double.
template <class Value>
struct same_as {
  using type = Value;
};

// For __half and other classes. A type with no `==` takes the second form.
template <class Value>
GFX_WAVE_DEVICE auto is_nan(Value& value, int) -> decltype(static_cast<bool>(value == value)) {
  return !static_cast<bool>(value == value);
}

template <class Value>
GFX_WAVE_DEVICE bool is_nan(Value&, long) {
  return false;
}

}  // namespace detail

struct plus {
  template <class Value>
  GFX_WAVE_DEVICE Value operator()(Value left, Value right) const {
    if constexpr (detail::is_integer<Value>) {
      // Wraps, since a partial sum may overflow where the result does not.
      return static_cast<Value>(static_cast<unsigned long long>(left) + static_cast<unsigned long long>(right));
    } else {
      return static_cast<Value>(left + right);
    }
  }
};

#if GFX_WAVE_HIP
#define GFX_WAVE_MATH(name) __builtin_##name
#else
#define GFX_WAVE_MATH(name) ::name
#endif

// Both skip a NaN, as fmin and fmax do.
struct minimum {
  template <class Value>
  GFX_WAVE_DEVICE Value operator()(Value left, Value right) const {
    return right < left || detail::is_nan(left, 0) ? right : left;
  }
  GFX_WAVE_DEVICE float operator()(float left, float right) const { return GFX_WAVE_MATH(fminf)(left, right); }
  GFX_WAVE_DEVICE double operator()(double left, double right) const { return GFX_WAVE_MATH(fmin)(left, right); }
};

struct maximum {
  template <class Value>
  GFX_WAVE_DEVICE Value operator()(Value left, Value right) const {
    return left < right || detail::is_nan(left, 0) ? right : left;
  }
  GFX_WAVE_DEVICE float operator()(float left, float right) const { return GFX_WAVE_MATH(fmaxf)(left, right); }
  GFX_WAVE_DEVICE double operator()(double left, double right) const { return GFX_WAVE_MATH(fmax)(left, right); }
};

#undef GFX_WAVE_MATH

// The default group. It is not size(), since the host pass would see a default template argument.
constexpr int whole_wave = 0;

namespace detail {

// One of the three operators on a plain number. Its identity is known, and the order of its operands never matters.
template <class Value, class Op>
inline constexpr bool is_arithmetic = is_one_of<Op, plus, minimum, maximum> && (is_integer<Value> || is_real<Value>);

// What `op` may combine with `value` and leave it unchanged. A constant, where there is one, gives shorter code.
template <class Value, class Op>
GFX_WAVE_DEVICE Value neutral_for([[maybe_unused]] Value value, Op) {
  static_assert(is_arithmetic<Value, Op>);
  if constexpr (is_same<Op, plus>) {
    return 0;
  } else if constexpr (is_real<Value>) {
    return value;
  } else {
    constexpr bool is_signed = static_cast<Value>(-1) < static_cast<Value>(1);
    constexpr Value largest = static_cast<Value>(~0ull >> (64 - 8 * sizeof(Value) + is_signed));
    return is_same<Op, minimum> ? largest : static_cast<Value>(~largest);
  }
}

template <int Group>
GFX_WAVE_DEVICE constexpr int group_width() {
  static_assert(Group >= 0 && (Group & (Group - 1)) == 0, "gfx_wave: a group must be a power of two");
  static_assert(Group <= GFX_WAVE_PASS_LANES, "gfx_wave: this group is wider than the target's wave");
  return Group == whole_wave ? size() : Group;
}

}  // namespace detail
}  // namespace gfx_wave
#endif

#endif
