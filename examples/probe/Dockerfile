FROM rocm/dev-ubuntu-22.04:5.7
