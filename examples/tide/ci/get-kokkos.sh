#!/bin/sh
git clone -b 3.7.02 https://github.com/kokkos/kokkos.git
