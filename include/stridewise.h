// stridewise: strided tensors with views, version counters, autograd and tracing.
//
// Conventions:
// - A function that can fail returns an sw_status and leaves a message in sw_last_error(). A failed
//   call changes no byte, no version and no out-parameter. (Of a program or a callback that fails,
//   the ops before the failing one stay done.)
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

// ---- Tensors ----

// A handle: a storage seen through a dtype, a shape, strides and an offset.
typedef struct sw_tensor sw_tensor;

// Handles are counted. Releasing NULL does nothing. A storage goes with its last user.
sw_tensor *sw_retain(sw_tensor *tensor);
void sw_release(sw_tensor *tensor);

typedef struct {
  sw_tensor **items;
  int count;
} sw_tensor_list;

// Releases the tensors and the list.
void sw_release_list(sw_tensor_list list);

// The lists stay valid until the handle is released or rebound.
sw_ints sw_shape(const sw_tensor *tensor);
sw_ints sw_strides(const sw_tensor *tensor);
int64_t sw_offset(const sw_tensor *tensor);
int64_t sw_numel(const sw_tensor *tensor);
sw_dtype sw_dtype_of(const sw_tensor *tensor);
sw_device sw_device_of(const sw_tensor *tensor);
// How many writes the storage has had, through any tensor.
int64_t sw_version(const sw_tensor *tensor);
int64_t sw_storage_id(const sw_tensor *tensor);
int64_t sw_storage_nbytes(const sw_tensor *tensor);
bool sw_is_contiguous(const sw_tensor *tensor);
sw_status sw_shares_storage(const sw_tensor *a, const sw_tensor *b, bool *out);
// Whether the two reach a common byte.
sw_status sw_overlaps(const sw_tensor *a, const sw_tensor *b, bool *out);

typedef struct {
  bool viewable;  // if not, sw_last_error() says why in words
  int ndim;
  int64_t shape[SW_MAX_RANK];    // with its -1 resolved
  int64_t strides[SW_MAX_RANK];  // if viewable
  int axes[2];                   // if not, the two dims of the tensor that cannot merge
} sw_view_explanation;

sw_status sw_explain_view(const sw_tensor *tensor, sw_ints shape, sw_view_explanation *out);

// An axis of a pattern: a dim of the tensor, a part of one, or a new one.
typedef struct {
  char name[64];
  int64_t size, stride;
  int from, to;  // its dim in the tensor (-1 if it is new) and in the result
} sw_axis;

typedef struct {
  sw_view_explanation view;  // its `axes` are indices into `parts`
  int part_count;
  sw_axis parts[SW_MAX_RANK];  // in the order of the result
} sw_rearrange_explanation;

// Whether the op "rearrange" would give a view. `sizes` is NULL, or text such as "h=2,w=3".
sw_status sw_explain_rearrange(const sw_tensor *tensor, const char *pattern, const char *sizes,
                               sw_rearrange_explanation *out);

// A float64 tensor of `shape` that holds each element's storage position under this layout.
sw_status sw_addresses(sw_ints shape, sw_ints strides, int64_t offset, sw_tensor **out);

// ---- Any op, by name ----

// A tensor, or else a number.
typedef struct {
  sw_tensor *tensor;
  sw_scalar number;
} sw_operand;

#define SW_TENSOR(handle) ((sw_operand){.tensor = (handle)})
#define SW_NUMBER(scalar) ((sw_operand){.number = (scalar)})

typedef enum {
  SW_PARAMETER_TENSOR,
  SW_PARAMETER_NUMBER,
  SW_PARAMETER_OPERAND,  // a tensor or a number
  SW_PARAMETER_INT,
  SW_PARAMETER_FLAG,
  SW_PARAMETER_DTYPE,
  SW_PARAMETER_DEVICE,
  SW_PARAMETER_CHOICE,  // one of a few words
  SW_PARAMETER_PAIRS,   // integers, two at a time
  SW_PARAMETER_SLICE,   // NumPy's basic indexing, as in "1:, ::2"
  SW_PARAMETER_INDEX,   // the same, where each "?" stands for the next of a list of tensors
  SW_PARAMETER_TEXT,
  SW_PARAMETER_SIZES,  // sizes by name, as in "h=2,w=3"
} sw_parameter_type;

