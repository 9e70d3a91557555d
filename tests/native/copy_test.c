// Every copy kernel against the scalar loop. Each layout goes through every kernel that accepts it,
// so nothing here depends on which one the planner prefers.
#include "engine/copy.h"

#include "engine/planner.h"
#include "operand.h"

#define EACH(name, ...)                                                          \
  for (int64_t name##_list[] = {__VA_ARGS__, 0}, *name##_at = name##_list, name; \
       (name = *name##_at) != 0; name##_at++)
#define EACH_WIDTH(name) EACH(name, 1, 2, 4, 8, 16)

static sw_dtype dtype_of(int64_t width) {
  switch (width) {
    case 1: return SW_UINT8;
    case 2: return SW_INT16;
    case 4: return SW_FLOAT32;
    case 8: return SW_FLOAT64;
    default: return SW_COMPLEX128;
  }
}

static sw_copy_plan plan_of(sw_dtype to_dtype, sw_layout to, sw_dtype from_dtype, sw_layout from) {
  sw_copy_plan plan;
  sw_engine_plan_copy((sw_span){NULL, to_dtype, &to}, (sw_span){NULL, from_dtype, &from}, &plan);
  return plan;
}

enum { MAX_KERNELS = 32 };
static int copies_checked[MAX_KERNELS];

// False if the kernel does not suit the copy.
static bool copy_with(const sw_copy_kernel *kernel, sw_span to, sw_span from) {
  sw_schedule schedule;
  sw_workspace workspace = sw_engine_workspace();
  sw_nest_in_write_order(&schedule.nest, (sw_span[]){to, from}, 2);
  if (!sw_schedule_plan_among((const sw_copy_kernel *[]){kernel, NULL}, &schedule,
                              sw_item_size(to.dtype), &workspace)) {
    return false;
  }
  sw_schedule_run(&schedule, to.data, from.data, workspace);
  return true;
}

static void check_same(const operand *actual, const operand *expected, const operand *source,
                       const char *kernel) {
  if (memcmp(actual->block, expected->block, actual->bytes) == 0) return;
  (void)fprintf(stderr, "%s, from %s to %s:", kernel, sw_dtypes[source->dtype].name,
                sw_dtypes[actual->dtype].name);
  for (int d = 0; d < source->layout.ndim; d++) {
    (void)fprintf(stderr, " %d from %d to %d,", (int)source->layout.shape[d],
                  (int)source->layout.strides[d], (int)actual->layout.strides[d]);
  }
  CHECK(!"the bytes of the scalar loop");
}

static void check_against_scalar(sw_dtype to_dtype, sw_layout to, sw_dtype from_dtype,
                                 sw_layout from) {
  operand source = new_operand(from_dtype, from, random_below(2) ? 0 : (int)random_below(16));
  operand before = new_operand(to_dtype, to, (int)random_below(16));
  operand expected = twin_of(&before);
  sw_engine_copy_scalar(span_of(&expected), span_of(&source));
  operand actual = twin_of(&before);
  sw_engine_copy(span_of(&actual), span_of(&source));
  check_same(&actual, &expected, &source, "the engine");
  for (int k = 0; to_dtype == from_dtype && sw_copy_kernels[k]; k++) {
    memcpy(actual.block, before.block, actual.bytes);
    if (!copy_with(sw_copy_kernels[k], span_of(&actual), span_of(&source))) continue;
    check_same(&actual, &expected, &source, sw_copy_kernels[k]->name);
    copies_checked[k]++;
  }
  free(source.block);
  free(before.block);
  free(actual.block);
  free(expected.block);
}

static void check_copy(int64_t width, sw_layout to, sw_layout from) {
  check_against_scalar(dtype_of(width), to, dtype_of(width), from);
}

// Makes a view dense.
static void check_view(int64_t width, sw_ints shape, sw_ints strides) {
  sw_layout from = strided(shape, strides);
  check_copy(width, dense_like(from), from);
}

static void the_scalar_loop_follows_the_indices(void) {
  int16_t from[] = {1, 2, 3, 4, 5, 6};
  int16_t to[7] = {0};
  sw_layout turned = strided(SW_INTS(3, 2), SW_INTS(-1, 3));
  sw_layout gapped = strided(SW_INTS(3, 2), SW_INTS(1, 4));
  sw_engine_copy_scalar((sw_span){(char *)to, SW_INT16, &gapped},
                        (sw_span){(char *)&from[2], SW_INT16, &turned});
  CHECK(memcmp(to, (int16_t[]){3, 2, 1, 0, 6, 5, 4}, sizeof to) == 0);
}

static void dense_runs_and_rows_of_every_length(void) {
  for (int64_t n = 1; n < 1100; n += n < 200 ? 1 : 103) {
    check_view(1, SW_INTS(n), SW_INTS(1));
    check_copy(1, strided(SW_INTS(67, n), SW_INTS(n + 1, 1)),
               strided(SW_INTS(67, n), SW_INTS(n + 40, 1)));
  }
  sw_layout turned = strided(SW_INTS(5, 7), SW_INTS(-1, 5));
  check_copy(4, turned, turned);
}

static void broadcasts(void) {
  EACH(width, 1, 2, 3, 4, 6, 8, 12, 15, 16) {
    for (int64_t n = 17; n < 150; n++) {
      check_view(1, SW_INTS(3, n, width), SW_INTS(width, 0, 1));
    }
  }
}

static void reversals_and_steps(void) {
  for (int64_t n = 65; n < 135; n++) {
    EACH(width, 1, 2, 4, 8) {
      check_view(width, SW_INTS(2, n), SW_INTS(n, -1));
      check_view(width, SW_INTS(2, n), SW_INTS(400, 2));
    }
    EACH(width, 1, 2, 4) check_view(width, SW_INTS(n, 3), SW_INTS(4, 1));
  }
}

static void reversals_and_steps_from_one_vector_up(void) {
  EACH(width, 1, 2, 4, 8) EACH(step, -1, 2, 3, 4) {
    for (int64_t n = 2; n < 9000; n += n < 40 ? 1 : 1353) {
      check_view(width, SW_INTS(3, n), SW_INTS(4 * n + 1, step));
    }
  }
}

static void uncommon_reversals_and_steps(void) {
  for (int64_t n = 70; n < 120; n++) {
    EACH(width, 3, 5, 6) { check_view(1, SW_INTS(2, n, width), SW_INTS(n * width, -width, 1)); }
    EACH(width, 1, 2, 4) EACH(step, -2, 3) { check_view(width, SW_INTS(2, n), SW_INTS(400, step)); }
  }
}

static void channels_in_another_order(void) {
  for (int64_t n = 70; n < 100; n++) {
    EACH(width, 1, 2, 4) {
      check_view(width, SW_INTS(n, 3), SW_INTS(3, -1));
      check_view(width, SW_INTS(n, 3), SW_INTS(-4, -1));
      check_view(width, SW_INTS(n, 3), SW_INTS(1, 0));
      check_view(width, SW_INTS(n, 2, 2), SW_INTS(4, 1, 2));
    }
  }
}

static void channels_to_planes_and_back(void) {
  EACH(width, 1, 2, 4) for (int64_t n = 33; n < 100; n++) {
    EACH(channels, 2, 3, 4) EACH(order, 1, -1) {
      check_view(width, SW_INTS(channels, 2, n), SW_INTS(order, 500, channels));
      check_view(width, SW_INTS(2, n, channels), SW_INTS(n + 1, 1, order * 300));
    }
    check_view(width, SW_INTS(3, n), SW_INTS(1, 4));
  }
  EACH(width, 1, 2, 4) EACH(channels, 2, 4) for (int64_t n = 16; n < 33; n++) {
    check_view(width, SW_INTS(channels, 3, n), SW_INTS(1, 500, channels));
  }
}

static void mirrored_channels_to_planes(void) {
  EACH(width, 1, 2) EACH(channels, 2, 3, 4) {
    for (int64_t n = 70; n < 5000; n += n < 105 ? 1 : 997) {
      check_view(width, SW_INTS(channels, n), SW_INTS(1, -channels));
    }
  }
}

static void transposes_at_every_block_and_tile_edge(void) {
  EACH_WIDTH(width) {
    EACH(rows, 16, 17, 23, 31, 33) for (int64_t columns = 17; columns < 34; columns++) {
      check_view(width, SW_INTS(rows, columns), SW_INTS(1, rows));
    }
    EACH(n, 63, 64, 65, 127, 129, 257, 511, 512, 513, 1025) {
      check_view(width, SW_INTS(n, 19), SW_INTS(-1, n));
      check_view(width, SW_INTS(19, n), SW_INTS(1, -19));
    }
  }
}

static void long_sides_that_tiles_do_not_divide(void) {
  for (int64_t n = 16385; n < 16402; n += n < 16388 ? 1 : 4) {
    EACH(width, 1, 2, 3, 4, 8) {
      check_view(1, SW_INTS(n, 27, width), SW_INTS(width, n * width, 1));
      check_view(1, SW_INTS(17, n, width), SW_INTS(width, 17 * width, 1));
    }
  }
  for (int64_t n = 1; n <= 20; n++) {
    EACH(channels, 2, 3, 4) {
      check_view(1, SW_INTS(channels, 4096 / channels * 100 + n), SW_INTS(1, -channels));
    }
  }
}

static void transposes_with_power_of_two_strides(void) {
  EACH_WIDTH(width) EACH(rows, 17, 64, 131) EACH(columns, 17, 66, 67, 259) {
    check_view(width, SW_INTS(rows, columns), SW_INTS(1, 4096 / width));
    check_copy(width, strided(SW_INTS(columns, rows), SW_INTS(4096 / width, 1)),
               strided(SW_INTS(columns, rows), SW_INTS(1, columns)));
  }
}

// Rows a power of two apart on both sides, with a ragged end on each side of the stage.
static void transposes_at_every_edge_of_the_stage(void) {
  EACH(width, 1, 2, 4, 8) {
    int64_t line = 64 / width;
    int64_t apart = 8192 / width;
    EACH(rows, line, line + 1, 2 * line - 1, 65, 128, 129, 200) {
      EACH(columns, 17, 18, 19, 20, line + 17, 127, 129, 257, 515) {
        check_copy(
            width, strided(SW_INTS(rows, columns), SW_INTS(apart, 1)),
            strided(SW_INTS(rows, columns), SW_INTS(1, columns % 2 ? 4096 / width : -apart)));
      }
    }
  }
}

static void transposes_whose_columns_crowd_the_cache(void) {
  EACH(width, 2, 3, 4, 8) EACH(apart, 384, 768, 1536, 3072, 12288) {
    EACH(columns, 33, 47, 65, 67, 130, 257, 263) {
      check_view(1, SW_INTS(21, columns, width), SW_INTS(width, apart, 1));
    }
  }
}

static void long_columns_into_short_rows(void) {
  EACH(width, 2, 3, 4, 8) EACH(columns, 64, 65, 79, 80, 97, 128) EACH(apart, 4200, -4200) {
    check_view(1, SW_INTS(515, columns, width), SW_INTS(width, apart, 1));
  }
}

static void large_transposes(void) {
  EACH(width, 2, 4, 8)
  check_view(width, SW_INTS(48000 / width, 91), SW_INTS(1, 24007));
  EACH(width, 4, 8) EACH(rows, 1024, 1029) {
    check_view(width, SW_INTS(rows, 4352 / width + 1), SW_INTS(1, 1536));
  }
}

static void transposes_whose_columns_span_several_dims(void) {
  EACH(width, 1, 2, 3, 4, 8) EACH(inner, 17, 24, 40) EACH(rows, 18, 67) EACH(apart, 1000, 4096) {
    check_view(1, SW_INTS(rows, 5, inner, width), SW_INTS(width, -41 * apart - 8, apart, 1));
  }
}

static void transposes_thinner_than_a_block(void) {
  EACH(width, 1, 2, 4) for (int64_t thin = 5; thin <= (width == 1 ? 16 : 8); thin++) {
    for (int64_t n = 49; n < 700; n += n < 70 ? 1 : 203) {
      check_view(width, SW_INTS(thin, 2, n), SW_INTS(1, 8000, thin));
      check_view(width, SW_INTS(thin, n), SW_INTS(1, thin + 9));
      check_view(width, SW_INTS(2, n, thin), SW_INTS(n + 1, 1, 2000));
      check_view(width, SW_INTS(n, thin), SW_INTS(1, -n));
    }
  }
}

static void transposes_into_rows_that_crowd_the_cache(void) {
  EACH(width, 1, 2, 3, 4) EACH(rows, 16, 22, 33, 64, 79, 300) {
    for (int64_t columns = 18; columns < 300; columns += columns < 42 ? 1 : 43) {
      check_copy(1, strided(SW_INTS(rows, columns, width), SW_INTS(2048, width, 1)),
                 strided(SW_INTS(rows, columns, width), SW_INTS(width, rows * width, 1)));
    }
  }
}

static void transposes_of_groups_of_short_dims(void) {
  EACH_WIDTH(width) {
    check_view(width, SW_INTS(3, 5, 4, 2, 3, 7), SW_INTS(1, 3, 15, 60, 120, 360));
  }
}

static void rotated_pixels_of_odd_widths(void) {
  EACH(width, 3, 5, 6, 7, 9, 12, 15, 24, 33, 64, 65, 97, 127) EACH(n, 20, 21, 22, 23, 64, 257) {
    check_view(1, SW_INTS(n, 23, width), SW_INTS(-width, n * width, 1));
    check_view(1, SW_INTS(23, n, width), SW_INTS(width, -23 * width, 1));
  }
}

static void rgb_pixels_at_every_band_edge(void) {
  for (int64_t rows = 5; rows < 26; rows++) {
    EACH(columns, 17, 18, 19, 20, 259, 261) {
      check_view(1, SW_INTS(rows, columns, 3), SW_INTS(3, 3 * rows, 1));
      check_view(1, SW_INTS(columns, rows + 7, 3), SW_INTS(-3, -3 * columns, 1));
    }
  }
  EACH(batch, 2, 17) {
    check_view(1, SW_INTS(batch, 16, 32, 3), SW_INTS(1536, 3, 48, 1));
    check_view(1, SW_INTS(batch, 16, 32, 3), SW_INTS(3, 3, 100, 1));
  }
}

static void batches_of_tiny_transposes(void) {
  EACH(batch, 8, 28, 29, 100) check_view(8, SW_INTS(batch, 3, 3), SW_INTS(9, 1, 3));
  EACH(width, 1, 2, 4) EACH(batch, 9, 30) {
    int64_t least = width == 4 ? 3 : 5;
    for (int64_t rows = least; rows <= (width == 4 ? 4 : 8); rows++) {
      for (int64_t columns = least; columns <= (width == 1 ? 16 : 8); columns++) {
        check_view(width, SW_INTS(batch, rows, columns), SW_INTS(rows * columns, 1, rows));
      }
    }
  }
  EACH_WIDTH(width) { check_view(width, SW_INTS(5, 6), SW_INTS(1, 5)); }
}

// A transpose has a part for each of these shapes, and reaches the other sizes by overlapping.
static void every_small_matrix(void) {
  EACH(width, 1, 2, 3, 4, 8) for (int64_t rows = 2; rows <= 18; rows++) {
    for (int64_t columns = 2; columns <= 18; columns++) {
      check_view(1, SW_INTS(3, rows, columns, width), SW_INTS(-3000, width, 150, 1));
    }
  }
}

static void tiny_matrices_keep_the_gaps_between_them(void) {
  EACH(side, 3, 4) {
    check_copy(4, strided(SW_INTS(30, side, side), SW_INTS(20, side, 1)),
               strided(SW_INTS(30, side, side), SW_INTS(side * side, 1, side)));
  }
}

static void batches_too_narrow_for_a_block(void) {
  EACH(width, 1, 2) EACH(batch, 9, 63, 64, 65, 66, 67, 200) EACH(order, 1, -1) {
    EACH(rows, 3, 4) EACH(columns, 6, 7, 8) {
      int64_t size = rows * columns;
      check_view(width, SW_INTS(batch, rows, columns), SW_INTS(order * size, 1, rows));
    }
  }
  EACH(channels, 6, 7, 11, 16) EACH(n, 20, 67, 131) {
    check_view(4, SW_INTS(n, channels), SW_INTS(channels, -1));
  }
}

static void batches_of_short_thin_transposes(void) {
  EACH(width, 1, 2) EACH(thin, 5, 6, 7) for (int64_t n = 17; n < 50; n++) {
    EACH(order, 1, -1) {
      check_view(width, SW_INTS(3, thin, n), SW_INTS(order * thin * n, 1, thin));
      check_view(width, SW_INTS(3, n, thin), SW_INTS(order * thin * n, 1, n));
      check_copy(width, strided(SW_INTS(3, n, thin), SW_INTS(thin * n + 1, thin, 1)),
                 strided(SW_INTS(3, n, thin), SW_INTS(order * thin * n, 1, n)));
    }
  }
}

static void batches_of_small_transposes(void) {
  EACH_WIDTH(width) EACH(vectors, 1, 2, 3, 4) EACH(batch, 9, 31, 65, 200) {
    int64_t rows = vectors * 16 / (width < 8 ? width : 4);
    check_view(width, SW_INTS(batch, rows, 32), SW_INTS(32 * rows, 1, rows));
    check_view(width, SW_INTS(batch, rows, 32), SW_INTS(-9000, -1, 256));
  }
}

static void odd_widths_spill_only_onto_their_neighbours(void) {
  EACH(width, 3, 5, 6, 7, 9, 12, 15) for (int64_t n = 66; n < 75; n++) {
    EACH(step, 40, -40) check_view(1, SW_INTS(2, n, width), SW_INTS(4000, step, 1));
    check_view(1, SW_INTS(n, 3, width), SW_INTS(200, 5000, 1));
  }
}

static void narrow_elements_with_short_gaps(void) {
  EACH(width, 1, 2, 3, 5, 6, 7) {
    for (int64_t stride = width + 1; stride <= (width < 3 ? 4 : 8); stride++) {
      for (int64_t n = 65; n < 100; n++) {
        sw_layout gapped = strided(SW_INTS(2, n, width), SW_INTS(900, stride, 1));
        for (int64_t step = 0; step <= stride; step++) {
          check_copy(1, gapped, strided(SW_INTS(2, n, width), SW_INTS(901, step, 1)));
        }
      }
    }
  }
}

static void strided_destinations_keep_their_gaps(void) {
  EACH_WIDTH(width) for (int64_t n = 40; n < 45; n++) {
    sw_layout gapped = strided(SW_INTS(n, n), SW_INTS(3 * n, 2));
    check_copy(width, gapped, dense_like(gapped));
    check_copy(width, gapped, strided(SW_INTS(n, n), SW_INTS(1, n)));
  }
}

static void steps_that_are_also_transposed(void) {
  EACH(width, 1, 2) EACH(step, 2, 3, -2, 4) EACH(rows, 17, 64, 301) EACH(columns, 9, 131, 400) {
    sw_layout stepped = strided(SW_INTS(rows, columns), SW_INTS(step, 4 * rows + 1));
    check_copy(width, dense_like(stepped), stepped);
    check_copy(width, stepped, dense_like(stepped));
    check_copy(width, strided(SW_INTS(rows, columns), SW_INTS(2 * columns, 2)), stepped);
  }
}

static void stepped_transposes_at_every_edge(void) {
  EACH(width, 1, 2, 4) EACH(step, 2, 3, -2, -3) EACH(rows, 4, 8, 9, 15, 16, 33, 64, 65, 130) {
    EACH(columns, 4, 8, 17, 67) EACH(apart, 4 * rows + 1, 4096 / width) {
      check_view(width, SW_INTS(rows, columns), SW_INTS(step, apart));
    }
  }
}

// The rows lie so close that each starts in what would be the last gap of the one before.
static void runs_spread_over_every_few_elements(void) {
  EACH(width, 1, 2, 4) EACH(step, 2, 3, 4) for (int64_t n = 4; n < 9000; n += n < 50 ? 1 : 1349) {
    sw_layout gapped = strided(SW_INTS(3, n), SW_INTS((n - 1) * step + 1, step));
    check_copy(width, gapped, dense_like(gapped));
  }
}

static void a_destination_may_interleave_with_its_source(void) {
  uint8_t bytes[400];
  for (int i = 0; i < 400; i++) bytes[i] = (uint8_t)i;
  sw_layout every_other = strided(SW_INTS(200), SW_INTS(2));
  sw_engine_copy((sw_span){(char *)bytes, SW_UINT8, &every_other},
                 (sw_span){(char *)bytes + 1, SW_UINT8, &every_other});
  for (int i = 0; i < 400; i++) CHECK(bytes[i] == (uint8_t)(i | 1));
}

static void a_destination_may_repeat_equal_values(void) {
  for (int i = 0; i < 300; i++) {
    sw_layout layout = random_strides(random_shape(2000), true);
    sw_layout doubled = layout;
    for (int d = 0; d < layout.ndim; d++) doubled.strides[d] *= (i % 3) - 1;
    check_against_scalar(SW_UINT8, layout, SW_UINT8, doubled);
    check_against_scalar(SW_FLOAT32, layout, SW_UINT8, doubled);
    check_against_scalar(SW_UINT8, layout, SW_INT32, doubled);
  }
}

static void random_layouts(void) {
  for (int i = 0; i < 8000; i++) {
    sw_layout shape = random_shape(i % 100 ? 3000 : 100000);
    sw_layout to = random_below(2) ? dense_like(shape) : random_strides(shape, false);
    sw_dtype dtype = dtype_of(1 << random_below(i % 2 ? 3 : 5));
    check_against_scalar(dtype, to, dtype, random_strides(shape, true));
  }
}

static void random_layouts_with_a_cast(void) {
  for (int i = 0; i < 1000; i++) {
    sw_layout shape = random_shape(i % 50 ? 2000 : 100000);
    sw_layout to = random_below(2) ? dense_like(shape) : random_strides(shape, false);
    check_against_scalar(random_below(SW_DTYPE_COUNT), to, random_below(SW_DTYPE_COUNT),
                         random_strides(shape, true));
  }
}

static void empty_copies_touch_nothing(void) {
  sw_layout empty = strided(SW_INTS(3, 0), SW_INTS(INT64_MAX, INT64_MIN));
  sw_engine_copy((sw_span){NULL, SW_FLOAT32, &empty}, (sw_span){NULL, SW_FLOAT32, &empty});
  sw_engine_copy((sw_span){NULL, SW_FLOAT32, &empty}, (sw_span){NULL, SW_INT8, &empty});
  CHECK(plan_of(SW_FLOAT32, empty, SW_FLOAT32, empty).bytes == 0);
}

static void strides_of_single_dims_mean_nothing(void) {
  sw_layout from = strided(SW_INTS(1, 40, 1, 50), SW_INTS(INT64_MIN, 1, INT64_MAX, 40));
  sw_layout to = strided(SW_INTS(1, 40, 1, 50), SW_INTS(INT64_MAX, 50, INT64_MIN, 1));
  check_copy(4, to, from);
  check_against_scalar(SW_UINT8, to, SW_FLOAT64, from);
  check_against_scalar(SW_FLOAT64, to, SW_UINT8, from);
}

static void the_plan_merges_dims_and_folds_the_dense_tail(void) {
  sw_layout crop = strided(SW_INTS(2, 1, 50, 10, 3), SW_INTS(3000, 77, 60, 3, 1));
  sw_copy_plan plan = plan_of(SW_FLOAT32, dense_like(crop), SW_INT16, crop);
  CHECK(plan.simd && plan.casts);
  CHECK(plan.ndim == 1 && plan.shape[0] == 100 && plan.element_bytes == 60 && plan.bytes == 12000);
  CHECK(plan.source_byte_strides[0] == 120 && plan.destination_byte_strides[0] == 120);
  plan = plan_of(SW_UINT8, dense_like(crop), SW_INT16, crop);
  CHECK(plan.ndim == 1 && plan.element_bytes == 60 && plan.bytes == 3000);
  CHECK(plan.source_byte_strides[0] == 120 && plan.destination_byte_strides[0] == 30);
}

static void the_plan_serves_tensors_larger_than_memory(void) {
  int64_t side = INT64_C(1) << 24;
  sw_layout turned = strided(SW_INTS(side, side), SW_INTS(1, side));
  sw_layout dense = dense_like(turned);
  sw_copy_plan plan = plan_of(SW_FLOAT32, dense, SW_FLOAT32, turned);
  CHECK(plan.simd && plan.bytes == 4 * side * side);
  plan = plan_of(SW_FLOAT32, dense, SW_FLOAT32, dense);
  CHECK(plan.element_bytes == 4);
  CHECK(plan.ndim == 1 && plan.shape[0] == side * side);
  sw_layout expanded = strided(SW_INTS(3, side << 13, side), SW_INTS(1, 0, 0));
  CHECK(plan_of(SW_COMPLEX128, dense_like(expanded), SW_COMPLEX128, expanded).bytes == INT64_MAX);
}

// Following the reported order by hand gives the same copy, in one move for each element.
static void the_reported_order_moves_each_element_once(void) {
  for (int i = 0; i < 600; i++) {
    sw_layout shape = random_shape(i % 50 ? 2000 : 50000);
    sw_dtype dtype = dtype_of(1 << random_below(4));
    operand source = new_operand(dtype, random_strides(shape, true), 0);
    operand actual =
        new_operand(dtype, i % 2 ? dense_like(shape) : random_strides(shape, false), 0);
    operand expected = twin_of(&actual);
    sw_span to = span_of(&actual);
    sw_span from = span_of(&source);
    sw_engine_copy_scalar(span_of(&expected), from);

    int64_t count = sw_layout_numel(&shape);
    sw_copy_visit *visits = malloc((size_t)(count + 1) * sizeof *visits);
    CHECK(sw_engine_copy_order(to, from, visits, count / 2) == count / 2);
    CHECK(sw_engine_copy_order(to, from, visits, count + 1) == count);
    int size = sw_item_size(dtype);
    for (int64_t k = 0; k < count; k++) {
      memcpy(to.data + (visits[k].destination - to.layout->offset) * size,
             from.data + (visits[k].source - from.layout->offset) * size, (size_t)size);
    }
    check_same(&actual, &expected, &source, "the reported order");
    sw_copy_plan plan;
    sw_engine_plan_copy(to, from, &plan);
    CHECK(count == 0 || (visits[0].source == plan.source_offset &&
                         visits[0].destination == plan.destination_offset));
    free(visits);
    free(source.block);
    free(actual.block);
    free(expected.block);
  }
}

static void every_kernel_was_checked(void) {
  for (int k = 0; sw_copy_kernels[k]; k++) CHECK(copies_checked[k] >= 100);
}

int main(void) {
  RUN(the_scalar_loop_follows_the_indices);
  RUN(random_layouts);
  RUN(random_layouts_with_a_cast);
  RUN(dense_runs_and_rows_of_every_length);
  RUN(broadcasts);
  RUN(reversals_and_steps);
  RUN(reversals_and_steps_from_one_vector_up);
  RUN(uncommon_reversals_and_steps);
  RUN(channels_in_another_order);
  RUN(mirrored_channels_to_planes);
  RUN(channels_to_planes_and_back);
  RUN(transposes_at_every_block_and_tile_edge);
  RUN(long_sides_that_tiles_do_not_divide);
  RUN(transposes_with_power_of_two_strides);
  RUN(transposes_at_every_edge_of_the_stage);
  RUN(transposes_whose_columns_crowd_the_cache);
  RUN(long_columns_into_short_rows);
  RUN(large_transposes);
  RUN(transposes_whose_columns_span_several_dims);
  RUN(transposes_thinner_than_a_block);
  RUN(transposes_into_rows_that_crowd_the_cache);
  RUN(transposes_of_groups_of_short_dims);
  RUN(rotated_pixels_of_odd_widths);
  RUN(rgb_pixels_at_every_band_edge);
  RUN(batches_of_tiny_transposes);
  RUN(every_small_matrix);
  RUN(tiny_matrices_keep_the_gaps_between_them);
  RUN(batches_too_narrow_for_a_block);
  RUN(batches_of_short_thin_transposes);
  RUN(batches_of_small_transposes);
  RUN(odd_widths_spill_only_onto_their_neighbours);
  RUN(narrow_elements_with_short_gaps);
  RUN(strided_destinations_keep_their_gaps);
  RUN(steps_that_are_also_transposed);
  RUN(stepped_transposes_at_every_edge);
  RUN(runs_spread_over_every_few_elements);
  RUN(a_destination_may_interleave_with_its_source);
  RUN(a_destination_may_repeat_equal_values);
  RUN(empty_copies_touch_nothing);
  RUN(strides_of_single_dims_mean_nothing);
  RUN(the_plan_merges_dims_and_folds_the_dense_tail);
  RUN(the_plan_serves_tensors_larger_than_memory);
  RUN(the_reported_order_moves_each_element_once);
  RUN(every_kernel_was_checked);
}
