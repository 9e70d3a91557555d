#include "trace/listing.h"

#include "apply/apply.h"
#include "apply/call_text.h"
#include "base/error.h"
#include "base/lookup.h"
#include "trace/replay.h"

enum { EXAMPLE_SIZES = 12, KIND_COLUMN = 44 };

void sw_write_spec(sw_text *text, const sw_array *place) {
  SW_WRITE(text, "{} [", sw_dtype_name(place->dtype));
  for (int d = 0; d < place->layout.ndim; d++) {
    int64_t size = place->layout.shape[d];
    SW_WRITE(text, size < 0 ? "{}null" : "{}{}", d > 0 ? ", " : "", size);
  }
  SW_WRITE(text, "]");
}

// Pads the line that began at `start`, and says what kind of line it is.
static void write_kind(sw_text *text, size_t start, const char *kind, sw_dtype dtype,
                       const sw_layout *layout) {
  do {
    SW_WRITE(text, " ");
  } while (text->length - start < KIND_COLUMN);
  SW_WRITE(text, "{} {} {} strides {} offset {}", kind, sw_dtype_name(dtype), sw_shape_of(layout),
           sw_strides_of(layout), layout->offset);
}

static bool stayed_in_cache(const sw_step *step) {
  return step->fused_until && step->stayed_in_cache;
}

static bool makes_storage(const sw_step *step) {
  return step->outcome.effect == SW_EFFECT_FRESH && step->call.op->family != SW_FAMILY_STATE &&
         !stayed_in_cache(step);
}

static int larger(int a, int b) { return a > b ? a : b; }

// `loop` counts the fused loops up to this step.
static void write_step(sw_text *text, const sw_step *step, int loop) {
  static const char *const kinds[] = {[SW_EFFECT_SAME] = "view ",
                                      [SW_EFFECT_VIEW] = "view ",
                                      [SW_EFFECT_DETACHED] = "view ",
                                      [SW_EFFECT_FRESH] = "copy ",
                                      [SW_EFFECT_WRITE] = "write"};
  const sw_call *call = &step->call;
  size_t start = text->length;
  SW_WRITE(text, "  ");
  for (int i = 0, count = sw_step_result_count(step); i < count; i++) {
    SW_WRITE(text, i + 1 < count ? "%{}, " : "%{} = ", step->result + i);
  }
  sw_write_call(text, call, step->sources);
  const sw_outcome *outcome = &step->outcome;
  bool state = call->op->family == SW_FAMILY_STATE;
  const char *kind = stayed_in_cache(step) ? "cache" : kinds[outcome->effect];
  if (step->storage_id) {
    write_kind(text, start, state ? "state" : kind, outcome->dtype, &outcome->layout);
  }
  if (makes_storage(step)) SW_WRITE(text, ", {} bytes", step->storage_bytes);
  if (step->fused_until) SW_WRITE(text, ", fused in loop {}", loop);
  SW_WRITE(text, step->no_grad ? ", noGrad\n" : "\n");
}

// What the listing works out about each step.
typedef struct {
  int last_use;   // of any value on the storage that it made
  int64_t freed;  // the bytes whose last use it is
} lifetime;

static sw_status find_last_uses(const sw_program *program, lifetime *lifetimes) {
  sw_lookup makers = {0};  // by the id of the storage
  sw_status status = SW_OK;
  for (int s = 0; s < program->steps.count && status == SW_OK; s++) {
    const sw_step *step = sw_step_at(program, s);
    lifetimes[s].last_use = s;
    if (makes_storage(step)) status = sw_lookup_add(&makers, (uint64_t)step->storage_id, s);
    int maker = sw_lookup_find(&makers, (uint64_t)step->storage_id);
    if (maker < 0 || step->result == SW_NO_VALUE) continue;
    int last = program->last_use[step->result];
    if (last > lifetimes[maker].last_use) lifetimes[maker].last_use = last;
  }
  sw_heap_free(makers.slots);
  return status;
}

// The most bytes that the steps' own storages hold at once. `lifetimes` has a place for each step,
// and one more for the end.
static int64_t peak_bytes(const sw_program *program, lifetime *lifetimes) {
  int64_t live = 0;
  for (int i = 0; i < program->input_count; i++) {
    const sw_array *place = &sw_port_at(program, i)->place;
    if (sw_port_at(program, i)->copied)
      live = sw_saturate(live + sw_saturating_product(sw_magnitude(sw_layout_numel(&place->layout)),
                                                      sw_item_size(place->dtype)));
  }
  int64_t peak = live;
  int fused_until = 0;
  for (int s = 0; s < program->steps.count; s++) {
    const sw_step *step = sw_step_at(program, s);
    if (makes_storage(step)) {
      lifetime *last = &lifetimes[lifetimes[s].last_use];
      last->freed = sw_saturate(last->freed + step->storage_bytes);
      live = sw_saturate(live + step->storage_bytes);
    }
    if (live > peak) peak = live;
    // A fused loop holds on to all that it reads until it has run.
    fused_until = larger(fused_until, step->fused_until);
    if (s + 1 < fused_until) {
      lifetimes[s + 1].freed = sw_saturate(lifetimes[s + 1].freed + lifetimes[s].freed);
    } else {
      live -= lifetimes[s].freed;
    }
  }
  return peak;
}

