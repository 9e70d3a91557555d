#include "apply/observer.h"

#include <string.h>

#include "apply/apply.h"
#include "apply/call_text.h"
#include "apply/shadow.h"
#include "base/error.h"
#include "base/heap.h"
#include "engine/copy.h"
#include "graph/conflict.h"

enum { UNOBSERVED = -1, TEXT_CAPACITY = 512, MESSAGE_CAPACITY = 2048 };

bool sw_observing;
int sw_observed_depth;
static sw_observer hooks;

// The outermost op that is running.
static struct {
  const char *name;
  int64_t first_new_storage;
  int64_t source_storage;  // that of its first operand
  bool copied;             // whether a copy has been reported for it
} current;

void sw_observe(const sw_observer *observer) {
  sw_observing = observer != NULL;
  hooks = observer ? *observer : (sw_observer){0};
}

// Between hide() and reveal(), ops are neither observed nor recorded.
typedef struct {
  sw_mode mode;
  int depth;
} hiding;

static hiding hide(void) {
  hiding before = {sw_suspend_mode(), sw_observed_depth};
  sw_observed_depth = UNOBSERVED;
  return before;
}

static void reveal(hiding before) {
  sw_observed_depth = before.depth;
  sw_restore_mode(before.mode);
}

// A handle for a report. It does not hold the storage.
static sw_tensor borrowed(const sw_array *array, const sw_layout *layout) {
  return (sw_tensor){.array = {array->storage, array->dtype, *layout}, .references = 1};
}

// ---- Copies ----

// `from` and `to` have one shape.
static void report_planned_copy(const sw_tensor *from, const sw_tensor *to) {
  int64_t bytes = sw_saturating_product(sw_layout_numel(sw_layout_of(to)), SW_MAX_ITEM_SIZE);
  if (!hooks.copied || bytes == SW_MAX_EXTENT) return;
  struct {
    sw_copy_visit visits[SW_MAX_REPORTED_MOVES];
    int64_t reads[SW_MAX_REPORTED_MOVES], writes[SW_MAX_REPORTED_MOVES];
  } *order = sw_heap_alloc(sizeof *order);
  sw_span source = {NULL, from->array.dtype, sw_layout_of(from)};
  sw_span destination = {NULL, to->array.dtype, sw_layout_of(to)};
  sw_copy_plan plan;
  sw_engine_plan_copy(destination, source, &plan);
  sw_copy_report report = {current.name, from, to, &plan, SW_NO_INTS, SW_NO_INTS};
  if (order) {
    int count =
        (int)sw_engine_copy_order(destination, source, order->visits, SW_MAX_REPORTED_MOVES);
    for (int i = 0; i < count; i++) {
      order->reads[i] = order->visits[i].source;
      order->writes[i] = order->visits[i].destination;
    }
    report.source_slots = (sw_ints){order->reads, count};
    report.destination_slots = (sw_ints){order->writes, count};
  }
  hooks.copied(hooks.context, &report);
  sw_heap_free(order);
  current.copied = true;
}

// Of the copies inside another op, only those of its own operand would mean anything to its caller.
static bool is_of_interest(const sw_array *source) {
  return sw_observed_depth == 1 || source->storage->id == current.source_storage;
}

static void report_fresh_copy(const sw_tensor *source, const sw_tensor *result) {
  if (source->array.storage == result->array.storage || !is_of_interest(&source->array)) return;
  // A reshape copies into the row-major form of its old shape.
  sw_tensor destination = borrowed(&result->array, sw_layout_of(result));
  if (!sw_same_ints(sw_shape_of(sw_layout_of(source)), sw_shape_of(sw_layout_of(result)))) {
    destination.array.layout = *sw_layout_of(source);
    sw_layout_make_row_major(&destination.array.layout);
  }
  report_planned_copy(source, &destination);
}

