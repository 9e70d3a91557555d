// .npy files through the public C functions. Inputs are exact-size blocks, so ASan sees overreads.
#include <string.h>

#include "base/heap.h"
#include "check.h"
#include "stridewise_npy.h"

enum { FILE_CAPACITY = 256, DICT_OFFSET = 10 };

typedef struct {
  uint8_t data[FILE_CAPACITY];
  size_t size;
} file;

static file file_with(const char *dict, const void *elements, size_t nbytes) {
  size_t length = strlen(dict);
  file made = {"\x93NUMPY\1", DICT_OFFSET + length + nbytes};
  made.data[8] = (uint8_t)length;
  for (size_t i = 0; i < length; i++) made.data[DICT_OFFSET + i] = (uint8_t)dict[i];
  memcpy(made.data + DICT_OFFSET + length, elements, nbytes);
  return made;
}

static file big_endian_fortran(void) {
  const uint8_t elements[] = {0, 1, 0, 4, 0, 2, 0, 5, 0, 3, 1, 0};
  return file_with("{'shape': (2L, 3L), \"descr\": '>i2', u'fortran_order': True}\n", elements,
                   sizeof elements);
}

static sw_status read_exactly(const uint8_t *data, size_t size, sw_tensor **out) {
  uint8_t *block = malloc(size > 0 ? size : 1);
  CHECK(block);
  memcpy(block, data, size);
  sw_status status = sw_npy_read(block, size, SW_NPY_NO_DTYPE, out);
  free(block);
  return status;
}

static void reads_big_endian_fortran_order(void) {
  file input = big_endian_fortran();
  sw_tensor *tensor;
  CHECK(read_exactly(input.data, input.size, &tensor) == SW_OK);
  CHECK(sw_strides(tensor).values[0] == 1 && sw_strides(tensor).values[1] == 2);
  int16_t values[6];
  CHECK(sw_read(tensor, SW_INT16, values, sizeof values) == SW_OK);
  CHECK(memcmp(values, (int16_t[]){1, 2, 3, 4, 5, 256}, sizeof values) == 0);
  sw_release(tensor);
}

static void describes_what_it_cannot_read(void) {
  file input = file_with("{'descr': '<U3', 'fortran_order': False, 'shape': (0, 7)}", "", 0);
  sw_npy_header header;
  CHECK(sw_npy_parse_header(input.data, input.size, &header) == SW_OK);
  CHECK(header.dtype == SW_NPY_NO_DTYPE && strcmp(header.descr, "<U3") == 0);
  CHECK(header.ndim == 2 && header.shape[1] == 7 && header.data_offset == input.size);
  sw_tensor *tensor = NULL;
  CHECK(read_exactly(input.data, input.size, &tensor) == SW_ERR_DTYPE && !tensor);
  CHECK(strstr(sw_last_error(), "readNpy: the elements, \"<U3\", are strings"));
  CHECK(sw_npy_read(input.data, input.size, (sw_dtype)99, &tensor) == SW_ERR_ARGUMENT);
}

static void a_view_of_every_dtype_comes_back(void) {
  for (sw_dtype dtype = 0; dtype < SW_DTYPE_COUNT; dtype++) {
    sw_tensor *counting, *cast, *view, *back;
    CHECK(sw_from_data((uint8_t[]){0, 1, 2, 3, 4, 5}, 6, SW_INTS(2, 3), SW_UINT8, &counting) ==
          SW_OK);
    CHECK(sw_to(counting, dtype, SW_CPU, &cast) == SW_OK);
    CHECK(sw_slice(cast, "::-1, ::2", &view) == SW_OK);
    sw_bytes written;
    CHECK(sw_npy_write(view, &written) == SW_OK);
    size_t nbytes = 4 * (size_t)sw_dtype_size(dtype);
    CHECK(written.size == 128 + nbytes);
    CHECK(sw_npy_read(written.data, written.size, dtype, &back) == SW_OK);
    _Alignas(16) uint8_t expected[64];
    void *actual;
    CHECK(sw_read(view, dtype, expected, nbytes) == SW_OK && sw_data(back, &actual) == SW_OK);
    CHECK(sw_dtype_of(back) == dtype && memcmp(actual, expected, nbytes) == 0);
    sw_release_bytes(written);
    sw_release(back);
    sw_release(view);
    sw_release(cast);
    sw_release(counting);
  }
}

