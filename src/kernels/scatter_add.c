// Adding into picked elements. Equal picks share one wide total, so that a million small addends
// lose no more than one does, and the work grows with the picks and not with the tensor.
#include <string.h>

#include "engine/cast.h"
#include "kernels/selection.h"

// A long run is added this many numbers at a time.
enum { BLOCK = 256, TOTAL_BYTES = 8 };

typedef struct {
  char *totals;          // a block for each distinct pick
  char *elements;        // the same in the tensor's dtype
  sw_offsets distinct;   // the picks, each once
  uint32_t *total_of;    // for each pick, which of those it is
  uint32_t *hash_table;  // 1 more than a position in `distinct`, or 0
} accumulator;

// Enough for the table to stay half empty.
static int hash_bits(size_t distinct) {
  int bits = 1;
  while ((UINT64_C(1) << bits) < 2 * (uint64_t)distinct) bits++;
  return bits;
}

static size_t block_length(const sw_selection *selection, sw_dtype dtype) {
  size_t numbers = selection->run_bytes / (size_t)sw_item_size(sw_real_dtype(dtype));
  return numbers < BLOCK ? numbers : BLOCK;
}

uint64_t sw_scatter_add_bytes(const sw_selection *selection, sw_dtype dtype, size_t distinct) {
  uint64_t per_distinct = 2 * block_length(selection, dtype) * TOTAL_BYTES + sizeof(ptrdiff_t);
  uint64_t words = selection->picks.count + (UINT64_C(1) << hash_bits(distinct));
  return distinct * per_distinct + words * sizeof(uint32_t);
}

static void group_picks(accumulator *a, sw_offsets picks, int bits) {
  uint32_t last = (uint32_t)((UINT64_C(1) << bits) - 1);
  uint32_t *table = memset(a->hash_table, 0, ((size_t)last + 1) * sizeof *table);
  ptrdiff_t *distinct = a->distinct.items;
  uint32_t count = 0;
  for (size_t p = 0; p < picks.count; p++) {
    ptrdiff_t offset = picks.items[p];
    // Multiplying by the golden ratio spreads evenly spaced offsets with hardly a collision.
    uint32_t at = (uint32_t)((uint64_t)offset * UINT64_C(0x9e3779b97f4a7c15) >> (64 - bits));
    while (table[at] && distinct[table[at] - 1] != offset) at = (at + 1) & last;
    if (!table[at]) {
      distinct[count++] = offset;
      table[at] = count;
    }
    a->total_of[p] = table[at] - 1;
  }
  a->distinct.count = count;
}

// Adds `length` numbers for each pick. Those of one pick lie `step` bytes after the last one's.
typedef void adder(const accumulator *a, size_t picks, const char *values, size_t step,
                   size_t length);

// NOLINTBEGIN(bugprone-macro-parentheses): these are types
#define ADDER(name, Total, Addend)                                                      \
  static void name(const accumulator *a, size_t picks, const char *values, size_t step, \
                   size_t length) {                                                     \
    Total *totals = (Total *)a->totals;                                                 \
    const uint32_t *total_of = a->total_of;                                             \
    for (size_t p = 0; length == 1 && p < picks; p++, values += step) {                 \
      totals[total_of[p]] += *(const Addend *)values;                                   \
    }                                                                                   \
    for (size_t p = 0; length > 1 && p < picks; p++, values += step) {                  \
      Total *total = totals + total_of[p] * length;                                     \
      for (size_t i = 0; i < length; i++) total[i] += ((const Addend *)values)[i];      \
    }                                                                                   \
  }
// NOLINTEND(bugprone-macro-parentheses)
ADDER(add_integers, uint64_t, uint64_t)
ADDER(add_floats, double, float)
ADDER(add_doubles, double, double)

