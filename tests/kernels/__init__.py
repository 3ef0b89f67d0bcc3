"""Tests of the kernel set, and the equipment that compiles HIP and runs AMD assembly with no GPU.

program = build(source_text_or_path, "gfx942", include_dirs=[...])  # from tests.kernels.toolchain
program.launch("kernel", grid, block, numpy_array, 3, 0.5)          # arrays are changed in place
"""
