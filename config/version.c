#include "config/version.h"

#include <inttypes.h>

typedef struct {
    uint64_t parts[3];
    size_t count; /* of those written */
    Str suffix;   /* such as -beta1 */
} Version;

/* In the order in which Terraform lists those of one version. */
typedef enum {
    ABOVE,
    AT_LEAST,
    EXACTLY,
    SAME_MINOR,
    SAME_MAJOR,
    AT_MOST,
    BELOW,
    OTHER_THAN,
} Relation;

static const char *const signs[] = {">", ">=", "=", "~>", "~>", "<=", "<", "!="};

typedef struct {
    Relation relation;
    Version bound;
} Constraint;

static bool parse(Str text, Version *version)
{
    *version = (Version){.count = 1};
    size_t at = str_starts_with(text, STR("v"));
    if (at == text.len || !g_ascii_isdigit(text.ptr[at]))
        return false;
    for (; at < text.len; at++) {
        uint64_t *part = &version->parts[version->count - 1];
        if (g_ascii_isdigit(text.ptr[at]))
            *part = *part * 10 + (uint64_t)(text.ptr[at] - '0');
        else if (text.ptr[at] == '.' && version->count < 3)
            version->count++;
        else
            break;
    }
    version->suffix = str_slice(text, at, MIN(str_find(text, STR("+")), text.len));
    return version->suffix.len == 0 || version->suffix.ptr[0] == '-';
}

/* By the first `count` parts. */
static int compare(const Version *a, const Version *b, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (a->parts[i] != b->parts[i])
            return a->parts[i] < b->parts[i] ? -1 : 1;
    }
    return 0;
}

static bool is_number(Str text)
{
    for (size_t i = 0; i < text.len; i++) {
        if (!g_ascii_isdigit(text.ptr[i]))
            return false;
    }
    return true;
}

/* Part by part. Numbers go by their value, and come before words. */
static int compare_suffixes(Str a, Str b)
{
    /* A pre-release comes before its release. */
    if (!a.len || !b.len)
        return !a.len - !b.len;
    a = str_from(a, 1), b = str_from(b, 1);
    for (Str left, right; a.len && b.len;) {
        str_next(&a, '.', &left);
        str_next(&b, '.', &right);
        int order = is_number(right) - is_number(left);
        if (order == 0 && is_number(left))
            order = (left.len > right.len) - (left.len < right.len);
        if (order || (order = str_compare(left, right)))
            return order;
    }
    return !!a.len - !!b.len;
}

static int compare_whole(const Version *a, const Version *b)
{
    int order = compare(a, b, 3);
    return order ? order : compare_suffixes(a->suffix, b->suffix);
}

int version_compare(Str a, Str b)
{
    Version left = {0}, right = {0};
    parse(a, &left);
    parse(b, &right);
    return compare_whole(&left, &right);
}

bool version_is_exact(Str version)
{
    for (size_t i = 0; i < version.len; i++) {
        char c = version.ptr[i];
        if (!g_ascii_isalnum(c) && c != '.' && c != '-' && c != '+')
            return false;
    }
    Version parsed;
    return parse(version, &parsed) && parsed.count == 3 && version.ptr[0] != 'v';
}

static bool parse_constraint(Str text, Constraint *constraint)
{
    text = str_trim(text);
    size_t length = 0;
    while (length < text.len && strchr("=!<>~", text.ptr[length]))
        length++;
    if (!parse(str_trim(str_from(text, length)), &constraint->bound))
        return false;

    Str sign = length ? str_slice(text, 0, length) : STR("=");
    for (Relation relation = ABOVE; relation <= OTHER_THAN; relation++) {
        constraint->relation = relation;
        if (str_is(sign, signs[relation]) &&
            (relation != SAME_MINOR || constraint->bound.count == 3))
            return true;
    }
    return false;
}

static bool meets(const Version *version, const Constraint *constraint)
{
    const Version *bound = &constraint->bound;
    int order = compare_whole(version, bound);
    switch (constraint->relation) {
    case ABOVE:
        return order > 0;
    case AT_LEAST:
        return order >= 0;
    case EXACTLY:
        return order == 0;
    case SAME_MINOR:
        return order >= 0 && compare(version, bound, 2) == 0;
    case SAME_MAJOR:
        return order >= 0 && compare(version, bound, 1) == 0;
    case AT_MOST:
        return order <= 0;
    case BELOW:
        return order < 0;
    case OTHER_THAN:
        return order != 0;
    }
    return false;
}

bool version_meets(Str version, Str constraints)
{
    Version parsed;
    if (!parse(version, &parsed))
        return false;
    bool is_named = false;
    for (Str text; str_next(&constraints, ',', &text);) {
        Constraint constraint;
        if (!parse_constraint(text, &constraint) || !meets(&parsed, &constraint))
            return false;
        is_named |= constraint.relation == EXACTLY;
    }
    return is_named || parsed.suffix.len == 0;
}

bool version_constraints_valid(Str constraints)
{
    for (Str text; str_next(&constraints, ',', &text);) {
        if (!parse_constraint(text, &(Constraint){0}))
            return false;
    }
    return true;
}

static int compare_constraints(const void *left, const void *right)
{
    const Constraint *a = left, *b = right;
    int order = compare_whole(&a->bound, &b->bound);
    return order ? order : (int)a->relation - (int)b->relation;
}

static void append_constraint(GString *out, const Constraint *constraint)
{
    const Version *bound = &constraint->bound;
    if (constraint->relation != EXACTLY)
        g_string_append_printf(out, "%s ", signs[constraint->relation]);
    g_string_append_printf(out, "%" PRIu64 ".%" PRIu64, bound->parts[0], bound->parts[1]);
    if (constraint->relation != SAME_MAJOR)
        g_string_append_printf(out, ".%" PRIu64, bound->parts[2]);
    g_string_append_printf(out, "%.*s", STR_ARG(bound->suffix));
}

Str version_constraints_text(Arena *arena, const Str *lists, size_t count)
{
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(Constraint));
    for (size_t i = 0; i < count; i++) {
        for (Str rest = lists[i], text; str_next(&rest, ',', &text);) {
            Constraint constraint;
            if (parse_constraint(text, &constraint))
                g_array_append_val(all, constraint);
        }
    }
    g_array_sort(all, compare_constraints);

    g_autoptr(GString) out = g_string_new(NULL);
    for (guint i = 0; i < all->len; i++) {
        const Constraint *constraint = &g_array_index(all, Constraint, i);
        if (i && compare_constraints(constraint - 1, constraint) == 0)
            continue;
        g_string_append(out, i ? ", " : "");
        append_constraint(out, constraint);
    }
    return str_copy(arena, (Str){out->str, out->len});
}
