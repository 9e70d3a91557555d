// Padding. The input is copied into the middle of the result, and then each dim's margins are
// filled from what is there already, so that the corners come out right.
#include "base/error.h"
#include "engine/copy.h"
#include "layout/padding.h"
#include "ops/gradient.h"
#include "ops/rules.h"
#include "ops/table.h"

// In the order of sw_pad_mode.
#define MODES "constant reflect replicate circular"

// One dim of a call. A negative width crops the input.
typedef struct {
  int64_t skipped;  // elements cropped from its start
  int64_t before, length, after;
} padded_dim;

static int64_t positive_part(int64_t value) { return value > 0 ? value : 0; }
static int64_t negative_part(int64_t value) { return value < 0 ? -value : 0; }

// The two widths of a dim, which are 0 for one before those that are listed.
static const int64_t *widths_of(sw_ints pairs, const sw_layout *input, int dim) {
  static const int64_t none[2];
  int at = pairs.count - 2 * (input->ndim - dim);
  return at >= 0 ? pairs.values + at : none;
}

static padded_dim padded(sw_ints pairs, const sw_layout *input, int dim) {
  const int64_t *widths = widths_of(pairs, input, dim);
  int64_t skipped = negative_part(widths[0]);
  return (padded_dim){skipped, positive_part(widths[0]),
                      input->shape[dim] - skipped - negative_part(widths[1]),
                      positive_part(widths[1])};
}

static sw_pad_mode mode_of(const sw_call *call) {
  return (sw_pad_mode)sw_int_argument(call, "mode");
}

static sw_status infer_size(const sw_call *call, int dim, int64_t *out) {
  const sw_layout *input = &sw_input(call, 0)->layout;
  sw_ints pairs = sw_ints_argument(call, "pairs");
  sw_ints widths = {widths_of(pairs, input, dim), 2};
  int64_t size = input->shape[dim];
  if (widths.values[0] < -size || widths.values[1] < negative_part(widths.values[0]) - size) {
    return SW_FAIL(SW_ERR_SHAPE, "widths {} crop more than dim {} of shape {} has; crop less",
                   widths, dim, sw_shape_of(input));
  }
  padded_dim p = padded(pairs, input, dim);
  if (p.before > INT64_MAX - p.length || p.after > INT64_MAX - p.length - p.before) {
    return SW_FAIL(SW_ERR_OUT_OF_MEMORY, "dim {} would be longer than 64 bits can count; pad less",
                   dim);
  }
  int64_t margins = p.before + p.after;
  *out = p.length + margins;
  if (mode_of(call) == SW_PAD_CONSTANT || margins == 0) return SW_OK;
  if (p.length == 0) {
    return SW_FAIL(SW_ERR_SHAPE,
                   "with widths {}, dim {} of shape {} has no element to pad with; use the mode "
                   "\"constant\"",
                   widths, dim, sw_shape_of(input));
  }
  if (mode_of(call) == SW_PAD_REFLECT && p.length < size && margins >= p.length) {
    return SW_FAIL(SW_ERR_SHAPE,
                   "widths {} would reflect elements that they crop from dim {} of shape {}; crop "
                   "with slice(), before or after",
                   widths, dim, sw_shape_of(input));
  }
  return SW_OK;
}

static const sw_operand *value_of(const sw_call *call) {
  return &call->operands[sw_operand_index(call, "value")];
}

static sw_status infer_pad(const sw_call *call, sw_outcome *outcome) {
  const sw_layout *input = &sw_input(call, 0)->layout;
  int pair_count = sw_ints_argument(call, "pairs").count / 2;
  if (pair_count > input->ndim) {
    return SW_FAIL(
        SW_ERR_SHAPE,
        "shape {} has no {} dims to pad; give one [before, after] for each of its last dims",
        sw_shape_of(input), pair_count);
  }
  const sw_scalar *value = &value_of(call)->number;
  if (mode_of(call) != SW_PAD_CONSTANT && sw_scalar_real(value) != 0) {
    return SW_FAIL(
        SW_ERR_ARGUMENT,
        "only the mode \"constant\" pads with a value, here {}; leave out one of the two", value);
  }
  SW_TRY(sw_scalar_check_fits(value, outcome->dtype));
  int64_t shape[SW_MAX_RANK];
  for (int d = 0; d < input->ndim; d++) SW_TRY(infer_size(call, d, &shape[d]));
  SW_TRY(
      sw_layout_set_shape(&outcome->layout, (sw_ints){shape, input->ndim}, SW_ERR_OUT_OF_MEMORY));
  sw_layout_make_row_major(&outcome->layout);
  return SW_OK;
}

// `count` positions along one dim of `region`, as a span whose layout is kept in `space`.
static sw_span stretch(sw_span out, const sw_layout *region, int dim, int64_t start, int64_t count,
                       int step, sw_layout *space) {
  sw_layout_assign(space, region);
  sw_layout_take(space, dim, start, count, step);
  return sw_subspan(out, space);
}

