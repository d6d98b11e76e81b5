#include "engine/steps/secrets.h"

#include "engine/steps/controls.h"
#include "value/number.h"

enum {
    FILTER_BITS = 16,
    /* A shorter string is learnt again faster than it is remembered. */
    REMEMBERED_LENGTH = 256,
};

/* The pieces that start with the same four bytes. */
typedef struct {
    uint64_t lengths; /* bit N - 1 is set if one has length N */
} Family;

struct Secrets {
    Arena *arena;
    GHashTable *pieces;   /* of Str */
    GHashTable *families; /* first four bytes -> Family */
    GHashTable *shorts;   /* of Str */
    GHashTable *loose;    /* those of them that were met alone, and so may stand anywhere */
    GHashTable *learnt;   /* the items or text of lasting values */
    /* Rules out most positions without a lookup. */
    uint8_t filter[(1 << FILTER_BITS) / 8];
};

static GHashTable *pointer_table(Arena *arena)
{
    GHashTable *table = g_hash_table_new(NULL, NULL);
    arena_defer(arena, (GDestroyNotify)g_hash_table_unref, table);
    return table;
}

Secrets *secrets_new(Arena *lasting)
{
    Secrets *secrets = ARENA_NEW(lasting, Secrets);
    secrets->arena = lasting;
    secrets->pieces = str_table_new(lasting);
    secrets->shorts = str_table_new(lasting);
    secrets->loose = str_table_new(lasting);
    secrets->families = pointer_table(lasting);
    secrets->learnt = pointer_table(lasting);
    return secrets;
}

static uint32_t head_of(const char *text)
{
    uint32_t head;
    memcpy(&head, text, sizeof head);
    return head;
}

static uint32_t filter_bit(uint32_t head)
{
    return head * 2654435761U >> (32 - FILTER_BITS);
}

static void add_copy(Arena *arena, GHashTable *set, Str text)
{
    if (g_hash_table_contains(set, &text))
        return;
    Str copy = str_copy(arena, text);
    g_hash_table_add(set, arena_copy(arena, &copy, sizeof copy));
}

static void add_piece(Secrets *secrets, Str piece)
{
    uint32_t head = head_of(piece.ptr);
    Family *family = g_hash_table_lookup(secrets->families, GUINT_TO_POINTER(head));
    if (!family) {
        family = ARENA_NEW(secrets->arena, Family);
        g_hash_table_insert(secrets->families, GUINT_TO_POINTER(head), family);
    }
    family->lengths |= UINT64_C(1) << (piece.len - 1);
    secrets->filter[filter_bit(head) / 8] |= 1U << filter_bit(head) % 8;
    add_copy(secrets->arena, secrets->pieces, piece);
}

