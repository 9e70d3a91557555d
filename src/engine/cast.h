// Casts between dtypes, on dense runs.
//
// Float to integer truncates and NaN gives 0; 32- and 64-bit targets saturate, narrower ones
// saturate to int32 and then wrap. Integer to integer wraps. A float target rounds once, ties to
// even. Complex to real keeps the real part. To bool, anything nonzero (NaN too) gives 1.
#ifndef SW_ENGINE_CAST_H
#define SW_ENGINE_CAST_H

#include "base/dtype.h"
#include "engine/convert.h"

enum { SW_MAX_CAST_STEPS = 4 };

// The steps from one dtype to another. There are none if the bytes stay as they are.
typedef struct {
  sw_converter *steps[SW_MAX_CAST_STEPS];
  int count;
  size_t out_size, in_size;
} sw_cast_chain;

void sw_plan_cast(sw_cast_chain *chain, sw_dtype to, sw_dtype from);

// The runs do not overlap. Bool to bool turns every nonzero byte into 1.
void sw_run_cast(const sw_cast_chain *chain, void *out, const void *in, size_t count);

// Plans a cast, and runs it once.
void sw_engine_cast(void *out, sw_dtype to, const void *in, sw_dtype from, size_t count);

#endif
