#include "steps/ensure_step.h"

#include "comm/local/upload_tree.h"
#include "mask/lines.h"
#include "steps/describe.h"
#include "steps/transfers.h"
#include "value/print.h"

static Str item_key(const Step *step)
{
    const Value *key = value_get(step->item->object, STR("key"));
    GString *text = g_string_new(NULL);

    if (key->type->kind == TYPE_STRING)
        str_append(text, value_text(key));
    else
        value_print(text, value_unmark(step->arena, key), 0);
    return str_take(step->arena, text);
}

/* A folder that holds what cannot be sent has no listing, and says why only when it is listed. */
static void refuse_source(Ensure *ensure, const StepSource *source)
{
    CommError error = {0};

    if (!source->tree->error)
        local_tree_list(ensure->arena, source->path, &ensure->filter, &error);
    if (error.text)
        ensure_fail(ensure, "%s", error.text);
    else
        ensure_fail(ensure, "cannot read its source %s: %s", ensure_shown(ensure, "source"),
                    file_error(source->tree->error));
    comm_error_clear(&error);
}

Ensure *ensure_step_new(Steps *steps, const Step *step, const Job *login)
{
    Ensure *ensure = ARENA_NEW(step->arena, Ensure);
    const StepSource *source = step->source_count ? &step->sources[0] : NULL;

    *ensure = (Ensure){
        .type = ensure_type_of(step->type),
        .arena = step->arena,
        .arguments = &step->arguments,
        .label = step->provisioner->label,
        .item_key = step->item ? item_key(step) : (Str){0},
        .source = source && !source->tree->error ? source->tree->root : NULL,
        .filter = source ? transfers_filter(steps, step) : (TreeFilter){0},
        .login = login,
    };
    if (source && !ensure->source)
        refuse_source(ensure, source);
    return ensure;
}

static Str masked(const Step *step, Str text)
{
    GString *out = g_string_new(NULL);

    lines_clean(step->secrets, out, text);
    if (step_must_withhold(step))
        secrets_mask_short(step->secrets, out);
    return str_take(step->arena, out);
}

Str ensure_step_lines(const Step *step, const Ensure *ensure)
{
    return masked(step, (Str){ensure->lines->str, ensure->lines->len});
}

Str ensure_step_text(const Step *step, const char *text)
{
    return masked(step, str_of(text));
}
