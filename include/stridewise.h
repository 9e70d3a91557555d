// stridewise: strided tensors with views, version counters, autograd and tracing.
//
// Conventions:
// - A function that can fail returns an sw_status and leaves a message in sw_last_error(). A failed
//   call changes no byte, no version and no out-parameter.
// - Arguments are borrowed. A tensor that comes back through `out` is a new handle, which the
//   caller releases with sw_release().
// - Strides and offsets count elements. Negative dims and indices count from the end.
// - The library keeps global state: call it from one thread at a time.
#ifndef STRIDEWISE_H
#define STRIDEWISE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// ---- Errors ----

typedef enum {
  SW_OK,
  SW_ERR_ARGUMENT,
  SW_ERR_SHAPE,
  SW_ERR_INDEX,
  SW_ERR_DTYPE,
  SW_ERR_NOT_VIEWABLE,
  SW_ERR_NOT_CONTIGUOUS,
  SW_ERR_OUT_OF_BOUNDS,
  SW_ERR_SELF_OVERLAP,
  SW_ERR_VERSION,
  SW_ERR_AUTOGRAD,
  SW_ERR_NO_DATA,
  SW_ERR_DISPOSED,
  SW_ERR_OUT_OF_MEMORY,
  SW_ERR_FORMAT,
} sw_status;

// "SHAPE" for SW_ERR_SHAPE, and so on. NULL for a value that is no status.
const char *sw_status_name(sw_status status);
// The latest failure, as "op: what went wrong; the way out". Valid until the next call.
const char *sw_last_error(void);

// ---- Values ----

#define SW_MAX_RANK 16

typedef enum {
  SW_BOOL,
  SW_INT8,
  SW_UINT8,
  SW_INT16,
  SW_UINT16,
  SW_INT32,
  SW_UINT32,
  SW_INT64,
  SW_UINT64,
  SW_FLOAT16,
  SW_BFLOAT16,
  SW_FLOAT32,
  SW_FLOAT64,
  SW_COMPLEX64,
  SW_COMPLEX128,
  SW_DTYPE_COUNT,
} sw_dtype;

// "float32", and so on. NULL for a value that is no dtype.
const char *sw_dtype_name(sw_dtype dtype);
// Bytes per element. 0 for a value that is no dtype.
int sw_dtype_size(sw_dtype dtype);

typedef enum { SW_CPU, SW_META, SW_CUSTOM, SW_DEVICE_COUNT } sw_device;

// A borrowed list of integers: a shape, strides, dims or indices.
typedef struct {
  const int64_t *values;
  int count;
} sw_ints;

#define SW_INTS(...) \
  ((sw_ints){(const int64_t[]){__VA_ARGS__}, sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t)})
#define SW_NO_INTS ((sw_ints){NULL, 0})

typedef enum {
  SW_SCALAR_NONE,     // an optional number left out
  SW_SCALAR_BOOL,     // in `i`
  SW_SCALAR_INT,      // in `i`
  SW_SCALAR_UINT,     // in `u`
  SW_SCALAR_WHOLE,    // a whole number in `re`: it promotes as an integer, yet keeps -0 and 1e30
  SW_SCALAR_FLOAT,    // in `re`
  SW_SCALAR_COMPLEX,  // in `re` and `im`
} sw_scalar_kind;

typedef struct {
  sw_scalar_kind kind;
  union {
    int64_t i;
    uint64_t u;
    double re;
  };
  double im;
} sw_scalar;

#define SW_INT(value) ((sw_scalar){.kind = SW_SCALAR_INT, .i = (value)})
#define SW_FLOAT(value) ((sw_scalar){.kind = SW_SCALAR_FLOAT, .re = (value)})

// ---- Copy plans ----

// What the copy engine does for one copy, after dropping, sorting and merging dims.
typedef struct {
  const char *kernel;  // such as "transpose"
  bool simd;           // false for the scalar fallback
  bool casts;          // whether the elements change dtype on the way
  int element_bytes;   // the source bytes that move as one; a dense tail counts as one element
  int ndim;
  int64_t shape[SW_MAX_RANK];  // outermost loop first
  int64_t source_byte_strides[SW_MAX_RANK];
  int64_t destination_byte_strides[SW_MAX_RANK];
  int64_t bytes;  // written in all
} sw_copy_plan;

#ifdef __cplusplus
}
#endif

#endif
