#include "mask/secrets.h"

#include "mask/escape_filter.h"
#include "value/number.h"

enum {
    /* A shorter string is learnt again faster than it is remembered. */
    REMEMBERED_LENGTH = 256,
};

/* An index is NULL until it has a text. */
struct Secrets {
    Arena *arena;
    TextIndex *all;
    TextIndex *ephemeral; /* those of `all` that may not be recorded */
    TextIndex *released;
    /* Sets of Str. */
    GHashTable *shorts;         /* those that were used, and are too short for an index */
    GHashTable *bare_shorts;    /* those of them that were used alone, and so may stand anywhere */
    GHashTable *wholes;         /* secret only as the whole of a string */
    GHashTable *released_texts; /* each whole */

    GHashTable *learnt;   /* the items or text of a lasting value -> the ways in which it was met */
    const Value **unused; /* not yet learnt */
    size_t unused_count;
};

/* How a secret was met. */
typedef struct {
    Marks marks; /* of the value, and of those around it */
    bool is_item;
    bool is_unused;
    bool is_released;
} Origin;

Secrets *secrets_new(Arena *lasting)
{
    Secrets *secrets = ARENA_NEW(lasting, Secrets);
    *secrets = (Secrets){
        .arena = lasting,
        .shorts = str_table_new(lasting),
        .bare_shorts = str_table_new(lasting),
        .learnt = table_new(lasting, NULL, NULL),
        .wholes = str_table_new(lasting),
        .released_texts = str_table_new(lasting),
    };
    return secrets;
}

static void add_copy(Arena *arena, GHashTable *set, Str text)
{
    if (g_hash_table_contains(set, &text))
        return;
    Str copy = str_copy(arena, text);
    g_hash_table_add(set, arena_copy(arena, &copy, sizeof copy));
}

/* The length of one of `shorts` at `at`, or 0. */
static size_t match_short(GHashTable *shorts, Str text, size_t at, bool as_word)
{
    if (as_word && at && g_ascii_isalnum(text.ptr[at - 1]))
        return 0;
    for (size_t end = MIN(text.len, at + MIN_SECRET_LENGTH - 1); end > at; end--) {
        Str part = str_slice(text, at, end);
        if (!(as_word && end < text.len && g_ascii_isalnum(text.ptr[end])) &&
            g_hash_table_contains(shorts, &part))
            return part.len;
    }
    return 0;
}

bool secrets_short_occur_in(const Secrets *secrets, Str text)
{
    for (size_t at = 0; at < text.len; at++) {
        if (match_short(secrets->shorts, text, at, false))
            return true;
    }
    return false;
}

/* Output is searched after its control sequences are gone, so a secret loses its own too. */
static GString *as_searched(Str text)
{
    GString *lines = g_string_sized_new(text.len);
    escape_filter_strip(&(EscapeFilter){0}, lines, text);
    g_strdelimit(lines->str, "\r", '\n');
    return lines;
}

static bool add_to_index(Secrets *secrets, TextIndex **index, Str text, Str lines)
{
    if (!*index)
        *index = text_index_new(secrets->arena);
    return text_index_add(*index, text, lines);
}

/* Beside longer lines, a short one is only punctuation, such as "}" or "fi", unless it holds a
 * secret that is known. An item of a collection is not bare: it reaches a command only through an
 * expression that picks it out, or within a function's result, and either is learnt then. */
static void add_short_lines(Secrets *secrets, Str lines, bool has_long_line, bool is_item)
{
    for (Str line; str_next(&lines, '\n', &line);) {
        line = str_trim(line);
        if (!line.len || line.len >= MIN_SECRET_LENGTH ||
            (has_long_line && !secrets_short_occur_in(secrets, line)))
            continue;
        add_copy(secrets->arena, secrets->shorts, line);
        if (has_long_line || !is_item)
            add_copy(secrets->arena, secrets->bare_shorts, line);
    }
}

static bool add_text(Secrets *secrets, Str text, Origin origin)
{
    g_autoptr(GString) searched = as_searched(text);
    Str lines = str_trim((Str){searched->str, searched->len});
    if (lines.len == 0)
        return true;
    bool has_long_line = add_to_index(secrets, &secrets->all, text, lines);
    if (origin.marks & VALUE_EPHEMERAL)
        add_to_index(secrets, &secrets->ephemeral, text, lines);
    if (!origin.is_unused)
        add_short_lines(secrets, lines, has_long_line, origin.is_item);
    return has_long_line;
}

bool secrets_add_text(Secrets *secrets, Str text)
{
    return add_text(secrets, text, (Origin){0});
}

void secrets_add_whole(Secrets *secrets, Str text)
{
    if (text.len)
        add_copy(secrets->arena, secrets->wholes, text);
}

/* Without this, var.passwords[each.key] would cost the whole map for each instance. What has been
 * walked with some marks, or while unused, has more to teach when it is met in another way. */
