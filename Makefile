PYTHON ?= python3
BIN := .venv/bin
LOWEST := build/lowest

.PHONY: demo test test-lowest lint models weights reference

demo: .venv/.installed
	$(BIN)/python examples/scrape_tents.py
	$(BIN)/wrapper learn examples/films/samples -o build/films.json
	$(BIN)/wrapper apply build/films.json examples/films/new

# Many tests start the command, which would compile the package each time where Python keeps no bytecode.
test: .venv/.dev-installed
	$(BIN)/python -m compileall -q wrapper
	$(BIN)/pytest -n auto --dist worksteal

test-lowest: $(LOWEST)/.installed
	$(LOWEST)/bin/python -m compileall -q wrapper
	$(LOWEST)/bin/pytest -n auto --dist worksteal

lint: .venv/.dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

models: .venv/.installed
	for site in films shop press; do $(BIN)/wrapper learn examples/$$site/samples -o models/$$site.json || exit; done

weights: .venv/.installed
	$(BIN)/python training/train.py $(CORPUS)

reference: .venv/.installed
	$(BIN)/python tests/reference.py > docs/commands.md

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/.dev-installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@ .venv/.installed

# Each dependency that users get is at the lowest version that pyproject.toml allows. The test tools are not.
$(LOWEST)/.installed: .venv/.dev-installed
	$(BIN)/uv venv --quiet --clear --seed --python $(BIN)/python $(LOWEST)
	$(BIN)/uv pip compile --quiet --python $(LOWEST) --resolution lowest-direct \
		--extra dask --extra parquet --extra render pyproject.toml > $(LOWEST)/pins.txt
	$(BIN)/uv pip install --quiet --python $(LOWEST) --compile-bytecode -r $(LOWEST)/pins.txt --editable '.[dev]'
	touch $@
