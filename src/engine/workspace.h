// Working memory for kernels, which never allocate and keep nothing between calls.
//
// A workspace is passed by value. A function takes what it needs from its own copy and hands the
// rest on, so what it took is free again when it returns, and there is nothing to release.
#ifndef SW_ENGINE_WORKSPACE_H
#define SW_ENGINE_WORKSPACE_H

#include <stddef.h>

enum { SW_WORKSPACE_BYTES = 1 << 20, SW_WORKSPACE_ALIGNMENT = 64 };

typedef struct {
  char *next, *end;
} sw_workspace;

// The whole workspace, for an op to hand to its kernel. A kernel passes on the one it was given.
sw_workspace sw_kernel_workspace(void);

// Another, for the entry points of src/engine alone, so that any kernel may call them.
sw_workspace sw_engine_workspace(void);

// Uninitialised bytes, aligned to a cache line. No request may grow with a tensor's size, so
// running out is a bug.
static inline void *sw_workspace_take(sw_workspace *workspace, size_t bytes) {
  char *taken = workspace->next;
  if (bytes > (size_t)(workspace->end - taken)) __builtin_trap();
  workspace->next += (bytes + SW_WORKSPACE_ALIGNMENT - 1) & -(size_t)SW_WORKSPACE_ALIGNMENT;
  return taken;
}

#endif
