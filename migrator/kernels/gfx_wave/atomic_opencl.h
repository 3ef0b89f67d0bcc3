/* Float atomic add on global memory, for OpenCL C 1.2 and later. */
#ifndef GFX_WAVE_ATOMIC_OPENCL_H
#define GFX_WAVE_ATOMIC_OPENCL_H

/* Where the hardware add is right on fine-grained memory. A target missing here is slower, never wrong. */
#if defined(__gfx940__) || defined(__gfx941__) || defined(__gfx942__) || defined(__gfx950__) || \
    defined(__gfx9_4_generic__) || defined(__GFX12__)
#if __has_builtin(__scoped_atomic_fetch_add)
#define GFX_WAVE_HAS_SAFE_ADD
#endif
#endif

/* Relaxed, and atomic among the work-items of one device. Returns the value before the add. */
static inline float gfx_wave_atomic_add(volatile __global float* address, float value) {
#ifdef GFX_WAVE_HAS_SAFE_ADD
  return __scoped_atomic_fetch_add(address, value, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
#else
  /* Compares bits, since a NaN never equals itself. */
  volatile __global unsigned int* cell = (volatile __global unsigned int*)address;
  unsigned int seen = *cell;
  unsigned int expected;
  do {
    expected = seen;
    seen = atomic_cmpxchg(cell, expected, as_uint(as_float(expected) + value));
  } while (seen != expected);
  return as_float(seen);
#endif
}

#endif