static void the_longest_header_fits(void) {
  sw_tensor *tensor, *back;
  sw_ints shape = SW_INTS(0, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 90000);
  CHECK(sw_create("empty", shape, SW_COMPLEX128, SW_CPU, &tensor) == SW_OK);
  sw_bytes written;
  CHECK(sw_npy_write(tensor, &written) == SW_OK && written.size == 192);
  CHECK(read_exactly(written.data, written.size, &back) == SW_OK);
  CHECK(sw_shape(back).count == SW_MAX_RANK && sw_shape(back).values[15] == 90000);
  sw_release_bytes(written);
  sw_release(back);
  sw_release(tensor);
}

static void a_meta_tensor_is_not_written(void) {
  sw_tensor *tensor;
  CHECK(sw_create("empty", SW_INTS(2), SW_INT8, SW_META, &tensor) == SW_OK);
  sw_bytes written = {0};
  CHECK(sw_npy_write(tensor, &written) == SW_ERR_NO_DATA && !written.data);
  sw_release(tensor);
}

static void a_file_or_header_cut_anywhere_is_refused(void) {
  file input = big_endian_fortran();
  size_t length = input.data[8];
  sw_tensor *tensor = NULL;
  for (size_t size = 0; size < input.size; size++) {
    CHECK(read_exactly(input.data, size, &tensor) == SW_ERR_FORMAT && !tensor);
  }
  for (size_t cut = 0; cut < length; cut++) {
    input.data[8] = (uint8_t)cut;
    CHECK(read_exactly(input.data, DICT_OFFSET + cut, &tensor) == SW_ERR_FORMAT && !tensor);
  }
}

static void damage_gives_a_status_or_a_tensor_that_the_file_holds(void) {
  static const char alphabet[] = "{}[]()'\"\\,: 0129LuV<>|bifc";
  for (int round = 0; round < 20000; round++) {
    file input = big_endian_fortran();
    for (uint32_t edits = 1 + random_below(3); edits > 0; edits--) {
      uint32_t byte =
          random_below(4) ? (uint8_t)alphabet[random_below(sizeof alphabet)] : random_below(256);
      input.data[random_below((uint32_t)input.size)] = (uint8_t)byte;
    }
    sw_tensor *tensor = NULL;
    sw_status status = read_exactly(input.data, input.size, &tensor);
    CHECK(status == SW_OK || status == SW_ERR_FORMAT || status == SW_ERR_DTYPE);
    CHECK(status == SW_OK ? sw_storage_nbytes(tensor) < (int64_t)input.size : !tensor);
    sw_release(tensor);
  }
}

static void a_failed_allocation_leaks_nothing(void) {
  file input = big_endian_fortran();
  sw_tensor *tensor = NULL;
  for (int nth = 1; !tensor; nth++) {
    CHECK(sw_heap_live_blocks() == 0);
    sw_heap_fail_nth(nth);
    sw_status status = read_exactly(input.data, input.size, &tensor);
    CHECK(status == (tensor ? SW_OK : SW_ERR_OUT_OF_MEMORY));
  }
  sw_bytes written = {0};
  sw_heap_fail_nth(1);
  CHECK(sw_npy_write(tensor, &written) == SW_ERR_OUT_OF_MEMORY && !written.data);
  sw_release(tensor);
  CHECK(sw_heap_live_blocks() == 0);
}

int main(void) {
  RUN(reads_big_endian_fortran_order);
  RUN(describes_what_it_cannot_read);
  RUN(a_view_of_every_dtype_comes_back);
  RUN(the_longest_header_fits);
  RUN(a_meta_tensor_is_not_written);
  RUN(a_file_or_header_cut_anywhere_is_refused);
  RUN(damage_gives_a_status_or_a_tensor_that_the_file_holds);
  RUN(a_failed_allocation_leaks_nothing);
  return 0;
}
