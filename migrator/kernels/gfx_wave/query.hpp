// The wave width for host code, which has to ask the device.
#ifndef GFX_WAVE_QUERY_HPP
#define GFX_WAVE_QUERY_HPP

#if defined(__HIPCC_RTC__) || defined(__CUDACC_RTC__)
// A run-time compiler has no host side.
#elif defined(__HIP__) || defined(__HIP_PLATFORM_AMD__)
#if __has_include(<hip/hip_runtime_api.h>)
// HIP's headers refuse to compile until the platform is named; the compiler wrapper usually does that.
#if !defined(__HIP_PLATFORM_AMD__) && !defined(__HIP_PLATFORM_NVIDIA__)
#define __HIP_PLATFORM_AMD__
#endif
#include <hip/hip_runtime_api.h>
#define GFX_WAVE_RUNTIME(name) hip##name
#define GFX_WAVE_SIZE_ATTRIBUTE hipDeviceAttributeWarpSize
#endif
#elif defined(__CUDACC__) || defined(CUDART_VERSION)
#include <cuda_runtime_api.h>
#define GFX_WAVE_RUNTIME(name) cuda##name
#define GFX_WAVE_SIZE_ATTRIBUTE cudaDevAttrWarpSize
#endif

#ifdef GFX_WAVE_RUNTIME
namespace gfx_wave {

// The width of a device's waves, or 0 if the runtime reports an error.
inline int query_size(int device) {
  int lanes = 0;
  const auto status = GFX_WAVE_RUNTIME(DeviceGetAttribute)(&lanes, GFX_WAVE_SIZE_ATTRIBUTE, device);
  return status == GFX_WAVE_RUNTIME(Success) ? lanes : 0;
}

// The same for the current device.
inline int query_size() {
  int device = 0;
  return GFX_WAVE_RUNTIME(GetDevice)(&device) == GFX_WAVE_RUNTIME(Success) ? query_size(device) : 0;
}

}  // namespace gfx_wave
#undef GFX_WAVE_RUNTIME
#undef GFX_WAVE_SIZE_ATTRIBUTE
#endif

#endif
