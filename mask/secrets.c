#include "mask/secrets.h"

#include "mask/encodings.h"
#include "mask/escape_filter.h"
#include "mask/substring_set.h"
#include "value/number.h"

enum {
    /* A shorter string is learnt again faster than it is remembered. */
    REMEMBERED_LENGTH = 256,
    /* Base64 is often wrapped, so its pieces are short enough for each line to hold one; yet long
     * enough that not every PEM file has them. The last line may be shorter still. */
    BASE64_PIECE = 16,
    BASE64_LAST_PIECE = 8,
};

struct Secrets {
    Arena *arena, *scratch;
    bool any;
    SubstringSet *plain; /* as they are, and as encoding_reduce leaves them */
    SubstringSet *base64;
    GHashTable *shorts; /* of Str */
    GHashTable *loose;  /* those of them that were met alone, and so may stand anywhere */
    GHashTable *learnt; /* the items or text of lasting values */
};

Secrets *secrets_new(Arena *lasting)
{
    Secrets *secrets = ARENA_NEW(lasting, Secrets);
    *secrets = (Secrets){
        .arena = lasting,
        .scratch = arena_new(),
        .plain = substring_set_new(lasting),
        .base64 = substring_set_new(lasting),
        .shorts = str_table_new(lasting),
        .loose = str_table_new(lasting),
        .learnt = table_new(lasting, NULL, NULL),
    };
    arena_defer(lasting, (GDestroyNotify)arena_free, secrets->scratch);
    return secrets;
}

static void add_copy(Arena *arena, GHashTable *set, Str text)
{
    if (g_hash_table_contains(set, &text))
        return;
    Str copy = str_copy(arena, text);
    g_hash_table_add(set, arena_copy(arena, &copy, sizeof copy));
}

/* A %41 in a secret stays so in JSON, and is then decoded; in a URL it is %2541, and is not. */
static bool add_line(Secrets *secrets, Str line)
{
    secrets->any = true;
    bool is_new = substring_set_cover(secrets->plain, line, MAX_SUBSTRING);
    for (int decodes = 0; is_new && decodes < 2 && encoding_may_reduce(line); decodes++) {
        Str reduced =
            encoding_reduce(line, decodes, arena_alloc(secrets->scratch, line.len, 1), NULL);
        if (reduced.len >= MIN_SECRET_LENGTH)
            substring_set_cover(secrets->plain, reduced, MAX_SUBSTRING);
    }
    return is_new;
}

static void cover_base64(Secrets *secrets, Str coded)
{
    substring_set_cover(secrets->base64, coded, BASE64_PIECE);
    if (coded.len > BASE64_PIECE)
        substring_set_cover(secrets->base64, str_from(coded, coded.len - BASE64_LAST_PIECE),
                            MAX_SUBSTRING);
}

static void add_base64(Secrets *secrets, Str text)
{
    text.len = MIN(text.len, MAX_BASE64_SECRET);
    for (size_t shift = 0; shift < 3; shift++) {
        Str coded = encoding_base64(secrets->scratch, text, shift);
        cover_base64(secrets, coded);
        g_strdelimit(g_strdelimit((char *)coded.ptr, "+", '-'), "/", '_'); /* as in URLs */
        cover_base64(secrets, coded);
    }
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
    escape_filter_strip(&(EscapeFilter){0}, clean, text);
    g_strdelimit(clean->str, "\r", '\n');

    Str whole = str_trim((Str){clean->str, clean->len});
    bool maskable = whole.len == 0, is_new = false;
    Str line;
    for (Str rest = whole; str_next(&rest, '\n', &line);) {
        if (str_trim(line).len >= MIN_SECRET_LENGTH) {
            is_new |= add_line(secrets, str_trim(line));
            maskable = true;
        }
    }
    if (is_new)
        add_base64(secrets, str_trim(text));
    arena_reset(secrets->scratch);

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

static void note(GArray **found, Stretch stretch)
{
    if (!*found)
        *found = g_array_new(false, false, sizeof(Stretch));
    g_array_append_val(*found, stretch);
}

static void find_escaped(const Secrets *secrets, Str text, size_t end, GArray **found)
{
    g_autofree char *buffer = g_malloc(text.len);
    g_autofree Stretch *origins = NULL;
    Str reduced = encoding_reduce(text, true, buffer, NULL);

    for (size_t at = 0, length;
         (at = substring_set_find(secrets->plain, reduced, at, reduced.len, &length)) < reduced.len;
         at++) {
        if (!origins)
            encoding_reduce(text, true, buffer, origins = g_new(Stretch, text.len));
        if (origins[at].start < end)
            note(found, (Stretch){origins[at].start, origins[at + length - 1].end});
    }
}

static int compare_starts(const void *left, const void *right)
{
    const Stretch *a = left, *b = right;
    return (a->start > b->start) - (a->start < b->start);
}

/* Each Stretch of `text` that spells a secret and starts before `end`, in order; NULL for none. */
static GArray *find(const Secrets *secrets, Str text, size_t end)
{
    GArray *found = NULL;
    size_t length;

    if (!secrets->any)
        return NULL;
    for (size_t at = 0; (at = substring_set_find(secrets->plain, text, at, end, &length)) < end;
         at++)
        note(&found, (Stretch){at, at + length});
    /* The characters on either side hold some of the secret's bits, so the whole run goes. */
    for (size_t at = 0; (at = substring_set_find(secrets->base64, text, at, end, &length)) < end;) {
        Stretch run = encoding_base64_run(text, (Stretch){at, at + length});
        note(&found, run);
        at = run.end;
    }
    if (encoding_may_reduce(text))
        find_escaped(secrets, text, end, &found);
    if (found)
        g_array_sort(found, compare_starts);
    return found;
}

void secrets_mask_part(const Secrets *secrets, GString *out, Str text, size_t end, size_t *hidden)
{
    g_autoptr(GArray) found = find(secrets, text, end);
    size_t done = *hidden; /* all before it is written or masked */
    bool in_mask = *hidden > 0;

    for (guint i = 0; found && i < found->len; i++) {
        Stretch secret = g_array_index(found, Stretch, i);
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

static bool has_piece(const SubstringSet *pieces, Str text)
{
    return substring_set_find(pieces, text, 0, text.len, &(size_t){0}) < text.len;
}

bool secrets_occur_in(const Secrets *secrets, Str text)
{
    if (has_piece(secrets->plain, text) || has_piece(secrets->base64, text))
        return true;
    char *buffer = g_malloc(text.len);
    bool is_escaped = has_piece(secrets->plain, encoding_reduce(text, true, buffer, NULL));
    g_free(buffer);
    return is_escaped;
}

bool secrets_escape_from(const Secrets *secrets, Str text)
{
    bool any_short = g_hash_table_size(secrets->shorts) > 0;
    size_t masked_to = 0;

    for (size_t at = 0; at < text.len; at++) {
        size_t length;
        if (substring_set_find(secrets->plain, text, at, at + 1, &length) == at)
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
