# Line coverage of src/ and web/. Most of the C runs only behind the JavaScript tests, so it is
# counted in wasm: a build with gcov's counters, which tools/coverage/count.js reads out at exit.
COVERAGE_COUNTS := $(CURDIR)/build/coverage/counts
COVERAGE_LINK := $(CLANG) $(WASI) -Wl,--allow-undefined,--export-table \
  -Wl,--stack-first,-z,stack-size=$(STACK_BYTES),--max-memory=4294967296
COUNTING := NODE_OPTIONS="--import \"$(CURDIR)/tools/coverage/count.js\""

$(eval $(call compile_rule,coverage,$$(CLANG) $$(WASI) -O1 --coverage))

build/coverage/core.wasm: $(call objects,coverage,$(WASM_SOURCES))
	@$(COVERAGE_LINK) -mexec-model=reactor $(MODULE_FLAGS) -Wl,--initial-memory=8388608,--strip-all \
	  $^ -o $@
build/coverage/%_test.wasm: build/coverage/tests/native/%_test.o $(call objects,coverage,$(CORE_SOURCES))
	@$(COVERAGE_LINK) $^ -o $@

.PHONY: coverage count-js forget-counts
coverage:
	@$(SETUP) wasi-libc llvm-cov
	@$(MAKE) $(IN_PARALLEL) count-js $(C_TESTS:%=count-%) || failed=1; \
	  npx --no-install c8 report --temp-directory $(COVERAGE_COUNTS)/v8 --all --src web \
	    --include 'web/**/*.js' --exclude web/core.generated.js \
	    --reporter lcovonly --reports-dir build/coverage && \
	  node tools/coverage/report.js && exit $${failed:-0}

forget-counts:
	@rm -rf $(COVERAGE_COUNTS) && mkdir -p $(COVERAGE_COUNTS)/v8

count-js: build/coverage/core.wasm build/wasi/core.generated.js forget-counts
	@export $(COUNTING) NODE_V8_COVERAGE=$(COVERAGE_COUNTS)/v8; \
	  $(call with_build,wasi) node --test --test-reporter=dot $(JS_TESTS)

count-%_test: build/coverage/%_test.wasm forget-counts
	@$(COUNTING) node --no-warnings tools/run-wasi.js $< >/dev/null
