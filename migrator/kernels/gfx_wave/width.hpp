// Which compiler this is, and how many lanes a wave has.
#ifndef GFX_WAVE_WIDTH_HPP
#define GFX_WAVE_WIDTH_HPP

// Attributes are spelled out under HIP, so that HIP's own headers are not needed.
#if defined(__HIP__)
#define GFX_WAVE_HIP 1
#define GFX_WAVE_GPU_COMPILER 1
#define GFX_WAVE_DEVICE __attribute__((device)) inline __attribute__((always_inline))
#define GFX_WAVE_CONSTANT GFX_WAVE_DEVICE constexpr
#define GFX_WAVE_KERNEL __attribute__((global))
#define GFX_WAVE_SHARED __attribute__((shared))
#elif defined(__CUDACC__)
#define GFX_WAVE_HIP 0
#define GFX_WAVE_GPU_COMPILER 1
#define GFX_WAVE_DEVICE __device__ __forceinline__
// nvcc refuses a device-only function in a host-device lambda, and has one width anyway.
#define GFX_WAVE_CONSTANT __host__ __device__ constexpr
#define GFX_WAVE_KERNEL __global__
#define GFX_WAVE_SHARED __shared__
#else
#define GFX_WAVE_HIP 0
#define GFX_WAVE_GPU_COMPILER 0
#endif

// Private: in HIP's host pass this is only an upper bound. Call size() or query_size().
#if !GFX_WAVE_HIP
#define GFX_WAVE_PASS_LANES 32
#elif !defined(__HIP_DEVICE_COMPILE__)
#define GFX_WAVE_PASS_LANES 64
#elif defined(__GFX6__) || defined(__GFX7__) || defined(__GFX8__) || defined(__GFX9__)
// Listing the families that have ended, not those still to come, keeps this from going stale.
#define GFX_WAVE_PASS_LANES 64
#elif !defined(__SPIRV__) && __has_builtin(__builtin_amdgcn_ballot_w32)
#define GFX_WAVE_PASS_LANES 32
#else
#error "gfx_wave: unknown wave width. It needs ROCm 6 or later, a gfx target, and no -mwavefrontsize64 on RDNA."
#endif

namespace gfx_wave {

// Bounds that are the same in every pass: for arrays with a slot a lane, and with a slot a wave.
constexpr int max_size = 64;
constexpr int min_size = 32;
constexpr int max_waves_in_block = 1024 / min_size;

// A lane mask for kernel parameters, struct fields and memory: host and device agree on its size.
using mask64_t = unsigned long long;

#if GFX_WAVE_GPU_COMPILER
// Under HIP it is for device code only, since one host pass serves targets of both widths.
GFX_WAVE_CONSTANT int size() { return GFX_WAVE_PASS_LANES; }
#endif

#if defined(__HIP_DEVICE_COMPILE__) && GFX_WAVE_HIP
// What a host function finds instead.
template <class = void>
__attribute__((host, device, unavailable("host code must call query_size(), or use max_size"))) int size();
#elif GFX_WAVE_HIP
namespace detail {
// `device` stops a call from a function, and `error` one from the initializer of a global.
__attribute__((device, error("host code must call query_size(), or use max_size")))
int host_code_must_call_query_size();
}  // namespace detail

// What host and host-device code finds in the host pass; the host cannot call it. If it were a constant,
// `if constexpr` could make a lambda capture different variables in the two passes.
__attribute__((host, device)) inline int size(int = 0) {  // No constant here: use a plain `if`, or max_size.
  return detail::host_code_must_call_query_size();
}
#endif

}  // namespace gfx_wave

#endif
