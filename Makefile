# `make run` and `make test` do all their own set-up. They need only Python 3.11 or later.

PYTHON ?= $(shell for python in python3 python3.13 python3.12 python3.11; do \
	$$python -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$python && break; done)
BIN := .venv/bin
PYTEST := $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadscope
INSTALLED_FROM := pyproject.toml constraints.txt $(wildcard frontend/locale/*/LC_MESSAGES/*.po)
PORT ?= 8000
export MEDALBOARD_HOME ?= $(CURDIR)/.medalboard

.PHONY: run test test-postgresql lint format messages pins

run: .venv/.run
	$(BIN)/medalboard serve --demo --port $(PORT)

test: .venv/.dev
	$(PYTEST) $(ARGS)

# The server's tests again, on a PostgreSQL server that they start themselves.
test-postgresql: .venv/.dev
	MEDALBOARD_TEST_DATABASE=postgresql $(PYTEST) tests/server $(ARGS)

lint: .venv/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

format: .venv/.dev
	$(BIN)/ruff check --fix
	$(BIN)/ruff format

# Adds new strings to the translations, for you to fill in. Installing compiles them.
messages: .venv/.dev
	$(BIN)/python -m frontend.locale

# Records what is installed, after you have added or upgraded a package.
pins:
	$(BIN)/pip freeze --exclude-editable > constraints.txt

$(BIN)/pip:
	@test -n "$(PYTHON)" || { echo "Python 3.11 or later was not found. Name it: make PYTHON=/path/to/python"; exit 1; }
	$(PYTHON) -m venv .venv

.venv/.run: $(INSTALLED_FROM) | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	touch $@

.venv/.dev: $(INSTALLED_FROM) | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@ .venv/.run
