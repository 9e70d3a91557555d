#include "ops/narrowing.h"

#include <math.h>

#include "base/error.h"
#include "storage/scalar.h"

static bool is_narrowed(const sw_tensor *tensor, sw_dtype common) {
  return tensor && sw_layout_of(tensor)->ndim == 0 && tensor->array.dtype != common &&
         sw_category_of(tensor->array.dtype) == SW_INTEGER && sw_category_of(common) == SW_INTEGER;
}

static sw_scalar value_of(const sw_tensor *tensor) {
  return sw_scalar_load(sw_array_span(&tensor->array).data, tensor->array.dtype);
}

bool sw_narrows(const sw_call *call, sw_dtype common) {
  for (int i = 0; i < call->count; i++) {
    if (is_narrowed(call->operands[i].tensor, common)) return true;
  }
  return false;
}

static sw_status check_fits(const sw_tensor *tensor, sw_dtype dtype) {
  if (!is_narrowed(tensor, dtype) || sw_array_is_meta(&tensor->array)) return SW_OK;
  sw_scalar value = value_of(tensor);
  return sw_scalar_check_fits(&value, dtype);
}

sw_status sw_check_narrowed(const sw_call *call, const sw_outcome *outcome) {
  for (int i = 0; i < call->count; i++)
    SW_TRY(check_fits(call->operands[i].tensor, outcome->common));
  return SW_OK;
}

sw_status sw_check_fill_value(const sw_call *call, const sw_outcome *outcome) {
  return check_fits(call->operands[call->count - 1].tensor, outcome->dtype);
}

bool sw_replace_misfits(const sw_call *call, sw_dtype common, sw_operand *operands) {
  bool replaced = false;
  for (int i = 0; i < call->count; i++) {
    operands[i] = call->operands[i];
    if (!is_narrowed(operands[i].tensor, common)) continue;
    sw_scalar value = value_of(operands[i].tensor);
    if (sw_scalar_fits_integer(&value, common)) continue;
    operands[i] = SW_NUMBER(SW_FLOAT(sw_scalar_real(&value) < 0 ? -INFINITY : INFINITY));
    replaced = true;
  }
  return replaced;
}
