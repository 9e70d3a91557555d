// The elementwise ops, on one element.
#include <math.h>

#include "model.h"
#include "ops/elementwise.h"
#include "ops/rules.h"

static bool is(const chosen_call *call, const char *name) {
  return strcmp(call->op->name, name) == 0;
}

static bool is_missing(sw_scalar value) { return value.kind == SW_SCALAR_NONE; }

static sw_scalar larger(sw_scalar a, sw_scalar b) {
  return is_missing(b) || isnan(real_of(a)) || real_of(a) >= real_of(b) ? a : b;
}

static sw_scalar smaller(sw_scalar a, sw_scalar b) {
  return is_missing(b) || isnan(real_of(a)) || real_of(a) <= real_of(b) ? a : b;
}

// Ops that compare or choose mean the same in every dtype. NONE for any other op.
static sw_scalar by_comparing(const chosen_call *call, const sw_scalar *in) {
  long double a = real_of(in[0]);
  long double b = real_of(in[1]);
  bool equal = a == b && in[0].im == in[1].im;
  if (is(call, "eq")) return SW_INT(equal);
  if (is(call, "ne")) return SW_INT(!equal);
  if (is(call, "lt")) return SW_INT(a < b);
  if (is(call, "le")) return SW_INT(a <= b);
  if (is(call, "gt")) return SW_INT(a > b);
  if (is(call, "ge")) return SW_INT(a >= b);
  if (is(call, "maximum")) return larger(in[0], in[1]);
  if (is(call, "minimum")) return smaller(in[0], in[1]);
  if (is(call, "clamp")) return smaller(larger(in[0], in[1]), in[2]);
  if (is(call, "relu")) return larger(in[0], SW_INT(0));
  if (is(call, "sign") && !isnan(a)) return SW_INT((a > 0) - (a < 0));
  if (is(call, "where")) return a != 0 ? in[1] : in[2];
  return (sw_scalar){0};
}

static sw_scalar bits(uint64_t value) { return (sw_scalar){.kind = SW_SCALAR_UINT, .u = value}; }

static uint64_t floored_quotient(sw_scalar a, sw_scalar b) {
  REQUIRE(b.u != 0);  // the call should have been refused
  if (a.kind == SW_SCALAR_UINT) return a.u / b.u;
  if (b.i == -1) return 0 - a.u;
  return (uint64_t)(a.i / b.i - (a.i % b.i != 0 && (a.i < 0) != (b.i < 0)));
}

static sw_scalar on_integers(const chosen_call *call, sw_scalar a, sw_scalar b) {
  if (is(call, "add")) return bits(a.u + b.u);
  if (is(call, "sub")) return bits(a.u - b.u);
  if (is(call, "mul")) return bits(a.u * b.u);
  if (is(call, "square")) return bits(a.u * a.u);
  if (is(call, "bitwiseAnd")) return bits(a.u & b.u);
  if (is(call, "bitwiseOr")) return bits(a.u | b.u);
  if (is(call, "bitwiseXor")) return bits(a.u ^ b.u);
  if (is(call, "neg") || (is(call, "abs") && real_of(a) < 0)) return bits(0 - a.u);
  if (is(call, "floorDivide")) return bits(floored_quotient(a, b));
  if (is(call, "remainder")) return bits(a.u - floored_quotient(a, b) * b.u);
  return is_among(call->op->name, "abs floor ceil round trunc conj") ? a : (sw_scalar){0};
}

static double sigmoid(double x) { return 1 / (1 + exp(-x)); }

// `ulps` gets the error that the op is allowed.
static sw_scalar on_floats(const chosen_call *call, double a, double b, int *ulps) {
  static const struct {
    const char *name;
    double (*function)(double);
    int ulps;
  } unary[] = {{"abs", fabs, 0},    {"floor", floor, 0},     {"ceil", ceil, 0}, {"round", rint, 0},
               {"sqrt", sqrt, 0},   {"exp", exp, 8},         {"log", log, 8},   {"sin", sin, 8},
               {"cos", cos, 8},     {"sigmoid", sigmoid, 8}, {"tanh", tanh, 8}, {"trunc", trunc, 0},
               {"tan", tan, 8},     {"asin", asin, 8},       {"acos", acos, 8}, {"atan", atan, 8},
               {"sinh", sinh, 8},   {"cosh", cosh, 8},       {"log2", log2, 8}, {"log10", log10, 8},
               {"log1p", log1p, 8}, {"expm1", expm1, 8},     {"erf", erf, 8}};
  for (size_t i = 0; i < sizeof unary / sizeof *unary; i++) {
    if (!is(call, unary[i].name)) continue;
    *ulps = unary[i].ulps;
    return SW_FLOAT(unary[i].function(a));
  }
  if (is(call, "mul")) return SW_FLOAT(a * b);
  if (is(call, "div")) return SW_FLOAT(a / b);
  if (is(call, "square")) return SW_FLOAT(a * a);
  if (is(call, "reciprocal")) return SW_FLOAT(1 / a);
  return (sw_scalar){0};
}

