// A module of its own, which unpacks the core. The core travels as base64 of an LZMA stream, which
// even after gzip is a sixth smaller than the wasm itself gzipped. Engines offer no decompression
// that is synchronous, and a cold JavaScript decoder takes several times as long as this one.
// It reads only what the build wrote, so it checks nothing.
#include <stdbool.h>
#include <stdint.h>

// The stream's settings are lc=3, lp=0 and pb=0.
enum { LITERAL_CONTEXT_BITS = 3, CAPACITY = 1 << 19 };
// In the states below AFTER_MATCH, the latest packet was a literal.
enum { STATES = 12, AFTER_MATCH = 7 };

// The chance of a 0, in 2048ths, less one half: so a model starts out zeroed.
typedef int16_t chance;

typedef struct {
  chance choice[2], shortest[8], middle[8], longest[256];
} length_model;

static struct {
  chance is_match[STATES], is_repeat[STATES], is_long_repeat[STATES], is_older[3][STATES];
  chance slots[4][64], middle_bits[128], low_bits[16];
  length_model lengths[2];  // of new matches and of repeats
  chance literals[1 << LITERAL_CONTEXT_BITS][0x300];
} model;

static uint8_t input[CAPACITY];
static uint8_t output[CAPACITY];
static uint32_t next, range, code;

static void decode_base64(void) {
  uint32_t bits = 0;
  for (uint32_t i = 0, length = 0; input[i]; i++) {
    uint32_t c = input[i];
    uint32_t digit = c == '+' ? 62 : 63;
    if (c >= '0') digit = c >= 'A' ? c - (c >= 'a' ? 'a' - 26 : 'A') : c - '0' + 52;
    bits = bits << 6 | digit;
    if (i % 4 != 0) input[length++] = (uint8_t)(bits >> (6 - 2 * (i % 4)));
  }
}

static inline void refill(void) {
  if (range >> 24 != 0) return;
  range <<= 8;
  code = code << 8 | input[next++];
}

static uint32_t bit(chance *learnt) {
  int of_zero = *learnt + 1024;
  uint32_t bound = (range >> 11) * (uint32_t)of_zero;
  bool one = code >= bound;
  range = one ? range - bound : bound;
  code -= one ? bound : 0;
  *learnt = (chance)(*learnt + (one ? -(of_zero >> 5) : (2048 - of_zero) >> 5));
  refill();
  return one;
}

static uint32_t even_bits(uint32_t count) {
  uint32_t value = 0;
  for (; count > 0; count--) {
    range >>= 1;
    value = value << 1 | (code >= range);
    code -= (value & 1) * range;
    refill();
  }
  return value;
}

// A path down a tree of chances, as a number with its highest or its lowest bit first.
static uint32_t tree(chance *chances, uint32_t depth, bool lowest_first) {
  uint32_t node = 1;
  uint32_t reversed = 0;
  for (uint32_t i = 0; i < depth; i++) {
    node = node << 1 | bit(&chances[node]);
    reversed |= (node & 1) << i;
  }
  return lowest_first ? reversed : node - (1U << depth);
}

// `expected` is the byte that the latest match would have gone on with, if `hinted`.
static uint8_t literal(chance *chances, uint32_t expected, bool hinted) {
  uint32_t node = 1;
  for (int shift = 7; shift >= 0; shift--) {
    uint32_t hint = expected >> shift & 1;
    node = node << 1 | bit(&chances[(hinted ? (1 + hint) << 8 : 0) + node]);
    hinted &= (node & 1) == hint;
  }
  return (uint8_t)node;
}

static uint32_t match_length(length_model *lengths) {
  if (!bit(&lengths->choice[0])) return 2 + tree(lengths->shortest, 3, false);
  if (!bit(&lengths->choice[1])) return 10 + tree(lengths->middle, 3, false);
  return 18 + tree(lengths->longest, 8, false);
}

static uint32_t new_distance(uint32_t length) {
  uint32_t slot = tree(model.slots[length < 5 ? length - 2 : 3], 6, false);
  if (slot < 4) return slot;
  uint32_t bits = slot / 2 - 1;
  uint32_t base = (2 | (slot & 1)) << bits;
  if (slot < 14) return base + tree(model.middle_bits + (base - slot), bits, true);
  base += even_bits(bits - 4) << 4;
  return base + tree(model.low_bits, 4, true);
}

// Moves the match's distance to the front of the `recent` four, and returns its length.
static uint32_t match(uint32_t *state, uint32_t *recent) {
  bool after_literal = *state < AFTER_MATCH;
  uint32_t repeats = bit(&model.is_repeat[*state]);
  uint32_t age = repeats ? 0 : 3;
  while (age < 3 && bit(&model.is_older[age][*state])) age++;
  if (age == 0 && !bit(&model.is_long_repeat[*state])) {
    *state = after_literal ? 9 : 11;
    return 1;
  }
  uint32_t length = match_length(&model.lengths[repeats]);
  uint32_t distance = repeats ? recent[age] : new_distance(length);
  for (; age > 0; age--) recent[age] = recent[age - 1];
  recent[0] = distance;
  *state = (after_literal ? 7 : 10) + repeats;
  return length;
}

// Where the text goes.
__attribute__((export_name("input"))) uint8_t *js_input(void) { return input; }

__attribute__((export_name("unpack"))) uint8_t *js_unpack(uint32_t size) {
  decode_base64();
  range = UINT32_MAX;
  for (next = 1; next < 5; next++) code = code << 8 | input[next];
  uint32_t state = 0;
  uint32_t recent[4] = {0};  // distances, each less one
  for (uint32_t at = 0; at < size;) {
    if (bit(&model.is_match[state])) {
      for (uint32_t left = match(&state, recent); left > 0; left--, at++) {
        output[at] = output[at - recent[0] - 1];
      }
      continue;
    }
    bool hinted = state >= AFTER_MATCH;
    chance *chances = model.literals[at > 0 ? output[at - 1] >> (8 - LITERAL_CONTEXT_BITS) : 0];
    output[at] = literal(chances, hinted ? output[at - recent[0] - 1] : 0, hinted);
    at++;
    state -= state < 4 ? state : (state < 10 ? 3 : 6);
  }
  return output;
}
