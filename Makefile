PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint

demo: .venv/installed
	@cd examples/blood && ../../$(BIN)/satgrn predict --states states.csv --behaviour fates.txt --prior prior.csv --only-prior -k 4 --noise 0 --perturb Gfi1=0

test: .venv/installed-test
	$(BIN)/pytest -q -n auto --dist worksteal

lint: .venv/installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q --prefer-binary -e .
	$(BIN)/python -m compileall -q satgrn encodings cli
	@touch $@

.venv/installed-test: .venv/installed
	$(BIN)/pip install -q --prefer-binary -e ".[test,lint]"
	@touch $@
