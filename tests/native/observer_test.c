// What an observer is told, through the public API.
#include "tensors.h"

enum { MOST_SLOTS = 16 };

typedef struct {
  int begun, ended, saves;
  sw_op_kind kind;
  sw_write_extent extent;
  int64_t slots[MOST_SLOTS];
  int slot_count;
  bool has_plan;
} notes;

static void keep_slots(notes *heard, sw_ints slots) {
  CHECK(slots.count <= MOST_SLOTS);
  heard->slot_count = slots.count;
  for (int i = 0; i < slots.count; i++) heard->slots[i] = slots.values[i];
}

static void began(void *context, const sw_call_report *call) {
  CHECK(strstr(call->text, call->op) == call->text);
  ((notes *)context)->begun++;
}

static void saved(void *context, const sw_saved_tensor *tensor) {
  CHECK(tensor->saved_version == 0);
  ((notes *)context)->saves++;
}

static void wrote(void *context, const sw_write_report *write) {
  ((notes *)context)->extent = write->extent;
  keep_slots(context, write->slots);
}

static void copied(void *context, const sw_copy_report *copy) {
  ((notes *)context)->has_plan = copy->plan != NULL;
  keep_slots(context, copy->source_slots);
}

static void ended(void *context, const sw_call_report *call, const sw_result_report *result) {
  (void)call;
  ((notes *)context)->ended++;
  ((notes *)context)->kind = result->kind;
}

static void listen(notes *heard) {
  *heard = (notes){0};
  sw_observe(&(sw_observer){began, saved, wrote, copied, ended, heard});
}

static bool has_slots(const notes *heard, sw_ints slots) {
  return same_ints((sw_ints){heard->slots, heard->slot_count}, slots);
}

static void reports_views_copies_and_refusals(void) {
  sw_tensor *x = counting(SW_INTS(2, 3));
  notes heard;
  listen(&heard);
  sw_tensor *back = MADE(sw_slice, x, "1, ::-1");
  CHECK(heard.kind == SW_KIND_VIEW);
  MADE(sw_unary, "clone", back);
  CHECK(heard.kind == SW_KIND_COPY && heard.has_plan && has_slots(&heard, SW_INTS(5, 4, 3)));
  FAILS(SHAPE, sw_view(x, SW_INTS(5), place()));
  CHECK(heard.kind == SW_KIND_REFUSED && error_says("view: "));
  sw_observe(NULL);
  sum_of(x);
  CHECK(heard.begun == 3 && heard.ended == 3);
}

static void reports_the_slots_that_a_mask_picks(void) {
  sw_tensor *x = counting(SW_INTS(6));
  sw_tensor *mask = MADE(sw_binary, "gt", x, SW_NUMBER(SW_INT(3)));
  const sw_operand operands[] = {SW_TENSOR(x), SW_TENSOR(mask), SW_NUMBER(SW_INT(0))};
  notes heard;
  listen(&heard);
  OK(sw_apply("maskedFill_", operands, 3, SW_NO_INTS, NULL));
  sw_observe(NULL);
  CHECK(heard.kind == SW_KIND_WRITE && heard.extent == SW_WROTE_SLOTS);
  CHECK(has_slots(&heard, SW_INTS(4, 5)));
  CHECK_VALUES(x, 0, 1, 2, 3, 0, 0);
}

static void reports_saves_and_allows_missing_callbacks(void) {
  sw_tensor *w = as_leaf(VECTOR(1, 2));
  notes heard = {0};
  sw_observe(&(sw_observer){.saved = saved, .context = &heard});
  MADE(sw_unary, "clone", MADE(sw_unary, "exp", w));
  sw_observe(NULL);
  CHECK(heard.saves == 1);
}

int main(void) {
  RUN_CLEAN(reports_views_copies_and_refusals);
  RUN_CLEAN(reports_the_slots_that_a_mask_picks);
  RUN_CLEAN(reports_saves_and_allows_missing_callbacks);
}
