// Times reductions and scans against CUB's. Each thread repeats the operation in registers, so memory
// traffic cannot hide a difference. Exits with 1 if a result differs, or a time is over the limit.
#include <cub/block/block_reduce.cuh>
#include <cub/warp/warp_reduce.cuh>
#include <cub/warp/warp_scan.cuh>

#include "gfx_wave/wave.hpp"
#include "timing.hpp"

constexpr int threads_in_grid = 1 << 20, repeats = 256;
constexpr float no_limit = 0;

// `stride` is the distance between the threads in which both libraries define the result.
template <int Lanes>
struct wave_sum {
  static constexpr int threads = 256, stride = Lanes;
  template <class Value>
  static __device__ Value ours(Value value) { return gfx_wave::reduce<Lanes>(value); }
  template <class Value>
  static __device__ Value theirs(Value value) {
    __shared__ typename cub::WarpReduce<Value, Lanes>::TempStorage storage[threads / Lanes];
    return cub::WarpReduce<Value, Lanes>(storage[threadIdx.x / Lanes]).Sum(value);
  }
};

template <bool Inclusive>
struct wave_scan {
  static constexpr int threads = 256, stride = 1;
  template <class Value>
  static __device__ Value ours(Value value) {
    return Inclusive ? gfx_wave::inclusive_scan(value) : gfx_wave::exclusive_scan(value);
  }
  template <class Value>
  static __device__ Value theirs(Value value) {
    __shared__ typename cub::WarpScan<Value>::TempStorage storage[threads / 32];
    cub::WarpScan<Value> scan(storage[threadIdx.x / 32]);
    Inclusive ? scan.InclusiveSum(value, value) : scan.ExclusiveSum(value, value);
    return value;
  }
};

// CUB always knows the block's size; ours is told it, or reads it at run time.
template <int Threads, bool Told>
struct block_sum {
  static constexpr int threads = Threads, stride = Threads;
  template <class Value>
  static __device__ Value ours(Value value) { return gfx_wave::block_reduce<Told ? Threads : 0>(value); }
  template <class Value>
  static __device__ Value theirs(Value value) {
    __shared__ typename cub::BlockReduce<Value, threads>::TempStorage storage;
    value = cub::BlockReduce<Value, threads>(storage).Sum(value);
    __syncthreads();  // CUB asks for this before its storage is used again.
    return value;
  }
};

template <class Operation, bool Ours, class Value>
__global__ void repeat(const Value* values, Value* totals) {
  const int i = blockIdx.x * Operation::threads + threadIdx.x;
  Value value = values[i], total = 0;
  for (int round = 0; round < repeats; ++round) {
    total += Ours ? Operation::ours(value) : Operation::theirs(value);
    value += 1;
  }
  if (i % Operation::stride == 0) totals[i] = total;
}

template <class Operation, class Value>
bool compare(const char* operation, const char* type, float limit) {
  constexpr int threads = Operation::threads, blocks = threads_in_grid / threads;
  // Small integers, so that float sums are exact in any order.
  std::vector<Value> values(blocks * threads);
  for (Value& value : values) value = Value(std::rand() % 16);
  const device_array<Value> input(values), ours(values), theirs(values);
  const auto times = median_times({
      [&] { repeat<Operation, true><<<blocks, threads>>>(input.data, ours.data); },
      [&] { repeat<Operation, false><<<blocks, threads>>>(input.data, theirs.data); },
  });
  const bool same = ours.read() == theirs.read();
  const float ratio = times[0] / times[1];
  const bool fast = limit == no_limit || ratio <= limit;
  std::printf("%-34s %-7s %9.1f %9.1f %6.2f %s\n", operation, type, times[0], times[1], ratio,
              !same ? "WRONG" : !fast ? "SLOW" : limit == no_limit ? "(no limit)" : "");
  return same && fast;
}

template <class Operation>
bool compare_types(const char* operation, float limit = 1.05f) {
  bool good = compare<Operation, int>(operation, "int", limit);
  good &= compare<Operation, float>(operation, "float", limit);
  good &= compare<Operation, double>(operation, "double", limit);
  return good;
}

int main() {
  print_device();
  std::printf("%-34s %-7s %9s %9s %6s\n", "operation", "type", "ours, us", "CUB, us", "ratio");
  bool good = compare_types<wave_sum<32>>("reduce");
  good &= compare_types<wave_sum<8>>("reduce<8>");
  good &= compare_types<wave_scan<true>>("inclusive_scan");
  good &= compare_types<wave_scan<false>>("exclusive_scan");
  good &= compare_types<block_sum<256, true>>("block_reduce<256>");
  // CUB has no such form, so these show what not knowing the size costs.
  good &= compare_types<block_sum<64, false>>("block_reduce, 64 at run time", no_limit);
  good &= compare_types<block_sum<100, false>>("block_reduce, 100 at run time", no_limit);
  good &= compare_types<block_sum<128, false>>("block_reduce, 128 at run time", 1.1f);
  good &= compare_types<block_sum<256, false>>("block_reduce, 256 at run time", 1.1f);
  good &= compare_types<block_sum<512, false>>("block_reduce, 512 at run time", 1.1f);
  good &= compare_types<block_sum<1024, false>>("block_reduce, 1024 at run time", 1.1f);
  return good ? 0 : 1;
}
