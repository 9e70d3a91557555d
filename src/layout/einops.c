#include "layout/einops.h"

#include "layout/einops_parse.h"

// The terms of both sides, and the dims of an ellipsis.
enum { MAX_AXES = 2 * SW_MAX_PATTERN_TERMS + SW_MAX_RANK };
// The place of an axis that is not on the right side. It sorts after the others.
enum { REDUCED = MAX_AXES };

typedef struct {
  sw_einops_axis role;
  int64_t size;
  int place;  // among the axes of the right side
} bound_axis;

// A pattern on its way to a plan.
typedef struct {
  sw_einops_pattern pattern;
  sw_ints shape;
  int ellipsis_rank;
  int count;
  bound_axis axes[MAX_AXES];             // those of the left side in its order, then the new ones
  int first_axis[SW_MAX_PATTERN_TERMS];  // for each term of the left side
} binding;

static sw_status check_left_term(const sw_einops_pattern *pattern, sw_einops_kind kind,
                                 const sw_pattern_group *group, const sw_pattern_term *term) {
  if (term->kind == SW_TERM_ELLIPSIS && !group->is_lone_ellipsis) {
    return SW_FAIL_AT(pattern->text, term->token, SW_ERR_ARGUMENT,
                      "on the left, ... cannot be inside parentheses; name the axes to split into");
  }
  if (kind == SW_EINOPS_REDUCE || sw_find_term(&pattern->right, term) >= 0) return SW_OK;
  return SW_FAIL_AT(
      pattern->text, term->token, SW_ERR_ARGUMENT,
      "axis {} is only on the left, so its elements would be lost; {}, or use reduce()",
      sw_spell(term->token).text,
      term->kind == SW_TERM_NUMBER ? "give it a name to use on both sides"
                                   : "put it on the right too");
}

static sw_status check_right_term(const sw_einops_pattern *pattern, sw_einops_kind kind,
                                  const sw_pattern_term *term) {
  if (sw_find_term(&pattern->left, term) >= 0) return SW_OK;
  if (kind == SW_EINOPS_REARRANGE && term->size >= 0) return SW_OK;
  const char *advice = "check its spelling, or give it a size to repeat the tensor along it";
  if (kind == SW_EINOPS_REDUCE)
    advice = "check its spelling, or repeat afterwards with rearrange()";
  if (term->kind == SW_TERM_ELLIPSIS) advice = "put it on the left too";
  return SW_FAIL_AT(pattern->text, term->token, SW_ERR_ARGUMENT, "axis {} is only on the right; {}",
                    sw_spell(term->token).text, advice);
}

static sw_status check_sides_agree(const sw_einops_pattern *pattern, sw_einops_kind kind) {
  const sw_pattern_side *left = &pattern->left;
  for (const sw_pattern_group *g = left->groups; g < left->groups + left->group_count; g++) {
    for (int i = 0; i < g->term_count; i++) {
      SW_TRY(check_left_term(pattern, kind, g, &left->terms[g->first_term + i]));
    }
  }
  for (int i = 0; i < pattern->right.term_count; i++) {
    SW_TRY(check_right_term(pattern, kind, &pattern->right.terms[i]));
  }
  return SW_OK;
}

static sw_status match_rank(binding *b) {
  const sw_pattern_side *left = &b->pattern.left;
  bool has_ellipsis = sw_find_term(left, &(sw_pattern_term){.kind = SW_TERM_ELLIPSIS}) >= 0;
  int named = left->group_count - has_ellipsis;
  b->ellipsis_rank = b->shape.count - named;
  if (b->ellipsis_rank == 0 || (has_ellipsis && b->ellipsis_rank > 0)) return SW_OK;
  return SW_FAIL_AT(b->pattern.text, left->token, SW_ERR_SHAPE,
                    "the left side is for rank {}{}, but shape {} has rank {}; write a name or a "
                    "(group) for each dim, or ... for several",
                    named, has_ellipsis ? " or more" : "", b->shape, b->shape.count);
}

static sw_status too_many_elements(const binding *b, sw_token token) {
  return SW_FAIL_AT(b->pattern.text, token, SW_ERR_SHAPE,
                    "{} has more elements than 64 bits can count; use smaller sizes",
                    sw_spell(token).text);
}

// Multiplies `*product` by a size, unless that would overflow.
static bool multiply(int64_t *product, int64_t size) {
  if (!sw_shape_is_countable(SW_INTS(*product, size))) return false;
  *product *= size;
  return true;
}

// Adds the axes of a group, and works out the size of the one that has none.
static sw_status split_dim(binding *b, const sw_pattern_group *group, int dim) {
  const char *text = b->pattern.text;
  bound_axis *open = NULL;
  int64_t known = 1;
  for (int t = group->first_term; t < group->first_term + group->term_count; t++) {
    const sw_pattern_term *term = &b->pattern.left.terms[t];
    b->first_axis[t] = b->count;
    bound_axis *added = &b->axes[b->count++];
    *added = (bound_axis){{term->token, false, dim, -1}, term->size, REDUCED};
    if (term->size >= 0) {
      if (!multiply(&known, term->size)) return too_many_elements(b, group->token);
    } else if (open) {
      return SW_FAIL_AT(text, term->token, SW_ERR_ARGUMENT,
                        "neither {} nor {} has a size, so dim {} could split in many ways; give "
                        "the sizes of all but one axis in {}",
                        sw_spell(open->role.token).text, sw_spell(term->token).text, dim,
                        sw_spell(group->token).text);
    } else {
      open = added;
    }
  }
  int64_t size = b->shape.values[dim];
  if (!open) {
    if (known == size) return SW_OK;
    return SW_FAIL_AT(text, group->token, SW_ERR_SHAPE,
                      "{} has size {}, but dim {} of shape {} has size {}; make the two agree",
                      sw_spell(group->token).text, known, dim, b->shape, size);
  }
  if (known == 0 || size % known != 0) {
    return SW_FAIL_AT(text, open->role.token, SW_ERR_SHAPE,
                      "{} would have size {} / {}, to make up dim {} of shape {}; {}",
                      sw_spell(open->role.token).text, size, known, dim, b->shape,
                      known == 0 ? "beside a 0, write every size out"
                                 : "use sizes that divide the dim, or slice() or pad() it to fit");
  }
  open->size = size / known;
  return SW_OK;
}

