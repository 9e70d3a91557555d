# `make demo` and `make test` are the two entry points; docs/development.md lists the rest.
.DEFAULT_GOAL := wasm
.DELETE_ON_ERROR:
.SECONDARY:

# Takes a list of needs, and installs those that the machine lacks.
SETUP = EMCC="$(EMCC)" CLANG="$(CLANG)" CC="$(CC)" sh tools/setup.sh

# Options for a nested make that uses every core and reports every failure. The make that comes
# with macOS cannot keep the jobs' output apart.
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
IN_PARALLEL = --no-print-directory --keep-going $(if $(filter -j%,$(MAKEFLAGS)),,-j$(JOBS)) \
  $(if $(filter output-sync,$(.FEATURES)),--output-sync=target)

# $(call quietly,COMMAND): shows what the command printed only if it fails.
quietly = printed=$$($(1) 2>&1) || { printf 'FAILED %s\n%s\n' "$(1)" "$$printed"; exit 1; }

include tools/core.mk $(filter-out tools/core.mk,$(wildcard tools/*.mk))

node_modules:
	@$(SETUP)

.PHONY: clean
clean:
	rm -rf build
