// Whether two tensors hold the same values, or nearly so.
#include "base/error.h"
#include "ops/builder.h"
#include "ops/rules.h"

static sw_tensor *all_of(sw_builder *b, sw_tensor *flags) {
  return sw_build_reduction(b, "all", flags, SW_NO_INTS, false);
}

static sw_tensor *equal(sw_builder *b) {
  sw_tensor *x = b->call->operands[0].tensor;
  sw_tensor *y = b->call->operands[1].tensor;
  bool alike = sw_layout_of(x)->ndim == sw_layout_of(y)->ndim;
  for (int d = 0; alike && d < sw_layout_of(x)->ndim; d++) {
    alike = sw_layout_of(x)->shape[d] == sw_layout_of(y)->shape[d];
  }
  return alike ? all_of(b, op_eq(b, x, y)) : sw_build_full(b, SW_NO_INTS, SW_BOOL, 0);
}

static sw_status check_tolerance(const sw_call *call, const char *name) {
  double tolerance = sw_number_argument(call, name);
  if (tolerance >= 0) return SW_OK;
  return SW_FAIL(SW_ERR_ARGUMENT, "{} is {}; use 0 or more", name, &SW_FLOAT(tolerance));
}

static sw_tensor *isclose(sw_builder *b) {
  SW_BUILD_TRY(b, check_tolerance(b->call, "rtol"));
  SW_BUILD_TRY(b, check_tolerance(b->call, "atol"));
  sw_call pair = *b->call;
  pair.count = 2;
  sw_dtype common;
  SW_BUILD_TRY(b, sw_promote_operands(&pair, 0, &common));
  // The distance between two integers might wrap.
  sw_dtype wide = sw_is_inexact(common) ? sw_compute_dtype(common) : SW_FLOAT64;
  sw_dtype rounded = sw_is_inexact(common) ? common : wide;
  const sw_operand *other = &pair.operands[1];
  sw_tensor *y = other->tensor ? other->tensor : sw_build_number(b, &other->number);
  y = op_to(b, op_to(b, y, rounded), wide);
  sw_tensor *x = op_to(b, op_to(b, pair.operands[0].tensor, rounded), wide);

  sw_tensor *distance = op_abs(b, op_sub(b, x, y));
  sw_tensor *allowed = op_add(b, op_mul(b, op_abs(b, y), sw_number_argument(b->call, "rtol")),
                              sw_number_argument(b->call, "atol"));
  sw_tensor *near =
      op_and(b, op_le(b, distance, allowed), sw_build_unary(b, "isfinite", distance, SW_NO_INTS));
  sw_tensor *close = op_or(b, near, op_eq(b, x, y));
  if (!sw_int_argument(b->call, "equalNan")) return close;
  return op_or(b, close, op_and(b, op_ne(b, x, x), op_ne(b, y, y)));
}

static sw_tensor *allclose(sw_builder *b) { return all_of(b, isclose(b)); }

static const sw_parameter close_parameters[] = {SW_SELF,
                                                SW_PARAMETER(OPERAND, "other"),
                                                SW_OPTION(NUMBER, "rtol", SW_DEFAULT(1e-5)),
                                                SW_OPTION(NUMBER, "atol", SW_DEFAULT(1e-8)),
                                                SW_OPTION(FLAG, "equalNan", SW_DEFAULT(false)),
                                                {0}};

const sw_op sw_closeness_ops[] = {
    {"equal", .parameters = SW_METHOD(SW_PARAMETER(TENSOR, "other")), .family = SW_FAMILY_REDUCE,
     .flags = SW_OP_LEAVES_GRAPH, SW_COMPOSITE(equal)},
    {"isclose", .parameters = close_parameters, .family = SW_FAMILY_ORDER,
     .flags = SW_OP_LEAVES_GRAPH, SW_COMPOSITE(isclose)},
    {"allclose", .parameters = close_parameters, .family = SW_FAMILY_REDUCE,
     .flags = SW_OP_LEAVES_GRAPH, SW_COMPOSITE(allclose)},
    {0},
};
