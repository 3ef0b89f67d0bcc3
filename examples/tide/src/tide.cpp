#include <Kokkos_Core.hpp>

using Levels = Kokkos::View<double*>;

int main() {
  Kokkos::InitArguments options;
  Kokkos::ScopeGuard guard(options);

  Levels levels("levels", 24);
  Kokkos::parallel_for(
      "rise", 24, KOKKOS_LAMBDA(int hour) { levels(hour) = Kokkos::Experimental::sin(0.5 * hour); });
  Levels::HostMirror on_host = Kokkos::create_mirror_view(levels);
  Kokkos::deep_copy(on_host, levels);
}
