// stridewise from C. docs/c-api.md shows how to build this, natively and for WASI.
//
//   example            views, an overlapping write, a refused view and a copy
//   example PROGRAM    runs a program that `traced.save()` wrote, on inputs that count from 0
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include <stridewise.h>

// The size given to each dim that a program leaves free.
enum { FREE_DIM_SIZE = 2 };

static void check(sw_status status) {
  if (status == SW_OK) return;
  fprintf(stderr, "%s: %s\n", sw_status_name(status), sw_last_error());
  exit(EXIT_FAILURE);
}

static void *allocate(size_t count, size_t size) {
  void *block = calloc(count + 1, size);
  if (block) return block;
  perror("example");
  exit(EXIT_FAILURE);
}

static void print_ints(const char *label, sw_ints ints) {
  printf(" %s [", label);
  for (int i = 0; i < ints.count; i++) printf("%s%" PRId64, i ? ", " : "", ints.values[i]);
  printf("]");
}

static void print_tensor(const char *name, const sw_tensor *tensor) {
  size_t count = (size_t)sw_numel(tensor);
  double *values = allocate(count, sizeof *values);
  check(sw_read(tensor, SW_FLOAT64, values, count * sizeof *values));
  printf("%s:", name);
  print_ints("shape", sw_shape(tensor));
  print_ints("strides", sw_strides(tensor));
  printf(" version %" PRId64 " values", sw_version(tensor));
  for (size_t i = 0; i < count; i++) printf(" %g", values[i]);
  printf("\n");
  free(values);
}

// A tensor that holds 0, 1, 2 and so on.
static sw_tensor *counting(sw_ints shape, sw_dtype dtype) {
  int64_t count = 1;
  for (int i = 0; i < shape.count; i++) count *= shape.values[i];
  sw_tensor *flat, *shaped;
  check(sw_arange(SW_INT(0), SW_INT(count), SW_INT(1), dtype, SW_CPU, &flat));
  check(sw_view(flat, shape, &shaped));
  sw_release(flat);  // the view keeps the storage alive
  return shaped;
}

static void show_views(void) {
  sw_tensor *x = counting(SW_INTS(3, 4), SW_FLOAT32);
  sw_tensor *column, *left, *transposed, *flat, *dense;

  check(sw_slice(x, "::-1, 1", &column));
  print_tensor("column", column);

  // x[:, 1:] = x[:, :-1]. The two overlap, and the write acts as if it had read everything first.
  check(sw_slice(x, ":, :-1", &left));
  check(sw_set(x, ":, 1:", SW_TENSOR(left)));
  print_tensor("shifted", x);
  print_tensor("column", column);

  // A failed call leaves `flat` unset, and says why.
  check(sw_transpose(x, 0, 1, &transposed));
  sw_status refusal = sw_view(transposed, SW_INTS(12), &flat);
  printf("%s: %s\n", sw_status_name(refusal), sw_last_error());

  check(sw_contiguous(transposed, &dense));
  print_tensor("dense", dense);

  sw_release(dense);
  sw_release(transposed);
  sw_release(left);
  sw_release(column);
  sw_release(x);
}

static sw_program *load_program(const char *path) {
  FILE *file = fopen(path, "rb");
  long size = file && fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
  // A folder opens too, but fails at its first byte.
  if (size < 0 || fseek(file, 0, SEEK_SET) != 0 || (ungetc(getc(file), file), ferror(file))) {
    perror(path);
    exit(EXIT_FAILURE);
  }
  uint8_t *bytes = allocate((size_t)size, 1);
  size_t got = fread(bytes, 1, (size_t)size, file);
  fclose(file);
  sw_program *program;
  sw_status status = sw_program_load(bytes, got, &program);
  free(bytes);
  check(status);
  return program;
}

static sw_tensor *make_input(const sw_program *program, int index) {
  sw_dtype dtype;
  sw_ints wanted = sw_program_input(program, index, &dtype);
  int64_t sizes[SW_MAX_RANK];
  for (int i = 0; i < wanted.count; i++) {
    sizes[i] = wanted.values[i] < 0 ? FREE_DIM_SIZE : wanted.values[i];
  }
  return counting((sw_ints){sizes, wanted.count}, dtype);
}

static void run_program(const char *path) {
  sw_program *program = load_program(path);
  int count = sw_program_input_count(program);
  sw_tensor **inputs = allocate((size_t)count, sizeof(sw_tensor *));
  for (int i = 0; i < count; i++) {
    inputs[i] = make_input(program, i);
    print_tensor("input", inputs[i]);
  }

  sw_tensor_list outputs;
  check(sw_program_run(program, inputs, count, &outputs));
  for (int i = 0; i < outputs.count; i++) print_tensor("output", outputs.items[i]);

  sw_release_list(outputs);
  for (int i = 0; i < count; i++) sw_release(inputs[i]);
  free(inputs);
  sw_program_release(program);
}

int main(int argc, char **argv) {
  if (argc > 2) {
    fprintf(stderr, "usage: example [PROGRAM]\n");
    return 2;
  }
  if (argc == 2) {
    run_program(argv[1]);
  } else {
    show_views();
  }
  printf("%" PRId64 " tensors left\n", sw_memory().tensors);
  return EXIT_SUCCESS;
}
