# The test suites. `make test` runs them all; each also runs alone once the tools are there.
NODE_TEST = SUITE=$@ node --test --test-reporter=./tools/test-reporter.js

# These areas try the package as it ships. The others run on a fresh build.
SHIPPED_TESTS := tests/package/% tests/playground/%
JS_TESTS := $(sort $(filter-out $(SHIPPED_TESTS),$(wildcard tests/*/*.test.js)))
# The second toolchain's build leaves out the areas that mostly try JavaScript.
test-wasi: JS_TESTS := $(filter-out tests/io/% tests/draw/%,$(JS_TESTS))

# $(call with_build,BUILD): goes before a command, whose child processes get that build too.
with_build = STRIDEWISE_BUILD=$(1) NODE_OPTIONS="$$NODE_OPTIONS --import \"$(CURDIR)/tools/use-build.js\""

SUITES := test-package test-playground test-emscripten test-wasi test-c test-fuzz
.PHONY: test check-shipped $(SUITES)

test:
	@$(SETUP) emcc wasi-libc sanitizers llvm-ar cc pkg-config git chromium
	@echo "Building and testing. Each suite prints when it ends."
	@$(MAKE) $(IN_PARALLEL) $(SUITES)
	@echo "All suites passed: $(SUITES)"

# These start last, when nothing else needs the core that Node would leave free.
test-emscripten test-wasi: test-%: build/%/core.generated.js
	@$(call with_build,$*) $(NODE_TEST) --test-concurrency=$(JOBS) $(JS_TESTS)

test-package: check-shipped build/lib-native/libstridewise.a build/lib-wasi/libstridewise.a
	@$(NODE_TEST) $(wildcard tests/package/*.test.js)

test-playground: check-shipped

check-shipped:
	@node tools/check-shipped.js