// One block of every pick: out of the tensor, widened, added to, and back.
static void add_block(const accumulator *a, char *start, sw_dtype dtype, size_t picks,
                      const char *values, size_t step, size_t length) {
  ptrdiff_t origin = 0;
  sw_selection blocks = {{&origin, 1}, a->distinct, {&origin, 1}, length * sw_item_size(dtype)};
  sw_dtype wide = sw_is_inexact(dtype) ? SW_FLOAT64 : SW_INT64;
  adder *add = wide == SW_INT64 ? add_integers : (dtype == SW_FLOAT64 ? add_doubles : add_floats);
  sw_kernel_gather(a->elements, start, &blocks);
  sw_engine_cast(a->totals, wide, a->elements, dtype, a->distinct.count * length);
  add(a, picks, values, step, length);
  sw_engine_cast(a->elements, dtype, a->totals, wide, a->distinct.count * length);
  sw_kernel_scatter(start, &blocks, (sw_values){a->elements, false});
}

void sw_kernel_scatter_add(char *base, sw_dtype dtype, const sw_selection *selection,
                           sw_values values, size_t distinct, char *memory) {
  size_t block = block_length(selection, dtype);
  size_t picks = selection->picks.count;
  accumulator a = {.totals = memory, .elements = memory + distinct * block * TOTAL_BYTES};
  a.distinct.items = (ptrdiff_t *)(a.elements + distinct * block * TOTAL_BYTES);
  a.total_of = (uint32_t *)(a.distinct.items + distinct);
  a.hash_table = a.total_of + picks;
  group_picks(&a, selection->picks, hash_bits(distinct));

  sw_dtype real = sw_real_dtype(dtype);
  size_t size = (size_t)sw_item_size(real);
  size_t addend_size = (size_t)sw_item_size(sw_addend_dtype(real));
  size_t numbers = selection->run_bytes / size;
  size_t run_step = values.repeats ? 0 : numbers * addend_size;
  size_t pick_step = selection->runs.count * run_step;
  for (size_t o = 0; o < selection->outer.count; o++) {
    for (size_t r = 0; r < selection->runs.count; r++) {
      char *run = base + selection->outer.items[o] + selection->runs.items[r];
      const char *addends = values.data + o * picks * pick_step + r * run_step;
      for (size_t done = 0; done < numbers; done += block) {
        add_block(&a, run + done * size, real, picks, addends + done * addend_size, pick_step,
                  numbers - done < block ? numbers - done : block);
      }
    }
  }
}

// ---- With a total for every element, no pick has to be looked up ----

// `scale` turns an offset in the tensor into one among the totals.
// NOLINTBEGIN(bugprone-macro-parentheses): these are types
#define DIRECT_ADDER(name, Total, Addend)                                               \
  static void name(char *totals, sw_offsets picks, ptrdiff_t scale, const char *values, \
                   size_t step) {                                                       \
    for (size_t p = 0; p < picks.count; p++, values += step) {                          \
      *(Total *)(totals + picks.items[p] * scale) += *(const Addend *)values;           \
    }                                                                                   \
  }
// NOLINTEND(bugprone-macro-parentheses)
DIRECT_ADDER(add_integers_directly, uint64_t, uint64_t)
DIRECT_ADDER(add_floats_directly, double, float)
DIRECT_ADDER(add_doubles_directly, double, double)

void sw_kernel_scatter_add_densely(sw_span out, const char *base, const sw_selection *selection,
                                   sw_values values, char *memory) {
  size_t count = (size_t)sw_layout_numel(out.layout);
  sw_dtype wide = sw_is_inexact(out.dtype) ? SW_FLOAT64 : SW_INT64;
  ptrdiff_t scale = TOTAL_BYTES / sw_item_size(out.dtype);
  size_t step = values.repeats ? 0 : (size_t)sw_item_size(sw_addend_dtype(out.dtype));
  sw_engine_cast(memory, wide, out.data, out.dtype, count);
  for (size_t o = 0; o < selection->outer.count; o++) {
    char *totals = memory + (base + selection->outer.items[o] - out.data) * scale;
    (wide == SW_INT64 ? add_integers_directly
                      : (out.dtype == SW_FLOAT64 ? add_doubles_directly : add_floats_directly))(
        totals, selection->picks, scale, values.data + o * selection->picks.count * step, step);
  }
  sw_engine_cast(out.data, out.dtype, memory, wide, count);
}
