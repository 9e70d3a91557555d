#include "layout/einsum.h"
#include "layout/notation.h"

// A subscript is a label before it has its number. The dims of "..." come first, aligned on the
// right so that they broadcast, then A to Z and a to z: the order of a result that is left
// implicit.
enum { FIRST_LETTER = SW_MAX_RANK, SUBSCRIPT_COUNT = FIRST_LETTER + 2 * 26 };

static const char syntax[] =
    "write a letter for each dim and commas between the operands, as in \"ij,jk->ik\"";

// What the spec writes for one operand, or for the result.
typedef struct {
  sw_token token;
  int count;
  int ellipsis_at;  // how many letters come before "...", or -1
  sw_token ellipsis;
  uint8_t subscripts[SW_MAX_RANK];
  sw_token tokens[SW_MAX_RANK];
} term;

// What the operands so far say of a subscript.
typedef struct {
  int uses;
  int64_t size;
  int operand;  // that the size comes from
  int label;    // -1 until it is numbered
} usage;

typedef struct {
  sw_scanner in;
  usage usages[SUBSCRIPT_COUNT];
  int ellipsis_rank;  // the most dims that any "..." stands for
  sw_einsum_spec *spec;
} parser;

static sw_status read_term(sw_scanner *in, term *out) {
  *out = (term){.token = {in->next, 0}, .ellipsis_at = -1};
  for (;;) {
    sw_token token = sw_scan_ascii_letter(in);
    if (token.length > 0) {
      if (out->count == SW_MAX_RANK) {
        return SW_FAIL_AT(in->text, token, SW_ERR_SHAPE,
                          "a tensor can have {} dims at most; merge some first", SW_MAX_RANK);
      }
      char letter = *token.start;
      out->subscripts[out->count] =
          FIRST_LETTER + (letter < 'a' ? letter - 'A' : letter - 'a' + 26);
      out->tokens[out->count++] = token;
    } else if ((token = sw_scan_ellipsis(in)).length == 0) {
      return SW_OK;
    } else if (out->ellipsis_at >= 0) {
      return SW_FAIL_AT(in->text, token, SW_ERR_ARGUMENT,
                        "... stands twice for one tensor; write letters for one of them");
    } else {
      out->ellipsis_at = out->count;
      out->ellipsis = token;
    }
    out->token = sw_token_through(out->token, token);
  }
}

// Puts `rank` subscripts in the place of the term's ellipsis. They must fit.
static void expand_ellipsis(term *t, int rank) {
  for (int d = t->count - 1; d >= t->ellipsis_at; d--) {
    t->subscripts[d + rank] = t->subscripts[d];
    t->tokens[d + rank] = t->tokens[d];
  }
  for (int i = 0; i < rank; i++) {
    t->subscripts[t->ellipsis_at + i] = (uint8_t)(FIRST_LETTER - rank + i);
    t->tokens[t->ellipsis_at + i] = t->ellipsis;
  }
  t->count += rank;
}

// Checks the syntax, so that a slip there is not reported as a wrong shape.
static sw_status check_syntax(sw_scanner in, int operand_count) {
  term t;
  int count = 0;
  sw_token inputs = {in.next, 0};
  do {
    SW_TRY(read_term(&in, &t));
    inputs = sw_token_through(inputs, t.token);
    count++;
  } while (sw_scan_symbol(&in, ",").length > 0);
  if (sw_scan_symbol(&in, "->").length > 0) SW_TRY(read_term(&in, &t));
  if (*in.next) return sw_unexpected(&in, syntax);
  if (count == operand_count) return SW_OK;
  return SW_FAIL_AT(in.text, inputs, SW_ERR_ARGUMENT,
                    "the spec is for {} operand{}, but got {}; pass a tensor for each", count,
                    count == 1 ? "" : "s", operand_count);
}

static sw_status note_size(parser *p, const term *t, int operand, sw_ints shape, int dim) {
  int64_t size = shape.values[dim];
  sw_token token = t->tokens[dim];
  for (int d = 0; d < dim; d++) {
    if (t->subscripts[d] != t->subscripts[dim] || shape.values[d] == size) continue;
    return SW_FAIL_AT(p->in.text, token, SW_ERR_SHAPE,
                      "{} takes a diagonal of operand {}, but dims {} and {} of shape {} differ; "
                      "slice() them to one size, or use two letters",
                      sw_spell(token).text, operand + 1, d, dim, shape);
  }
  usage *u = &p->usages[t->subscripts[dim]];
  if (u->uses++ == 0 || u->size == 1) {
    u->size = size;
    u->operand = operand;
  }
  if (size == u->size || size == 1) return SW_OK;
  return SW_FAIL_AT(p->in.text, token, SW_ERR_SHAPE,
                    "{} has size {} in operand {}, but {} in operand {} (dim {} of shape {}); make "
                    "them equal, or one of them 1",
                    sw_spell(token).text, u->size, u->operand + 1, size, operand + 1, dim, shape);
}