typedef struct {
  const char *name;
  sw_parameter_type type;
  bool list;      // it takes any number of tensors or integers
  bool optional;  // it may be left out
  bool has_default;
  bool option;   // JavaScript takes it in the options object
  bool spread;   // JavaScript takes the list's integers one by one as well
  bool indices;  // it is a tensor of integers, so JavaScript makes an array into int64
  double default_value;
  const char *choices;  // the words of a choice, with spaces between; the first is number 0
} sw_parameter;

#define SW_MAX_RESULTS 3

// What an op takes and gives. It lives for good.
typedef struct {
  const sw_parameter *parameters;
  int parameter_count;
  const char *const *results;  // their names, if there are several
  int result_count;
} sw_signature;

// The name of op `index`, in-place forms included, or NULL past the last.
const char *sw_op_name(int index);
sw_status sw_op_signature(const char *name, sw_signature *out);

// The value for the parameter `name`, in the field that suits its type.
typedef struct {
  const char *name;
  sw_tensor *tensor;
  sw_scalar number;  // also an integer, a flag, a dtype or a device, as SW_INT()
  sw_ints ints;
  const char *text;  // also a choice or an index
  sw_tensor_list tensors;
} sw_argument;

typedef struct {
  const sw_argument *items;
  int count;
} sw_arguments;

#define SW_ARGUMENTS(...)                             \
  ((sw_arguments){(const sw_argument[]){__VA_ARGS__}, \
                  sizeof((sw_argument[]){__VA_ARGS__}) / sizeof(sw_argument)})

// Runs the op that JavaScript calls `name`, on arguments in any order; the others take their
// defaults. `results` has a place for each result, or is NULL to drop them. A write, such as
// "add_", goes to "self", and its one result is NULL.
//
//   sw_tensor *top[2];
//   sw_invoke("topk", SW_ARGUMENTS({"self", .tensor = x}, {"k", .number = SW_INT(3)}), top);
sw_status sw_invoke(const char *name, sw_arguments arguments, sw_tensor **results);

// The same on packed arguments, which docs/c-api.md describes. It gives the first result only.
sw_status sw_apply(const char *name, const sw_operand *operands, int count, sw_ints ints,
                   sw_tensor **out);
// "exp", "relu_", "T", "real", "viewAsComplex", "detach", "clone", "contiguous", "zero_" and kin.
sw_status sw_unary(const char *name, sw_tensor *tensor, sw_tensor **out);
// "add", "mul_", "lt", "matmul", "maskedSelect" and kin.
sw_status sw_binary(const char *name, sw_tensor *tensor, sw_operand other, sw_tensor **out);
// "sum", "mean", "prod", "amax", "amin", "argmax", "argmin", "any" or "all". No dims means all.
sw_status sw_reduce(const char *name, sw_tensor *tensor, sw_ints dims, bool keep_dim,
                    sw_tensor **out);
// "softmax", "logSoftmax" or "cumsum".
sw_status sw_along(const char *name, sw_tensor *tensor, int dim, sw_tensor **out);

// ---- Creating ----

// Copies row-major elements of `dtype`. `nbytes` must be what the shape needs.
sw_status sw_from_data(const void *data, size_t nbytes, sw_ints shape, sw_dtype dtype,
                       sw_tensor **out);
// "empty", "zeros", "ones", "rand" or "randn".
sw_status sw_create(const char *name, sw_ints shape, sw_dtype dtype, sw_device device,
                    sw_tensor **out);
sw_status sw_full(sw_ints shape, sw_scalar value, sw_dtype dtype, sw_device device,
                  sw_tensor **out);
sw_status sw_arange(sw_scalar start, sw_scalar end, sw_scalar step, sw_dtype dtype,
                    sw_device device, sw_tensor **out);
sw_status sw_manual_seed(uint64_t seed);

// ---- Views: a new handle on the same storage ----