static bool is_learnt(Secrets *secrets, const void *content, Origin origin)
{
    Marks marks = origin.marks & (VALUE_SENSITIVE | VALUE_EPHEMERAL);
    guint way = 1U << (marks | origin.is_unused | origin.is_released << 1);
    guint ways = GPOINTER_TO_UINT(g_hash_table_lookup(secrets->learnt, content));
    if (ways & way)
        return true;
    if (arena_owns(secrets->arena, content))
        g_hash_table_insert(secrets->learnt, (gpointer)content, GUINT_TO_POINTER(ways | way));
    return false;
}

static void add_value(Secrets *secrets, const Value *value, Origin origin)
{
    bool is_in_marked_collection = origin.marks;
    origin.marks |= value_marks(value);
    if (!value_is_present(value) || !(origin.marks || value_has_sensitive(value)))
        return;

    if (value->type->kind == TYPE_STRING) {
        if (value->length >= REMEMBERED_LENGTH && is_learnt(secrets, value->text, origin))
            return;
        if (!add_text(secrets, value_text(value), origin) && origin.is_unused &&
            !is_in_marked_collection)
            secrets_add_whole(secrets, value_text(value));
    } else if (value->type->kind == TYPE_NUMBER) {
        Arena *scratch = arena_new();
        add_text(secrets, number_text(scratch, value), origin);
        arena_free(scratch);
    } else if (value_has_items(value) && value->length &&
               !is_learnt(secrets, value->items, origin)) {
        origin.is_item = true;
        for (size_t i = 0; i < value->length; i++)
            add_value(secrets, value->items[i], origin);
    }
}

void secrets_add_value(Secrets *secrets, const Value *value)
{
    add_value(secrets, value, (Origin){0});
}

void secrets_add_unused(Secrets *secrets, const Value *value)
{
    if (!value || !value_has_sensitive(value))
        return;
    if (arena_owns(secrets->arena, value))
        ARENA_APPEND(secrets->arena, secrets->unused, secrets->unused_count, value);
    else
        add_value(secrets, value, (Origin){.is_unused = true});
}

/* Comes before each search. */
static void learn_unused(Secrets *secrets)
{
    for (size_t i = 0; i < secrets->unused_count; i++)
        add_value(secrets, secrets->unused[i], (Origin){.is_unused = true});
    secrets->unused = NULL;
    secrets->unused_count = 0;
}

void secrets_add_private_keys(Secrets *secrets, const Value *value)
{
    for (size_t i = 0; value_has_items(value) && i < value->length; i++)
        secrets_add_private_keys(secrets, value->items[i]);
    if (!value_is_present(value) || value->type->kind != TYPE_STRING)
        return;

    Str text = value_text(value);
    g_auto(Ranges) lines = {0};
    private_keys_find(&(KeyScanner){0}, text, text.len, &lines);
    for (size_t i = 0; i < lines.count; i++)
        add_text(secrets, str_slice(text, lines.items[i].start, lines.items[i].end),
                 (Origin){.is_unused = true});
}

static void release_text(Secrets *secrets, Str text)
{
    if (g_hash_table_contains(secrets->released_texts, &text))
        return;
    add_copy(secrets->arena, secrets->released_texts, text);
    g_autoptr(GString) lines = as_searched(text);
    add_to_index(secrets, &secrets->released, text, (Str){lines->str, lines->len});
}

void secrets_release(Secrets *secrets, const Value *value)
{
    if (!value_is_present(value) || value_is_sensitive(value))
        return;
    if (value->type->kind == TYPE_NUMBER) {
        Arena *scratch = arena_new();
        release_text(secrets, number_text(scratch, value));
        arena_free(scratch);
    } else if (value->type->kind == TYPE_STRING) {
        release_text(secrets, value_text(value));
    } else if (value_has_items(value) && value->length &&
               !is_learnt(secrets, value->items, (Origin){.is_released = true})) {
        for (size_t i = 0; i < value->length; i++)
            secrets_release(secrets, value->items[i]);
    }
}

/* `found` is merged. */
static void append_masked(GString *out, Str text, size_t end, const Ranges *found, size_t *hidden)
{
    size_t done = *hidden; /* all before it is written or masked */
    bool in_mask = *hidden > 0;

    for (size_t i = 0; i < found->count; i++) {
        ByteRange secret = found->items[i];
        if (secret.start > done || !in_mask) {
            str_append(out, str_slice(text, done, secret.start));
            g_string_append(out, MASK);
        }
        in_mask = true;
        done = MAX(done, secret.end);
    }
    if (done < end)
        str_append(out, str_slice(text, done, end));
    *hidden = done > end ? done - end : 0;
}

void secrets_mask_part(Secrets *secrets, GString *out, Str text, size_t end, MaskProgress *progress)
{
    g_auto(Ranges) found = {0};
    learn_unused(secrets);
    text_index_find(secrets->all, &(TextSearch){.text = text, .end = end, .found = &found});
    private_keys_find(&progress->keys, text, end, &found);
    ranges_merge(&found);
    append_masked(out, text, end, &found, &progress->hidden);
}

