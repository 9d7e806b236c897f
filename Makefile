PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
# The newest PostgreSQL that Debian has with pg_cron, and the suite that has it.
NEWEST ?= 18
SUITE ?= forky

.PHONY: demo test test-newest check bench bytecode system-packages

demo: $(VENV)/installed
	$(BIN)/orajobs simulate corpus/demo/bakery.sql --zone Europe/Madrid --from 2025-03-24 --for 14d \
		--query "select * from daily_takings order by sales_day"

test:
	$(MAKE) --no-print-directory -j 3 system-packages check bytecode
	$(BIN)/pytest -n 3 --dist loadfile $(TESTS)

test-newest: bytecode system-packages .postgres/$(NEWEST)/bin
	PG_BIN=$(CURDIR)/.postgres/$(NEWEST)/bin $(BIN)/pytest -n 3 --dist loadfile $(TESTS)

check: $(VENV)/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: bytecode
	tests/install-packages ora2pg postgresql
	$(BIN)/python benchmarks/postgres_scheduler.py
	$(BIN)/python benchmarks/run.py

# Where PYTHONDONTWRITEBYTECODE is set, every command would otherwise compile the source anew.
bytecode: $(VENV)/installed-dev
	$(BIN)/python -m compileall -q orajobs grammars translator runtime

system-packages:
	tests/install-packages postgresql postgresql-15-cron postgresql-15-plpgsql-check pgbouncer ora2pg chromium

.postgres/$(NEWEST)/bin:
	tests/unpack-postgres $(@D) $(SUITE) $(NEWEST)

$(VENV)/installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/installed-dev: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $(VENV)/installed $@
