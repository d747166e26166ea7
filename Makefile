# Each target sets up .venv first, so any of them works as the first command in a clone.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint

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

# .venv/has-NAME records that the extra NAME is installed.
.venv/has-%: pyproject.toml
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable ".[$*]"
	touch $@
