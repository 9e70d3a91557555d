# Builds the C core three ways: Emscripten (shipped), clang with wasi-libc, and natively.
EMCC ?= emcc
CLANG ?= clang

CORE_SOURCES := $(sort $(filter-out src/wasm/%,$(wildcard src/*/*.c)))
WASM_SOURCES := $(CORE_SOURCES) $(sort $(wildcard src/wasm/*.c))
C_TESTS := $(basename $(notdir $(wildcard tests/native/*_test.c)))

# Contraction is off so that every build rounds alike.
C_FLAGS := -std=c11 -Wall -Wextra -Werror -ffp-contract=off -fno-math-errno -Iinclude -Isrc
WASM_FEATURES := -msimd128 -mbulk-memory -mnontrapping-fptoint -msign-ext
WASI := --target=wasm32-wasi $(WASM_FEATURES)
SANITIZE := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all
# Loops over elements are built for speed, and the rest for size.
OPTIMIZE = $(if $(filter src/engine/% src/kernels/%,$<),-O3,-Os)

# $(call objects,BUILD,SOURCES)
objects = $(patsubst %.c,build/$(1)/%.o,$(2))

# $(call compile_rule,BUILD,COMMAND)
define compile_rule
build/$(1)/%.o: %.c tools/core.mk
	@mkdir -p $$(@D)
	@$(2) $$(C_FLAGS) -MMD -c $$< -o $$@
endef
$(eval $(call compile_rule,emscripten,$$(EMCC) $$(WASM_FEATURES) $$(OPTIMIZE)))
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
run-%: build/sanitized/% build/wasi/%.wasm
	build/sanitized/$*
	node --no-warnings tools/run-wasi.js build/wasi/$*.wasm
