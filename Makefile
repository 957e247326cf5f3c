PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test lint test-extras test-slurm docs generate install

demo: $(VENV)/.installed
	$(BIN)/lrdbench run public_small_canonical_ground_truth

# One process a core, so each gets one thread for its linear algebra.
test: lint
	$(BIN)/python -m compileall -q lrdbench
	OMP_NUM_THREADS=1 $(BIN)/pytest -n auto --dist worksteal

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Needs the nn extra in the environment, and conda on the PATH.
test-extras: $(VENV)/.installed-dev
	OMP_NUM_THREADS=1 $(BIN)/pytest -n auto --dist worksteal -m extras

# Needs root, conda, and Debian's slurmctld, slurmd, slurm-client, munge and iproute2.
test-slurm: $(VENV)/.installed-dev
	PYTHON=$(abspath $(BIN))/python bash tests/cluster/run_on_private_slurm.sh

# The manual as a searchable site, in site/. A broken link fails it.
docs: $(VENV)/.installed-docs
	NO_MKDOCS_2_WARNING=1 $(BIN)/mkdocs build --strict
	@echo "to read and search it: $(PYTHON) -m http.server --bind localhost --directory site"

generate: $(VENV)/.installed
	$(BIN)/python scripts/generate.py

install: $(VENV)/.installed-dev

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/.installed-docs: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable ".[docs]"
	touch $@ $(VENV)/.installed

$(VENV)/.installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable ".[dev,cluster]"
	touch $@ $(VENV)/.installed
