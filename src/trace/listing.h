// Programs as text for people.
#ifndef SW_TRACE_LISTING_H
#define SW_TRACE_LISTING_H

#include "base/text.h"
#include "storage/array.h"

enum { SW_SPEC_CAPACITY = 400 };

// Writes "float32 [null, 3]".
void sw_write_spec(sw_text *text, const sw_array *place);

#endif
