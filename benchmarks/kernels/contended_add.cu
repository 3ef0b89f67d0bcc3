// Times float adds from many threads into few addresses. Exits with 1 if a sum is wrong, or if the
// aggregated add is not at least twice as fast as a swap loop under contention.
#include "gfx_wave/wave.hpp"
#include "timing.hpp"

constexpr int blocks = 16, threads = 256, repeats = 16;
constexpr float least_gain = 2;

__device__ void swap_loop(float* address, float value) {
  unsigned* const cell = reinterpret_cast<unsigned*>(address);
  unsigned seen = *cell, expected;
  do {
    expected = seen;
    seen = atomicCAS(cell, expected, __float_as_uint(__uint_as_float(expected) + value));
  } while (seen != expected);
}

// What the aggregated add comes to on the AMD targets that have no safe hardware add.
__device__ void aggregated_swap_loop(float* address, float value) {
  const gfx_wave::mask_t callers = gfx_wave::active_mask();
  const gfx_wave::mask_t peers = gfx_wave::detail::lanes_with_address(callers, address);
  const float total = gfx_wave::detail::sum_over_peers(callers, peers, value);
  if ((peers & gfx_wave::lanes_below()) == 0) swap_loop(address, total);
  __syncwarp(callers);
}

__device__ void hardware(float* address, float value) { gfx_wave::atomic_add(address, value); }

__device__ void aggregated(float* address, float value) { gfx_wave::atomic_add_aggregated(address, value); }

template <void Add(float*, float)>
__global__ void add_ones(float* totals, int addresses) {
  for (int round = 0; round < repeats; ++round) Add(totals + (blockIdx.x * threads + threadIdx.x) % addresses, 1);
}

bool compare(int addresses, bool contended) {
  const device_array<float> totals{std::vector<float>(addresses)};
  int launches = 0;
  const auto launch = [&](auto kernel) {
    return [&, kernel] {
      kernel<<<blocks, threads>>>(totals.data, addresses);
      ++launches;
    };
  };
  const auto times = median_times({launch(add_ones<swap_loop>), launch(add_ones<aggregated_swap_loop>),
                                   launch(add_ones<hardware>), launch(add_ones<aggregated>)});
  // The sums stay below 2^24, so they are exact.
  const bool right = totals.read() == std::vector<float>(addresses, launches * blocks * threads / addresses * repeats);
  const bool fast = !contended || times[0] / times[3] >= least_gain;
  std::printf("%9d %12.1f %22.1f %12.1f %12.1f %s\n", addresses, times[0], times[1], times[2], times[3],
              !right ? "WRONG" : !fast ? "SLOW" : "");
  return right && fast;
}

int main() {
  print_device();
  std::printf("%9s %12s %22s %12s %12s   (us)\n", "addresses", "swap loop", "aggregated swap loop", "atomic_add",
              "aggregated");
  bool good = compare(1, true);
  good &= compare(8, true);
  good &= compare(blocks * threads, false);
  return good ? 0 : 1;
}
