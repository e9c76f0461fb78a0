# `make help` lists the targets. Those for one part of the project are in make/*.mk.

# The first of these that is installed. PYENV_VERSION lets a pyenv shim override .python-version.
PYTHON_VERSIONS ?= 3.14 3.15 3
PYTHON ?= $(shell for version in $(PYTHON_VERSIONS); do \
	PYENV_VERSION=$$version python$$version -c 'import sys; print(sys.executable)' 2>/dev/null && exit; \
	done; echo python$(firstword $(PYTHON_VERSIONS)))
PINS := requirements.txt
PIP_INSTALL := -m pip install --quiet --disable-pip-version-check --constraint $(PINS)

# The checkout's own source, with only what `make test` needs. No other target adds to it.
BIN := .venv/bin
ENV := .venv/.installed

# The same source, with every extra and every tool.
TOOLS_BIN := .venv-tools/bin
TOOLS_ENV := .venv-tools/.installed-tools

# The compiled wheel.
RELEASE_BIN := .venv-release/bin
RELEASE_ENV := .venv-release/.installed
SOURCES := $(shell find cli engine server proto/python clients/python -type f -not -name '*.pyc')

# What `make run` and `make demo` use: pure Python, which installs quickly, until `make compile`.
RUN_VENV := $(if $(wildcard $(RELEASE_ENV)),.venv-release,.venv-run)

# Hundreds of tests start a process. Without bytecode on disk, each would compile the source again.
unexport PYTHONDONTWRITEBYTECODE

.DEFAULT_GOAL := help
.PHONY: help run demo compile test test-tools test-compiled test-all lint lint-python format
.PHONY: proto proto-python python-reference fresh pins

help: ## list these targets
	@grep -hE '^[a-z-]+:.*## ' $(MAKEFILE_LIST) | sort | awk -F ':.*## ' '{printf "  make %-14s %s\n", $$1, $$2}'

# `make run` trusts loopback, unless a configuration file is given: the variable would override it.
HAS_CONFIG = $(DIKTAT_CONFIG)$(findstring --config,$(ARGS))
RUN_VARIABLES = $(if $(HAS_CONFIG),,DIKTAT_TRUSTED_CALLER=$${DIKTAT_TRUSTED_CALLER-loopback})

run: $(RUN_VENV)/.installed ## serve; flags go in ARGS, as in ARGS="--pack mine.toml"
	@$(RUN_VARIABLES) exec $(RUN_VENV)/bin/diktat serve $(ARGS)

demo: $(RUN_VENV)/.installed ## watch bots play a match over gRPC
	@$(RUN_VENV)/bin/diktat demo $(ARGS)

compile: $(RELEASE_ENV) ## compile the engine, for `make run` and `make demo` to use from then on

test: $(ENV) ## run the tests that need only Python
	$(BIN)/pytest -q -n auto -m "not tools"

test-all: test test-compiled test-tools ## add the compiled wheel, and tests that need other programs

test-tools: $(TOOLS_ENV)
	$(TOOLS_BIN)/pytest -q -m tools -n 2 --dist loadfile

test-compiled: $(RELEASE_ENV)
	$(RELEASE_BIN)/diktat --version | grep compiled
	$(RELEASE_BIN)/python $(PIP_INSTALL) --group test
	$(RELEASE_BIN)/pytest -q -n auto -m "not tools"
	$(RELEASE_BIN)/pytest -q tests/cluster/test_replicas.py

lint: lint-python ## run every linter and type checker

lint-python: $(TOOLS_ENV)
	$(TOOLS_BIN)/ruff check
	$(TOOLS_BIN)/ruff format --check
	$(TOOLS_BIN)/mypy
	$(TOOLS_BIN)/mypy --explicit-package-bases hatch_build.py proto/reference.py deploy/cluster \
		clients/python/examples tools/go_proxy.py tools/measure_house_bots.py
	$(TOOLS_BIN)/mypy clients/python/reference.py
	$(TOOLS_BIN)/lint-imports
	$(TOOLS_BIN)/buf lint
	$(TOOLS_BIN)/buf breaking --against proto/released.binpb
	$(TOOLS_BIN)/buf format --diff --exit-code

format: $(TOOLS_ENV) ## format the Python and the contract
	$(TOOLS_BIN)/ruff format
	$(TOOLS_BIN)/buf format --write

proto: proto-python ## generate all stubs, and the reference, from the contract

proto-python: $(ENV)
	rm -f proto/python/diktat/v1/*_pb2*
	PATH="$(abspath $(BIN)):$$PATH" $(BIN)/python -m grpc_tools.protoc -I proto \
		--python_out=proto/python --grpc_python_out=proto/python \
		--mypy_out=quiet:proto/python --mypy_grpc_out=quiet:proto/python proto/diktat/v1/*.proto

python-reference: $(TOOLS_ENV) ## write docs/python-reference.md from the docstrings
	$(TOOLS_BIN)/python clients/python/reference.py docs/python-reference.md

fresh: proto web python-reference ## fail if generated code that is committed is stale
	@stale=$$(git status --porcelain -- ':(attr:linguist-generated)'); \
		test -z "$$stale" || { printf 'Generated again, and not as committed:\n%s\n' "$$stale"; exit 1; }

pins: $(TOOLS_ENV) ## pin what pyproject.toml has gained; ARGS=--upgrade moves the rest too
	$(TOOLS_BIN)/uv pip compile --quiet pyproject.toml --all-extras --group test --group tools \
		--group bench --universal --python-version 3.14 --no-annotate \
		--custom-compile-command "make pins" --output-file $(PINS) $(ARGS)

CHECK_PYTHON = $(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 14) and "Diktat needs Python 3.14 or later: install it, or name it with make PYTHON=PATH")'

.venv-run/.installed: pyproject.toml $(PINS)
	@$(CHECK_PYTHON)
	@echo "Installing Diktat."
	$(PYTHON) -m venv --clear $(@D)
	$(@D)/bin/python $(PIP_INSTALL) --no-compile --editable '.[postgres]'
	@touch $@

.venv/pyvenv.cfg .venv-tools/pyvenv.cfg .venv-release/pyvenv.cfg: .python-version
	@$(CHECK_PYTHON)
	$(PYTHON) -m venv --clear $(@D) || { rm -f $@; exit 1; }

$(ENV): pyproject.toml $(PINS) | .venv/pyvenv.cfg
	$(BIN)/python $(PIP_INSTALL) --editable . --group test
	@touch $@

$(TOOLS_ENV): pyproject.toml $(PINS) | .venv-tools/pyvenv.cfg
	$(TOOLS_BIN)/python $(PIP_INSTALL) --editable '.[mcp,postgres,pettingzoo,openspiel]' \
		--group test --group tools
	@touch $@

$(RELEASE_ENV): pyproject.toml hatch_build.py $(PINS) $(SOURCES) | .venv-release/pyvenv.cfg
	@echo "Compiling Diktat. It takes a minute or two, and needs a C compiler."
	DIKTAT_COMPILE=1 $(RELEASE_BIN)/python $(PIP_INSTALL) '.[postgres]'
	@touch $@

include $(wildcard make/*.mk)
