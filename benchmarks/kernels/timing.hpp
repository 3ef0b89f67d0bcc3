// Device buffers and kernel timing for the benchmarks.
#pragma once

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <vector>

inline void require(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(status));
  std::exit(2);
}

inline void print_device() {
  cudaDeviceProp properties;
  require(cudaGetDeviceProperties(&properties, 0));
  std::printf("%s, CUDA %d.%d\n", properties.name, CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10);
}

template <class Value>
struct device_array {
  Value* data = nullptr;
  size_t length;

  explicit device_array(const std::vector<Value>& values) : length(values.size()) {
    require(cudaMalloc(&data, length * sizeof(Value)));
    require(cudaMemcpy(data, values.data(), length * sizeof(Value), cudaMemcpyHostToDevice));
  }
  device_array(const device_array&) = delete;
  ~device_array() { cudaFree(data); }

  std::vector<Value> read() const {
    std::vector<Value> values(length);
    require(cudaMemcpy(values.data(), data, length * sizeof(Value), cudaMemcpyDeviceToHost));
    return values;
  }
};

// Each launch's median time in microseconds. They take turns, so a change of clock speed hits all alike.
inline std::vector<float> median_times(const std::vector<std::function<void()>>& launches) {
  constexpr int warm_ups = 3, runs = 21;
  cudaEvent_t start, stop;
  require(cudaEventCreate(&start));
  require(cudaEventCreate(&stop));
  std::vector<std::vector<float>> times(launches.size());
  for (int run = -warm_ups; run < runs; ++run) {
    for (size_t which = 0; which < launches.size(); ++which) {
      require(cudaEventRecord(start));
      launches[which]();
      require(cudaGetLastError());
      require(cudaEventRecord(stop));
      require(cudaEventSynchronize(stop));
      float milliseconds;
      require(cudaEventElapsedTime(&milliseconds, start, stop));
      if (run >= 0) times[which].push_back(1000 * milliseconds);
    }
  }
  std::vector<float> medians;
  for (auto& own : times) {
    std::sort(own.begin(), own.end());
    medians.push_back(own[runs / 2]);
  }
  require(cudaEventDestroy(start));
  require(cudaEventDestroy(stop));
  return medians;
}
