// A storage: bytes, a device, a reference count and the version counter.
#ifndef SW_STORAGE_STORAGE_H
#define SW_STORAGE_STORAGE_H

#include "base/dtype.h"

typedef struct {
  int references;
  sw_device device;
  // A meta storage made by a trace stands for a real one on this device. Otherwise it is `device`.
  sw_device stands_for;
  bool may_alias;  // it stands for an input of a trace, which could be any other input's too
  int64_t id;      // rises with each storage
  int64_t nbytes;
  int64_t version;
  const char *last_writer;      // the op that last moved the version; a string literal
  uint64_t provenance;          // see apply/provenance.h
  char *data;                   // NULL on the meta device
  void (*on_free)(int64_t id);  // tells whoever holds a weak reference; or NULL
} sw_storage;

// The bytes are uninitialised.
sw_status sw_storage_new(int64_t count, sw_dtype dtype, sw_device device, sw_storage **out);
void sw_storage_release(sw_storage *storage);

static inline sw_storage *sw_storage_retain(sw_storage *storage) {
  storage->references++;
  return storage;
}

static inline void sw_storage_bump(sw_storage *storage, const char *writer) {
  storage->version++;
  storage->last_writer = writer;
}

// Only the bytes from a factory can fail this.
sw_status sw_storage_check_aligned(const char *data, sw_dtype dtype);

// Above 0 while a storage factory runs. It interrupts an op, so it may not start another.
extern int sw_factory_depth;

// The id that the next storage will get.
int64_t sw_storage_next_id(void);
// Fills in what storages account for: `storages`, `bytes` and `peak_bytes`.
void sw_storage_count(sw_memory_usage *usage);

#endif