// NumPy's basic indexing, as in "1:, ::-2, ..., None, -1".
sw_status sw_slice(sw_tensor *tensor, const char *index, sw_tensor **out);
sw_status sw_select(sw_tensor *tensor, int dim, int64_t index, sw_tensor **out);
sw_status sw_narrow(sw_tensor *tensor, int dim, int64_t start, int64_t length, sw_tensor **out);
sw_status sw_permute(sw_tensor *tensor, sw_ints dims, sw_tensor **out);
sw_status sw_transpose(sw_tensor *tensor, int dim0, int dim1, sw_tensor **out);
sw_status sw_movedim(sw_tensor *tensor, int from, int to, sw_tensor **out);
sw_status sw_view(sw_tensor *tensor, sw_ints shape, sw_tensor **out);
sw_status sw_view_dtype(sw_tensor *tensor, sw_dtype dtype, sw_tensor **out);
// No dims means all.
sw_status sw_squeeze(sw_tensor *tensor, sw_ints dims, sw_tensor **out);
sw_status sw_unsqueeze(sw_tensor *tensor, int dim, sw_tensor **out);
sw_status sw_unflatten(sw_tensor *tensor, int dim, sw_ints sizes, sw_tensor **out);
sw_status sw_expand(sw_tensor *tensor, sw_ints shape, sw_tensor **out);
sw_status sw_flip(sw_tensor *tensor, sw_ints dims, sw_tensor **out);
sw_status sw_diagonal(sw_tensor *tensor, int64_t offset, int dim1, int dim2, sw_tensor **out);
sw_status sw_unfold(sw_tensor *tensor, int dim, int64_t size, int64_t step, sw_tensor **out);
sw_status sw_as_strided(sw_tensor *tensor, sw_ints shape, sw_ints strides, int64_t offset,
                        sw_tensor **out);

// Pieces of one size (the last may be smaller); of the sizes listed; at most `chunks`; one an
// index.
sw_status sw_split(sw_tensor *tensor, int64_t size, int64_t dim, sw_tensor_list *out);
sw_status sw_split_sizes(sw_tensor *tensor, sw_ints sizes, int64_t dim, sw_tensor_list *out);
sw_status sw_chunk(sw_tensor *tensor, int64_t chunks, int64_t dim, sw_tensor_list *out);
sw_status sw_unbind(sw_tensor *tensor, int64_t dim, sw_tensor_list *out);
// A grid for each vector, in which it runs along its own dim. `xy` swaps the first two dims.
sw_status sw_meshgrid(sw_tensor *const *vectors, int count, bool xy, sw_tensor_list *out);

// ---- Copies ----

// These three share the storage when they can.
sw_status sw_reshape(sw_tensor *tensor, sw_ints shape, sw_tensor **out);
sw_status sw_contiguous(sw_tensor *tensor, sw_tensor **out);
sw_status sw_to(sw_tensor *tensor, sw_dtype dtype, sw_device device, sw_tensor **out);
sw_status sw_clone(sw_tensor *tensor, sw_tensor **out);
// "cat" or "stack".
sw_status sw_join(const char *name, sw_tensor *const *tensors, int count, int dim, sw_tensor **out);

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
  int64_t bytes;            // written in all
  const char *description;  // what the kernel does, as words that follow "It"
  // The storage positions at which the loops start. A reversed dim may start at its far end.
  int64_t source_offset, destination_offset;
} sw_copy_plan;

// The plan for sw_copy(destination, source), or for a row-major copy if `destination` is NULL.
sw_status sw_plan_copy(const sw_tensor *destination, const sw_tensor *source, sw_copy_plan *out);

// ---- Writes: each adds 1 to the version, and acts as if its inputs had been read first ----

sw_status sw_copy(sw_tensor *destination, sw_tensor *source);
sw_status sw_set(sw_tensor *destination, const char *index, sw_operand value);
sw_status sw_fill(sw_tensor *destination, sw_scalar value);
// Reports a write made through sw_data().
sw_status sw_bump_version(sw_tensor *tensor);
// Makes the handle `tensor` what `other` is. It is no write.
sw_status sw_inplace_assign(sw_tensor *tensor, sw_tensor *other);
// Gives `destination` the storage, offset and dtype of `source`. Both must be contiguous.
sw_status sw_share_buffer_to(sw_tensor *source, sw_tensor *destination);

// ---- Reads ----

// One element, by an index for each dim.
sw_status sw_get(const sw_tensor *tensor, sw_ints indices, sw_scalar *out);
sw_status sw_item(const sw_tensor *tensor, sw_scalar *out);
// Copies all elements in logical order, cast to `dtype`, into `nbytes` bytes aligned for it.
sw_status sw_read(const sw_tensor *tensor, sw_dtype dtype, void *out, size_t nbytes);
// The address of the first element.
sw_status sw_data(const sw_tensor *tensor, void **out);

// ---- Autograd ----