static void report_gather(const sw_call *call, const sw_tensor *result) {
  if (!hooks.copied) return;
  int64_t *slots = sw_heap_alloc(sizeof(int64_t[2][SW_MAX_REPORTED_MOVES]));
  sw_copy_report report = {
      .op = current.name, .source = call->operands[0].tensor, .destination = result};
  if (slots) {
    int64_t *writes = slots + SW_MAX_REPORTED_MOVES;
    hiding before = hide();
    int count = sw_find_gathered_slots(call, result, slots, writes, SW_MAX_REPORTED_MOVES);
    reveal(before);
    report.source_slots = (sw_ints){slots, count};
    report.destination_slots = (sw_ints){writes, count};
  }
  hooks.copied(hooks.context, &report);
  sw_heap_free(slots);
}

// ---- Writes and saves ----

// A storage that the running op made is still its own affair.
static bool is_visible(const sw_storage *storage) {
  return sw_observed_depth > 0 && storage->id < current.first_new_storage;
}

// Only a copy or a write by name can pass over elements; arithmetic in place reaches them all.
static bool may_select(const sw_op *op) {
  return (op->family == SW_FAMILY_WRITE || op->family == SW_FAMILY_COPY) &&
         !(op->flags & SW_OP_PLAIN_COPY);
}

sw_status sw_write_observed(const sw_call *call, const sw_outcome *outcome, sw_writer *write) {
  const sw_array *self = sw_input(call, 0);
  if (!is_visible(self->storage)) return write(call, outcome);
  sw_tensor destination = borrowed(self, &outcome->layout);
  sw_write_report report = {current.name, &destination, SW_WROTE_ALL, SW_NO_INTS};
  int64_t *slots = NULL;
  // This comes first, since the write may change its own mask or indices.
  if (hooks.wrote && may_select(call->op)) {
    hiding before = hide();
    bool known = sw_find_written_slots(call, &slots, &report.slots.count);
    reveal(before);
    report.extent = known ? SW_WROTE_SLOTS : SW_WROTE_UNKNOWN;
    report.slots.values = slots;
  }
  sw_status status = write(call, outcome);
  if (status == SW_OK && hooks.wrote) hooks.wrote(hooks.context, &report);
  sw_heap_free(slots);

  const sw_tensor *value = call->count > 1 ? call->operands[1].tensor : NULL;
  if (status == SW_OK && value && (call->op->flags & SW_OP_PLAIN_COPY) &&
      is_of_interest(&value->array)) {
    sw_tensor source = borrowed(&value->array, sw_layout_of(value));
    sw_layout_broadcast(sw_layout_of(value), sw_shape_of(&outcome->layout), &source.array.layout);
    report_planned_copy(&source, &destination);
  }
  return status;
}

void sw_report_saved(const sw_node *node) {
  for (int i = 0; i < node->slot_count && sw_observed_depth > 0 && hooks.saved; i++) {
    const sw_slot *slot = &node->slots[i];
    if (!slot->saved || !slot->value.storage) continue;
    sw_saved_tensor saved =
        sw_describe_saved(node->name, node->id, sw_slot_role(node, i), &slot->value, slot->version);
    // An op in place saves its result before it writes it.
    saved.modified_by = NULL;
    hooks.saved(hooks.context, &saved);
  }
}

// ---- Whole ops ----

// The observer may run ops that fail, so the failure that it is told of is raised anew after it.
static void report_end(const sw_call_report *call, const sw_result_report *result) {
  if (!hooks.ended) return;
  char detail[MESSAGE_CAPACITY];
  sw_saved_tensor conflict = *sw_last_conflict();
  if (result->status != SW_OK) {
    sw_error_blame("");
    SW_WRITE((&(sw_text){detail, sizeof detail, 0}), "{}", sw_last_error() + strlen(": "));
    sw_error_blame(call->op);
  }
  hiding before = hide();
  hooks.ended(hooks.context, call, result);
  reveal(before);
  if (result->status == SW_OK) return;
  sw_error_describe(SW_FORMAT("{}", (const char *)detail));
  sw_set_conflict(&conflict);
}

