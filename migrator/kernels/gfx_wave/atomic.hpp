// Atomic add for float and double. Every form is relaxed, and atomic among the threads of one device,
// like atomicAdd: not against the host or another GPU that writes at the same time.
#ifndef GFX_WAVE_ATOMIC_HPP
#define GFX_WAVE_ATOMIC_HPP

#include "reduce.hpp"

#if GFX_WAVE_GPU_COMPILER
namespace gfx_wave {
namespace detail {

// The integer of the same size. No other type has one, so no other type compiles.
template <class Real>
struct bits_of;
template <>
struct bits_of<float> {
  using type = unsigned int;
};
template <>
struct bits_of<double> {
  using type = unsigned long long;
};

#if GFX_WAVE_HIP
// Only a C cast changes a pointer's address space.
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wold-style-cast"

// Where the hardware add is right on fine-grained memory. A target missing here is slower, never wrong.
template <class Real>
constexpr bool has_safe_add =
#if defined(__gfx940__) || defined(__gfx941__) || defined(__gfx942__) || defined(__gfx950__) || \
    defined(__gfx9_4_generic__)
    true;
#elif defined(__GFX12__)
    sizeof(Real) == 4;
#else
    false;
#endif

// Swaps integers: no flag turns that into a float instruction, and a NaN's bits equal themselves.
template <class Real>
GFX_WAVE_DEVICE Real swap_loop_add(Real* address, Real value) {
  using Bits = typename bits_of<Real>::type;
  using AliasedBits __attribute__((may_alias)) = Bits;
  AliasedBits* const cell = reinterpret_cast<AliasedBits*>(address);
  Bits seen = __hip_atomic_load(cell, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
  while (true) {
    const Real before = __builtin_bit_cast(Real, seen);
    if (__hip_atomic_compare_exchange_strong(cell, &seen, __builtin_bit_cast(Bits, before + value),
                                             __ATOMIC_RELAXED, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT)) {
      return before;
    }
  }
}

template <class Pointer, class Real>
GFX_WAVE_DEVICE Real fetch_add(Pointer address, Real value) {
  return __hip_atomic_fetch_add(address, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}

GFX_WAVE_DEVICE bool is_shared([[maybe_unused]] const void* address) {
#ifdef __HIP_DEVICE_COMPILE__
  return __builtin_amdgcn_is_shared((const __attribute__((address_space(0))) void*)address);
#else
  return false;
#endif
}

// Shared memory has no grain, so whatever the compiler picks for it is right.
template <class Real>
GFX_WAVE_DEVICE Real shared_add(Real* address, Real value) {
  return detail::fetch_add((__attribute__((address_space(3))) Real*)address, value);
}

template <class Real>
GFX_WAVE_DEVICE Real coarse_add(Real* address, Real value) {
  using Global = __attribute__((address_space(1))) Real*;
#if __has_cpp_attribute(clang::atomic)
  [[clang::atomic(no_fine_grained_memory, no_remote_memory, ignore_denormal_mode)]] {
    return __hip_atomic_fetch_add((Global)address, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
  }
#else
#if defined(__HIP_DEVICE_COMPILE__) && __has_builtin(__builtin_amdgcn_global_atomic_fadd_f32)
  if constexpr (sizeof(Real) == 4) return __builtin_amdgcn_global_atomic_fadd_f32((Global)address, value);
#endif
#if defined(__HIP_DEVICE_COMPILE__) && __has_builtin(__builtin_amdgcn_global_atomic_fadd_f64)
  if constexpr (sizeof(Real) == 8) return __builtin_amdgcn_global_atomic_fadd_f64((Global)address, value);
#endif
  return detail::fetch_add((Global)address, value);
#endif
}

#pragma clang diagnostic pop
#endif

// The callers that pass the same address as this lane.
GFX_WAVE_DEVICE mask_t lanes_with_address(mask_t callers, const void* address) {
  const mask64_t key = reinterpret_cast<mask64_t>(address);
#if !GFX_WAVE_HIP && defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700
  return __match_any_sync(callers, key);
#else
  mask_t peers = 0;
  for (mask_t unmatched = callers; unmatched != 0;) {
    const bool matches = key == detail::broadcast_to_callers(callers, key, gfx_wave::first_lane(unmatched));
    const mask_t matched = gfx_wave::ballot_sync(callers, matches);
    if (matches) peers = matched;
    unmatched &= ~matched;
  }
  return peers;
#endif
}

// The sum over this lane and its peers above it. Peers form a list, whose links double in length each round.
template <class Real>
GFX_WAVE_DEVICE Real sum_over_peers(mask_t callers, mask_t peers, Real value) {
  const int lane = lane_id();
  int next = gfx_wave::first_lane(peers & ~lanes_below(lane) & ~lane_bit(lane));
  while (gfx_wave::any_sync(callers, next >= 0)) {
    const int source = next >= 0 ? next : lane;
    const Real above = gfx_wave::shuffle_sync(callers, value, source);
    if (next >= 0) value += above;
    next = gfx_wave::shuffle_sync(callers, next, source);
  }
  return value;
}

#if !GFX_WAVE_HIP
template <class Real>
GFX_WAVE_DEVICE Real cuda_add(Real* address, Real value) {
  return atomicAdd(address, value);
}

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 600
// These GPUs have no add for doubles.
GFX_WAVE_DEVICE double cuda_add(double* address, double value) {
  auto* const cell = reinterpret_cast<unsigned long long*>(address);
  for (unsigned long long seen = *cell;;) {
    const double before = __longlong_as_double(seen);
    const unsigned long long found = atomicCAS(cell, seen, __double_as_longlong(before + value));
    if (found == seen) return before;
    seen = found;
  }
}
#endif
#endif

}  // namespace detail

// Right on every kind of memory. Returns the value before the add.
template <class Real>
GFX_WAVE_DEVICE Real atomic_add(Real* address, typename detail::same_as<Real>::type value) {
  static_assert(sizeof(typename detail::bits_of<Real>::type) == sizeof(Real));
#if GFX_WAVE_HIP
  if constexpr (detail::has_safe_add<Real>) {
    return detail::fetch_add(address, value);
  } else {
    return detail::is_shared(address) ? detail::shared_add(address, value) : detail::swap_loop_add(address, value);
  }
#else
  return detail::cuda_add(address, value);
#endif
}

// For hipMalloc or shared memory only: on managed or pinned host memory, some targets lose the update.
// The hardware add may flush float denormals to zero.
template <class Real>
GFX_WAVE_DEVICE Real atomic_add_coarse(Real* address, typename detail::same_as<Real>::type value) {
  static_assert(sizeof(typename detail::bits_of<Real>::type) == sizeof(Real));
#if GFX_WAVE_HIP
  return detail::is_shared(address) ? detail::shared_add(address, value) : detail::coarse_add(address, value);
#else
  return detail::cuda_add(address, value);
#endif
}

// One atomic_add a wave for each distinct address. Any set of lanes may call it, with any addresses.
template <class Real>
GFX_WAVE_DEVICE void atomic_add_aggregated(Real* address, typename detail::same_as<Real>::type value) {
  const mask_t callers = active_mask();
  const mask_t peers = detail::lanes_with_address(callers, address);
  const Real total = gfx_wave::all_sync(callers, peers == full_mask())
                         ? gfx_wave::reduce(value)
                         : detail::sum_over_peers(callers, peers, value);
  if ((peers & lanes_below()) == 0) gfx_wave::atomic_add(address, total);
}

}  // namespace gfx_wave
#endif

#endif