bool sw_requires_grad(const sw_tensor *tensor);
bool sw_is_leaf(const sw_tensor *tensor);
// The op that made the tensor, or NULL for a leaf.
const char *sw_grad_fn(const sw_tensor *tensor);
sw_status sw_set_requires_grad(sw_tensor *tensor, bool on);
// A new handle on the collected gradient, or NULL. Setting NULL clears it.
sw_status sw_grad(sw_tensor *tensor, sw_tensor **out);
sw_status sw_set_grad(sw_tensor *tensor, sw_tensor *grad);
// Between the two, no gradients are recorded. They nest.
void sw_no_grad_begin(void);
void sw_no_grad_end(void);
// Adds to the gradient of every leaf. `gradient` may be NULL for a tensor with one element.
sw_status sw_backward(sw_tensor *tensor, sw_tensor *gradient, bool retain_graph);
// What backward would give `leaf` if it ignored versions, or NULL if it does not reach it.
sw_status sw_unchecked_grad(sw_tensor *tensor, sw_tensor *gradient, sw_tensor *leaf,
                            sw_tensor **out);

// A tensor that backward will read.
typedef struct {
  const char *op;           // that saved it
  const char *role;         // "input", "output" and so on
  const char *modified_by;  // the last op to write to its storage, if the version has moved
  int64_t node_id, storage_id, saved_version, current_version;
  sw_dtype dtype;
  sw_ints shape, strides;
  int64_t offset;
} sw_saved_tensor;

// Calls `visit` for each, latest op first. It must not call the library.
sw_status sw_visit_saved(sw_tensor *tensor, void (*visit)(void *context, const sw_saved_tensor *),
                         void *context);
// The culprit of the latest SW_ERR_VERSION, without its layout.
const sw_saved_tensor *sw_last_conflict(void);

typedef struct {
  sw_status (*run)(void *context, sw_tensor *const *inputs, int count);
  void (*release)(void *context);  // may be NULL
  void *context;
} sw_closure;

// Runs `function`, which hands back its results through its context. What its ops would save is
// dropped: backward runs it again, with the same random state, and ignores those results. The
// closure is released once it is no longer needed, after a failure too.
sw_status sw_recompute(sw_closure function, sw_tensor *const *inputs, int count);

// ---- Custom ops ----

typedef struct {
  sw_status (*forward)(void *context, const sw_operand *inputs, int count, sw_tensor **out);
  // Gets meta inputs, and gives a tensor of the result's shape and dtype. It may be NULL.
  sw_status (*meta)(void *context, const sw_operand *inputs, int count, sw_tensor **out);
  // Sets gradients[i], or leaves it NULL, for each input. It may be NULL.
  sw_status (*backward)(void *context, sw_tensor *grad, const sw_operand *inputs, int count,
                        sw_tensor **gradients);
  void *context;
} sw_custom_op_definition;

typedef struct sw_op sw_op;

// The op lives for good. A program that is loaded finds the latest one of each name.
sw_status sw_define_custom_op(const char *name, sw_custom_op_definition definition,
                              const sw_op **out);
sw_status sw_call_custom_op(const sw_op *op, const sw_operand *inputs, int count, sw_tensor **out);

// ---- Tracing and programs ----

typedef struct sw_program sw_program;

// A row-major meta tensor to record on, which stands for one on `device`.
sw_status sw_placeholder(sw_ints shape, sw_dtype dtype, sw_device device, sw_tensor **out);
// Starts to record every op, without running it. `stand_ins` gets a meta tensor for each input,
// borrowed until the recording ends. With `functional`, a replay copies the inputs it writes to.
sw_status sw_trace_begin(sw_tensor *const *inputs, int count, bool functional,
                         sw_tensor **stand_ins);
// Ends the latest recording, after a failure too.
sw_status sw_trace_end(sw_tensor *const *outputs, int count, sw_program **out);
void sw_trace_cancel(void);
void sw_program_release(sw_program *program);

// The tensors that the recording used besides its inputs. The program does not keep them: they
// follow the inputs in each call below. A loaded program has none.
int sw_program_captured_count(const sw_program *program);
sw_tensor *sw_program_captured(const sw_program *program, int index);
int sw_program_input_count(const sw_program *program);
// The shape that an input must have, with -1 for any size, and its dtype.
sw_ints sw_program_input(const sw_program *program, int index, sw_dtype *dtype);
// Whether a recording on these inputs would have had the same signature.
bool sw_program_matches(const sw_program *program, sw_tensor *const *inputs, int count);
sw_status sw_program_run(sw_program *program, sw_tensor *const *inputs, int count,
                         sw_tensor_list *outputs);
