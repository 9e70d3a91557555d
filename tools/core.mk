# Builds the C core three ways: Emscripten (shipped), clang with wasi-libc, and natively.
EMCC ?= emcc
CLANG ?= clang

CORE_SOURCES := $(sort $(filter-out src/wasm/%,$(wildcard src/*/*.c)))
WASM_SOURCES := $(CORE_SOURCES) $(sort $(wildcard src/wasm/*.c))
C_TESTS := $(basename $(notdir $(wildcard tests/native/*_test.c)))

# Contraction is off so that every build rounds alike.
C_FLAGS := -std=c11 -Wall -Wextra -Werror -ffp-contract=off -fno-math-errno -Iinclude -Isrc
WASM_FEATURES := -msimd128 -mbulk-memory -mnontrapping-fptoint -msign-ext -mmutable-globals
WASI := $(shell CLANG="$(CLANG)" sh tools/wasi-target.sh) $(WASM_FEATURES)
SANITIZE := -O1 -gline-tables-only -fsanitize=address,undefined -fno-sanitize-recover=all
# Loops over elements say themselves what to inline and unroll, so -O2 would only add size.
OPTIMIZE := -Os
# Emscripten 3 turns inlining off at -Os, which costs a small op a third of its time.
INLINING := -sINLINING_LIMIT=0

# $(call objects,BUILD,SOURCES)
objects = $(patsubst %.c,build/$(1)/%.o,$(2))

# $(call compile_rule,BUILD,COMMAND)
define compile_rule
build/$(1)/%.o: %.c tools/core.mk
	@mkdir -p $$(@D)
	@$(2) $$(C_FLAGS) -MMD -MP -c $$< -o $$@
endef
$(eval $(call compile_rule,emscripten,$$(EMCC) $$(WASM_FEATURES) $$(OPTIMIZE) $$(INLINING)))
$(eval $(call compile_rule,wasi,$$(CLANG) $$(WASI) $$(OPTIMIZE)))
$(eval $(call compile_rule,sanitized,$$(CLANG) $$(SANITIZE)))
-include $(wildcard build/*/src/*/*.d build/*/tests/*/*.d)

# Each C test runs natively under ASan and UBSan, and as wasm on the real SIMD instructions.
build/sanitized/%_test: build/sanitized/tests/native/%_test.o $(call objects,sanitized,$(CORE_SOURCES))
	@$(CLANG) $(SANITIZE) $^ -lm -o $@
build/wasi/%_test.wasm: build/wasi/tests/native/%_test.o $(call objects,wasi,$(CORE_SOURCES))
	@$(CLANG) $(WASI) -Wl,--stack-first,-z,stack-size=1048576 $^ -o $@

.PHONY: test-c
test-c: $(C_TESTS:%=run-%)
	@echo "$@: $(words $^) programs passed, natively and as wasm"
run-%: build/sanitized/% build/wasi/%.wasm
	@$(call quietly,build/sanitized/$*)
	@$(call quietly,node --no-warnings tools/run-wasi.js build/wasi/$*.wasm)

# Changes when a source file comes or goes, so that what was linked from the old list is stale.
build/sources: FORCE
	@mkdir -p $(@D) && echo $(WASM_SOURCES) | cmp -s - $@ || echo $(WASM_SOURCES) >$@
.PHONY: FORCE

# The stack comes first, so that an overflow traps instead of reaching the static data.
STACK_BYTES := 1048576
# The glue resets the stack pointer after an exception from the engine.
MODULE_FLAGS := -Wl,--stack-first,--export=__stack_pointer
build/emscripten/core.wasm: $(call objects,emscripten,$(WASM_SOURCES)) build/sources
	@$(EMCC) $(OPTIMIZE) $(WASM_FEATURES) --no-entry -sSTANDALONE_WASM -sALLOW_MEMORY_GROWTH \
	  -sINITIAL_MEMORY=8MB -sMAXIMUM_MEMORY=4GB -sTOTAL_STACK=$(STACK_BYTES) $(MODULE_FLAGS) \
	  -sERROR_ON_UNDEFINED_SYMBOLS=0 -sWARN_ON_UNDEFINED_SYMBOLS=0 $(filter %.o,$^) -o $@
build/wasi/core.wasm: $(call objects,wasi,$(WASM_SOURCES)) build/sources
	@$(CLANG) $(WASI) -mexec-model=reactor $(MODULE_FLAGS) -Wl,-z,stack-size=$(STACK_BYTES) \
	  -Wl,--initial-memory=8388608,--max-memory=4294967296,--strip-all $(filter %.o,$^) -o $@
build/%/core.generated.js: build/%/core.wasm tools/embed-wasm.js
	@node tools/embed-wasm.js $< $@

# Refreshes the module that the package ships.
.PHONY: wasm
wasm: build/emscripten/core.generated.js
	@cp $< web/core.generated.js
