# libFuzzer targets, under ASan and UBSan. To repeat a finding: build/sanitized/NAME_fuzz FILE
FUZZ_SECONDS ?= 300
FUZZ_TARGETS := $(patsubst tests/fuzz/%_fuzz.c,%,$(wildcard tests/fuzz/*_fuzz.c))
FUZZ_CORE := $(call objects,sanitized,$(CORE_SOURCES))
FUZZ_SUPPORT := $(call objects,sanitized,$(wildcard tests/fuzz/*/*.c))
# The entropic schedule would spend a third of the time on its own books.
FUZZ_FLAGS = -max_len=2048 -timeout=20 -entropic=0 -verbosity=0 -print_funcs=0 -print_final_stats=1 \
  -artifact_prefix=build/fuzz/$*-

# The C tests link these objects too. Tracing comparisons would slow the loops over elements.
$(FUZZ_CORE): tools/fuzz.mk
$(FUZZ_CORE): SANITIZE += -fsanitize=fuzzer-no-link \
  $(if $(filter src/engine/% src/kernels/%,$<),-fno-sanitize-coverage=trace-cmp)
-include $(FUZZ_SUPPORT:.o=.d)

build/sanitized/%_fuzz: build/sanitized/tests/fuzz/%_fuzz.o $(FUZZ_SUPPORT) $(FUZZ_CORE)
	@$(CLANG) $(SANITIZE) -fsanitize=fuzzer $^ -lm -o $@
build/sanitized/write_seeds: build/sanitized/tests/fuzz/write_seeds.o $(FUZZ_CORE)
	@$(CLANG) $(SANITIZE) $^ -lm -o $@
# make keeps the folder of a recipe that failed, and would take a part of the seeds for all.
build/fuzz/seeds: build/sanitized/write_seeds
	@rm -rf $@ && mkdir -p $(FUZZ_TARGETS:%=$@/%) && $< $@ || { rm -rf $@; exit 1; }

.PHONY: fuzz test-fuzz
# Each run goes on from the corpus that the last one left.
fuzz: $(FUZZ_TARGETS:%=fuzz-%)
fuzz-%: build/sanitized/%_fuzz build/fuzz/seeds
	@mkdir -p build/fuzz/corpus/$*
	$< $(FUZZ_FLAGS) -max_total_time=$(FUZZ_SECONDS) build/fuzz/corpus/$* build/fuzz/seeds/$*

# A fixed number of inputs from a fixed seed. Only a failure shows its log.
test-fuzz: $(FUZZ_TARGETS:%=test-fuzz-%)
	@echo "$@: $(words $^) fuzzers found nothing"
test-fuzz-%: build/sanitized/%_fuzz build/fuzz/seeds
	@rm -rf build/fuzz/short/$* && mkdir -p build/fuzz/short/$*
	@$< $(FUZZ_FLAGS) -seed=1 -runs=$(if $(filter calls gradients replay,$*),1500,20000) \
	  build/fuzz/short/$* build/fuzz/seeds/$* 2>build/fuzz/$*.log || { cat build/fuzz/$*.log; exit 1; }
