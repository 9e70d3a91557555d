// The observer that hands each report to JavaScript. Tensors and strings cross by their addresses.
#include "apply/parameters.h"
#include "autograd/originals.h"
#include "base/heap.h"
#include "ops/table.h"
#include "wasm/boundary.h"

// `json` is an array, whose first entry names the report. It lies in the scratch bytes.
void SW_IMPORT(report)(const char *json);

static sw_text scratch_text(void) { return (sw_text){sw_scratch.bytes, SW_SCRATCH_BYTES, 0}; }

static void write_address(sw_text *text, sw_ints list) {
  SW_WRITE(text, ",[{},{}]", (uintptr_t)list.values, list.count);
}

// Each argument that is integers or text, as its name, its type and its integers.
static void write_arguments(sw_text *text, const sw_call_report *report) {
  sw_call call = {.operands = report->operands, .count = report->count, .ints = report->ints};
  if (!sw_find_op(report->op, &call)) return;
  for (const sw_parameter *p = call.op->parameters; p->name; p++) {
    bool is_text = p->type >= SW_PARAMETER_TEXT;
    if (!is_text && p->type != SW_PARAMETER_INT) continue;
    const char *form = is_text ? "text" : (p->list ? "list" : "one");
    SW_WRITE(text, ",[\"{}\",\"{}\",{}]", p->name, form, sw_ints_of(&call, p));
  }
}

static void began(void *context, const sw_call_report *call) {
  (void)context;
  sw_text text = scratch_text();
  SW_WRITE(&text, "[\"began\",{},{},{},{}", (uintptr_t)call->op, (uintptr_t)call->text,
           (uintptr_t)call->operands, call->count);
  write_arguments(&text, call);
  SW_WRITE(&text, "]");
  host_report(text.data);
}

static void saved(void *context, const sw_saved_tensor *s) {
  (void)context;
  sw_text text = scratch_text();
  SW_WRITE(&text, "[\"saved\",{},{\"nodeId\":{},\"role\":\"{}\",\"storageId\":{},\"version\":{},",
           (uintptr_t)s->op, s->node_id, s->role, s->storage_id, s->saved_version);
  SW_WRITE(&text, "\"dtype\":\"{}\",\"shape\":{},\"strides\":{},\"offset\":{}}]",
           sw_dtype_name(s->dtype), s->shape, s->strides, s->offset);
  host_report(text.data);
}

static void wrote(void *context, const sw_write_report *write) {
  (void)context;
  sw_text text = scratch_text();
  SW_WRITE(&text, "[\"wrote\",{},{}", (uintptr_t)write->destination, write->extent);
  write_address(&text, write->slots);
  SW_WRITE(&text, "]");
  host_report(text.data);
}

static void copied(void *context, const sw_copy_report *copy) {
  (void)context;
  sw_text text = scratch_text();
  SW_WRITE(&text, "[\"copied\",{},{}", (uintptr_t)copy->source, (uintptr_t)copy->destination);
  write_address(&text, copy->source_slots);
  write_address(&text, copy->destination_slots);
  SW_WRITE(&text, copy->plan ? "," : ",null");
  if (copy->plan) sw_write_plan_json(&text, copy->plan);
  SW_WRITE(&text, "]");
  host_report(text.data);
}

static void ended(void *context, const sw_call_report *call, const sw_result_report *result) {
  (void)context;
  (void)call;
  if (result->status != SW_OK) sw_failure(result->status);
  sw_text text = scratch_text();
  SW_WRITE(&text, "[\"ended\",{}", result->kind);
  for (int i = 0; i < result->count; i++) SW_WRITE(&text, ",{}", (uintptr_t)result->results[i]);
  SW_WRITE(&text, "]");
  host_report(text.data);
}

void SW_EXPORT(observe)(bool on) {
  sw_observe(on ? &(sw_observer){began, saved, wrote, copied, ended, NULL} : NULL);
}

// The handle of an operand in a report, or NULL for a number.
sw_tensor *SW_EXPORT(operand_tensor)(const sw_operand *operands, int index) {
  return operands[index].tensor;
}

// Like a report, it puts no question to a trace that is recording.
void SW_EXPORT(describe_placement)(const sw_tensor *tensor) {
  const sw_storage *storage = tensor->array.storage;
  const sw_layout *layout = sw_layout_of(tensor);
  sw_text text = scratch_text();
  SW_WRITE(&text, "[{\"dtype\":\"{}\",\"shape\":{},\"strides\":{},\"offset\":{},\"device\":\"{}\",",
           sw_dtype_name(tensor->array.dtype), sw_shape_of(layout), sw_strides_of(layout),
           layout->offset, sw_device_name(storage->device));
  SW_WRITE(&text, "\"storageId\":{},\"storageBytes\":{},\"version\":{}},{},{},{},{}]", storage->id,
           storage->nbytes, storage->version, (uintptr_t)storage->data,
           sw_layout_is_contiguous(layout), sw_is_tracked(tensor),
           (uintptr_t)sw_tensor_maker(tensor));
  host_emit(text.data);
}

// The scratch integers hold a storage id, a version and a handle for each original.
uintptr_t SW_EXPORT(grad_from_originals)(sw_tensor *tensor, sw_tensor *gradient, sw_tensor *leaf,
                                         int count) {
  sw_original *originals = sw_heap_alloc(((uint64_t)count + 1) * sizeof *originals);
  if (!originals) return sw_failure(SW_ERR_OUT_OF_MEMORY);
  const double *given = sw_scratch.ints;
  for (int i = 0; i < count; i++, given += 3) {
    originals[i] =
        (sw_original){(int64_t)given[0], (int64_t)given[1], (sw_tensor *)(intptr_t)given[2]};
  }
  sw_tensor *result = NULL;
  sw_status status = sw_grad_from_originals(tensor, gradient, leaf, originals, count, &result);
  sw_heap_free(originals);
  return sw_answer(status, result);
}
