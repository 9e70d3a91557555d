// Cuts the operands into boxes that fit the cache, and each box into runs for the stream. An
// operand whose runs are neither dense nor one repeated element goes through a buffer, by a planned
// copy.
#include "engine/map.h"

#include "engine/planner.h"
#include "engine/stream.h"

enum {
  ALL_BUFFER_BYTES = 1 << 19,
  SMALL_BOX_BYTES = 1 << 15,  // fits the first-level cache
  LEAST_UNBUFFERED =
      48,  // below this many elements, buffering costs less than a kernel call per run
  LEAST_UNBUFFERED_CAST = 1024,  // the same for a cast, in bytes read and written
};

typedef struct {
  sw_loop_nest nest;  // its steps are the sides of a box
  int run_loops;      // how many inner loops one run spans
  sw_stream stream;
  char *buffers[SW_MAX_OPERANDS];       // NULL for an operand that needs none
  sw_schedule copies[SW_MAX_OPERANDS];  // between each operand and its buffer
  sw_loop_nest runs;  // the loops from run to run in the current box; the stream takes the first
  size_t run_length;
  // What the stream leaves free, what the buffers leave of that, and what their copies leave.
  sw_workspace workspace, after_buffers, spare;
} map_plan;

static int item_size(const map_plan *map, int operand) {
  return sw_item_size(map->stream.operands[operand].dtype);
}

static size_t buffer_bytes(const map_plan *map) {
  return ALL_BUFFER_BYTES / (size_t)map->stream.count;
}

// Whether the runs of an operand go `stride` bytes from each element to the next.
static bool runs_evenly(const map_plan *map, int operand, int64_t stride) {
  for (int d = 0; d < map->run_loops; d++) {
    const sw_loop *loop = &map->nest.loops[d];
    if (loop->strides[operand] != stride) return false;
    stride *= loop->size;
  }
  return true;
}

// Whether a run could span one more loop without another operand needing a buffer.
static bool can_lengthen_runs(const map_plan *map) {
  if (map->run_loops == map->nest.depth) return false;
  const sw_loop *last = &map->nest.loops[map->run_loops - 1];
  if (last->step < last->size) return false;
  for (int k = 0; k < map->stream.count; k++) {
    int64_t stride = last[1].strides[k];
    if (map->buffers[k] ? stride == 0 : stride != last->strides[k] * last->size) return false;
  }
  return true;
}

// Decides how many loops a run spans, and which operands need a buffer. Returns the item size of
// the widest of those, or 0.
static int shape_runs(map_plan *map) {
  const sw_loop_nest *nest = &map->nest;
  int64_t shortest = map->stream.kernel ? LEAST_UNBUFFERED
                                        : LEAST_UNBUFFERED_CAST /
                                              (item_size(map, SW_TO) + item_size(map, SW_FROM));
  int64_t length = 1;
  for (map->run_loops = 0; map->run_loops < nest->depth && length < shortest;) {
    const sw_loop *loop = &nest->loops[map->run_loops++];
    length *= loop->step;
    if (loop->step < loop->size) break;
  }
  int widest = 0;
  sw_workspace workspace = map->workspace;
  for (int k = 0; k < map->stream.count; k++) {
    bool repeats = k != SW_TO && runs_evenly(map, k, 0);
    map->stream.operands[k].repeats = repeats;
    bool is_buffered = !repeats && !runs_evenly(map, k, item_size(map, k));
    map->buffers[k] = is_buffered ? sw_workspace_take(&workspace, buffer_bytes(map)) : NULL;
    if (is_buffered && item_size(map, k) > widest) widest = item_size(map, k);
  }
  map->after_buffers = workspace;
  while (can_lengthen_runs(map)) map->run_loops++;
  return widest;
}

