# Each target sets up .venv first, so any of them works as the first command in a clone.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint bench fuzz

demo: .venv/has-all
	$(BIN)/minitheano example lr_train
	$(BIN)/minitheano example lr_run
	$(BIN)/minitheano example random_data

test: .venv/has-dev
	$(BIN)/pytest -n auto

lint: .venv/has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Peers are optional: see docs/performance.md.
bench: .venv/has-all
	$(BIN)/python benchmarks/compare.py
	$(BIN)/python benchmarks/compare.py --dtype float32
	OPENBLAS_NUM_THREADS=1 $(BIN)/python benchmarks/scaling.py

GRAPHS ?= 10000
fuzz: .venv/has-dev
	OPENBLAS_NUM_THREADS=1 $(BIN)/python -m tests.fuzz --graphs $(GRAPHS)

# .venv/has-NAME records that the extra NAME is installed.
.venv/has-%: pyproject.toml
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable ".[$*]"
	touch $@