/* The parts of `text` that secrets_mask leaves alone. */
static void find_public(const Secrets *secrets, Str text, Ranges *public)
{
    text_index_find_exactly(secrets->released,
                            &(TextSearch){.text = text, .end = text.len, .found = public});
    for (size_t at = 0, distance;
         (distance = str_find(str_from(text, at), STR(MASK))) != STR_NOT_FOUND;) {
        at += distance + strlen(MASK);
        ranges_add(public, (ByteRange){at - strlen(MASK), at});
    }
    ranges_merge(public);
}

static void find_all(const Secrets *secrets, Str text, const Ranges *except, Ranges *found)
{
    TextSearch search = {.text = text, .end = text.len, .found = found, .except = except};
    text_index_find(secrets->all, &search);
    text_index_find_shortened(secrets->all, &search);

    g_auto(Ranges) keys = {0};
    private_keys_find(&(KeyScanner){0}, text, text.len, &keys);
    for (size_t i = 0; i < keys.count; i++) {
        if (!ranges_cover(except, keys.items[i]))
            ranges_add(found, keys.items[i]);
    }
    ranges_merge(found);
}

/* Whether there is anything in `found`. */
static bool find_unreleased(Secrets *secrets, Str text, Ranges *found)
{
    if (text.len < MIN_SECRET_LENGTH)
        return false;
    learn_unused(secrets);
    find_all(secrets, text, NULL, found);
    if (found->count == 0 || g_hash_table_contains(secrets->released_texts, &text))
        return false;

    g_auto(Ranges) public = {0};
    find_public(secrets, text, &public);
    if (public.count) {
        found->count = 0;
        find_all(secrets, text, &public, found);
    }
    return found->count;
}

bool secrets_would_mask(Secrets *secrets, Str text)
{
    g_auto(Ranges) found = {0};
    return find_unreleased(secrets, text, &found);
}

Str secrets_mask(Secrets *secrets, Arena *arena, Str text)
{
    g_auto(Ranges) found = {0};
    if (!find_unreleased(secrets, text, &found))
        return text;
    GString *masked = g_string_new(NULL);
    append_masked(masked, text, text.len, &found, &(size_t){0});
    return str_take(arena, masked);
}

bool secrets_any(const Secrets *secrets)
{
    return secrets->all || secrets->unused_count;
}

bool secrets_is_whole(Secrets *secrets, Str text)
{
    learn_unused(secrets);
    return g_hash_table_size(secrets->wholes) && g_hash_table_contains(secrets->wholes, &text) &&
           !g_hash_table_contains(secrets->released_texts, &text);
}

void secrets_find(Secrets *secrets, Str text, Ranges *found)
{
    learn_unused(secrets);
    text_index_find(secrets->all, &(TextSearch){.text = text, .end = text.len, .found = found});
    ranges_merge(found);
}

bool secrets_occur_in(Secrets *secrets, Str text)
{
    g_auto(Ranges) found = {0};
    secrets_find(secrets, text, &found);
    return found.count;
}

bool secrets_ephemeral_occur_in(Secrets *secrets, Str text)
{
    g_auto(Ranges) found = {0};
    learn_unused(secrets);
    if (!secrets->ephemeral)
        return false;
    /* Colour codes may split it. */
    g_autoptr(GString) lines = as_searched(text);
    Str forms[] = {text, {lines->str, lines->len}};
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++)
        text_index_find(secrets->ephemeral,
                        &(TextSearch){.text = forms[i], .end = forms[i].len, .found = &found});
    return found.count;
}

bool secrets_cannot_mask(Secrets *secrets, Str text)
{
    bool any_short = g_hash_table_size(secrets->shorts) > 0;
    size_t masked_to = 0;

    learn_unused(secrets);
    for (size_t at = 0; at < text.len; at++) {
        size_t length = text_index_match(secrets->all, str_from(text, at));
        if (length)
            masked_to = MAX(masked_to, at + length);
        /* Inside a longer secret, a few equal characters are chance unless they are a word. */
        bool inside = at < masked_to;
        if (any_short &&
            match_short(inside ? secrets->shorts : secrets->bare_shorts, text, at, inside))
            return true;
    }
    return !masked_to && str_trim(text).len;
}

void secrets_mask_short(const Secrets *secrets, GString *text)
{
    GString *masked = g_string_sized_new(text->len);
    for (size_t at = 0; at < text->len;) {
        size_t length = match_short(secrets->shorts, (Str){text->str, text->len}, at, true);
        str_append(masked, length ? STR(MASK) : (Str){text->str + at, 1});
        at += MAX(length, 1);
    }
    g_string_assign(text, masked->str);
    g_string_free(masked, true);
}
