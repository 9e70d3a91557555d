#include "engine/loop_nest.h"

static void describe_dim(sw_loop *loop, const sw_span *spans, int count, int dim) {
  loop->size = spans[0].layout->shape[dim];
  loop->step = 1;
  for (int k = 0; k < SW_MAX_OPERANDS; k++) {
    loop->strides[k] =
        k < count ? sw_wrapping_product(spans[k].layout->strides[dim], sw_item_size(spans[k].dtype))
                  : 0;
  }
}

// A loop for each dim but `skipped` and those of size 1, in row-major order.
static void list_dims(sw_loop_nest *nest, const sw_span *spans, int count, int skipped) {
  sw_nest_clear(nest);
  for (int dim = spans[0].layout->ndim - 1; dim >= 0; dim--) {
    if (dim == skipped || spans[0].layout->shape[dim] == 1) continue;
    describe_dim(&nest->loops[nest->depth++], spans, count, dim);
  }
}

sw_loop sw_nest_of_runs(sw_loop_nest *nest, const sw_span *spans, int count) {
  list_dims(nest, spans, count, -1);
  sw_nest_merge(nest);
  return sw_nest_take_innermost(nest);
}

sw_loop sw_nest_of_lines(sw_loop_nest *nest, const sw_span *spans, int count, int dim) {
  list_dims(nest, spans, count, dim);
  sw_nest_merge(nest);
  sw_loop line = {.size = 1, .step = 1};
  if (spans[0].layout->ndim > 0) describe_dim(&line, spans, count, dim);
  return line;
}

void sw_nest_in_write_order(sw_loop_nest *nest, const sw_span *spans, int count) {
  list_dims(nest, spans, count, -1);
  sw_nest_simplify(nest);
}

// Field by field: assigning the struct compiles to memory.copy, a call out of the wasm module.
static void assign(sw_loop *to, const sw_loop *from) {
  to->size = from->size;
  to->step = from->step;
  for (int k = 0; k < SW_MAX_OPERANDS; k++) to->strides[k] = from->strides[k];
}

void sw_nest_simplify(sw_loop_nest *nest) {
  int kept = 0;
  for (int d = 0; d < nest->depth; d++) {
    sw_loop *loop = &nest->loops[d];
    if (loop->size == 1 || loop->strides[SW_TO] == 0) continue;
    if (loop->strides[SW_TO] < 0) sw_nest_reverse(nest, d);
    loop->step = 1;
    if (kept < d) assign(&nest->loops[kept], loop);
    kept++;
  }
  nest->depth = kept;
  nest->fastest = 0;
  sw_nest_sort(nest, SW_TO);
  sw_nest_merge(nest);
}

// A distance of 0 wraps round to the greatest.
static uint64_t sort_key(const sw_loop *loop, int operand) {
  return (uint64_t)sw_distance(loop, operand) - 1;
}

void sw_nest_sort(sw_loop_nest *nest, int operand) {
  for (int d = 1; d < nest->depth; d++) {
    uint64_t key = sort_key(&nest->loops[d], operand);
    int place = d;
    while (place > 0 && sort_key(&nest->loops[place - 1], operand) > key) place--;
    if (place < d) sw_nest_move(nest, d, place);
  }
}

static bool carries_on(const sw_loop *outer, const sw_loop *inner) {
  for (int k = 0; k < SW_MAX_OPERANDS; k++) {
    if (outer->strides[k] != sw_wrapping_product(inner->strides[k], inner->size)) return false;
  }
  return true;
}

void sw_nest_merge(sw_loop_nest *nest) {
  if (nest->depth == 0) return;
  int last = 0;
  for (int d = 1; d < nest->depth; d++) {
    if (carries_on(&nest->loops[d], &nest->loops[last])) {
      nest->loops[last].size *= nest->loops[d].size;
    } else if (++last < d) {
      assign(&nest->loops[last], &nest->loops[d]);
    }
  }
  nest->depth = last + 1;
}

void sw_nest_reverse(sw_loop_nest *nest, int d) {
  sw_loop *loop = &nest->loops[d];
  for (int k = 0; k < SW_MAX_OPERANDS; k++) {
    uint64_t to_last = (uint64_t)sw_wrapping_product(loop->strides[k], loop->size - 1);
    nest->starts[k] = (int64_t)((uint64_t)nest->starts[k] + to_last);
    loop->strides[k] = sw_wrapping_product(loop->strides[k], -1);
  }
}

void sw_nest_move(sw_loop_nest *nest, int d, int place) {
  sw_loop moved;
  assign(&moved, &nest->loops[d]);
  for (int way = place < d ? -1 : 1; d != place; d += way) {
    assign(&nest->loops[d], &nest->loops[d + way]);
  }
  assign(&nest->loops[place], &moved);
}

sw_loop sw_nest_take_innermost(sw_loop_nest *nest) {
  if (nest->depth == 0) return (sw_loop){.size = 1, .step = 1};
  sw_nest_move(nest, 0, --nest->depth);
  return nest->loops[nest->depth];
}

static int64_t divide_up(int64_t a, int64_t b) { return a <= b ? 1 : b <= 1 ? a : (a - 1) / b + 1; }

