// Random tensors.
#include <float.h>
#include <math.h>

#include "base/error.h"
#include "base/random.h"
#include "engine/cast.h"
#include "kernels/elementwise.h"
#include "ops/create.h"
#include "ops/rules.h"
#include "ops/table.h"

// Numbers are drawn as doubles, this many at a time. It is even.
enum { BATCH = 256 };

typedef void batch_drawer(double *out, size_t count, sw_dtype dtype);

// With no more bits than the dtype holds: more could round up to 1.
static void draw_uniform(double *out, size_t count, sw_dtype dtype) {
  sw_random_fractions(out, count, sw_significand_bits(sw_real_dtype(dtype)));
}

// Points inside the unit circle, and their squared distances from its centre. No round draws more
// than are still wanted, so the generator ends where it would if they were drawn one at a time.
static void draw_points(double *points, double *squares, size_t count) {
  for (size_t found = 0; found < count;) {
    double *candidates = points + 2 * found;
    size_t wanted = count - found;
    sw_random_fractions(candidates, 2 * wanted, DBL_MANT_DIG);
    for (size_t i = 0; i < wanted; i++) {
      double x = 2 * candidates[2 * i] - 1;
      double y = 2 * candidates[2 * i + 1] - 1;
      double square = x * x + y * y;
      points[2 * found] = x;
      points[2 * found + 1] = y;
      squares[found] = square;
      found += (square < 1) & (square > 0);
    }
  }
}

// Marsaglia's polar method, which gives two values at a time. `out` has room for an even count.
static void draw_normal(double *out, size_t count, sw_dtype dtype) {
  double variance = sw_is_complex(dtype) ? 0.5 : 1;
  size_t pairs = (count + 1) / 2;
  double squares[BATCH / 2];
  double logarithms[BATCH / 2];
  draw_points(out, squares, pairs);
  // The kernel rounds alike on every platform, which the C library's log() need not.
  sw_kernels_log[SW_FLOAT64](logarithms, (const void *[]){squares}, pairs, NULL);
  for (size_t i = 0; i < pairs; i++) {
    double scale = sqrt(-2 * variance * logarithms[i] / squares[i]);
    out[2 * i] *= scale;
    out[2 * i + 1] *= scale;
  }
}

static sw_status infer_random(const sw_call *call, sw_outcome *outcome) {
  SW_TRY(sw_infer_creation(call, outcome));
  if (sw_is_inexact(outcome->dtype)) return SW_OK;
  return SW_FAIL(SW_ERR_DTYPE, "{} cannot hold fractions; draw floats, scale them, and use to()",
                 sw_dtype_name(outcome->dtype));
}

static void fill_in_batches(sw_span out, batch_drawer *draw) {
  sw_dtype part = sw_real_dtype(out.dtype);
  size_t total = (size_t)sw_layout_numel(out.layout) << sw_is_complex(out.dtype);
  double batch[BATCH];
  for (size_t done = 0; done < total; done += BATCH) {
    size_t count = total - done < BATCH ? total - done : BATCH;
    draw(batch, count, out.dtype);
    sw_engine_cast(out.data + done * sw_item_size(part), part, batch, SW_FLOAT64, count);
  }
}

static void run_rand(const sw_call *call, const sw_outcome *outcome, sw_span out) {
  (void)call, (void)outcome;
  fill_in_batches(out, draw_uniform);
}

static void run_randn(const sw_call *call, const sw_outcome *outcome, sw_span out) {
  (void)call, (void)outcome;
  fill_in_batches(out, draw_normal);
}

static sw_status seed(const sw_call *call, sw_tensor **out) {
  (void)out;
  const sw_scalar *number = &call->operands[0].number;
  uint64_t value = number->u;
  if (number->kind != SW_SCALAR_UINT) sw_scalar_store(number, SW_INT64, &value);
  if (!call->dry) sw_random_seed(value);
  return SW_OK;
}

const sw_op sw_random_ops[] = {
    SW_CREATE_ROWS("rand", infer_random, run_rand),
    SW_CREATE_ROWS("randn", infer_random, run_randn),
    {"manualSeed", .parameters = SW_PARAMETERS(SW_PARAMETER(NUMBER, "seed")),
     .family = SW_FAMILY_STATE, .perform = seed},
    {0},
};
