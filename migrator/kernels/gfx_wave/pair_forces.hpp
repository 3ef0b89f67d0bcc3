// Pair forces from a cluster pair list, as in molecular dynamics: data layout is not hardware width.
#ifndef GFX_WAVE_PAIR_FORCES_HPP
#define GFX_WAVE_PAIR_FORCES_HPP

#include "atomic.hpp"
#include "block.hpp"
#include "pair_list.hpp"

#if GFX_WAVE_GPU_COMPILER
namespace gfx_wave {
namespace pair_list {

// A force law maps the squared distance to force over distance; positive repels.
struct lennard_jones {
  float c6, c12, cutoff_squared;

  GFX_WAVE_DEVICE float operator()(float distance_squared) const {
    const float inverse2 = 1.0f / distance_squared;
    const float inverse6 = inverse2 * inverse2 * inverse2;
    return distance_squared < cutoff_squared ? (12.0f * c12 * inverse6 - 6.0f * c6) * inverse6 * inverse2 : 0.0f;
  }
};

// Launch one block of threads_in_entry threads for each entry. Positions and forces are x, y, z for each
// atom. Both atoms of a pair get their force, so the list must allow each pair once.
template <class Law>
GFX_WAVE_KERNEL void add_forces(const entry* entries, const exclusion* exclusions, const float* positions,
                                float* forces, Law law) {
  const entry& work = entries[detail::block_in_grid_x()];
  const int thread = static_cast<int>(detail::thread_in_block() % threads_in_entry);

  // By the layout's 32. With size() here, the upper half of a 64-lane wave would read the lower half's masks.
  const part masks = work.parts[thread / threads_in_part];
  const unsigned allowed = exclusions[masks.exclusion_index].allowed[thread % threads_in_part];

  const int i = work.i_cluster * cluster_size + thread % cluster_size;
  float i_force[3] = {};
  for (int slot = 0; slot < j_clusters_in_entry; ++slot) {
    // The two halves of a 64-lane wave may part here; a group of 8 never does.
    if (!(masks.interacts >> slot & 1)) continue;
    const int j = work.j_clusters[slot] * cluster_size + thread / cluster_size;
    float apart[3];
    float distance_squared = 0.0f;
#pragma unroll
    for (int axis = 0; axis < 3; ++axis) {
      apart[axis] = positions[3 * i + axis] - positions[3 * j + axis];
      distance_squared += apart[axis] * apart[axis];
    }
    const float scale = (allowed >> slot & 1) ? law(distance_squared) : 0.0f;
#pragma unroll
    for (int axis = 0; axis < 3; ++axis) {
      const float force = scale * apart[axis];
      i_force[axis] += force;
      const float j_force = gfx_wave::reduce<cluster_size>(-force);
      if (thread % cluster_size == 0) gfx_wave::atomic_add(&forces[3 * j + axis], j_force);
    }
  }

  // The threads that share an i-atom are cluster_size apart.
#pragma unroll
  for (int axis = 0; axis < 3; ++axis) {
#pragma unroll
    for (int distance = cluster_size; distance < threads_in_part; distance *= 2) {
      i_force[axis] += gfx_wave::shuffle_xor(i_force[axis], distance, threads_in_part);
    }
    if (thread % threads_in_part < cluster_size) gfx_wave::atomic_add(&forces[3 * i + axis], i_force[axis]);
  }
}

}  // namespace pair_list
}  // namespace gfx_wave
#endif

#endif
