// The layout of a cluster pair list. The host builds it, so nothing here depends on the wave's width.
#ifndef GFX_WAVE_PAIR_LIST_HPP
#define GFX_WAVE_PAIR_LIST_HPP

namespace gfx_wave {
namespace pair_list {

// Atom `a` of cluster `c` is atom `c * cluster_size + a`.
constexpr int cluster_size = 8;
constexpr int j_clusters_in_entry = 4;

// Thread `t` pairs atom `t % cluster_size` of the i-cluster with atom `t / cluster_size` of each j-cluster.
constexpr int threads_in_entry = cluster_size * cluster_size;

// Masks are stored for each 32 threads. That is a fact of the data, also where a wave has 64 lanes.
constexpr int threads_in_part = 32;

// In both masks, bit `n` stands for the entry's j-cluster `n`, and is set where there is work to do.
struct part {
  unsigned interacts;
  int exclusion_index;
};

struct exclusion {
  unsigned allowed[threads_in_part];
};

struct entry {
  int i_cluster;
  int j_clusters[j_clusters_in_entry];
  part parts[threads_in_entry / threads_in_part];
};

}  // namespace pair_list
}  // namespace gfx_wave

#endif