void sw_report_write(const char *op, const sw_array *destination, sw_write_extent extent) {
  bool is_alone = sw_observed_depth == 0;
  if (!sw_observing || !(is_alone || is_visible(destination->storage))) return;
  sw_tensor handle = borrowed(destination, &destination->layout);
  char text[TEXT_CAPACITY];
  SW_WRITE((&(sw_text){text, sizeof text, 0}), "{}(%0)", op);
  sw_call_report call = {op, text, &SW_TENSOR(&handle), 1, SW_NO_INTS};
  if (is_alone && hooks.began) hooks.began(hooks.context, &call);
  if (hooks.wrote) hooks.wrote(hooks.context, &(sw_write_report){op, &handle, extent, SW_NO_INTS});
  if (is_alone) report_end(&call, &(sw_result_report){.kind = SW_KIND_WRITE});
}

void sw_report_stepped_backward(sw_tensor *root) {
  if (!sw_observing || sw_observed_depth != 0) return;
  sw_call_report call = {"backward", "backward(%0)", &SW_TENSOR(root), 1, SW_NO_INTS};
  if (hooks.began) hooks.began(hooks.context, &call);
  report_end(&call, &(sw_result_report){.kind = SW_KIND_OTHER});
}

static sw_op_kind kind_of(const sw_call *call, const sw_tensor *result) {
  const sw_op *op = call->op;
  if (call->in_place || op->family == SW_FAMILY_WRITE) return SW_KIND_WRITE;
  // requiresGrad_ shares the flag, and has no second tensor to take the place of.
  if (!result)
    return (op->flags & SW_OP_REBINDS) && call->count > 1 ? SW_KIND_REBIND : SW_KIND_OTHER;
  if (result->array.storage->id < current.first_new_storage) return SW_KIND_VIEW;
  return op->family == SW_FAMILY_COPY ? SW_KIND_COPY : SW_KIND_NEW;
}

static sw_status run_at(int depth, const sw_call *call, sw_tensor **results) {
  int outer = sw_observed_depth;
  sw_observed_depth = depth;
  sw_outcome outcome;
  sw_status status =
      sw_recorder ? sw_recorder(call, results) : sw_apply_directly(call, &outcome, results);
  if (status == SW_OK && depth > 0 && results[0] && (call->op->flags & SW_OP_PLAIN_COPY)) {
    report_fresh_copy(call->operands[0].tensor, results[0]);
  }
  sw_observed_depth = outer;
  return status;
}

static sw_status run_outermost(const sw_call *call, sw_tensor **results) {
  char text[TEXT_CAPACITY];
  sw_write_call(&(sw_text){text, sizeof text, 0}, call, NULL);
  sw_call_report report = {sw_call_name(call), text, call->operands, call->count, call->ints};
  const sw_tensor *first = call->count > 0 ? call->operands[0].tensor : NULL;
  current.name = report.op;
  current.first_new_storage = sw_storage_next_id();
  current.source_storage = first ? first->array.storage->id : -1;
  current.copied = false;
  if (hooks.began) hooks.began(hooks.context, &report);

  sw_result_report result = {SW_KIND_REFUSED, run_at(1, call, results), results, 0};
  if (result.status == SW_OK) {
    result.kind = kind_of(call, results[0]);
    result.count = results[0] ? sw_result_count(call->op) : 0;
  }
  if (result.kind == SW_KIND_COPY && first && !current.copied) report_gather(call, results[0]);
  report_end(&report, &result);
  return result.status;
}

sw_status sw_apply_observed(const sw_call *call, sw_tensor **results) {
  // A trace only records. Its ops are reported when they are replayed.
  if (sw_recorder || sw_observed_depth < 0) return run_at(UNOBSERVED, call, results);
  if (sw_observed_depth > 0) return run_at(sw_observed_depth + 1, call, results);
  return run_outermost(call, results);
}
