PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt

.PHONY: demo install postgresql test lint test-distributed

demo: install
	@$(BIN)/graph-build airflow --run sample
	@cat samples/next-steps.txt

install: .venv/installed postgresql

test: .venv/installed-dev postgresql
	@scripts/install-system-package chromium
	$(BIN)/python -m pytest -m "not distributed" --numprocesses 2 --dist loadfile

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test-distributed: .venv/installed-dev postgresql
	.ci/install-distributed
	$(BIN)/python -m pytest -m distributed

postgresql:
	@scripts/install-system-package postgresql

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=python3.12")'
	@$(PYTHON) -c 'import ensurepip' 2>/dev/null || scripts/install-system-package venv
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing graph-build and its dependencies into .venv. This takes a few minutes, once."
	@$(INSTALL) --editable '.[documents]'
	@touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing graph-build and its test tools into .venv. This takes a few minutes, once."
	@$(INSTALL) --editable '.[dev]'
	@touch $@ .venv/installed
