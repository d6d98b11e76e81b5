/* Strings and heredocs with interpolations or directives in them. */
#include "eval/run.h"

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

const Value *template_join(Run *run, Span span, const Value *const *pieces, size_t count)
{
    size_t known = 0;
    uint64_t size = 0;
    for (; known < count && value_is_known(pieces[known]); known++)
        size += pieces[known]->length;
    if (limit_string(size))
        return run_stop(run, span, limit_string(size));

    char *text = arena_alloc(run->arena, size + 1, 1);
    char *end = text;
    bool sensitive = false;
    for (size_t i = 0; i < count; i++) {
        sensitive |= value_is_sensitive(pieces[i]);
        if (i < known)
            end = (char *)memcpy(end, pieces[i]->text, pieces[i]->length) + pieces[i]->length;
    }
    const Value *joined = value_string(run->arena, (Str){text, size});
    if (known < count)
        joined = value_unknown_string(run->arena, settled_prefix(value_text(joined)));
    return value_mark_if(run->arena, joined, sensitive);
}

static void fail_interpolation(Run *run, const Expr *expr, const Value *value)
{
    Diag *diag = run_fail(run, expr->span, expr, "Invalid template interpolation value",
                          "Only a string, number or bool can go into a string, and this is %s.",
                          run_phrase(run, value));
    if (!value_is_null(value))
        advise_conversion(run, diag, expr, value, &type_string);
    else if (diag) {
        const char *text = expr_quote(run->arena, expr);
        diag_hint(diag, "To leave it out when it is null, write %s == null ? \"\" : %s", text,
                  text);
    }
}

const Value *eval_interpolation(Run *run, const Expr *expr)
{
    const Expr *inner = expr->interpolation.value;
    const Value *value = run_eval(run, inner);
    if (!value_is_known(value))
        return value_mark_if(run->arena, value_unknown(run->arena, &type_string),
                             value_is_sensitive(value));

    const Value *text =
        value_is_null(value) ? NULL : run_convert(run, inner, value, &type_string, NULL);
    if (!text) {
        fail_interpolation(run, inner, value);
        return value_unknown(run->arena, &type_string);
    }
    run_saw(run, text);
    return text;
}

const Value *eval_template(Run *run, const Expr *expr)
{
    const Expr *const *parts = expr->template.parts;
    if (expr->template.unwrap)
        return run_eval(run, parts[0]->interpolation.value);

    const Value **pieces = ARENA_ARRAY(run->arena, const Value *, expr->template.count);
    for (size_t i = 0; i < expr->template.count; i++)
        pieces[i] = run_eval(run, parts[i]);
    return template_join(run, expr->span, pieces, expr->template.count);
}
