// Creating, viewing and asking, through the public API.
#include "tensors.h"

static void names_statuses_and_dtypes(void) {
  CHECK(strcmp(sw_status_name(SW_OK), "OK") == 0);
  CHECK(strcmp(sw_status_name(SW_ERR_SELF_OVERLAP), "SELF_OVERLAP") == 0);
  CHECK(strcmp(sw_status_name(SW_ERR_FORMAT), "FORMAT") == 0);
  CHECK(!sw_status_name(SW_ERR_FORMAT + 1) && !sw_status_name((sw_status)-1));
  CHECK(strcmp(sw_dtype_name(SW_BFLOAT16), "bfloat16") == 0 && !sw_dtype_name(SW_DTYPE_COUNT));
  CHECK(sw_dtype_size(SW_COMPLEX128) == 16 && sw_dtype_size((sw_dtype)-1) == 0);
}

static void copies_data_in(void) {
  int16_t data[] = {1, 2, 3, 4, 5, 6};
  sw_tensor *x = MADE(sw_from_data, data, sizeof data, SW_INTS(2, 3), SW_INT16);
  data[0] = 9;
  CHECK_VALUES(x, 1, 2, 3, 4, 5, 6);
  CHECK(has_layout(x, SW_INTS(2, 3), SW_INTS(3, 1), 0) && sw_is_contiguous(x));
  CHECK(sw_dtype_of(x) == SW_INT16 && sw_device_of(x) == SW_CPU && sw_version(x) == 0);
  CHECK(sw_numel(x) == 6 && sw_storage_nbytes(x) == 12);
  CHECK(sw_numel(MADE(sw_from_data, NULL, 0, SW_INTS(3, 0), SW_INT16)) == 0);
  FAILS(SHAPE, sw_from_data(data, sizeof data, SW_INTS(2, 2), SW_INT16, place()));
  CHECK(error_says("tensor: int16 [2, 2] takes 8 bytes, but the buffer has 12"));
  FAILS(ARGUMENT, sw_from_data(data, sizeof data, SW_INTS(6), SW_DTYPE_COUNT, place()));
}

static void creates_from_nothing(void) {
  CHECK_VALUES(MADE(sw_create, "zeros", SW_INTS(2), SW_FLOAT16, SW_CPU), 0, 0);
  CHECK_VALUES(MADE(sw_create, "ones", SW_NO_INTS, SW_BOOL, SW_CPU), 1);
  CHECK(sw_storage_nbytes(MADE(sw_create, "empty", SW_INTS(3, 5), SW_INT32, SW_CPU)) == 60);
  CHECK_VALUES(MADE(sw_full, SW_INTS(2), SW_FLOAT(-2.5), SW_FLOAT32, SW_CPU), -2.5, -2.5);
  CHECK_VALUES(MADE(sw_arange, SW_INT(5), SW_INT(0), SW_INT(-2), SW_INT8, SW_CPU), 5, 3, 1);
  FAILS(ARGUMENT, sw_full(SW_INTS(2), SW_INT(256), SW_UINT8, SW_CPU, place()));
  FAILS(ARGUMENT, sw_arange(SW_INT(0), SW_INT(1), SW_INT(0), SW_INT8, SW_CPU, place()));
  FAILS(ARGUMENT, sw_create("zeros", SW_INTS(2), SW_INT8, SW_DEVICE_COUNT, place()));
  FAILS(SHAPE, sw_create("zeros", SW_INTS(-1), SW_INT8, SW_CPU, place()));
  FAILS(DTYPE, sw_create("rand", SW_INTS(2), SW_INT8, SW_CPU, place()));
}

static double draw(const char *name) {
  sw_scalar value;
  OK(sw_item(MADE(sw_create, name, SW_NO_INTS, SW_FLOAT64, SW_CPU), &value));
  return value.re;
}

static void repeats_random_numbers_from_a_seed(void) {
  OK(sw_manual_seed(UINT64_MAX));
  double uniform = draw("rand");
  double normal = draw("randn");
  CHECK(uniform >= 0 && uniform < 1 && draw("rand") != uniform);
  OK(sw_manual_seed(UINT64_MAX));
  CHECK(draw("rand") == uniform && draw("randn") == normal);
}

