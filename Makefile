PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
export PATH := $(BIN):$(PATH)

.PHONY: demo test test-sycl check docs

# Shows the fix for the bundled example, and writes nothing. Exit status 1 means that there is a diff.
# It runs on a copy, since the old Kokkos versions in this repository's own tests would hold the fix back.
demo: .venv/installed
	copy=$$(mktemp -d) && cp -R examples/heat/. $$copy && cd $$copy && migrate --diff; \
	status=$$?; rm -rf $$copy; test $$status -eq 1

test: .venv/installed-dev
	pytest

# Installs Intel's SYCL compiler and CPU device (3 GB, under Intel's licence), unless SYCL_PREFIX has them.
SYCL_PREFIX ?= $(CURDIR)/build/sycl
test-sycl: .venv/installed-dev
	test -x $(SYCL_PREFIX)/bin/icpx || micromamba create --yes --quiet --prefix $(SYCL_PREFIX) \
		--channel conda-forge dpcpp_impl_linux-64=2025.3.2 intel-opencl-rt=2025.3.2
	LD_LIBRARY_PATH=$(SYCL_PREFIX)/lib OCL_ICD_VENDORS=$(SYCL_PREFIX)/etc/OpenCL/vendors \
		KERNEL_TESTS_SYCL=$(SYCL_PREFIX)/bin/icpx pytest tests/kernels/on_sycl.py

check: .venv/installed-dev
	ruff check .
	ruff format --check .
	mypy
	lint-imports --no-cache

docs: .venv/installed-dev
	python -m tests.test_docs

.venv/pyvenv.cfg:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | .venv/pyvenv.cfg
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed-dev: pyproject.toml | .venv/pyvenv.cfg
	$(BIN)/pip install --quiet --editable '.[test,lint]'
	touch $@
