# Each target sets up .venv first, so any of them works as the first command in a clone.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-slow lint bench fuzz site serve test-site

demo: .venv/has-all
	$(BIN)/minitheano example lr_train
	$(BIN)/minitheano example lr_run
	$(BIN)/minitheano example random_data

test: .venv/has-dev
	$(BIN)/pytest -n auto -m "not site and not slow"

test-slow: .venv/has-dev
	$(BIN)/pytest -n auto -m "slow and not site"

lint: .venv/has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Peers are optional: see docs/performance.md. Like them, we are timed with bytecode in place.
bench: .venv/has-all
	$(BIN)/python -m compileall -q minitheano
	$(BIN)/python benchmarks/compare.py
	$(BIN)/python benchmarks/compare.py --dtype float32
	OPENBLAS_NUM_THREADS=1 $(BIN)/python benchmarks/scaling.py

GRAPHS ?= 10000
fuzz: .venv/has-dev
	OPENBLAS_NUM_THREADS=1 $(BIN)/python -m tests.fuzz --graphs $(GRAPHS)

# See docs/site.md. Only these three need npm.
site: .venv/has-site build/site/node_modules build/site/wheels
	$(BIN)/python -m docs.site

PORT ?= 8000
serve: $(if $(wildcard site/playground/contents.js),,site)
	$(PYTHON) -m http.server $(PORT) --bind 127.0.0.1 --directory site

test-site: .venv/has-dev site
	$(BIN)/pytest -m site tests/site

build/site/node_modules: docs/site/package.json docs/site/package-lock.json
	mkdir -p build/site
	cp $^ build/site
	cd build/site && npm ci --ignore-scripts --no-audit --no-fund
	touch $@

# The platform and the version of Python are those of the Pyodide in package.json.
build/site/wheels: docs/site/wheels.txt | .venv/has-site
	rm -rf $@ $@.partial
	$(BIN)/pip download --quiet --requirement $< --dest $@.partial --no-deps --only-binary :all: \
		--platform pyemscripten_2026_0_wasm32 --python-version 3.14
	mv $@.partial $@

# .venv/has-NAME records that the extra NAME is installed.
.venv/has-%: pyproject.toml
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable ".[$*]"
	touch $@
