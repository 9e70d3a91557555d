// Random tensors.
#include <math.h>

#include "base/error.h"
#include "base/random.h"
#include "kernels/elementwise.h"
#include "ops/create.h"
#include "ops/rules.h"
#include "ops/table.h"

// On [0, 1), with no more bits than the dtype holds: more could round up to 1.
static double uniform(int bits) {
  return (double)(sw_random_bits() >> (64 - bits)) / (double)(UINT64_C(1) << bits);
}

static double next_uniform(void *context, int64_t index) {
  (void)index;
  return uniform(sw_significand_bits(*(sw_dtype *)context));
}

typedef struct {
  double variance, spare;
} normal_source;

// Marsaglia's polar method, which gives two values at a time.
static double next_normal(void *context, int64_t index) {
  normal_source *source = context;
  if (index % 2 == 1) return source->spare;
  for (;;) {
    double x = 2 * uniform(53) - 1;
    double y = 2 * uniform(53) - 1;
    double square = x * x + y * y;
    if (square >= 1 || square == 0) continue;
    // The kernel rounds alike on every platform, and the C library's log() has 4 kB of tables.
    double logarithm;
    sw_kernels_log[SW_FLOAT64](&logarithm, (const void *[]){&square}, 1, NULL);
    double scale = sqrt(-2 * source->variance * logarithm / square);
    source->spare = y * scale;
    return x * scale;
  }
}

static sw_status infer_random(const sw_call *call, sw_outcome *outcome) {
  SW_TRY(sw_infer_creation(call, outcome));
  if (sw_is_inexact(outcome->dtype)) return SW_OK;
  return SW_FAIL(SW_ERR_DTYPE, "{} cannot hold fractions; draw floats, scale them, and use to()",
                 sw_dtype_name(outcome->dtype));
}

static void generate_parts(sw_span out, double (*next)(void *, int64_t), void *context) {
  sw_layout parts = {.ndim = 1, .shape = {sw_layout_numel(out.layout) << sw_is_complex(out.dtype)}};
  sw_generate((sw_span){out.data, sw_real_dtype(out.dtype), &parts}, next, context);
}

static void run_rand(const sw_call *call, const sw_outcome *outcome, sw_span out) {
  (void)call, (void)outcome;
  generate_parts(out, next_uniform, &(sw_dtype){sw_real_dtype(out.dtype)});
}

static void run_randn(const sw_call *call, const sw_outcome *outcome, sw_span out) {
  (void)call, (void)outcome;
  generate_parts(out, next_normal,
                 &(normal_source){.variance = sw_is_complex(out.dtype) ? 0.5 : 1});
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
