/* Strings and heredocs with interpolations or directives in them. */
#include "eval/pass.h"

#include "eval/rewrite.h"
#include "value/limits.h"

enum {
    /* How much of an unknown string's start is remembered, as in Terraform. */
    MAX_KNOWN_PREFIX = 128
};

/* Without a last character that what follows could combine with, as `e` does with an accent. */
static Str settled_prefix(Str text)
{
    text.len = MIN(text.len, MAX_KNOWN_PREFIX);
    while (text.len && (unsigned char)text.ptr[text.len - 1] >= 0x80)
        text.len--;
    if (text.len && !strchr("-_:;/\\,.(){}[]|?!~ \t@#$%^&*+\"'", text.ptr[text.len - 1]))
        text.len--;
    return text;
}

const Value *template_join(Pass *pass, Span span, const Value *const *pieces, size_t count)
{
    size_t known = 0;
    uint64_t size = 0;
    for (; known < count && value_is_known(pieces[known]); known++)
        size += pieces[known]->length;
    const char *limit = limit_string(size) ? limit_string(size) : pass_limit_memory(pass, size);
    if (limit)
        return pass_stop(pass, span, limit);

    char *text = arena_alloc(pass->arena, size + 1, 1);
    char *end = text;
    Marks marks = 0;
    for (size_t i = 0; i < count; i++) {
        marks |= value_marks(pieces[i]);
        if (i < known)
            end = (char *)memcpy(end, pieces[i]->text, pieces[i]->length) + pieces[i]->length;
    }
    const Value *joined = value_string(pass->arena, (Str){text, size});
    if (known < count)
        joined = value_unknown_string(pass->arena, settled_prefix(value_text(joined)));
    return value_add_marks(pass->arena, joined, marks);
}

static void fail_interpolation(Pass *pass, const Expr *expr, const Value *value)
{
    Diag *diag = pass_fail(pass, expr->span, expr, "Invalid template interpolation value",
                           "Only a string, number or bool can go into a string, and this is %s.",
                           pass_phrase(pass, value));
    if (!value_is_null(value))
        advise_conversion(pass, diag, expr, value, &type_string);
    else if (diag) {
        const char *text = expr_quote(pass->arena, expr);
        diag_hint(diag, "To leave it out when it is null, write %s == null ? \"\" : %s", text,
                  text);
    }
}

const Value *eval_interpolation(Pass *pass, const Expr *expr)
{
    const Expr *inner = expr->interpolation.value;
    const Value *value = pass_eval(pass, inner);
    if (!value_is_known(value))
        return value_add_marks(pass->arena, value_unknown(pass->arena, &type_string),
                               value_marks(value));

    const Value *text =
        value_is_null(value) ? NULL : pass_convert(pass, inner, value, &type_string, NULL);
    if (!text) {
        fail_interpolation(pass, inner, value);
        return value_unknown(pass->arena, &type_string);
    }
    pass_saw(pass, text);
    return text;
}

const Value *eval_template(Pass *pass, const Expr *expr)
{
    const Expr *const *parts = expr->template.parts;
    if (expr->template.unwrap)
        return pass_eval(pass, parts[0]->interpolation.value);

    const Value **pieces = ARENA_ARRAY(pass->arena, const Value *, expr->template.count);
    for (size_t i = 0; i < expr->template.count; i++)
        pieces[i] = pass_eval(pass, parts[i]);
    return template_join(pass, expr->span, pieces, expr->template.count);
}