static void picks_elements(void) {
  sw_tensor *x = counting(SW_INTS(3, 4));
  sw_tensor *column = MADE(sw_slice, x, "::-1, 1");
  CHECK(has_layout(column, SW_INTS(3), SW_INTS(-4), 9) && !sw_is_contiguous(column));
  CHECK(sw_storage_id(column) == sw_storage_id(x));
  CHECK_VALUES(MADE(sw_select, x, -1, -2), 2, 6, 10);
  CHECK_VALUES(MADE(sw_narrow, x, 1, -3, 2), 1, 2, 5, 6, 9, 10);
  CHECK_VALUES(MADE(sw_diagonal, x, 1, 0, 1), 1, 6, 11);
  CHECK_VALUES(MADE(sw_unfold, column, 0, 2, 1), 9, 5, 5, 1);
  CHECK_VALUES(MADE(sw_as_strided, column, SW_INTS(2, 2), SW_INTS(-1, 5), 1), 1, 6, 0, 5);
  FAILS(ARGUMENT, sw_slice(x, "1;2", place()));
  CHECK(error_says("slice: cannot read the index \"1;2\" at character 2"));
  FAILS(INDEX, sw_select(x, 0, 3, place()));
  FAILS(INDEX, sw_narrow(x, 0, 2, 2, place()));
  FAILS(ARGUMENT, sw_diagonal(x, 0, 1, -1, place()));
  FAILS(SHAPE, sw_unfold(x, 0, 4, 1, place()));
  FAILS(OUT_OF_BOUNDS, sw_as_strided(x, SW_INTS(2), SW_INTS(-1), 0, place()));
  FAILS(ARGUMENT, sw_as_strided(x, SW_INTS(2), SW_INTS(1, 1), 0, place()));
}

static void rearranges_dims(void) {
  sw_tensor *x = counting(SW_INTS(2, 1, 3));
  CHECK(has_layout(MADE(sw_permute, x, SW_INTS(2, 0, 1)), SW_INTS(3, 2, 1), SW_INTS(1, 3, 3), 0));
  CHECK(has_layout(MADE(sw_transpose, x, 0, -1), SW_INTS(3, 1, 2), SW_INTS(1, 3, 3), 0));
  CHECK(has_layout(MADE(sw_movedim, x, 0, 2), SW_INTS(1, 3, 2), SW_INTS(3, 1, 3), 0));
  CHECK(has_layout(MADE(sw_squeeze, x, SW_NO_INTS), SW_INTS(2, 3), SW_INTS(3, 1), 0));
  CHECK(has_layout(MADE(sw_unsqueeze, x, 0), SW_INTS(1, 2, 1, 3), SW_INTS(6, 3, 3, 1), 0));
  CHECK(has_layout(MADE(sw_expand, x, SW_INTS(-1, 4, 3)), SW_INTS(2, 4, 3), SW_INTS(3, 0, 1), 0));
  CHECK(has_layout(MADE(sw_flip, x, SW_INTS(0, 2)), SW_INTS(2, 1, 3), SW_INTS(-3, 3, -1), 5));
  sw_tensor *flat = MADE(sw_view, x, SW_INTS(-1));
  CHECK(has_layout(MADE(sw_unflatten, flat, 0, SW_INTS(3, -1)), SW_INTS(3, 2), SW_INTS(2, 1), 0));
  FAILS(ARGUMENT, sw_permute(x, SW_INTS(0, 0, 1), place()));
  FAILS(INDEX, sw_transpose(x, 0, 3, place()));
  FAILS(SHAPE, sw_expand(x, SW_INTS(4, 1, 3), place()));
  FAILS(SHAPE, sw_view(x, SW_INTS(4, -1), place()));
}

static void reinterprets_bytes(void) {
  uint16_t data[] = {0x0102, 0x0304, 0x0506};
  sw_tensor *x = MADE(sw_from_data, data, sizeof data, SW_INTS(3), SW_UINT16);
  sw_tensor *bytes = MADE(sw_view_dtype, MADE(sw_slice, x, "1:"), SW_UINT8);
  CHECK(has_layout(bytes, SW_INTS(4), SW_INTS(1), 2));
  CHECK_VALUES(bytes, 4, 3, 6, 5);
  FAILS(NOT_VIEWABLE, sw_view_dtype(bytes, SW_UINT32, place()));
}

