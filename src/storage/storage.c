#include "storage/storage.h"

#include "base/error.h"
#include "base/heap.h"
#include "layout/layout.h"

enum { CACHE_LINE = 64, SMALL_BYTES = 256 };

// Sanitizers must see where a small storage ends, so only wasm rounds its size up.
#ifdef __wasm__
static bool is_pooled(int64_t nbytes) { return nbytes <= SMALL_BYTES; }
#else
static bool is_pooled(int64_t nbytes) { return nbytes == SMALL_BYTES; }
#endif

static sw_pool small_storages = {.size = sizeof(sw_storage) + CACHE_LINE + SMALL_BYTES};
static int64_t next_id = 1;
static int64_t live_storages;
static int64_t live_bytes;
static int64_t peak_bytes;
static int64_t byte_limit = INT64_MAX;
static sw_storage_factory custom_factory;

int sw_factory_depth;

static void give_back(void *data, int64_t nbytes) {
  sw_factory_depth++;
  custom_factory.release(custom_factory.context, data, (size_t)nbytes);
  sw_factory_depth--;
}

static sw_status no_room(int64_t nbytes) {
  char note[64] = "";
  if (byte_limit != INT64_MAX) {
    sw_text text = {note, sizeof note, 0};
    SW_WRITE(&text, ", under a limit of {}", byte_limit);
  }
  return SW_FAIL(SW_ERR_OUT_OF_MEMORY,
                 "no room for {} more bytes, with {} held by {} live storages{}; free tensors with "
                 "scope() or dispose(), find leaks with trackTensors(), or work on smaller pieces",
                 nbytes, live_bytes, live_storages, note);
}

// The bytes follow the header in one block, from the start of a cache line.
static sw_status allocate_on_cpu(int64_t nbytes, sw_storage **out) {
  sw_storage *storage = is_pooled(nbytes)
                            ? sw_pool_take(&small_storages)
                            : sw_heap_alloc(sizeof *storage + CACHE_LINE + (uint64_t)nbytes);
  if (!storage) return no_room(nbytes);
  char *after_header = (char *)(storage + 1);
  storage->data = after_header + (0 - (uintptr_t)after_header) % CACHE_LINE;
  *out = storage;
  return SW_OK;
}

static bool is_aligned(const char *data, sw_dtype dtype) {
  return (uintptr_t)data % sw_item_size(sw_real_dtype(dtype)) == 0;
}

sw_status sw_storage_check_aligned(const char *data, sw_dtype dtype) {
  if (is_aligned(data, dtype)) return SW_OK;
  return SW_FAIL(SW_ERR_ARGUMENT,
                 "the storage factory gave address {}, but {} needs a multiple of {}; align blocks "
                 "to 16 bytes",
                 (uintptr_t)data, sw_dtype_name(dtype), sw_item_size(sw_real_dtype(dtype)));
}

static sw_status ask_factory(int64_t nbytes, sw_dtype dtype, char **out) {
  if (!custom_factory.allocate) {
    return SW_FAIL(SW_ERR_ARGUMENT,
                   "the device \"custom\" has no allocator; call registerStorageFactory() first");
  }
  if (nbytes == 0) return SW_OK;
  if ((uint64_t)nbytes > SIZE_MAX) return no_room(nbytes);
  sw_factory_depth++;
  char *data = custom_factory.allocate(custom_factory.context, (size_t)nbytes);
  sw_factory_depth--;
  if (!data) {
    return SW_FAIL(SW_ERR_OUT_OF_MEMORY,
                   "the storage factory had no room for {} bytes; free some of its tensors",
                   nbytes);
  }
  if (!is_aligned(data, dtype)) {
    give_back(data, nbytes);
    return sw_storage_check_aligned(data, dtype);
  }
  *out = data;
  return SW_OK;
}

static sw_status allocate_elsewhere(int64_t nbytes, sw_dtype dtype, sw_device device,
                                    sw_storage **out) {
  sw_storage *storage = sw_heap_alloc(sizeof *storage);
  if (!storage) return SW_ERR_OUT_OF_MEMORY;
  storage->data = NULL;
  sw_status status = device == SW_CUSTOM ? ask_factory(nbytes, dtype, &storage->data) : SW_OK;
  if (status == SW_OK) {
    *out = storage;
  } else {
    sw_heap_free(storage);
  }
  return status;
}

sw_status sw_storage_new(int64_t count, sw_dtype dtype, sw_device device, sw_storage **out) {
  int64_t nbytes = sw_saturating_product(count, sw_item_size(dtype));
  if (nbytes == SW_MAX_EXTENT) {
    return SW_FAIL(
        SW_ERR_OUT_OF_MEMORY,
        "{} elements of {} are more than the 8 PiB that a storage can span; keep it a view", count,
        sw_dtype_name(dtype));
  }
  int64_t held = device == SW_META ? 0 : nbytes;
  if (held > 0 && held > byte_limit - live_bytes) return no_room(nbytes);
  sw_storage *storage = NULL;
  SW_TRY(device == SW_CPU ? allocate_on_cpu(nbytes, &storage)
                          : allocate_elsewhere(nbytes, dtype, device, &storage));
  storage->references = 1;
  storage->device = storage->stands_for = device;
  storage->may_alias = false;
  storage->id = next_id++;
  storage->nbytes = nbytes;
  storage->version = 0;
  storage->provenance = 0;
  storage->on_free = NULL;
  storage->last_writer = "";
  live_storages++;
  live_bytes += held;
  if (live_bytes > peak_bytes) peak_bytes = live_bytes;
  *out = storage;
  return SW_OK;
}

void sw_storage_release(sw_storage *storage) {
  if (!storage || --storage->references > 0) return;
  if (storage->on_free) storage->on_free(storage->id);
  live_storages--;
  if (storage->device != SW_META) live_bytes -= storage->nbytes;
  if (storage->device == SW_CUSTOM && storage->data) give_back(storage->data, storage->nbytes);
  if (storage->device == SW_CPU && is_pooled(storage->nbytes)) {
    sw_pool_give(&small_storages, storage);
  } else {
    sw_heap_free(storage);
  }
}

int64_t sw_storage_next_id(void) { return next_id; }

void sw_storage_count(sw_memory_usage *usage) {
  usage->storages = live_storages;
  usage->bytes = live_bytes;
  usage->peak_bytes = peak_bytes;
}

void sw_reset_peak_bytes(void) { peak_bytes = live_bytes; }

void sw_set_memory_limit(int64_t bytes) { byte_limit = bytes < 0 ? 0 : bytes; }

sw_status sw_register_storage_factory(sw_device device, sw_storage_factory factory) {
  const char *problem = NULL;
  if (custom_factory.allocate) problem = "\"custom\" already has a factory; register it only once";
  if (!factory.allocate || !factory.release) problem = "a factory needs both allocate and release";
  if (device != SW_CUSTOM) problem = "only the device \"custom\" takes a factory";
  if (problem) return sw_blame("registerStorageFactory", SW_FAIL(SW_ERR_ARGUMENT, "{}", problem));
  custom_factory = factory;
  return SW_OK;
}