// `shown` is the recording of `program`, which for a loaded one was made just for the listing.
static void write_program(sw_text *text, const sw_program *program, const sw_program *shown,
                          int64_t peak) {
  SW_WRITE(text, "program(");
  for (int i = 0; i < program->input_count; i++) {
    SW_WRITE(text, "{}%{}: ", i > 0 ? ", " : "", i);
    sw_write_spec(text, &sw_port_at(program, i)->place);
  }
  SW_WRITE(text, ")\n");
  for (int value = 0; value < sw_first_result(shown); value++) {
    bool is_port = value < shown->ports.count;
    const sw_array *place = is_port ? &sw_port_at(shown, value)->place
                                    : &sw_held_at(shown, value - shown->ports.count)->array;
    bool copied = is_port && sw_port_at(shown, value)->copied;
    size_t start = text->length;
    SW_WRITE(text, "  %{} = {}", value,
             value < shown->input_count ? "input" : (is_port ? "captured" : "constant"));
    write_kind(text, start, copied ? "copy " : "     ", place->dtype, &place->layout);
    SW_WRITE(text, "\n");
  }
  for (int s = 0, loops = 0, fused_until = 0; s < shown->steps.count; s++) {
    const sw_step *step = sw_step_at(shown, s);
    loops += step->fused_until > fused_until;
    fused_until = larger(fused_until, step->fused_until);
    write_step(text, step, loops);
  }
  SW_WRITE(text, "  return");
  for (int i = 0; i < shown->outputs.count; i++) {
    SW_WRITE(text, "{} %{}", i > 0 ? "," : "", *sw_output_at(shown, i));
  }
  SW_WRITE(text, "\npeak: {} bytes, beside inputs, constants and what autograd saves", peak);
}

static sw_status make_example(const sw_port *port, int64_t free_size, sw_tensor **out) {
  sw_layout layout = port->place.layout;
  for (int d = 0; d < layout.ndim; d++) {
    if (layout.shape[d] < 0) layout.shape[d] = free_size;
  }
  if (port->pin != SW_PIN_EXACT)
    return sw_placeholder(sw_shape_of(&layout), port->place.dtype, SW_CPU, out);
  SW_TRY(
      sw_placeholder(SW_INTS(sw_layout_reach(&layout).high + 1), port->place.dtype, SW_CPU, out));
  (*out)->array.layout = layout;
  return SW_OK;
}

// A loaded program has no layouts until it runs, so this records it running on meta inputs.
static sw_status record_example(sw_program *program, int64_t free_size, sw_program **out) {
  int count = program->input_count;
  sw_tensor **inputs = sw_heap_alloc_zeroed((uint64_t)count * sizeof(sw_tensor *));
  if (!inputs) return SW_ERR_OUT_OF_MEMORY;
  sw_status status = SW_OK;
  for (int i = 0; i < count && status == SW_OK; i++) {
    status = make_example(sw_port_at(program, i), free_size, &inputs[i]);
  }
  if (status == SW_OK) status = sw_program_specialise(program, inputs, out);
  sw_release_list((sw_tensor_list){inputs, count});
  return status;
}

static sw_status list(const sw_program *program, const sw_program *shown, sw_bytes *out) {
  lifetime *lifetimes =
      sw_heap_alloc_zeroed(((uint64_t)shown->steps.count + 1) * sizeof *lifetimes);
  if (!lifetimes) return SW_ERR_OUT_OF_MEMORY;
  sw_status status = find_last_uses(shown, lifetimes);
  int64_t peak = status == SW_OK ? peak_bytes(shown, lifetimes) : 0;
  sw_heap_free(lifetimes);
  SW_TRY(status);
  sw_text measured = {NULL, 0, 0};
  write_program(&measured, program, shown, peak);
  sw_text text = {sw_heap_alloc((uint64_t)measured.length + 1), measured.length + 1, 0};
  if (!text.data) return SW_ERR_OUT_OF_MEMORY;
  write_program(&text, program, shown, peak);
  *out = (sw_bytes){(uint8_t *)text.data, text.length};
  return SW_OK;
}

sw_status sw_program_describe(sw_program *program, sw_bytes *out) {
  if (!program->loaded) return sw_blame("toString", list(program, program, out));
  // Small sizes read best; the later ones are for programs that need a large or divisible one.
  static const int64_t sizes[EXAMPLE_SIZES] = {2, 3, 4, 6, 8, 12, 16, 64, 1, 1024, 5040, 65536};
  sw_program *shown = NULL;
  sw_status status = SW_ERR_SHAPE;
  program->references++;  // a custom op may release it
  for (int i = 0; i < EXAMPLE_SIZES && status != SW_OK && status != SW_ERR_OUT_OF_MEMORY; i++) {
    status = record_example(program, sizes[i], &shown);
  }
  if (status == SW_OK) status = list(program, shown, out);
  sw_program_release(shown);
  sw_program_release(program);
  return sw_blame("toString", status);
}