// Checks each piece's first element and length, and releases the list.
static void check_pieces(sw_tensor_list pieces, sw_ints offsets, sw_ints lengths) {
  CHECK(pieces.count == offsets.count);
  for (int i = 0; i < pieces.count; i++) {
    CHECK(sw_offset(pieces.items[i]) == offsets.values[i]);
    CHECK(sw_numel(pieces.items[i]) == lengths.values[i]);
  }
  sw_release_list(pieces);
}

static void cuts_into_pieces(void) {
  sw_tensor *x = counting(SW_INTS(5));
  sw_tensor_list pieces;
  OK(sw_split(x, 2, 0, &pieces));
  check_pieces(pieces, SW_INTS(0, 2, 4), SW_INTS(2, 2, 1));
  OK(sw_split_sizes(x, SW_INTS(1, 0, 4), -1, &pieces));
  check_pieces(pieces, SW_INTS(0, 1, 1), SW_INTS(1, 0, 4));
  OK(sw_chunk(x, 2, 0, &pieces));
  check_pieces(pieces, SW_INTS(0, 3), SW_INTS(3, 2));
  OK(sw_unbind(counting(SW_INTS(3, 2)), 1, &pieces));
  check_pieces(pieces, SW_INTS(0, 1), SW_INTS(3, 3));
  FAILS(ARGUMENT, sw_split(x, 0, 0, &pieces));
  FAILS(SHAPE, sw_split_sizes(x, SW_INTS(6, -1), 0, &pieces));
  FAILS(ARGUMENT, sw_chunk(x, 0, 0, &pieces));
  FAILS(INDEX, sw_unbind(counting(SW_NO_INTS), 0, &pieces));
}

static void tells_sharing_from_overlap(void) {
  sw_tensor *x = counting(SW_INTS(6));
  sw_tensor *even = MADE(sw_slice, x, "::2");
  sw_tensor *odd = MADE(sw_slice, x, "1::2");
  bool answer;
  OK(sw_shares_storage(even, odd, &answer));
  CHECK(answer);
  OK(sw_shares_storage(even, MADE(sw_clone, even), &answer));
  CHECK(!answer);
  OK(sw_overlaps(even, odd, &answer));
  CHECK(!answer);
  OK(sw_overlaps(MADE(sw_slice, x, "::3"), odd, &answer));
  CHECK(answer);
}

static void explains_views(void) {
  sw_tensor *x = MADE(sw_unary, "T", counting(SW_INTS(3, 4)));
  sw_view_explanation why;
  OK(sw_explain_view(x, SW_INTS(2, -1, 3), &why));
  CHECK(why.viewable && same_ints((sw_ints){why.shape, why.ndim}, SW_INTS(2, 2, 3)));
  CHECK(same_ints((sw_ints){why.strides, why.ndim}, SW_INTS(2, 1, 4)));
  OK(sw_explain_view(x, SW_INTS(12), &why));
  CHECK(!why.viewable && why.axes[0] == 0 && why.axes[1] == 1 && error_says("axes 0 and 1"));
  FAILS(NOT_VIEWABLE, sw_view(x, SW_INTS(12), place()));
  FAILS(SHAPE, sw_explain_view(x, SW_INTS(5), &why));
  CHECK_VALUES(MADE(sw_addresses, SW_INTS(2, 3), SW_INTS(-1, 4), 1), 1, 5, 9, 0, 4, 8);
  FAILS(ARGUMENT, sw_addresses(SW_INTS(2, 3), SW_INTS(1), 0, place()));
}

int main(void) {
  RUN_CLEAN(names_statuses_and_dtypes);
  RUN_CLEAN(copies_data_in);
  RUN_CLEAN(creates_from_nothing);
  RUN_CLEAN(repeats_random_numbers_from_a_seed);
  RUN_CLEAN(picks_elements);
  RUN_CLEAN(rearranges_dims);
  RUN_CLEAN(reinterprets_bytes);
  RUN_CLEAN(cuts_into_pieces);
  RUN_CLEAN(tells_sharing_from_overlap);
  RUN_CLEAN(explains_views);
  return 0;
}
