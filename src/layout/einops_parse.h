// The syntax of an einops pattern, such as "b (h w) ... -> b h w 1 ...".
#ifndef SW_LAYOUT_EINOPS_PARSE_H
#define SW_LAYOUT_EINOPS_PARSE_H

#include "layout/notation.h"

enum { SW_MAX_PATTERN_TERMS = 48 };  // on one side

typedef enum { SW_TERM_NAME, SW_TERM_NUMBER, SW_TERM_ELLIPSIS } sw_term_kind;

typedef struct {
  sw_token token;
  sw_term_kind kind;
  int64_t size;  // a number's value, or the size that was given for a name; else -1
} sw_pattern_term;

// A term that stands alone, or the terms between two parentheses. It is one dim, unless it is a
// lone ellipsis. A "1" is no term, so alone it makes an empty group.
typedef struct {
  sw_token token;
  int first_term, term_count;
  bool is_lone_ellipsis;
} sw_pattern_group;

typedef struct {
  sw_token token;
  int term_count, group_count;
  sw_pattern_term terms[SW_MAX_PATTERN_TERMS];
  sw_pattern_group groups[SW_MAX_RANK + 1];
} sw_pattern_side;

typedef struct {
  const char *text;
  sw_pattern_side left, right;
} sw_einops_pattern;

// Reads a pattern, and gives its names the sizes in `sizes`, which is text such as "h=2 w=3".
// The result points into `text`.
sw_status sw_parse_einops(const char *text, const char *sizes, sw_einops_pattern *out);

// The index of the term on `side` that is the same axis as `term`, or -1. No two numbers are.
int sw_find_term(const sw_pattern_side *side, const sw_pattern_term *term);

#endif
