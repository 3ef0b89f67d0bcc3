FROM rocm/dev-ubuntu-22.04
ARG KOKKOS_VERSION=4.1.00
RUN git clone -b $KOKKOS_VERSION https://github.com/kokkos/kokkos.git && \
    cmake -S kokkos -B build -DKokkos_ENABLE_HIP=ON -DKokkos_ARCH_VEGA908=ON