// Lets one dim of an input take any size. Check first, with sw_program_same_steps(), that
// recordings at other sizes agree.
sw_status sw_program_free_dim(sw_program *program, int input, int dim);
bool sw_program_same_steps(const sw_program *a, const sw_program *b);

typedef struct {
  uint8_t *data;
  size_t size;
} sw_bytes;

void sw_release_bytes(sw_bytes bytes);
// A listing as UTF-8, followed by a NUL that `size` does not count.
sw_status sw_program_describe(sw_program *program, sw_bytes *out);
// `captured` are snapshotted. `note` is kept for the loader, and means nothing to the core.
sw_status sw_program_save(const sw_program *program, sw_tensor *const *captured, sw_bytes note,
                          sw_bytes *out);
sw_status sw_program_load(const uint8_t *data, size_t size, sw_program **out);
// Borrowed from the program.
sw_bytes sw_program_note(const sw_program *program);

// ---- Observing ----

// The tensors and lists in a report are borrowed until its callback returns.

typedef struct {
  const char *op;
  const char *text;  // such as "transpose(%0, 0, 1)", where %0 is the first operand
  const sw_operand *operands;
  int count;
  sw_ints ints;  // as for sw_apply()
} sw_call_report;

typedef enum {
  SW_WROTE_ALL,      // every element of the destination
  SW_WROTE_SLOTS,    // those that are listed
  SW_WROTE_UNKNOWN,  // it has no values to go by, or was made through a pointer
} sw_write_extent;

typedef struct {
  const char *op;
  const sw_tensor *destination;
  sw_write_extent extent;
  sw_ints slots;  // storage positions, in the destination's logical order
} sw_write_report;

// How many elements of a copy are listed.
#define SW_MAX_REPORTED_MOVES 512

typedef struct {
  const char *op;
  const sw_tensor *source, *destination;
  const sw_copy_plan *plan;  // NULL if the reads follow no one set of strides
  // The storage positions of the first elements, in the order in which they move. With no plan they
  // are in the result's order, and left out if there are several sources or a large one.
  sw_ints source_slots, destination_slots;
} sw_copy_report;

typedef enum {
  SW_KIND_NEW,     // its results are computed into new storage
  SW_KIND_VIEW,    // its result is on a storage that was there before
  SW_KIND_COPY,    // it moves elements into new storage
  SW_KIND_WRITE,   // it changes its first operand
  SW_KIND_REBIND,  // it changes what a handle refers to, and no byte
  SW_KIND_OTHER,   // such as backward
  SW_KIND_REFUSED,
} sw_op_kind;

typedef struct {
  sw_op_kind kind;
  sw_status status;  // if it is a failure, sw_last_error() says why
  sw_tensor *const *results;
  int count;
} sw_result_report;

// Each op is one `began`, then its saves, writes and copies, then one `ended`. What the ops inside
// an op do counts as its own. Any callback may be NULL. `ended` may run ops, which go unreported;
// the others may only ask about tensors.
typedef struct {
  void (*began)(void *context, const sw_call_report *call);
  void (*saved)(void *context, const sw_saved_tensor *saved);
  void (*wrote)(void *context, const sw_write_report *write);
  void (*copied)(void *context, const sw_copy_report *copy);
  void (*ended)(void *context, const sw_call_report *call, const sw_result_report *result);
  void *context;
} sw_observer;

// Reports every op from now on to a copy of `observer`, in place of any other. NULL stops that.
void sw_observe(const sw_observer *observer);

// ---- Memory ----

typedef struct {
  int64_t tensors, storages;
  int64_t bytes;       // of the live storages, meta ones aside
  int64_t peak_bytes;  // since sw_reset_peak_bytes()
} sw_memory_usage;

sw_memory_usage sw_memory(void);
void sw_reset_peak_bytes(void);
// Caps `bytes`. INT64_MAX lifts the cap.
void sw_set_memory_limit(int64_t bytes);

// `allocate` returns NULL if it has no room. Neither may run an op.
typedef struct {
  void *(*allocate)(void *context, size_t nbytes);
  void (*release)(void *context, void *pointer, size_t nbytes);
  void *context;
} sw_storage_factory;

// Gives SW_CUSTOM its allocator, once.
sw_status sw_register_storage_factory(sw_device device, sw_storage_factory factory);

#ifdef __cplusplus
}
#endif

#endif
