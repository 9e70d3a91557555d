# `make demo` and `make test` are the two entry points; the README lists the rest.
.DEFAULT_GOAL := wasm
.DELETE_ON_ERROR:
.SECONDARY:

include tools/core.mk $(filter-out tools/core.mk,$(wildcard tools/*.mk))

.PHONY: clean
clean:
	rm -rf build