// The same in whole steps, of which `size` has more than `limit`.
static int64_t even_count(int64_t size, int64_t limit) {
  // A step this long leaves little to spare, however the loop divides.
  enum { LONG_STEP = 16 };
  int64_t best = divide_up(size, divide_up(size, limit));
  if (best >= LONG_STEP || size > LONG_STEP * limit) return best;
  for (int64_t step = best - 1; 2 * step >= limit; step--) {
    int64_t saved = divide_up(size, best) * best - divide_up(size, step) * step;
    if (LONG_STEP * saved > size) best = step;
  }
  return best;
}

int64_t sw_even_step(int64_t size, int64_t limit, int64_t granule) {
  if (size <= limit) return size;
  if (granule > limit) granule = 1;
  return even_count(divide_up(size, granule), limit / granule) * granule;
}

// A tile that is growing, in multiples of the steps that it began with.
typedef struct {
  int64_t counts[SW_MAX_LOOPS], most_counts[SW_MAX_LOOPS];
  int64_t product, most_product;
} growing_tile;

static void grow_along(growing_tile *tile, int d, int64_t wanted) {
  int64_t others = tile->product / tile->counts[d];
  int64_t room = tile->most_product / others;
  // A loop that is nearly covered is taken whole.
  if (tile->most_counts[d] <= room && tile->most_counts[d] < 2 * wanted) wanted = room;
  int64_t count = sw_smaller(sw_smaller(wanted, room), tile->most_counts[d]);
  if (count <= tile->counts[d]) return;
  tile->counts[d] = count;
  tile->product = others * count;
}

static void grow_tile(growing_tile *tile, const sw_loop_nest *nest) {
  // Runs of these lengths, in bytes, are sought for every operand in turn. The rest of the room
  // goes to the inner loops, because short writes cost more than short reads.
  enum { SHORTEST_RUN = 64, LONGEST_RUN = 256 };
  for (int64_t run = SHORTEST_RUN; run <= LONGEST_RUN; run *= 2) {
    for (int k = 0; k < SW_MAX_OPERANDS; k++) {
      for (int d = 0; d < nest->depth; d++) {
        if (tile->counts[d] == tile->most_counts[d]) continue;
        int64_t distance =
            sw_wrapping_product(sw_distance(&nest->loops[d], k), nest->loops[d].step);
        if (distance > 0 && distance < run && distance * tile->counts[d] < run) {
          grow_along(tile, d, divide_up(run, distance));
        }
      }
    }
  }
  for (int d = 0; d < nest->depth; d++) grow_along(tile, d, tile->most_product);
}

size_t sw_nest_grow_tile(sw_loop_nest *nest, size_t most, sw_loop_set frozen) {
  growing_tile tile;
  tile.product = 1;
  tile.most_product = (int64_t)most;
  int64_t whole = 1;
  for (int d = 0; d < nest->depth; d++) {
    const sw_loop *loop = &nest->loops[d];
    tile.counts[d] = 1;
    tile.most_counts[d] = frozen >> d & 1 ? 1 : divide_up(loop->size, loop->step);
    if (whole <= tile.most_product) whole *= sw_smaller(tile.most_counts[d], tile.most_product + 1);
  }
  bool fits_whole = whole <= tile.most_product;
  if (!fits_whole) grow_tile(&tile, nest);
  size_t product = 1;
  for (int d = 0; d < nest->depth; d++) {
    sw_loop *loop = &nest->loops[d];
    int64_t count = tile.most_counts[d];
    if (!fits_whole) count = sw_even_step(count, tile.counts[d], 1);
    loop->step =
        count == 1 ? loop->step : sw_smaller(sw_wrapping_product(loop->step, count), loop->size);
    product *= (size_t)count;
  }
  return product;
}

int sw_nest_tightest(const sw_loop_nest *nest, int operand, sw_loop_set taken) {
  int best = -1;
  for (int d = 0; d < nest->depth; d++) {
    int64_t distance = sw_distance(&nest->loops[d], operand);
    if (taken >> d & 1 || distance == 0) continue;
    if (best < 0 || distance < sw_distance(&nest->loops[best], operand)) best = d;
  }
  return best;
}

void sw_walk_start(sw_walk *walk, const sw_loop_nest *nest) {
  for (int d = 0; d < SW_MAX_LOOPS && d < nest->depth; d++) walk->indices[d] = 0;
  for (int k = 0; k < SW_MAX_OPERANDS; k++) walk->offsets[k] = nest->starts[k];
}

bool sw_walk_advance_along(sw_walk *walk, const sw_loop_nest *nest, sw_loop_set loops) {
  for (int turn = 0; turn < nest->depth; turn++) {
    int d = turn == 0 ? nest->fastest : turn - (turn <= nest->fastest);
    const sw_loop *loop = &nest->loops[d];
    int64_t index = walk->indices[d];
    bool wraps = loop->step >= loop->size - index;
    if (!(loops >> d & 1) || (wraps && index == 0)) continue;
    int64_t move = wraps ? -index : loop->step;
    walk->indices[d] = index + move;
    for (int k = 0; k < SW_MAX_OPERANDS; k++) walk->offsets[k] += move * loop->strides[k];
    if (!wraps) return true;
  }
  return false;
}
