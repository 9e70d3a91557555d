// The layout ops from C: the calls that are no row of the table, and integers beyond JavaScript's.
#include "layout/padding.h"
#include "tensors.h"

static void test_patterns_are_text(void) {
  sw_tensor *x = counting(SW_INTS(2, 4));
  sw_arguments arguments = SW_ARGUMENTS(
      {"self", .tensor = x}, {"pattern", .text = "a (b c) -> (c a) b"}, {"sizes", .text = "c=2"});
  CHECK_VALUES(MADE(sw_invoke, "rearrange", arguments), 0, 2, 4, 6, 1, 3, 5, 7);
  sw_rearrange_explanation e;
  OK(sw_explain_rearrange(x, "a (b c) -> (c a) b", "c = 2", &e));
  CHECK(!e.view.viewable && error_says("c and a would have to merge"));
  CHECK(e.part_count == 3 && strcmp(e.parts[e.view.axes[1]].name, "a") == 0);
  OK(sw_explain_rearrange(x, "a b -> b a", NULL, &e));
  CHECK(e.view.viewable && same_ints((sw_ints){e.view.strides, e.view.ndim}, SW_INTS(1, 4)));
  FAILS(ARGUMENT, sw_explain_rearrange(x, NULL, NULL, &e));
  FAILS(ARGUMENT, sw_explain_rearrange(x, "a b\xff -> b a", NULL, &e));
}

static void test_meshgrid_frees_what_it_made_when_it_fails(void) {
  sw_tensor *vectors[] = {VECTOR(1, 2), VECTOR(3, 4, 5)};
  sw_tensor_list grids = {0};
  sw_status status = SW_ERR_OUT_OF_MEMORY;
  for (int nth = 1; status == SW_ERR_OUT_OF_MEMORY; nth++) {
    CHECK(grids.items == NULL);
    sw_heap_fail_nth(nth);
    status = sw_meshgrid(vectors, 2, true, &grids);
    sw_heap_fail_nth(0);
  }
  OK(status);
  CHECK(grids.count == 2 && has_layout(grids.items[0], SW_INTS(3, 2), SW_INTS(0, 1), 0));
  CHECK_VALUES(grids.items[1], 3, 3, 4, 4, 5, 5);
  sw_release_list(grids);
  FAILS(ARGUMENT, sw_meshgrid((sw_tensor *[]){NULL}, 1, false, &grids));
  FAILS(ARGUMENT, sw_meshgrid(vectors, -1, false, &grids));
}

static sw_status with_ints(const char *op, sw_tensor *x, const char *name, sw_ints ints,
                           sw_tensor **out) {
  return sw_invoke(op, SW_ARGUMENTS({"self", .tensor = x}, {name, .ints = ints}), out);
}

static void test_extreme_integers(void) {
  sw_tensor *x = counting(SW_INTS(2, 3));
  // INT64_MAX leaves 1 when divided by 6.
  CHECK_VALUES(MADE(with_ints, "roll", x, "shifts", SW_INTS(INT64_MAX)), 5, 0, 1, 2, 3, 4);
  FAILS(ARGUMENT, with_ints("roll", x, "shifts", SW_INTS(INT64_MIN), NULL));
  FAILS(SHAPE, with_ints("pad", x, "pairs", SW_INTS(INT64_MIN, INT64_MAX), NULL));
  FAILS(SHAPE, with_ints("pad", x, "pairs", SW_INTS(INT64_MAX, INT64_MIN), NULL));
  FAILS(OUT_OF_MEMORY, with_ints("pad", x, "pairs", SW_INTS(INT64_MAX, INT64_MAX), NULL));
  CHECK_VALUES(MADE(sw_apply, "tril", &SW_TENSOR(x), 1, SW_INTS(INT64_MAX)), 0, 1, 2, 3, 4, 5);
  CHECK_VALUES(MADE(sw_apply, "tril", &SW_TENSOR(x), 1, SW_INTS(INT64_MIN)), 0, 0, 0, 0, 0, 0);
}

static void test_the_widest_margins_take_few_copies(void) {
  for (sw_pad_mode mode = SW_PAD_REFLECT; mode <= SW_PAD_CIRCULAR; mode++) {
    for (int64_t length = 1; length < 6; length++) {
      int64_t width = (INT64_MAX - length) / 2;
      sw_margin_plan plan;
      sw_plan_margins(mode, width, length, width, &plan);
      int64_t covered = 0;
      for (int i = 0; i < plan.count; i++) covered += plan.copies[i].count;
      CHECK(covered == 2 * width && plan.count < 70);
    }
  }
}

int main(void) {
  RUN_CLEAN(test_patterns_are_text);
  RUN_CLEAN(test_meshgrid_frees_what_it_made_when_it_fails);
  RUN_CLEAN(test_extreme_integers);
  RUN(test_the_widest_margins_take_few_copies);
  return 0;
}
