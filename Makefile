PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
export PATH := $(BIN):$(PATH)

.PHONY: demo test check docs

# Shows the fix for the bundled example, and writes nothing. Exit status 1 means that there is a diff.
demo: .venv/installed
	cd examples/heat && migrate --diff || test $$? -eq 1

test: .venv/installed-dev
	pytest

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
