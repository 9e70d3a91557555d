# The test suites. `make test` runs them all; each also runs alone once the tools are there.
NODE_TEST := node --test --test-reporter=spec

# These areas try the package as it ships. The others run once on each toolchain's build.
SHIPPED_TESTS := tests/package/% tests/playground/%
JS_TESTS := $(sort $(filter-out $(SHIPPED_TESTS),$(wildcard tests/*/*.test.js)))

# $(call with_build,BUILD): goes before a command, whose child processes get that build too.
with_build = STRIDEWISE_BUILD=$(1) NODE_OPTIONS="$$NODE_OPTIONS --import \"$(CURDIR)/tools/use-build.js\""

SUITES := test-package test-playground test-emscripten test-wasi test-c test-fuzz
.PHONY: test check-shipped $(SUITES)

test:
	@$(SETUP) emcc wasi-libc sanitizers llvm-ar cc pkg-config git chromium
	@echo "Building and testing. Each suite prints when it ends."
	@$(MAKE) $(IN_PARALLEL) $(SUITES)
	@echo "All suites passed: $(SUITES)"

test-emscripten test-wasi: test-%: build/%/core.generated.js
	@echo "JavaScript tests on the $* build"
	@$(call with_build,$*) $(NODE_TEST) $(JS_TESTS)

test-package: check-shipped build/lib-native/libstridewise.a build/lib-wasi/libstridewise.a
	@echo "Tests of the package as it ships"
	@$(NODE_TEST) $(wildcard tests/package/*.test.js)

test-playground: check-shipped

check-shipped:
	@node tools/check-shipped.js
