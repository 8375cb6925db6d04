# Python 3.11 is preferred, since Alibi installs on no other.
PYTHON ?= $(shell for python in python3.11 python3 python; do \
	$$python -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$python && break; done)
BIN = .venv/bin

.PHONY: run test test-browser benchmark

run: .venv/installed
	$(BIN)/ceils app

test: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -q -n 2 --ignore tests/browser

test-browser: .venv/installed-dev
	$(BIN)/pytest -q -n 2 tests/browser

benchmark: .venv/installed
	$(BIN)/python -m benchmarks.speed
	$(BIN)/python -m benchmarks.quality
	$(BIN)/python -m benchmarks.graphs
	$(BIN)/python -m benchmarks.trust
	$(BIN)/python -m benchmarks.scale
	$(BIN)/python -m benchmarks.cohorts
	$(BIN)/python -m pip install -c requirements.txt --editable '.[benchmark]'
	$(BIN)/python -m benchmarks.rivals

$(BIN)/python:
	@test -n "$(PYTHON)" || { echo "Python 3.11 or newer is needed. Name one with PYTHON=..."; exit 1; }
	$(PYTHON) -m venv .venv

.venv/installed: requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -r requirements.txt
	$(BIN)/python -m pip install --no-deps --editable .
	touch $@

.venv/installed-dev: requirements-dev.txt .venv/installed
	$(BIN)/python -m pip install -r requirements-dev.txt
	touch $@
