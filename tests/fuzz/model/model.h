// A naive model of the ops. It works one index at a time, from snapshots taken before the call.
#ifndef SW_FUZZ_MODEL_H
#define SW_FUZZ_MODEL_H

#include "choose.h"
#include "storage/scalar.h"

// An operand as it was. A number is of rank 0, and has no storage.
typedef struct {
  sw_array array;
  sw_scalar number;
  int64_t version;
  bool requires_grad;
  char *bytes;  // a copy of the whole storage, unless that is meta
} snapshot;

void take_snapshot(sw_operand operand, snapshot *out);
void release_snapshot(snapshot *taken);
// Whether the handle is bound as it was. It says nothing of bytes or versions.
bool is_bound_as(const sw_tensor *tensor, const snapshot *taken);

typedef struct {
  int64_t at[SW_MAX_RANK];
} multi_index;

// The index that comes `position`th in logical order.
multi_index unravel(const sw_layout *layout, int64_t position);
// Where an element starts in its storage, in bytes. The index must be in range.
int64_t address_of(const sw_array *array, const multi_index *index);
sw_scalar element_of(const snapshot *operand, const multi_index *index);
// The element that broadcasting pairs with `index` of a result with `ndim` dims.
sw_scalar broadcast_element(const snapshot *operand, const multi_index *index, int ndim);
sw_scalar converted(sw_scalar value, sw_dtype dtype);
// Exact for every dtype, where long double has 64 bits of precision.
long double real_of(sw_scalar value);

// A rearrangement of an input: each axis of the result walks along one or two of its dims.
typedef struct {
  sw_layout result;  // only the shape
  multi_index start;
  multi_index steps[SW_MAX_RANK];
} rearrangement;

// For a call that succeeded on a small input. Returns false if the op is no rearrangement.
bool model_rearrangement(const chosen_call *call, const sw_layout *input, rearrangement *out);
multi_index source_index(const rearrangement *r, int64_t position);

typedef struct {
  sw_scalar value;
  long double tolerance;
} expectation;

// Element `position` of the result, or of the destination of a write, which `result` describes.
// Returns false if the model has no opinion.
bool model_element(const chosen_call *call, const snapshot *operands, const sw_array *result,
                   int64_t position, expectation *out);
// The two parts of that.
bool model_elementwise(const chosen_call *call, const snapshot *operands, const sw_array *result,
                       const multi_index *index, expectation *out);
bool model_fold(const chosen_call *call, const snapshot *operands, const sw_array *result,
                int64_t position, expectation *out);

// The gap between 1 and the next number of a dtype; 0 for an exact one.
long double epsilon_of(sw_dtype dtype);
static inline int wrapped_dim(int64_t dim, int ndim) {
  return (int)(dim < 0 ? dim + (ndim > 0 ? ndim : 1) : dim);
}

#endif
