/* The few OpenCL built-ins that the test programs use, which a driver's library would supply. */
#define as_uint(value) __builtin_astype(value, unsigned int)
#define as_float(value) __builtin_astype(value, float)

static inline unsigned long get_global_id(unsigned int axis) {
  if (axis != 0) __builtin_trap();
  return __builtin_amdgcn_workgroup_id_x() * __builtin_amdgcn_workgroup_size_x() + __builtin_amdgcn_workitem_id_x();
}

static inline unsigned int atomic_cmpxchg(volatile __global unsigned int* cell, unsigned int expected,
                                          unsigned int desired) {
  return __sync_val_compare_and_swap(cell, expected, desired);
}
