// Casts between dtypes, on dense runs.
//
// Float to integer truncates and NaN gives 0; 32- and 64-bit targets saturate, narrower ones
// saturate to int32 and then wrap. Integer to integer wraps. A float target rounds once, ties to
// even. Complex to real keeps the real part. To bool, anything nonzero (NaN too) gives 1.
#ifndef SW_ENGINE_CAST_H
#define SW_ENGINE_CAST_H

#include "base/dtype.h"

// The runs do not overlap. Bool to bool turns every nonzero byte into 1.
void sw_engine_cast(void *out, sw_dtype to, const void *in, sw_dtype from, size_t count);

#endif
