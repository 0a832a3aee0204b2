# Needs only Python 3.11 or newer, and make.
PYTHON ?= python3
VENV ?= .venv
# How many processes run tests, each with servers of its own. With 0, pytest runs them itself.
JOBS ?= 2
PINS ?= constraints.txt
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c $(PINS)
# The tests start hundreds of processes, and each would compile the source again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: help demo test test-floors lint format bench bench-headline bench-full chaos screenshot migration sample constraints browser

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "  make %-15s %s\n", $$1, $$2}' Makefile

demo: $(VENV)/.installed ## Start everything and play a small game with bots (ARGS="--port 9000")
	@exec $(BIN)/spawnworker up --demo $(ARGS)

test: $(VENV)/.developing browser ## Run the tests against real servers (ARGS="tests/engine -x")
	$(BIN)/python -m pytest --numprocesses $(JOBS) --dist loadfile $(ARGS)

test-floors: ## Run the tests on the oldest dependencies that pyproject.toml allows
	@mkdir -p build
	sed -nE 's/^    "([a-z0-9-]+)(\[.*\])?>=([0-9.]+).*/\1==\3/p' pyproject.toml > build/floors.txt
	$(MAKE) test VENV=build/floors PINS=build/floors.txt

lint: $(VENV)/.developing ## Check style, types, the direction of imports, and dependencies
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	@mkdir -p $(VENV)/typed && ln -sfn "$(CURDIR)/admin" $(VENV)/typed/spawnworker_admin
	MYPYPATH=$(VENV)/typed $(BIN)/mypy -p spawnworker -p spawnworker_admin
	$(BIN)/lint-imports
	$(BIN)/deptry spawnworker admin

format: $(VENV)/.developing ## Mend the style
	$(BIN)/ruff check --fix
	$(BIN)/ruff format

bench: $(VENV)/.developing ## Measure live play and the bursts beside their peers
	$(BIN)/python -m tests.benchmarks $(ARGS)

bench-headline: $(VENV)/.developing ## Measure the manual's headline figures, and write them into it
	$(BIN)/python -m tests.benchmarks --publish --trials 3 --seconds 4 $(ARGS) \
		live-stream live-http aged-log standard positions copies continent distance \
		reports simulate expiry console snapshots at-rest

bench-full: $(VENV)/.developing ## Measure every target
	$(BIN)/python -m tests.benchmarks --full $(ARGS)

chaos: $(VENV)/.developing ## Kill and freeze processes while bots play, then check the outcome
	$(BIN)/python -m tests.chaos $(ARGS)

screenshot: $(VENV)/.developing browser ## Take the README's picture of the demo
	$(BIN)/python -m tests.screenshot

migration: $(VENV)/.developing ## Draft the next migration from the tables (MESSAGE="Add ...")
	$(BIN)/python -m tests.migrations "$(MESSAGE)"

sample: $(VENV)/.developing ## Store this release's sample database, which later ones must open
	$(BIN)/python -m tests.store.sample

constraints: ## Pin the newest version of every dependency
	rm -rf build/pins && $(PYTHON) -m venv build/pins
	build/pins/bin/python -m pip install --quiet --editable '.[dev]'
	build/pins/bin/python -m pip freeze --all --exclude pip --exclude-editable > constraints.txt

browser: $(VENV)/.developing
	$(BIN)/python -m tests.chromium

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(0 if sys.version_info >= (3, 11) else "Python 3.11 or newer is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml $(PINS) | $(BIN)/pip
	$(INSTALL) --editable .
	@touch $@

$(VENV)/.developing: pyproject.toml $(PINS) | $(BIN)/pip
	$(INSTALL) --editable '.[dev]'
	@touch $@ $(VENV)/.installed
