#include "base/diag.h"

#include <stdarg.h>

enum {
    /* Room for the pages that a failed command or an error_message may have to say. */
    MAX_MESSAGE_LENGTH = 64 << 10,
    MESSAGE_ENDS = 500,
};

static guint hash_diag(gconstpointer key)
{
    const Diag *diag = key;
    return g_str_hash(diag->summary) ^ diag->span.start;
}

static gboolean same_diag(gconstpointer left, gconstpointer right)
{
    const Diag *a = left;
    const Diag *b = right;
    return a->severity == b->severity && a->span.source == b->span.source &&
           a->span.start == b->span.start && a->span.end == b->span.end &&
           strcmp(a->summary, b->summary) == 0;
}

void diags_clear(Diags *diags)
{
    if (diags->seen)
        g_hash_table_unref(diags->seen);
    arena_free(diags->arena);
    *diags = (Diags){0};
}

static const char *keep(Diags *diags, const char *text)
{
    return text ? str_copy(diags->arena, str_of(text)).ptr : NULL;
}

static Diag *add(Diags *diags, Severity severity, Span span, const char *summary)
{
    if (!diags->arena) {
        diags->arena = arena_new();
        diags->seen = g_hash_table_new(hash_diag, same_diag);
    }
    Diag *diag = ARENA_NEW(diags->arena, Diag);
    *diag = (Diag){diags, severity, span, keep(diags, summary)};
    diags->error_count += severity == SEVERITY_ERROR;
    if (!g_hash_table_contains(diags->seen, diag)) {
        g_hash_table_add(diags->seen, diag);
        ARENA_APPEND(diags->arena, diags->items, diags->count, diag);
    }
    return diag;
}

/* `listed` is `original`'s copy, or the earlier entry that it repeats. */
static void add_instances(Diags *diags, Diag *listed, const Diag *original)
{
    if (original->address && g_strcmp0(original->address, listed->address) != 0)
        ARENA_APPEND(diags->arena, listed->also, listed->also_count,
                     keep(diags, original->address));
    for (size_t i = 0; i < original->also_count; i++)
        ARENA_APPEND(diags->arena, listed->also, listed->also_count,
                     keep(diags, original->also[i]));
}

void diags_append(Diags *diags, const Diags *from)
{
    for (size_t i = 0; i < from->count; i++) {
        const Diag *original = from->items[i];
        Diag *copy = add(diags, original->severity, original->span, original->summary);
        copy->detail = keep(diags, original->detail);
        copy->hint = keep(diags, original->hint);
        copy->address = keep(diags, original->address);
        copy->hide_source = original->hide_source;
        copy->is_failed_condition = original->is_failed_condition;
        if (original->is_failed_condition)
            add_instances(diags, g_hash_table_lookup(diags->seen, copy), original);
        copy->fix = (DiagLabel){original->fix.span, keep(diags, original->fix.text)};
        for (size_t j = 0; j < original->value_count; j++)
            diag_value(copy, "%s", original->values[j]);
        for (size_t j = 0; j < original->related_count; j++)
            diag_related(copy, original->related[j].span, "%s", original->related[j].text);
    }
}

void diags_soften(Diags *diags)
{
    for (size_t i = 0; i < diags->count; i++)
        diags->items[i]->severity = SEVERITY_WARNING;
    diags->error_count = 0;
}

/* A name or a path in a message may be of any length. Takes `text`. */
static char *shortened(char *text)
{
    size_t length = strlen(text);
    if (length <= MAX_MESSAGE_LENGTH)
        return text;
    const char *head_end = g_utf8_find_prev_char(text, text + MESSAGE_ENDS);
    const char *tail = g_utf8_find_next_char(text + length - MESSAGE_ENDS, NULL);
    char *result =
        g_strdup_printf("%.*s ... %s", head_end ? (int)(head_end - text) : 0, text, tail);
    g_free(text);
    return result;
}

/* Declares `text`, the formatted arguments of the enclosing function, freed on return. */
#define FORMAT_TEXT(format)                                                                        \
    va_list args;                                                                                  \
    va_start(args, format);                                                                        \
    g_autofree char *text = shortened(g_strdup_vprintf(format, args));                             \
    va_end(args)

Diag *diag_error(Diags *diags, Span span, const char *format, ...)
{
    FORMAT_TEXT(format);
    return add(diags, SEVERITY_ERROR, span, text);
}

Diag *diag_warning(Diags *diags, Span span, const char *format, ...)
{
    FORMAT_TEXT(format);
    return add(diags, SEVERITY_WARNING, span, text);
}

void diag_detail(Diag *diag, const char *format, ...)
{
    FORMAT_TEXT(format);
    diag->detail = keep(diag->owner, text);
}

void diag_hint(Diag *diag, const char *format, ...)
{
    FORMAT_TEXT(format);
    diag->hint = keep(diag->owner, text);
}

void diag_value(Diag *diag, const char *format, ...)
{
    FORMAT_TEXT(format);
    ARENA_APPEND(diag->owner->arena, diag->values, diag->value_count, keep(diag->owner, text));
}

void diag_related(Diag *diag, Span span, const char *format, ...)
{
    FORMAT_TEXT(format);
    DiagLabel label = {span, keep(diag->owner, text)};
    ARENA_APPEND(diag->owner->arena, diag->related, diag->related_count, label);
}

void diag_fix(Diag *diag, Span span, Str replacement)
{
    diag->fix = (DiagLabel){span, str_copy(diag->owner->arena, replacement).ptr};
}

void diags_set_address(Diags *diags, size_t first, Str address)
{
    for (size_t i = first; i < diags->count; i++) {
        if (!diags->items[i]->address)
            diags->items[i]->address = str_copy(diags->arena, address).ptr;
    }
}
