// Rolling: elements that leave one end of a dim come back in at the other.
#include "base/error.h"
#include "engine/copy.h"
#include "layout/reshape.h"
#include "ops/gradient.h"
#include "ops/rules.h"
#include "ops/table.h"

static sw_status infer_roll(const sw_call *call, sw_outcome *outcome) {
  const sw_layout *input = &sw_input(call, 0)->layout;
  sw_ints shifts = sw_ints_argument(call, "shifts");
  sw_ints dims = sw_ints_argument(call, "dims");
  if (shifts.count != (dims.count > 0 ? dims.count : 1)) {
    return SW_FAIL(SW_ERR_ARGUMENT,
                   "shifts {} do not go with dims {}; give one shift for each dim, or one shift "
                   "alone to roll the flattened elements",
                   shifts, dims);
  }
  for (int i = 0; i < shifts.count; i++) {
    if (shifts.values[i] != INT64_MIN) continue;
    return SW_FAIL(SW_ERR_ARGUMENT, "a shift of {} has no opposite in 64 bits; use a smaller one",
                   INT64_MIN);
  }
  for (int i = 0, dim; i < dims.count; i++) SW_TRY(sw_wrap_dim(dims.values[i], input->ndim, &dim));
  sw_layout_assign(&outcome->layout, input);
  sw_layout_make_row_major(&outcome->layout);
  return SW_OK;
}

// The sum of two shifts of a dim that is not empty, from 0 up to below its size, as `total` is.
static int64_t add_shift(int64_t total, int64_t shift, int64_t size) {
  int64_t rest = shift % size;
  if (rest > 0) rest -= size;
  return total + rest < 0 ? total + rest + size : total + rest;
}

// A shift cuts a dim in two pieces, which change places. `to` and `from` are narrowed to the pieces
// of each dim from `dim` on in turn, and every block that results is one copy.
static void copy_blocks(sw_span to, sw_span from, const int64_t *shifts, int dim) {
  while (dim < to.layout->ndim && shifts[dim] == 0) dim++;
  if (dim == to.layout->ndim) {
    sw_engine_copy(to, from);
    return;
  }
  int64_t shift = shifts[dim];
  int64_t rest = to.layout->shape[dim] - shift;
  for (int wraps = 0; wraps < 2; wraps++) {
    sw_layout target = *to.layout;
    sw_layout source = *from.layout;
    target.offset = source.offset = 0;
    sw_layout_take(&target, dim, wraps ? 0 : shift, wraps ? shift : rest, 1);
    sw_layout_take(&source, dim, wraps ? rest : 0, wraps ? shift : rest, 1);
    copy_blocks(sw_subspan(to, &target), sw_subspan(from, &source), shifts, dim + 1);
  }
}

static bool rolls_flattened(const sw_call *call) {
  return sw_ints_argument(call, "dims").count == 0 || sw_input(call, 0)->layout.ndim == 0;
}

// Whether strides can show the elements as a vector, and if so that vector.
static bool flattens(const sw_layout *layout, sw_layout *vector) {
  int conflict[2];
  *vector = (sw_layout){.ndim = 1, .shape = {sw_layout_numel(layout)}};
  return sw_layout_find_strides(layout, vector, conflict);
}

// An input that must be flattened, and cannot be as a view, passes through a row-major copy.
static sw_status prepare_roll(const sw_call *call, const sw_outcome *outcome, void **block) {
  sw_layout vector;
  if (!rolls_flattened(call) || flattens(&sw_input(call, 0)->layout, &vector)) return SW_OK;
  *block = sw_heap_alloc((uint64_t)vector.shape[0] * (uint64_t)sw_item_size(outcome->dtype));
  return *block ? SW_OK : SW_ERR_OUT_OF_MEMORY;
}

static void run_roll(const sw_call *call, const sw_outcome *outcome, sw_span out) {
  sw_span in = sw_array_span(sw_input(call, 0));
  sw_ints shifts = sw_ints_argument(call, "shifts");
  sw_ints dims = sw_ints_argument(call, "dims");
  int64_t totals[SW_MAX_RANK] = {0};
  sw_layout vectors[2];
  if (rolls_flattened(call)) {
    if (call->prepared) {
      sw_span dense = {call->prepared, in.dtype, &outcome->layout};
      sw_engine_copy(dense, in);
      in = dense;
    }
    flattens(in.layout, &vectors[0]);
    flattens(out.layout, &vectors[1]);
    in.layout = &vectors[0];
    out.layout = &vectors[1];
  }
  for (int i = 0; i < shifts.count; i++) {
    int ndim = out.layout->ndim;
    int dim = dims.count > 0 ? (int)(dims.values[i] + ndim) % ndim : 0;
    totals[dim] = add_shift(totals[dim], shifts.values[i], out.layout->shape[dim]);
  }
  copy_blocks(out, in, totals, 0);
}

static sw_tensor *roll_gradient(sw_builder *b, int operand) {
  (void)operand;
  sw_ints shifts = sw_ints_argument(b->call, "shifts");
  int64_t back[SW_MAX_INTS];
  for (int i = 0; i < shifts.count; i++) back[i] = -shifts.values[i];
  return sw_build_by_name(
      b, "roll",
      SW_ARGUMENTS({"self", .tensor = b->grad}, {"shifts", .ints = {back, shifts.count}},
                   {"dims", .ints = sw_ints_argument(b->call, "dims")}));
}

const sw_op sw_roll_ops[] = {
    {"roll",
     .parameters = SW_METHOD(SW_PARAMETER(INT, "shifts", .list = true),
                             SW_PARAMETER(INT, "dims", .list = true, .optional = true)),
     .family = SW_FAMILY_COPY, .infer = infer_roll, .prepare = prepare_roll, .run = run_roll,
     .gradient = roll_gradient},
    {0},
};
