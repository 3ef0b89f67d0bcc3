#include <hip/hip_runtime.h>

#ifdef __HIP_PLATFORM_HCC__
bool is_mi100(const hipDeviceProp_t& prop) { return prop.gcnArch == 908; }
#endif
