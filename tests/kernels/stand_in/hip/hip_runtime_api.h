// Stands in for the host side of HIP: declarations only, enough to compile a query and a launch.
#pragma once

enum hipError_t { hipSuccess = 0, hipErrorInvalidDevice = 101 };
enum hipDeviceAttribute_t { hipDeviceAttributeWarpSize };
typedef struct hipStream* hipStream_t;

struct dim3 {
  unsigned x, y, z;
  constexpr dim3(unsigned along_x = 1, unsigned along_y = 1, unsigned along_z = 1)
      : x(along_x), y(along_y), z(along_z) {}
};

struct hipDeviceProp_t {
  int warpSize;
};

extern "C" {
hipError_t hipGetDevice(int* device);
hipError_t hipDeviceGetAttribute(int* value, hipDeviceAttribute_t attribute, int device);
hipError_t hipGetDeviceProperties(hipDeviceProp_t* properties, int device);
hipError_t hipDeviceSynchronize();
// Clang turns <<<...>>> into calls of these, by one route or the other.
hipError_t hipConfigureCall(dim3 grid, dim3 block, __SIZE_TYPE__ shared = 0, hipStream_t stream = nullptr);
hipError_t __hipPushCallConfiguration(dim3 grid, dim3 block, __SIZE_TYPE__ shared = 0, hipStream_t stream = nullptr);
hipError_t hipLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments, __SIZE_TYPE__ shared,
                           hipStream_t stream);
}
