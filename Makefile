PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint docs

demo: .venv/installed
	@mkdir -p demo
	@cd demo && ../$(BIN)/satgrn generate --series 10 --length 6 --noise 0.03 -o series.csv --save-model true.bnet
	@cd demo && ../$(BIN)/satgrn solve series.csv -o network.svg
	@echo "The files are in demo/."

test: .venv/installed-test
	$(BIN)/pytest -q -n auto --dist worksteal

lint: .venv/installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/installed-docs
	$(BIN)/sphinx-build -q -W --keep-going -E -c docs -d site/doctrees . site/html
	@echo "Open site/html/docs/index.html."

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q --prefer-binary -e .
	$(BIN)/python -m compileall -q satgrn encodings cli
	@touch $@

.venv/installed-test: .venv/installed
	$(BIN)/pip install -q --prefer-binary -e ".[test,lint]"
	@touch $@

.venv/installed-docs: .venv/installed
	$(BIN)/pip install -q --prefer-binary -e ".[docs]"
	@touch $@