// A box is the whole nest, unless some operand needs a buffer. It fills the buffers only if an
// operand lies across the runs, to use long stretches of that too; boxes then follow each other
// along it.
static void shape_box(map_plan *map) {
  sw_loop_nest *nest = &map->nest;
  for (int d = 0; d < nest->depth; d++) nest->loops[d].step = nest->loops[d].size;
  int widest = shape_runs(map);
  size_t bytes = SMALL_BOX_BYTES;
  for (int k = 0; k < map->stream.count; k++) {
    int d = sw_nest_tightest(nest, k, 0);
    if (d <= 0 || !map->buffers[k]) continue;
    nest->fastest = d;
    bytes = buffer_bytes(map);
  }
  // Smaller boxes may have shorter runs, for which a wider operand needs a buffer.
  for (int allowed = 0; widest > allowed; widest = shape_runs(map)) {
    allowed = widest;
    for (int d = 0; d < nest->depth; d++) nest->loops[d].step = 1;
    sw_nest_grow_tile(nest, bytes / (size_t)allowed, 0);
  }
}

// Lays a buffer out densely for a box, and plans the copy that fills or empties it.
static void plan_buffer(map_plan *map, int operand, const size_t *box) {
  sw_schedule *copy = &map->copies[operand];
  int buffer_side = operand == SW_TO ? SW_FROM : SW_TO;
  int64_t stride = item_size(map, operand);
  copy->nest.depth = map->nest.depth;
  memset(copy->nest.starts, 0, sizeof copy->nest.starts);
  for (int d = 0; d < map->nest.depth; d++) {
    sw_loop *loop = &copy->nest.loops[d];
    int64_t own_stride = map->nest.loops[d].strides[operand];
    // Runs that are all alike share one place in the buffer.
    bool shared = d >= map->run_loops && own_stride == 0;
    *loop = (sw_loop){.size = (int64_t)box[d]};
    loop->strides[buffer_side] = shared ? 0 : stride;
    loop->strides[1 - buffer_side] = own_stride;
    if (d >= map->run_loops)
      map->runs.loops[d - map->run_loops].strides[operand] = shared ? 0 : stride;
    if (!shared) stride *= loop->size;
  }
  sw_nest_simplify(&copy->nest);
  sw_schedule_plan(copy, item_size(map, operand), &map->spare);
}

static void plan_box(map_plan *map, const size_t *box) {
  map->run_length = 1;
  map->spare = map->after_buffers;
  map->runs.depth = map->runs.fastest = 0;
  map->runs.loops[0] = (sw_loop){.size = 1};
  memset(map->runs.starts, 0, sizeof map->runs.starts);
  for (int d = 0; d < map->nest.depth; d++) {
    if (d < map->run_loops) {
      map->run_length *= box[d];
      continue;
    }
    sw_loop *loop = &map->runs.loops[map->runs.depth++];
    *loop = map->nest.loops[d];
    loop->size = (int64_t)box[d];
    loop->step = d == map->run_loops ? loop->size : 1;
  }
  for (int k = 0; k < map->stream.count; k++) {
    if (map->buffers[k]) plan_buffer(map, k, box);
  }
}

static void stream_box(map_plan *map, char *const *corners) {
  sw_walk walk;
  sw_walk_start(&walk, &map->runs);
  do {
    char *runs[SW_MAX_OPERANDS];
    for (int k = 0; k < map->stream.count; k++) {
      runs[k] = (map->buffers[k] ? map->buffers[k] : corners[k]) + walk.offsets[k];
    }
    const sw_loop *inner = &map->runs.loops[0];
    sw_stream_run(&map->stream, runs, map->run_length, (size_t)inner->size, inner->strides);
  } while (sw_walk_advance(&walk, &map->runs));
}

// Updates `box` to the sides of the walk's box. Returns whether they changed.
static bool measure_box(size_t *box, const sw_walk *walk, const sw_loop_nest *nest) {
  bool changed = false;
  for (int d = 0; d < nest->depth; d++) {
    size_t extent = sw_walk_extent(walk, nest, d);
    changed |= extent != box[d];
    box[d] = extent;
  }
  return changed;
}

bool sw_casts_first(sw_span destination, sw_span source) {
  for (int d = 0; d < source.layout->ndim; d++) {
    if (source.layout->shape[d] > 1 && source.layout->strides[d] == 0) return false;
  }
  return sw_item_size(destination.dtype) <= sw_item_size(source.dtype);
}

static void swap_to_and_from(int64_t *values) {
  int64_t to = values[SW_TO];
  values[SW_TO] = values[SW_FROM];
  values[SW_FROM] = to;
}

