// A merge sort for short lines, a radix sort for long ones, and a heap for the first few of many.
#include "kernels/sort.h"

#include <string.h>

enum {
  LONGEST_MERGED_LINE = 128,
  // A heap beats sorting when at most one element in this many is wanted.
  HEAP_SHARE = 16,
  MOST_DIGIT_BITS = 11,
};

typedef struct __attribute__((packed, aligned(4))) {
  uint64_t key;
  uint32_t position;
} entry;

static size_t smaller(size_t a, size_t b) { return a < b ? a : b; }

// The keys of the line from `first` on. Returns how many.
static size_t next_keys(uint64_t *keys, const char *line, size_t first, const sw_sort_job *job) {
  size_t count = smaller(SW_KEY_BLOCK, job->length - first);
  sw_make_keys(keys, line + first * (size_t)sw_item_size(job->dtype), job->dtype, count,
               job->order);
  return count;
}

// ---- Sorting everything. Each sort goes back and forth between two arrays, and returns the one
// that holds the result. ----

// Picking by arithmetic takes no branch, which would be mispredicted half of the time.
static void merge(entry *to, const entry *left, const entry *middle, const entry *end) {
  const entry *right = middle;
  while (left < middle && right < end) {
    bool from_right = right->key < left->key;
    *to++ = *(from_right ? right : left);
    right += from_right;
    left += !from_right;
  }
  while (left < middle) *to++ = *left++;
  while (right < end) *to++ = *right++;
}

// Sorts a few entries by counting, for each, how many go before it.
static void rank(entry *to, const entry *from, size_t count) {
  for (size_t i = 0; i < count; i++) {
    uint64_t key = from[i].key;
    size_t place = 0;
    for (size_t j = 0; j < i; j++) place += from[j].key <= key;
    for (size_t j = i + 1; j < count; j++) place += from[j].key < key;
    to[place] = from[i];
  }
}

static entry *merge_sort(entry *from, entry *to, size_t count) {
  enum { RANKED = 8 };
  for (size_t i = 0; i < count; i += RANKED) rank(to + i, from + i, smaller(RANKED, count - i));
  for (size_t run = RANKED; run < count; run *= 2) {
    entry *runs = to;
    to = from;
    from = runs;
    for (size_t i = 0; i < count; i += 2 * run) {
      merge(to + i, from + i, from + smaller(i + run, count), from + smaller(i + 2 * run, count));
    }
  }
  return to;
}

// Makes the least key 0, and returns the bits that any key then has.
static uint64_t rebase_keys(entry *entries, size_t count) {
  uint64_t least = UINT64_MAX;
  for (size_t i = 0; i < count; i++) least = entries[i].key < least ? entries[i].key : least;
  uint64_t used = 0;
  for (size_t i = 0; i < count; i++) used |= entries[i].key -= least;
  return used;
}

// One stable pass for each digit, lowest first, over just the bits in which keys differ.
static entry *radix_sort(entry *from, entry *to, size_t count, sw_workspace workspace) {
  uint32_t *starts = sw_workspace_take(&workspace, sizeof *starts << MOST_DIGIT_BITS);
  uint64_t used = rebase_keys(from, count);
  int digit_bits = count >> MOST_DIGIT_BITS ? MOST_DIGIT_BITS : 8;
  uint32_t last_digit = (1U << digit_bits) - 1;
  while (used) {
    int shift = __builtin_ctzll(used);
    used &= ~((uint64_t)last_digit << shift);
    memset(starts, 0, sizeof *starts << digit_bits);
    for (size_t i = 0; i < count; i++) starts[from[i].key >> shift & last_digit]++;
    for (uint32_t digit = 0, start = 0; digit <= last_digit; digit++) {
      uint32_t size = starts[digit];
      starts[digit] = start;
      start += size;
    }
    for (size_t i = 0; i < count; i++) to[starts[from[i].key >> shift & last_digit]++] = from[i];
    entry *sorted = to;
    to = from;
    from = sorted;
  }
  return from;
}

static const entry *sort_all(entry *entries, const char *line, const sw_sort_job *job,
                             uint64_t *keys, sw_workspace workspace) {
  for (size_t first = 0; first < job->length;) {
    size_t count = next_keys(keys, line, first, job);
    for (size_t i = 0; i < count; i++, first++) entries[first] = (entry){keys[i], (uint32_t)first};
  }
  entry *spare = entries + job->length;
  return job->length <= LONGEST_MERGED_LINE ? merge_sort(entries, spare, job->length)
                                            : radix_sort(entries, spare, job->length, workspace);
}

// ---- Selecting a few. The heap holds the best so far, with the worst of them at its top. ----

static bool goes_before(const entry *a, const entry *b) {
  return a->key < b->key || (a->key == b->key && a->position < b->position);
}

// Puts `sinking` at `place`, or as far below it as it belongs.
static void sift_down(entry *heap, size_t size, size_t place, entry sinking) {
  for (size_t child; (child = 2 * place + 1) < size; place = child) {
    child += child + 1 < size && goes_before(&heap[child], &heap[child + 1]);
    if (goes_before(&heap[child], &sinking)) break;
    heap[place] = heap[child];
  }
  heap[place] = sinking;
}

static const entry *select_first(entry *heap, const char *line, const sw_sort_job *job,
                                 uint64_t *keys) {
  size_t size = job->wanted;
  for (size_t first = 0, count; first < job->length; first += count) {
    count = next_keys(keys, line, first, job);
    size_t i = 0;
    // The heap fills from its end, so that it is in order once it is full.
    for (; i < count && first + i < size; i++) {
      sift_down(heap, size, size - 1 - (first + i), (entry){keys[i], (uint32_t)(first + i)});
    }
    for (; i < count; i++) {
      if (keys[i] < heap->key) sift_down(heap, size, 0, (entry){keys[i], (uint32_t)(first + i)});
    }
  }
  while (--size > 0) {
    entry worst = *heap;
    sift_down(heap, size, 0, heap[size]);
    heap[size] = worst;
  }
  return heap;
}

static bool wants_few(const sw_sort_job *job) { return job->wanted <= job->length / HEAP_SHARE; }

uint64_t sw_sort_room(const sw_sort_job *job) {
  return (wants_few(job) ? job->wanted : 2 * (uint64_t)job->length) * sizeof(entry);
}

void sw_kernel_sort(int64_t *positions, const char *line, const sw_sort_job *job, void *room,
                    sw_workspace workspace) {
  uint64_t *keys = sw_workspace_take(&workspace, SW_KEY_BLOCK * sizeof *keys);
  const entry *sorted = wants_few(job) ? select_first(room, line, job, keys)
                                       : sort_all(room, line, job, keys, workspace);
  for (size_t i = 0; i < job->wanted; i++) positions[i] = sorted[i].position;
}
