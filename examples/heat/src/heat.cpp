#include <Kokkos_Core.hpp>

#if defined(KOKKOS_ARCH_VEGA) || defined(KOKKOS_ARCH_NAVI)
constexpr int tile = 16;
#else
constexpr int tile = 8;
#endif

int main(int argc, char* argv[]) {
  Kokkos::ScopeGuard guard(argc, argv);
  Kokkos::View<double**> plate("plate", 512, 512);
  Kokkos::parallel_for(
      Kokkos::MDRangePolicy<Kokkos::Rank<2>>({0, 0}, {512, 512}, {tile, tile}),
      KOKKOS_LAMBDA(int row, int column) { plate(row, column) = row == 0 ? 100.0 : 0.0; });
}
