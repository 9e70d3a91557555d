#include "apply/provenance.h"

#include "base/hash.h"
#include "graph/region.h"

static uint64_t provenance_of(sw_storage *storage) {
  if (storage->id < sw_current_region->first_storage) return (uint64_t)storage->id;
  // No op made it, so it came from data.
  if (storage->provenance == 0 && storage->data) {
    storage->provenance = sw_hash(SW_HASH_SEED, storage->data, (size_t)storage->nbytes);
  }
  return storage->provenance;
}

static uint64_t add_operand(uint64_t hash, const sw_operand *operand) {
  if (!operand->tensor) {
    const sw_scalar *number = &operand->number;
    if (number->kind == SW_SCALAR_COMPLEX) hash = sw_hash(hash, &number->im, sizeof number->im);
    return sw_hash_ints(hash,
                        SW_INTS(number->kind, number->kind == SW_SCALAR_NONE ? 0 : number->i));
  }
  const sw_array *array = &operand->tensor->array;
  hash = sw_hash_ints(hash, SW_INTS((int64_t)provenance_of(array->storage), array->storage->version,
                                    array->dtype, array->layout.offset));
  return sw_hash_ints(sw_hash_ints(hash, sw_shape_of(&array->layout)),
                      sw_strides_of(&array->layout));
}

uint64_t sw_call_digest(const sw_call *call) {
  uint64_t hash = sw_hash_ints(SW_HASH_SEED, SW_INTS((intptr_t)call->op, call->in_place));
  for (int i = 0; i < call->count; i++) hash = add_operand(hash, &call->operands[i]);
  return sw_hash_ints(hash, call->ints);
}
