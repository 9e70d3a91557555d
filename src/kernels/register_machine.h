// A tiny interpreter for the cheapest float kernels, whose loads and stores would cost more than
// their arithmetic. It holds a tile of elements in registers, and takes it through a whole list of
// instructions.
#ifndef SW_KERNELS_REGISTER_MACHINE_H
#define SW_KERNELS_REGISTER_MACHINE_H

#include "engine/map.h"

// Twelve vectors, which leaves room for the operands among the 15 registers that V8 has on x64.
enum { SW_REGISTER_TILE_BYTES = 192 };

// The first instruction is a LOAD, and the last is an END, which stores as well.
enum { SW_REGISTER_END, SW_REGISTER_LOAD, SW_REGISTER_STORE, SW_REGISTER_FIRST_OP };

// Added to the opcode of an op of two operands, which otherwise takes the tile and then the run.
enum {
  SW_REGISTER_MIRRORED = 1,  // the run and then the tile
  SW_REGISTER_CONSTANT = 2,  // the run repeats one element, so one load will do
};

typedef struct {
  int opcode;
  char *const *run;  // where to find the start of the dense run that it reads or writes
} sw_instruction;

static inline bool sw_registers_hold(sw_dtype dtype) {
  return dtype == SW_FLOAT32 || dtype == SW_FLOAT64;
}

// For such a dtype, the opcode that gives the bits of `kernel`, or SW_REGISTER_END if there is
// none.
int sw_opcode_of(sw_map_kernel kernel, sw_dtype dtype);

// Runs the instructions, up to their END, on each tile of the first `bytes` of the runs. That is a
// whole number of tiles.
void sw_run_in_registers(const sw_instruction *instructions, sw_dtype dtype, size_t bytes);

#endif
