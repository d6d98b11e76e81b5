/* A string that holds one of the instance's passwords is recorded with that cut out:
 *
 *     "db://app:s3cret@blue"  is  { pieces = ["db://app:", "@blue"], check = "9f2c", gap =
 * (unknown) }
 *
 * It may hold it by chance, as "/home/pi" does if the password is "pi". The check tells whether
 * today's password gives the old string back. It is too short to give a password away. */
#include "engine/destroy_values/internal.h"

enum {
    MIN_DISTINCT_BYTES = 8, /* a shorter password may well be a part of some word */
    CHECK_DIGITS = 4,
};

#define PIECES "(pieces)"
#define CHECK "(check)"
#define GAP "(gap)"

static void add_password(Passwords *passwords, const Value *value)
{
    if (!value_is_text(value))
        return;
    Arena *arena = passwords->arena;
    Str password = str_copy(arena, value_text(value));
    g_autofree char *in_url = g_uri_escape_string(password.ptr, NULL, false);
    ARENA_APPEND(arena, passwords->items, passwords->count, password);
    if (strlen(in_url) > password.len)
        ARENA_APPEND(arena, passwords->items, passwords->count, str_copy(arena, str_of(in_url)));
}

static void note_argument(void *context, Operand argument)
{
    const Value *value = argument.role == ROLE_SECRET || argument.role == ROLE_DEFAULTS
                             ? site_evaluate(argument.site, argument.expr)
                             : NULL;
    if (argument.role == ROLE_SECRET)
        add_password(context, value);
    for (size_t i = 0; as_mapping(value) && i < value->length; i++) {
        if (attribute_role(argument.role, value->keys[i], value->items[i]) == ROLE_SECRET)
            add_password(context, value->items[i]);
    }
}

Passwords passwords_of(const Site *site, const Resource *resource)
{
    Passwords passwords = {.arena = site->arena};
    operands_of_steps(site, resource, false, note_argument, &passwords);
    operands_of_connection(site, resource->connection, note_argument, &passwords);
    return passwords;
}

static bool are_one_word(Str password, char neighbour)
{
    bool are_letters = g_ascii_isalpha(neighbour), are_digits = g_ascii_isdigit(neighbour);
    for (size_t i = 0; i < password.len; i++) {
        are_letters &= g_ascii_isalpha(password.ptr[i]);
        are_digits &= g_ascii_isdigit(password.ptr[i]);
    }
    return are_letters || are_digits;
}

/* As "prod" is in "production", but not in mysql's "-pprod". */
static bool is_within_word(Str text, size_t at, Str password)
{
    size_t end = at + password.len;
    bool follows_option =
        at >= 2 && text.ptr[at - 2] == '-' && (at == 2 || text.ptr[at - 3] == ' ');
    return (at > 0 && !follows_option && are_one_word(password, text.ptr[at - 1])) ||
           (end < text.len && are_one_word(password, text.ptr[end]));
}

static size_t find_password(Str text, size_t start, Str password)
{
    for (size_t at; (at = str_find(str_from(text, start), password)) != STR_NOT_FOUND;
         start += at + 1) {
        if (password.len >= MIN_DISTINCT_BYTES || !is_within_word(text, start + at, password))
            return start + at;
    }
    return STR_NOT_FOUND;
}

Str passwords_find(const Passwords *passwords, Str text)
{
    Str longest = STR("");
    for (size_t i = 0; i < passwords->count; i++) {
        Str password = passwords->items[i];
        if (password.len > longest.len && find_password(text, 0, password) != STR_NOT_FOUND)
            longest = password;
    }
    return longest;
}

static Str check_of(Arena *arena, Str text)
{
    g_autofree char *digest =
        g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)text.ptr, text.len);
    return str_copy(arena, (Str){digest, CHECK_DIGITS});
}

const Value *passwords_cut(const Passwords *passwords, Str text)
{
    Arena *arena = passwords->arena;
    Str password = passwords_find(passwords, text);
    const Value **pieces = NULL;
    size_t count = 0;

    for (size_t start = 0, at = 0; at != STR_NOT_FOUND; start = at + password.len) {
        at = find_password(text, start, password);
        Str piece = str_slice(text, start, MIN(at, text.len));
        if (passwords_find(passwords, piece).len)
            return NULL;
        ARENA_APPEND(arena, pieces, count, value_string(arena, str_copy(arena, piece)));
    }
    Entry entries[] = {
        {STR(PIECES), value_tuple(arena, pieces, count)},
        {STR(CHECK), value_string(arena, check_of(arena, text))},
        {STR(GAP), value_unknown(arena, &type_string)},
    };
    return value_object(arena, entries, G_N_ELEMENTS(entries));
}

bool passwords_is_cut(const Value *value)
{
    const Value *pieces = as_mapping(value) ? value_get(value, STR(PIECES)) : NULL;
    return pieces && value_has_items(pieces) && value_is_text(value_get(value, STR(CHECK)));
}

static Str filled_with(Arena *arena, const Value *pieces, Str password)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < pieces->length; i++) {
        str_append(text, i ? password : STR(""));
        str_append(text, value_is_text(pieces->items[i]) ? value_text(pieces->items[i]) : STR(""));
    }
    return str_take(arena, text);
}

const Value *passwords_fill(const Passwords *passwords, const Value *cut, const Value *present)
{
    Arena *arena = passwords->arena;
    const Value *pieces = value_get(cut, STR(PIECES));
    Str check = value_text(value_get(cut, STR(CHECK)));

    for (size_t i = 0; i < passwords->count; i++) {
        Str text = filled_with(arena, pieces, passwords->items[i]);
        if (str_equal(check_of(arena, text), check))
            return value_string(arena, text);
    }
    if (!value_is_text(present))
        return value_unknown(arena, &type_string);
    if (str_equal(check_of(arena, value_text(present)), check))
        return present;
    /* The password has changed. If the string has changed with it, that was no chance. */
    Str password = passwords_find(passwords, value_text(present));
    return password.len ? value_string(arena, filled_with(arena, pieces, password))
                        : value_unknown(arena, &type_string);
}