static sw_status bind_left(binding *b) {
  const sw_pattern_side *left = &b->pattern.left;
  int dim = 0;
  b->count = 0;
  for (const sw_pattern_group *g = left->groups; g < left->groups + left->group_count; g++) {
    if (!g->is_lone_ellipsis) {
      SW_TRY(split_dim(b, g, dim++));
      continue;
    }
    b->first_axis[g->first_term] = b->count;
    for (int i = 0; i < b->ellipsis_rank; i++, dim++) {
      b->axes[b->count++] = (bound_axis){{g->token, true, dim, -1}, b->shape.values[dim], REDUCED};
    }
  }
  return SW_OK;
}

// The first axis of a term on the right, which is added if it is new.
static bound_axis *axis_of(binding *b, const sw_pattern_term *term) {
  int on_left = sw_find_term(&b->pattern.left, term);
  if (on_left >= 0) return &b->axes[b->first_axis[on_left]];
  b->axes[b->count] = (bound_axis){{term->token, false, -1, -1}, term->size, REDUCED};
  return &b->axes[b->count++];
}

static sw_status add_result_dim(sw_einops_plan *plan, int64_t size) {
  SW_TRY(sw_check_rank(plan->ndim + 1));
  plan->shape[plan->ndim++] = size;
  return SW_OK;
}

// Gives each axis of the right side its place, and the result its shape.
static sw_status bind_right(binding *b, sw_einops_plan *plan) {
  const sw_pattern_side *right = &b->pattern.right;
  int place = 0;
  plan->ndim = 0;
  for (const sw_pattern_group *g = right->groups; g < right->groups + right->group_count; g++) {
    int64_t merged = 1;
    for (int t = g->first_term; t < g->first_term + g->term_count; t++) {
      bound_axis *first = axis_of(b, &right->terms[t]);
      int count = right->terms[t].kind == SW_TERM_ELLIPSIS ? b->ellipsis_rank : 1;
      for (bound_axis *a = first; a < first + count; a++) {
        a->place = place++;
        a->role.to = plan->ndim;
        if (!multiply(&merged, a->size)) return too_many_elements(b, g->token);
        if (g->is_lone_ellipsis) SW_TRY(add_result_dim(plan, a->size));
      }
    }
    if (!g->is_lone_ellipsis) SW_TRY(add_result_dim(plan, merged));
  }
  return SW_OK;
}

// Between the steps the axes are a tensor's dims, so only so many fit. Those of size 1 can go, but
// for the first that is reduced: a sum over it still widens an integer dtype.
static sw_status fit_rank(binding *b) {
  int kept = 0;
  int excess = b->count - SW_MAX_RANK;
  bool reduces = false;
  for (int i = 0; i < b->count; i++) {
    bool is_reduced = b->axes[i].place == REDUCED;
    if (excess > 0 && b->axes[i].size == 1 && (!is_reduced || reduces)) {
      excess--;
      continue;
    }
    reduces |= is_reduced;
    b->axes[kept++] = b->axes[i];
  }
  b->count = kept;
  if (excess <= 0) return SW_OK;
  return SW_FAIL(SW_ERR_SHAPE,
                 "the pattern needs {} axes at once, more than the {} dims that a tensor can have; "
                 "work in two steps",
                 kept, SW_MAX_RANK);
}

static void order_axes(const binding *b, sw_einops_plan *plan) {
  plan->axis_count = b->count;
  plan->reduced_count = 0;
  for (int i = 0; i < b->count; i++) {
    const bound_axis *a = &b->axes[i];
    int before = 0;
    for (int j = 0; j < b->count; j++) {
      before += b->axes[j].place < a->place || (b->axes[j].place == a->place && j < i);
    }
    plan->split[i] = a->role.from < 0 ? 1 : a->size;
    plan->permutation[before] = i;
    plan->sizes[before] = a->size;
    plan->axes[before] = a->role;
    plan->reduced_count += a->place == REDUCED;
  }
}

sw_status sw_plan_einops(sw_einops_kind kind, const char *pattern, const char *sizes, sw_ints shape,
                         sw_einops_plan *out) {
  binding b;
  b.shape = shape;
  SW_TRY(sw_parse_einops(pattern, sizes, &b.pattern));
  SW_TRY(check_sides_agree(&b.pattern, kind));
  SW_TRY(match_rank(&b));
  SW_TRY(bind_left(&b));
  SW_TRY(bind_right(&b, out));
  SW_TRY(fit_rank(&b));
  order_axes(&b, out);
  if (sw_shape_is_countable((sw_ints){out->sizes, out->axis_count})) return SW_OK;
  return too_many_elements(&b, b.pattern.right.token);
}

sw_spelling sw_spell_axis(const sw_einops_axis *axis) {
  if (!axis->in_ellipsis) return sw_spell(axis->token);
  sw_spelling spelling;
  SW_WRITE((&(sw_text){spelling.text, sizeof spelling.text, 0}), "dim {}", axis->from);
  return spelling;
}
