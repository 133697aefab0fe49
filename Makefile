PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
ALL_CORES := -n auto --dist worksteal

# The environments beside .venv hold libraries that need the Python of .python-version. uv finds
# that one, and shares files between environments. pip fills .venv, as it does a user's.
UV := .venv-uv/bin/uv
UV_VENV = $(UV) venv --quiet --clear --no-python-downloads $(@D)
UV_INSTALL = $(UV) pip install --quiet --python $(@D)

# The tests start many interpreters, each of which would otherwise compile all that it imports.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: reproduce test test-exhaustive lint check-wheel

reproduce: $(VENV)/.runtime
	$(BIN)/mmab reproduce

test: $(VENV)/.dev
	$(BIN)/pytest $(ALL_CORES)

# What `test` leaves of its tables of cases, and its shortened checks at full length.
test-exhaustive: $(VENV)/.dev
	$(BIN)/pytest $(ALL_CORES) -m exhaustive

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Builds a wheel from the sdist, and runs it where the checkout cannot be imported.
check-wheel: $(VENV)/.dev
	set -e; work=$$(mktemp -d); trap 'rm -rf "$$work"' EXIT; \
	$(BIN)/python -m build --quiet --outdir "$$work" .; \
	$(PYTHON) -m venv "$$work/venv"; \
	cd "$$work"; \
	venv/bin/pip install --quiet ./*.whl; \
	venv/bin/mmab reproduce; \
	test -s figures/figure2.png; \
	ls venv/lib/*/site-packages/mmab_env/py.typed venv/lib/*/site-packages/mmab_agents/py.typed

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.runtime: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/.dev: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@ $(VENV)/.runtime

$(UV):
	$(PYTHON) -m venv .venv-uv
	.venv-uv/bin/pip install --quiet 'uv>=0.14'

include benchmarks/targets.mk docs/targets.mk tests/targets.mk
