#include "layout/einops_parse.h"

#include <string.h>

static const char syntax[] =
    "write names, numbers, ... and (groups) with spaces between them, as in \"b h w -> b (h w)\"";

int sw_find_term(const sw_pattern_side *side, const sw_pattern_term *term) {
  for (int i = 0; i < side->term_count && term->kind != SW_TERM_NUMBER; i++) {
    const sw_pattern_term *other = &side->terms[i];
    if (other->kind != term->kind) continue;
    if (term->kind == SW_TERM_ELLIPSIS) return i;
    if (other->token.length == term->token.length &&
        memcmp(other->token.start, term->token.start, (size_t)term->token.length) == 0) {
      return i;
    }
  }
  return -1;
}

static bool is_digit(char c) { return c >= '0' && c <= '9'; }

// -1 unless the word is all digits, and fits.
static int64_t value_of(sw_token word) {
  int64_t value = word.length > 0 ? 0 : -1;
  for (int i = 0; i < word.length; i++) {
    int digit = word.start[i] - '0';
    if (!is_digit(word.start[i]) || value > (INT64_MAX - digit) / 10) return -1;
    value = value * 10 + digit;
  }
  return value;
}

static sw_status read_term(sw_scanner *in, sw_pattern_term *term) {
  *term = (sw_pattern_term){sw_scan_ellipsis(in), SW_TERM_ELLIPSIS, -1};
  if (term->token.length > 0) return SW_OK;
  term->token = sw_scan_word(in);
  if (term->token.length == 0) return sw_unexpected(in, syntax);
  term->kind = is_digit(*term->token.start) ? SW_TERM_NUMBER : SW_TERM_NAME;
  if (term->kind == SW_TERM_NAME) return SW_OK;
  term->size = value_of(term->token);
  if (term->size > 0) return SW_OK;
  return SW_FAIL_AT(in->text, term->token, SW_ERR_ARGUMENT,
                    "{} is no axis; write a size from 1 up, or a name that starts with a letter",
                    sw_spell(term->token).text);
}

// Adds the next term to `side`, and sets `token` to it.
static sw_status add_term(sw_scanner *in, sw_pattern_side *side, sw_token *token) {
  sw_pattern_term term;
  SW_TRY(read_term(in, &term));
  *token = term.token;
  if (term.size == 1) return SW_OK;
  if (sw_find_term(side, &term) >= 0) {
    return SW_FAIL_AT(in->text, term.token, SW_ERR_ARGUMENT, "{} stands twice on one side; {}",
                      sw_spell(term.token).text,
                      term.kind == SW_TERM_NAME
                          ? "give each axis its own name, or use einsum() for a diagonal"
                          : "name the dims of one of them");
  }
  if (side->term_count == SW_MAX_PATTERN_TERMS) {
    return SW_FAIL_AT(in->text, term.token, SW_ERR_SHAPE,
                      "a side can have {} axes at most; work in two steps", SW_MAX_PATTERN_TERMS);
  }
  side->terms[side->term_count++] = term;
  return SW_OK;
}

static bool at_end_of_side(const sw_scanner *in) {
  return in->next[0] == '\0' || (in->next[0] == '-' && in->next[1] == '>');
}

// `group` has its opening parenthesis as its token so far.
static sw_status read_to_parenthesis(sw_scanner *in, sw_pattern_side *side,
                                     sw_pattern_group *group) {
  sw_token last;
  while ((last = sw_scan_symbol(in, ")")).length == 0) {
    if (at_end_of_side(in)) {
      return SW_FAIL_AT(in->text, group->token, SW_ERR_ARGUMENT,
                        "this parenthesis is never closed; end its group with \")\"");
    }
    if (*in->next == '(')
      return sw_unexpected(in, "groups do not nest, so leave the inner pair out");
    SW_TRY(add_term(in, side, &last));
  }
  group->token = sw_token_through(group->token, last);
  return SW_OK;
}

static sw_status read_side(sw_scanner *in, sw_pattern_side *side) {
  side->token = (sw_token){in->next, 0};
  side->term_count = side->group_count = 0;
  while (!at_end_of_side(in)) {
    sw_pattern_group group = {.token = sw_scan_symbol(in, "("), .first_term = side->term_count};
    bool alone = group.token.length == 0;
    SW_TRY(alone ? add_term(in, side, &group.token) : read_to_parenthesis(in, side, &group));
    group.term_count = side->term_count - group.first_term;
    group.is_lone_ellipsis =
        alone && group.term_count > 0 && side->terms[group.first_term].kind == SW_TERM_ELLIPSIS;
    if (side->group_count > SW_MAX_RANK) {
      return SW_FAIL_AT(in->text, group.token, SW_ERR_SHAPE,
                        "a tensor can have {} dims at most; merge some with parentheses",
                        SW_MAX_RANK);
    }
    side->groups[side->group_count++] = group;
    side->token = sw_token_through(side->token, group.token);
  }
  return SW_OK;
}

static sw_status read_size(sw_scanner *in, sw_einops_pattern *pattern) {
  sw_pattern_term term = {sw_scan_word(in), SW_TERM_NAME, -1};
  bool well_formed = term.token.length > 0 && sw_scan_symbol(in, "=").length > 0;
  if (!well_formed) {
    return SW_FAIL(SW_ERR_ARGUMENT,
                   "cannot read the sizes \"{}\"; give each to the name of an axis",
                   sw_spell((sw_token){in->text, (int)strlen(in->text)}).text);
  }
  int left = sw_find_term(&pattern->left, &term);
  int right = sw_find_term(&pattern->right, &term);
  if (left < 0 && right < 0) {
    return SW_FAIL_AT(pattern->text, sw_token_through(pattern->left.token, pattern->right.token),
                      SW_ERR_ARGUMENT,
                      "{} is given a size, but is no axis of the pattern; check its spelling, or "
                      "leave it out",
                      sw_spell(term.token).text);
  }
  sw_pattern_term *axis = left >= 0 ? &pattern->left.terms[left] : &pattern->right.terms[right];
  axis->size = value_of(sw_scan_word(in));
  if (axis->size >= 0) return SW_OK;
  return SW_FAIL_AT(pattern->text, axis->token, SW_ERR_ARGUMENT,
                    "the size of {} must be a whole number from 0 up; to have it worked out, leave "
                    "it out",
                    sw_spell(term.token).text);
}

sw_status sw_parse_einops(const char *text, const char *sizes, sw_einops_pattern *out) {
  sw_scanner in = sw_scan(text);
  out->text = text;
  SW_TRY(read_side(&in, &out->left));
  sw_token arrow = sw_scan_symbol(&in, "->");
  if (arrow.length == 0) {
    return SW_FAIL_AT(text, arrow, SW_ERR_ARGUMENT,
                      "the pattern has no \"->\"; write the tensor's axes, the arrow, and the "
                      "result's, as in \"b h w -> b (h w)\"");
  }
  SW_TRY(read_side(&in, &out->right));
  if (*in.next) {
    return SW_FAIL_AT(text, sw_scan_symbol(&in, "->"), SW_ERR_ARGUMENT,
                      "the pattern has a second \"->\"; make one call for each step");
  }
  for (in = sw_scan(sizes); *in.next; sw_scan_symbol(&in, ",")) SW_TRY(read_size(&in, out));
  return SW_OK;
}
