VERSION := $(shell cat .python-version)
PYTHON ?= python$(VERSION)
VENV ?= .venv
INSTALL = $(VENV)/bin/python -m pip install --quiet --constraint constraints.txt
# `make test MARKERS=slow` runs the process, browser and outage tests, and `MARKERS=` runs all.
MARKERS ?= not slow

# Tests start many processes, and each would compile the project again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: install demo test lint

install: $(VENV)/.installed

demo: install
	$(VENV)/bin/soundings demo $(ARGS)

test: $(VENV)/.installed-dev
	$(VENV)/bin/python -m pytest --numprocesses=logical --maxprocesses=8 --dist=worksteal \
		-m "$(MARKERS)" $(ARGS)

lint: $(VENV)/.installed-dev
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy
	$(VENV)/bin/lint-imports

# The interpreter is run, not looked up: pyenv has a shim for a version that it cannot select.
# --clear replaces an environment of another Python version.
$(VENV)/bin/python$(VERSION):
	@if $(PYTHON) -c '' 2>/dev/null; then $(PYTHON) -m venv --clear $(VENV); \
	elif uv --version >/dev/null 2>&1; then uv venv --quiet --clear --seed --python $(VERSION) $(VENV); \
	else echo 'Soundings needs Python $(VERSION): install python$(VERSION), or uv, which downloads it.' >&2; exit 1; fi

$(VENV)/.installed: pyproject.toml constraints.txt | $(VENV)/bin/python$(VERSION)
	$(INSTALL) --editable .
	touch $@

$(VENV)/.installed-%: pyproject.toml constraints.txt | $(VENV)/bin/python$(VERSION)
	$(INSTALL) --editable '.[$*]'
	touch $@
