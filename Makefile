PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check --constraint requirements.lock --editable

.PHONY: run demo quick test lint tools snapshots bench soak

run: .venv/installed
	@$(BIN)/sofagent-tui $(ARGS)

demo: .venv/installed
	@$(BIN)/sofagent-tui demo $(ARGS)

quick: .venv/installed-dev
	$(BIN)/pytest --numprocesses auto --maxprocesses 8 --dist worksteal --quick $(ARGS)

test: .venv/installed-dev
	$(BIN)/pytest --numprocesses auto --maxprocesses 8 --dist worksteal $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	PYTHONPATH=.typing $(BIN)/lint-imports --no-cache

tools:
	bash .ci/install-tools

snapshots: .venv/installed-dev
	$(BIN)/pytest -m snapshot --snapshot-update $(ARGS)

# In an ordinary install, as users have: an editable one slows every Python start, and so flatters the ratios.
bench:
	test -d .tools/bench || $(PYTHON) -m venv .tools/bench
	rm -rf build
	.tools/bench/bin/pip install --quiet --disable-pip-version-check --constraint requirements.lock '.[dev]'
	rm -rf build
	.tools/bench/bin/python -m tests.bench $(ARGS)

soak: .venv/installed-dev
	$(BIN)/python -m tests.soak $(ARGS)

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit("Python 3.11 or newer is needed: try make PYTHON=python3.11" if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml requirements.lock | $(BIN)/pip
	$(INSTALL) .
	@touch $@

.venv/installed-dev: pyproject.toml requirements.lock | $(BIN)/pip
	$(INSTALL) '.[dev]'
	@touch .venv/installed $@