// Ops that treat the two parts of a complex number apart. A real number has 0 for the second.
static sw_scalar on_parts(const chosen_call *call, sw_scalar a, sw_scalar b) {
  sw_scalar result = {.kind = SW_SCALAR_COMPLEX};
  if (is(call, "add") || is(call, "sub")) {
    double sign = is(call, "add") ? 1 : -1;
    result.re = a.re + sign * b.re;
    result.im = a.im + sign * b.im;
  } else if (is(call, "neg") || is(call, "conj")) {
    result.re = is(call, "neg") ? -a.re : a.re;
    result.im = -a.im;
  } else {
    result.kind = SW_SCALAR_NONE;
  }
  return result;
}

static bool is_true(sw_scalar value) { return real_of(value) != 0 || value.im != 0; }

// These take any two dtypes, even ones that do not promote.
static sw_scalar on_truths(const chosen_call *call, sw_scalar a, sw_scalar b) {
  if (is(call, "logicalAnd")) return SW_INT(is_true(a) && is_true(b));
  if (is(call, "logicalOr")) return SW_INT(is_true(a) || is_true(b));
  return SW_INT(is_true(a) != is_true(b));
}

static sw_dtype common_dtype(const chosen_call *call) {
  sw_call promoted = {.op = call->op, .operands = call->operands, .count = call->count};
  sw_dtype common;
  REQUIRE(sw_promote_operands(&promoted, is(call, "where"), &common) == SW_OK);
  return (call->op->flags & SW_AS_FLOAT) && !sw_is_inexact(common) ? SW_FLOAT32 : common;
}

bool model_elementwise(const chosen_call *call, const snapshot *operands, const sw_array *result,
                       const multi_index *index, expectation *out) {
  if (is_among(call->op->name, "logicalAnd logicalOr logicalXor")) {
    sw_scalar a = broadcast_element(&operands[0], index, result->layout.ndim);
    sw_scalar b = broadcast_element(&operands[1], index, result->layout.ndim);
    *out = (expectation){on_truths(call, a, b), 0};
    return true;
  }
  sw_dtype common = common_dtype(call);
  sw_dtype computed = sw_is_half(common) ? SW_FLOAT32 : common;
  sw_scalar in[SW_MAX_FIXED_OPERANDS] = {0};
  for (int i = 0; i < call->count; i++) {
    in[i] = broadcast_element(&operands[i], index, result->layout.ndim);
    if (is_missing(in[i]) || (i == 0 && is(call, "where"))) continue;
    // Integers compare by their true values, even if one does not fit the other's dtype.
    if (!sw_is_inexact(common) && is_among(call->op->name, "eq ne lt le gt ge")) continue;
    in[i] = converted(in[i], computed);
    // Arithmetic on a half type takes a single value at full precision.
    if (operands[i].array.layout.ndim > 0 || (call->op->flags & SW_COMPARES)) {
      in[i] = converted(in[i], common);
    }
  }
  int ulps = 0;
  sw_scalar value = by_comparing(call, in);
  if (is_missing(value) && !sw_is_inexact(common)) value = on_integers(call, in[0], in[1]);
  if (is_missing(value) && sw_is_inexact(common)) value = on_parts(call, in[0], in[1]);
  if (is_missing(value) && sw_category_of(common) == SW_FLOATING) {
    value = on_floats(call, in[0].re, in[1].re, &ulps);
  }
  if (is_missing(value)) return false;
  *out = (expectation){converted(value, computed), 0};
  if (ulps > 0) out->tolerance = ulps * epsilon_of(result->dtype) * (1 + fabs(value.re));
  return true;
}