// Leaves the operand's subscripts where its labels will be.
static sw_status read_operand(parser *p, int operand, sw_ints shape) {
  term t;
  SW_TRY(read_term(&p->in, &t));
  sw_scan_symbol(&p->in, ",");
  int unnamed = shape.count - t.count;
  if (unnamed < 0 || (unnamed > 0 && t.ellipsis_at < 0)) {
    return SW_FAIL_AT(p->in.text, t.token, SW_ERR_SHAPE,
                      "\"{}\" is for rank {}{}, but operand {} has shape {}; write a letter for "
                      "each dim, or ... for several",
                      sw_spell(t.token).text, t.count, t.ellipsis_at < 0 ? "" : " or more",
                      operand + 1, shape);
  }
  if (unnamed > 0) expand_ellipsis(&t, unnamed);
  if (unnamed > p->ellipsis_rank) p->ellipsis_rank = unnamed;
  for (int d = 0; d < shape.count; d++) {
    SW_TRY(note_size(p, &t, operand, shape, d));
    p->spec->labels[operand][d] = t.subscripts[d];
  }
  return SW_OK;
}

static sw_status number(parser *p, usage *u) {
  if (p->spec->label_count == SW_MAX_LABELS) {
    return SW_FAIL(SW_ERR_SHAPE, "the spec has more than {} different axes; work in two steps",
                   SW_MAX_LABELS);
  }
  u->label = p->spec->label_count++;
  p->spec->sizes[u->label] = u->size;
  return SW_OK;
}

static sw_status number_written_result(parser *p) {
  term t;
  SW_TRY(read_term(&p->in, &t));
  if (t.ellipsis_at >= 0) {
    SW_TRY(sw_check_rank(t.count + p->ellipsis_rank));
    expand_ellipsis(&t, p->ellipsis_rank);
  }
  for (int d = 0; d < t.count; d++) {
    usage *u = &p->usages[t.subscripts[d]];
    if (u->uses == 0 || u->label >= 0) {
      return SW_FAIL_AT(p->in.text, t.tokens[d], SW_ERR_ARGUMENT, "{} is in the result {}",
                        sw_spell(t.tokens[d]).text,
                        u->uses == 0 ? "but in no operand; check its spelling, or add the dim "
                                       "afterwards with unsqueeze()"
                                     : "twice; to fill a diagonal, copy_() into the diagonal() of "
                                       "some zeros");
    }
    SW_TRY(number(p, u));
  }
  return SW_OK;
}

// With no arrow, the result has the dims of "..." and the letters that stand once.
static sw_status number_implicit_result(parser *p) {
  for (int s = 0; s < SUBSCRIPT_COUNT; s++) {
    usage *u = &p->usages[s];
    if (s < FIRST_LETTER ? u->uses > 0 : u->uses == 1) SW_TRY(number(p, u));
  }
  return sw_check_rank(p->spec->label_count);
}

sw_status sw_parse_einsum(const char *text, const sw_ints *shapes, int count, sw_einsum_spec *out) {
  parser p = {.in = sw_scan(text), .spec = out};
  out->label_count = 0;
  for (int s = 0; s < SUBSCRIPT_COUNT; s++) p.usages[s].label = -1;
  SW_TRY(check_syntax(p.in, count));
  for (int i = 0; i < count; i++) SW_TRY(read_operand(&p, i, shapes[i]));
  bool has_arrow = sw_scan_symbol(&p.in, "->").length > 0;
  SW_TRY(has_arrow ? number_written_result(&p) : number_implicit_result(&p));
  out->ndim = out->label_count;
  for (usage *u = p.usages; u < p.usages + SUBSCRIPT_COUNT; u++) {
    if (u->uses > 0 && u->label < 0) SW_TRY(number(&p, u));
  }
  for (int i = 0; i < count; i++) {
    uint8_t *labels = out->labels[i];
    for (int d = 0; d < shapes[i].count; d++) labels[d] = (uint8_t)p.usages[labels[d]].label;
  }
  return SW_OK;
}
