#include "config/version.h"

#include <stdint.h>

typedef struct {
    uint64_t parts[3];
    size_t count; /* of those written */
    Str suffix;   /* such as -beta1 */
} Version;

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

static bool meets(const Version *version, Str constraint)
{
    size_t length = 0;
    while (length < constraint.len && strchr("=!<>~", constraint.ptr[length]))
        length++;
    Str relation = str_slice(constraint, 0, length);
    Version bound;
    if (!parse(str_trim(str_from(constraint, length)), &bound))
        return false;

    int order = compare(version, &bound, 3);
    if (length == 0 || str_is(relation, "="))
        return order == 0 && str_equal(version->suffix, bound.suffix);
    if (version->suffix.len)
        return false;
    if (str_is(relation, "~>"))
        return order >= 0 && compare(version, &bound, MAX(bound.count - 1, 1)) == 0;
    return (str_is(relation, "!=") && order != 0) || (str_is(relation, ">") && order > 0) ||
           (str_is(relation, ">=") && order >= 0) || (str_is(relation, "<") && order < 0) ||
           (str_is(relation, "<=") && order <= 0);
}

bool version_meets(Str version, Str constraints)
{
    Version parsed;
    if (!parse(version, &parsed))
        return false;
    Str constraint;
    while (str_next(&constraints, ',', &constraint)) {
        if (!meets(&parsed, str_trim(constraint)))
            return false;
    }
    return true;
}