// With runs that follow the source, it is the output that goes through a buffer.
static void nest_in_source_order(sw_loop_nest *nest, const sw_span *spans) {
  sw_nest_in_write_order(nest, (sw_span[]){spans[SW_FROM], spans[SW_TO]}, 2);
  swap_to_and_from(nest->starts);
  for (int d = 0; d < nest->depth; d++) swap_to_and_from(nest->loops[d].strides);
}

static void map_boxes(map_plan *map, const sw_span *spans) {
  sw_loop_nest *nest = &map->nest;
  if (!map->stream.kernel && sw_casts_first(spans[SW_TO], spans[SW_FROM])) {
    nest_in_source_order(nest, spans);
  } else {
    sw_nest_in_write_order(nest, spans, map->stream.count);
  }
  shape_box(map);

  size_t box[SW_MAX_RANK] = {0};
  char *corners[SW_MAX_OPERANDS] = {NULL};
  sw_walk walk;
  sw_walk_start(&walk, nest);
  do {
    bool reshaped = measure_box(box, &walk, nest) || !corners[SW_TO];
    if (reshaped) plan_box(map, box);
    for (int k = 0; k < map->stream.count; k++) {
      char *corner = spans[k].data + walk.offsets[k];
      bool stale = reshaped || corner != corners[k];
      if (k != SW_TO && map->buffers[k] && stale) {
        sw_schedule_run(&map->copies[k], map->buffers[k], corner, map->spare);
      }
      corners[k] = corner;
    }
    stream_box(map, corners);
    if (map->buffers[SW_TO]) {
      sw_schedule_run(&map->copies[SW_TO], corners[SW_TO], map->buffers[SW_TO], map->spare);
    }
  } while (sw_walk_advance(&walk, nest));
}

static bool is_one_element(const sw_layout *layout) {
  for (int d = 0; d < layout->ndim; d++) {
    if (layout->shape[d] != 1 && layout->strides[d] != 0) return false;
  }
  return true;
}

static __attribute__((noinline)) void map_by_stream(sw_map_kernel kernel, const void *context,
                                                    const sw_map_operand *out,
                                                    const sw_map_operand *in, int in_count,
                                                    size_t length) {
  map_plan map;
  map.workspace = sw_engine_workspace();
  map.stream.kernel = kernel;
  map.stream.context = context;
  map.stream.count = in_count + 1;
  sw_span spans[SW_MAX_OPERANDS];
  char *runs[SW_MAX_OPERANDS];
  bool one_run = true;
  for (int k = 0; k <= in_count; k++) {
    const sw_map_operand *operand = k == SW_TO ? out : &in[k - 1];
    bool dense = sw_layout_is_contiguous(operand->span.layout);
    bool repeats = !dense && k != SW_TO && is_one_element(operand->span.layout);
    sw_stream_add(&map.stream, k, operand, &map.workspace);
    map.stream.operands[k].repeats = repeats;
    spans[k] = operand->span;
    runs[k] = operand->span.data;
    one_run &= dense || repeats;
  }
  if (one_run) {
    sw_stream_run(&map.stream, runs, length, 1, (const int64_t[SW_MAX_OPERANDS]){0});
  } else {
    map_boxes(&map, spans);
  }
}

static bool is_ready_for_kernel(const sw_map_operand *operand) {
  return operand->span.dtype == operand->kernel_dtype &&
         sw_layout_is_contiguous(operand->span.layout);
}

void sw_engine_map(sw_map_kernel kernel, const void *context, const sw_map_operand *out,
                   const sw_map_operand *in, int in_count) {
  size_t length = (size_t)sw_layout_numel(out->span.layout);
  if (length == 0) return;
  const void *inputs[SW_MAP_MAX_INPUTS] = {NULL};
  bool ready = kernel && length <= SW_LONGEST_CALL && is_ready_for_kernel(out);
  for (int k = 0; ready && k < in_count; k++) {
    ready = is_ready_for_kernel(&in[k]);
    inputs[k] = in[k].span.data;
  }
  if (ready) {
    kernel(out->span.data, inputs, length, context);
  } else {
    map_by_stream(kernel, context, out, in, in_count, length);
  }
}
