// Writes the inputs that the fuzzers start from: write_seeds DIRECTORY, which has one for each.
#include "../native/op_examples.h"
#include "doubling.h"
#include "stridewise_npy.h"

static const char *directory;

static void write_seed(const char *target, const void *data, size_t size) {
  static int count;
  char path[1024];
  CHECK(snprintf(path, sizeof path, "%s/%s/%03d", directory, target, count++) < (int)sizeof path);
  FILE *file = fopen(path, "wb");
  CHECK(file && fwrite(data, 1, size, file) == size && fclose(file) == 0);
}

static void write_and_release(const char *target, sw_bytes bytes) {
  write_seed(target, bytes.data, bytes.size);
  sw_release_bytes(bytes);
  release_kept();
}

static void write_texts(const char *target, const char *const *texts) {
  for (; *texts; texts++) write_seed(target, *texts, strlen(*texts));
}

static void write_patterns(void) {
  write_texts("einops",
              (const char *const[]){"a (b c) -> (c a) 2 b;c=3", "a ... -> (... n a) () 1;n=2,a=4",
                                    "a 1 (b 3) -> b a", "a (b c d) -> a (b c) d;b=2,d=2",
                                    "höhe … -> …", NULL});
  write_texts("einsum", (const char *const[]){"ab,bc->ca", "aab, ...b, B -> a...", "ab,bd,de,ea",
                                              "abz,zb", "ae,bd,ad->bed", NULL});
}

static void write_indices(void) {
  write_texts("index", (const char *const[]){
                           "1:, ::-2, ..., None, -1", "np.newaxis, newaxis, +1:None:",
                           "-9223372036854775808:9223372036854775807:4611686018427387904", NULL});
}

static void write_npy_files(void) {
  for (sw_dtype dtype = 0; dtype < SW_DTYPE_COUNT; dtype++) {
    sw_bytes file;
    OK(sw_npy_write(cast(counting(SW_INTS(2, 3)), dtype), &file));
    write_and_release("npy", file);
  }
  static const char *const headers[] = {
      "{'descr': '>c8', 'fortran_order': True, 'shape': (2L, 2L)}\n",
      "{\"shape\": (), \"descr\": [('a', '<i4', (2,)), ('b\\'', '|S3')], 'fortran_order': False}\n",
      "{'descr': '<M8[ns]', 'fortran_order': False, 'shape': (0, 9223372036854775807), }\n"};
  for (size_t i = 0; i < sizeof headers / sizeof *headers; i++) {
    char file[160] = "\x93NUMPY\x02";
    file[8] = (char)strlen(headers[i]);
    memcpy(file + SW_NPY_PREFIX_BYTES, headers[i], strlen(headers[i]));
    write_seed("npy", file, sizeof file);
  }
}

static void end_and_write_program(sw_tensor *output, bool free_dim) {
  sw_program *program;
  OK(sw_trace_end(&output, 1, &program));
  if (free_dim) OK(sw_program_free_dim(program, 0, 0));
  sw_tensor *captured[2] = {sw_program_captured(program, 0), sw_program_captured(program, 1)};
  sw_bytes file;
  OK(sw_program_save(program, captured, (sw_bytes){(uint8_t *)"one word", 8}, &file));
  sw_program_release(program);
  write_and_release("program", file);
}

static void write_program_for_each_op(void) {
  for (int i = 0; sw_op_name(i); i++) {
    sw_tensor *x = counting(SW_INTS(2, 2));
    sw_tensor *stand_in;
    OK(sw_trace_begin(&x, 1, i % 2, &stand_in));
    op_example example = example_of(sw_op_name(i), stand_in);
    sw_tensor **result = place();
    sw_status status = apply_example(&example, result);
    // An op whose size depends on values cannot be recorded, and leaves a shorter program.
    if (status != SW_ERR_NO_DATA) OK(status);
    end_and_write_program(*result ? *result : stand_in, i % 3 == 0);
  }
}

static void write_program_with_captures(void) {
  const sw_op *doubling;
  OK(define_doubling(&doubling));
  sw_tensor *weights = counting(SW_INTS(2, 2));
  sw_tensor *transposed = MADE(sw_unary, "T", weights);
  sw_tensor *x;
  OK(sw_trace_begin(&transposed, 1, true, &x));
  sw_tensor *doubled = MADE(sw_call_custom_op, doubling, &SW_TENSOR(x), 1);
  OK(sw_binary("add_", weights, SW_TENSOR(doubled), NULL));
  end_and_write_program(MADE(sw_binary, "matmul", doubled, SW_TENSOR(transposed)), false);
}

// Any bytes are a sequence of calls, so noise is a good start.
static void write_noise(const char *target) {
  for (int file = 0; file < 200; file++) {
    uint8_t noise[256];
    for (size_t i = 0; i < sizeof noise; i++) noise[i] = (uint8_t)random_below(256);
    write_seed(target, noise, sizeof noise);
  }
}

int main(int argc, char **argv) {
  CHECK(argc == 2);
  directory = argv[1];
  write_indices();
  write_patterns();
  write_npy_files();
  write_program_for_each_op();
  write_program_with_captures();
  write_noise("calls");
  write_noise("gradients");
  write_noise("replay");
  return 0;
}
