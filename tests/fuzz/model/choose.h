// Turns a fuzzer's bytes into tensors and calls. Most calls are valid, and some are extreme.
#ifndef SW_FUZZ_CHOOSE_H
#define SW_FUZZ_CHOOSE_H

#include "../fuzz.h"
#include "apply/op.h"

enum { POOL_SIZE = 5 };

typedef struct {
  const uint8_t *next, *end;   // past the end, every byte is 0
  bool tame;                   // only float64 on the cpu, and only small whole numbers
  sw_tensor *pool[POOL_SIZE];  // what calls draw their operands from; none is NULL
} chooser;

// It owns its operands.
typedef struct {
  const char *name;
  const sw_op *op;
  bool in_place;
  sw_operand operands[SW_MAX_FIXED_OPERANDS];
  int count;
  int64_t ints[SW_MAX_INTS];
  int int_count;
} chosen_call;

// From 0 up to `bound`, which is at most 256.
int choose_below(chooser *c, int bound);
// A new tensor with data, in one of many layouts; rank 0 if there is no room.
sw_tensor *choose_tensor(chooser *c, sw_ints shape, sw_dtype dtype);
void choose_pool(chooser *c);
// Takes over `tensor`, in place of one that it releases.
void add_to_pool(chooser *c, sw_tensor *tensor);
void release_pool(chooser *c);

void choose_call(chooser *c, const char *name, chosen_call *call);
sw_status apply_call(const chosen_call *call, sw_tensor **out);
void release_call(chosen_call *call);

// Makes calls of these ops until the bytes run out. Small results join the pool.
void run_sequence(chooser *c, const char *const *names, int name_count);

// Whether `name` is one of the space-separated `names`.
bool is_among(const char *name, const char *names);

#endif