// `region` has the whole of `dim`, and of the other dims what is filled so far.
static void fill_margins(const sw_call *call, sw_span out, const sw_layout *region, int dim,
                         padded_dim p) {
  sw_layout to;
  sw_layout from;
  if (mode_of(call) == SW_PAD_CONSTANT) {
    sw_copy_operand(stretch(out, region, dim, 0, p.before, 1, &to), value_of(call));
    if (p.after == 0) return;
    sw_copy_operand(stretch(out, region, dim, p.before + p.length, p.after, 1, &to),
                    value_of(call));
    return;
  }
  sw_margin_plan plan;
  sw_plan_margins(mode_of(call), p.before, p.length, p.after, &plan);
  for (const sw_margin_copy *c = plan.copies; c < plan.copies + plan.count; c++) {
    sw_engine_copy(stretch(out, region, dim, c->to, c->count, 1, &to),
                   stretch(out, region, dim, c->from, c->count, c->step, &from));
  }
}

static void run_pad(const sw_call *call, const sw_outcome *outcome, sw_span out) {
  const sw_array *input = sw_input(call, 0);
  sw_ints pairs = sw_ints_argument(call, "pairs");
  sw_layout kept = input->layout;
  sw_layout filled = outcome->layout;
  for (int d = 0; d < kept.ndim; d++) {
    padded_dim p = padded(pairs, &input->layout, d);
    sw_layout_take(&kept, d, p.skipped, p.length, 1);
    sw_layout_take(&filled, d, p.before, p.length, 1);
  }
  if (sw_layout_numel(&kept) == 0) {
    sw_copy_operand(out, value_of(call));
    return;
  }
  sw_engine_copy(sw_subspan(out, &filled), sw_array_span_at(input, &kept));
  for (int d = kept.ndim - 1; d >= 0; d--) {
    padded_dim p = padded(pairs, &input->layout, d);
    sw_layout_take(&filled, d, -p.before, outcome->layout.shape[d], 1);
    fill_margins(call, out, &filled, d, p);
  }
}

// Undoes the copies along one dim, last first: each adds its stretch of `grad` to the one it read.
static void fold_margins(sw_builder *b, sw_tensor *grad, int dim, padded_dim p) {
  sw_margin_plan plan;
  sw_plan_margins(mode_of(b->call), p.before, p.length, p.after, &plan);
  for (int i = plan.count - 1; i >= 0; i--) {
    sw_margin_copy c = plan.copies[i];
    sw_tensor *part = op_narrow(b, grad, dim, c.to, c.count);
    if (c.step == 0) part = op_sum(b, part, SW_INTS(dim), true);
    if (c.step < 0) part = op_flip(b, part, dim);
    int64_t start = c.step < 0 ? c.from - (c.count - 1) : c.from;
    sw_tensor *source = op_narrow(b, grad, dim, start, c.step == 0 ? 1 : c.count);
    op_add_(b, source, part);
  }
}

static sw_tensor *pad_gradient(sw_builder *b, int operand) {
  const sw_layout *input = sw_operand_layout(b, operand);
  sw_ints pairs = sw_ints_argument(b->call, "pairs");
  sw_tensor *grad = mode_of(b->call) == SW_PAD_CONSTANT ? b->grad : op_clone(b, b->grad);
  int64_t cropped[SW_MAX_RANK][2];
  bool crops = false;
  for (int d = 0; d < input->ndim; d++) {
    padded_dim p = padded(pairs, input, d);
    fold_margins(b, grad, d, p);
    grad = op_narrow(b, grad, d, p.before, p.length);
    cropped[d][0] = p.skipped;
    cropped[d][1] = input->shape[d] - p.skipped - p.length;
    crops |= p.length < input->shape[d];
  }
  if (!crops) return grad;
  return sw_build_by_name(b, "pad",
                          SW_ARGUMENTS({"self", .tensor = grad},
                                       {"pairs", .ints = {(int64_t *)cropped, 2 * input->ndim}}));
}

static const sw_parameter parameters[] = {
    SW_SELF,
    SW_PARAMETER(PAIRS, "pairs"),
    SW_OPTION(CHOICE, "mode", .choices = MODES, SW_DEFAULT(SW_PAD_CONSTANT)),
    SW_OPTION(NUMBER, "value", SW_DEFAULT(0)),
    {0},
};

#define PAD_SAVING(SAVES)                                                                          \
  {                                                                                                \
    "pad", .parameters = parameters, .family = SW_FAMILY_COPY, .infer = infer_pad, .run = run_pad, \
           .gradient = pad_gradient, .saves = {                                                    \
             (SAVES)                                                                               \
           }                                                                                       \
  }

// No gradient reads the input. PyTorch saves it in two of the modes all the same, and a write to it
// must be an error in the same places here.
static sw_tensor *pad(sw_builder *b) {
  static const sw_op rows[] = {PAD_SAVING(0), PAD_SAVING(SW_SAVES_0)};
  sw_call call = *b->call;
  call.op = &rows[mode_of(&call) == SW_PAD_REFLECT || mode_of(&call) == SW_PAD_REPLICATE];
  return sw_build_call(b, call, NULL);
}

const sw_op sw_pad_ops[] = {
    {"pad", .parameters = parameters, .family = SW_FAMILY_COPY, SW_COMPOSITE(pad)},
    {0},
};