static void add_line(Secrets *secrets, Str line)
{
    size_t length = MIN(line.len, MAX_SECRET_PIECE);
    for (size_t start = 0; start + length < line.len; start += length)
        add_piece(secrets, str_slice(line, start, start + length));
    add_piece(secrets, str_from(line, line.len - length));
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

/* An item of a collection reaches a command alone, and is then met alone, or within what a function
 * makes of the collection, which is a secret itself. Until then it is not `loose`. */
static bool add_text(Secrets *secrets, Str text, bool is_item)
{
    /* Output is searched after its control sequences are gone, so a secret loses its own too. */
    GString *clean = g_string_sized_new(text.len);
    controls_strip(&(ControlFilter){0}, clean, text);
    g_strdelimit(clean->str, "\r", '\n');

    Str whole = str_trim((Str){clean->str, clean->len});
    bool maskable = whole.len == 0;
    Str line;
    for (Str rest = whole; str_next(&rest, '\n', &line);) {
        if (str_trim(line).len >= MIN_SECRET_LENGTH) {
            add_line(secrets, str_trim(line));
            maskable = true;
        }
    }
    /* Beside longer lines, a short one is only punctuation, such as "}" or "fi", unless it holds a
     * secret that is known. */
    for (Str rest = whole; str_next(&rest, '\n', &line);) {
        line = str_trim(line);
        if (!line.len || line.len >= MIN_SECRET_LENGTH ||
            (maskable && !secrets_short_occur_in(secrets, line)))
            continue;
        add_copy(secrets->arena, secrets->shorts, line);
        if (maskable || !is_item)
            add_copy(secrets->arena, secrets->loose, line);
    }
    g_string_free(clean, true);
    return maskable;
}

bool secrets_add_text(Secrets *secrets, Str text)
{
    return add_text(secrets, text, false);
}

/* Without this, var.passwords[each.key] would cost the whole map for each instance. */
static bool is_learnt(Secrets *secrets, const void *content, bool whole)
{
    /* A collection that was walked for its marked parts must be walked again once it is all
     * sensitive, so the two are remembered under different keys. */
    const char *key = (const char *)content + whole;
    if (g_hash_table_contains(secrets->learnt, key))
        return true;
    if (arena_owns(secrets->arena, content))
        g_hash_table_add(secrets->learnt, (gpointer)key);
    return false;
}

static void add_value(Secrets *secrets, const Value *value, bool marked, bool is_item)
{
    marked |= value_is_sensitive(value);
    if (!value_is_present(value) || !(marked || value_has_sensitive(value)))
        return;

    if (value->type->kind == TYPE_STRING) {
        if (value->length < REMEMBERED_LENGTH || !is_learnt(secrets, value->text, false))
            add_text(secrets, value_text(value), is_item);
    } else if (value->type->kind == TYPE_NUMBER) {
        Arena *scratch = arena_new();
        add_text(secrets, number_text(scratch, value), is_item);
        arena_free(scratch);
    } else if (!type_is_primitive(value->type) && value->length &&
               !is_learnt(secrets, value->items, marked)) {
        for (size_t i = 0; i < value->length; i++)
            add_value(secrets, value->items[i], marked, true);
    }
}

void secrets_add_value(Secrets *secrets, const Value *value)
{
    add_value(secrets, value, false, false);
}

/* The length of the longest piece that `text` starts with, or 0. */
static size_t match(const Secrets *secrets, Str text)
{
    if (text.len < MIN_SECRET_LENGTH)
        return 0;
    uint32_t head = head_of(text.ptr);
    if (!(secrets->filter[filter_bit(head) / 8] & 1U << filter_bit(head) % 8))
        return 0;

    const Family *family = g_hash_table_lookup(secrets->families, GUINT_TO_POINTER(head));
    for (size_t length = MIN(text.len, MAX_SECRET_PIECE); family && length; length--) {
        Str piece = str_slice(text, 0, length);
        if (family->lengths >> (length - 1) & 1 && g_hash_table_contains(secrets->pieces, &piece))
            return length;
    }
    return 0;
}

void secrets_mask_part(const Secrets *secrets, GString *out, Str text, size_t end, size_t *hidden)
{
    size_t done = *hidden; /* all before it is written or masked */
    bool in_mask = *hidden > 0;
    bool any = g_hash_table_size(secrets->pieces) > 0;

    for (size_t at = 0; any && at < end; at++) {
        size_t length = match(secrets, str_from(text, at));
        if (!length)
            continue;
        if (at > done || !in_mask) {
            str_append(out, str_slice(text, done, at));
            g_string_append(out, MASK);
        }
        in_mask = true;
        done = MAX(done, at + length);
    }
    if (done < end)
        str_append(out, str_slice(text, done, end));
    *hidden = done > end ? done - end : 0;
}

bool secrets_occur_in(const Secrets *secrets, Str text)
{
    for (size_t at = 0; at < text.len; at++) {
        if (match(secrets, str_from(text, at)))
            return true;
    }
    return false;
}

bool secrets_escape_from(const Secrets *secrets, Str text)
{
    bool any_short = g_hash_table_size(secrets->shorts) > 0;
    size_t masked_to = 0;

    for (size_t at = 0; at < text.len; at++) {
        size_t length = match(secrets, str_from(text, at));
        if (length)
            masked_to = MAX(masked_to, at + length);
        /* Inside a longer secret, a few equal characters are chance unless they are a word. */
        bool inside = at < masked_to;
        if (any_short && match_short(inside ? secrets->shorts : secrets->loose, text, at, inside))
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
