/* A value in an INI inventory is a Python literal if it reads as one, and otherwise text: 22 is a
 * number and True a bool, but 022 and true are strings. Each parser gives NULL for other text. */
#include "funcs/inventory/inventory.h"
#include "funcs/inventory/scalar.h"
#include "funcs/scan.h"

enum {
    MAX_LITERAL_DEPTH = 200 /* as in Python */
};

typedef struct {
    Arena *arena;
    Str rest;
    int depth;
} Literal;

static bool accept(Literal *literal, char c)
{
    scan_span(&literal->rest, " \t");
    return scan_char(&literal->rest, c);
}

static bool at_end(Literal *literal)
{
    scan_span(&literal->rest, " \t");
    return literal->rest.len == 0 || scan_peek(literal->rest) == '#';
}

/* An underscore may stand between two digits. */
static Str scan_digits(Str *rest, const char *digits)
{
    Str after = *rest;
    for (Str ahead = after; scan_span(&ahead, digits).len;) {
        after = ahead;
        scan_char(&ahead, '_');
    }
    return scan_bytes(rest, rest->len - after.len);
}

static const Value *parse_decimal(Literal *literal)
{
    Str *rest = &literal->rest;
    Str start = *rest;
    Str whole = scan_digits(rest, DECIMAL_DIGITS);
    if (!(scan_char(rest, '.') ? scan_digits(rest, DECIMAL_DIGITS).len + whole.len : whole.len))
        return NULL;
    if (scan_char(rest, 'e') || scan_char(rest, 'E')) {
        if (!scan_char(rest, '-'))
            scan_char(rest, '+');
        if (!scan_digits(rest, DECIMAL_DIGITS).len)
            return NULL;
    }
    Str text = str_slice(start, 0, start.len - rest->len);
    bool is_integer = text.len == whole.len;
    if (is_integer && scan_span(&whole, "0_").len && whole.len)
        return NULL;
    return scalar_number(literal->arena, text, 10);
}

static const Value *parse_number(Literal *literal)
{
    static const struct {
        char letter;
        int base;
        const char *digits;
    } bases[] = {{'x', 16, HEX_DIGITS}, {'o', 8, OCTAL_DIGITS}, {'b', 2, "01"}};

    Str *rest = &literal->rest;
    for (size_t i = 0; i < G_N_ELEMENTS(bases); i++) {
        if (rest->len > 1 && rest->ptr[0] == '0' &&
            g_ascii_tolower(rest->ptr[1]) == bases[i].letter) {
            scan_bytes(rest, 2);
            scan_char(rest, '_');
            return scalar_number(literal->arena, scan_digits(rest, bases[i].digits), bases[i].base);
        }
    }
    return parse_decimal(literal);
}

static bool take_code(Str *rest, size_t least, size_t most, int base, GString *out)
{
    uint32_t code = 0;
    size_t count = 0;
    for (int digit; count < MIN(most, rest->len); count++) {
        if ((digit = g_ascii_xdigit_value(rest->ptr[count])) < 0 || digit >= base)
            break;
        code = code * (uint32_t)base + (uint32_t)digit;
    }
    if (count < least || !g_unichar_validate(code))
        return false;
    scan_bytes(rest, count);
    g_string_append_unichar(out, code);
    return true;
}

/* After the backslash, which stays if it starts no escape. */
static bool take_escape(Str *rest, GString *out)
{
    static const char written[] = "\\'\"abfnrtv", meant[] = "\\'\"\a\b\f\n\r\t\v";
    const char *simple = scan_peek(*rest) > 0 ? strchr(written, scan_peek(*rest)) : NULL;
    if (simple && scan_bytes(rest, 1).len)
        g_string_append_c(out, meant[simple - written]);
    else if (scan_char(rest, 'x'))
        return take_code(rest, 2, 2, 16, out);
    else if (scan_char(rest, 'u'))
        return take_code(rest, 4, 4, 16, out);
    else if (scan_char(rest, 'U'))
        return take_code(rest, 8, 8, 16, out);
    else if (!take_code(rest, 1, 3, 8, out))
        g_string_append_c(out, '\\');
    return true;
}

/* Takes the prefix and the opening quotes, and returns the closing ones. */
static const char *open_string(Literal *literal, bool *is_raw)
{
    static const char *const quotes[] = {"'''", "\"\"\"", "'", "\""};
    Str rest = literal->rest;
    scan_span(&rest, " \t");
    Str prefix = scan_span(&rest, "rRuUbB");
    *is_raw = prefix.len && g_ascii_tolower(prefix.ptr[0]) == 'r';
    for (size_t i = 0; prefix.len <= 1 && i < G_N_ELEMENTS(quotes); i++) {
        if (scan_text(&rest, quotes[i])) {
            literal->rest = rest;
            return quotes[i];
        }
    }
    return NULL;
}

/* Strings that follow each other are one. */
static const Value *parse_strings(Literal *literal, const char *quote, bool is_raw)
{
    g_autoptr(GString) out = g_string_new(NULL);
    Str *rest = &literal->rest;
    for (; quote; quote = open_string(literal, &is_raw)) {
        while (!scan_text(rest, quote)) {
            if (rest->len < 2)
                return NULL;
            if (is_raw || !scan_char(rest, '\\'))
                str_append(out, scan_bytes(rest, scan_peek(*rest) == '\\' ? 2 : 1));
            else if (!take_escape(rest, out))
                return NULL;
        }
    }
    return value_string(literal->arena, str_copy(literal->arena, (Str){out->str, out->len}));
}

static const Value *parse_value(Literal *literal);

static bool closes(Literal *literal, char closer)
{
    return closer ? accept(literal, closer) : at_end(literal);
}

/* Up to `closer`, or to the end if that is 0. Only in square brackets is one value a list. */
static const Value *parse_items(Literal *literal, char closer)
{
    const Value **items = NULL;
    size_t count = 0;
    bool has_comma = true;
    while (!closes(literal, closer)) {
        const Value *item = has_comma ? parse_value(literal) : NULL;
        if (!item)
            return NULL;
        ARENA_APPEND(literal->arena, items, count, item);
        has_comma = accept(literal, ',');
    }
    if (count == 1 && !has_comma && closer != ']')
        return items[0];
    return count || closer ? value_tuple(literal->arena, items, count) : NULL;
}

static const Value *parse_dictionary(Literal *literal)
{
    Entry *entries = NULL;
    size_t count = 0;
    for (bool has_comma = true; !accept(literal, '}'); has_comma = accept(literal, ',')) {
        const Value *key = has_comma ? parse_value(literal) : NULL;
        const Value *value = key && accept(literal, ':') ? parse_value(literal) : NULL;
        if (!value || value_has_items(key))
            return NULL;
        ARENA_APPEND(literal->arena, entries, count,
                     ((Entry){scalar_key(literal->arena, key), value}));
    }
    return value_object(literal->arena, entries, count);
}

static const Value *parse_nested(Literal *literal, char closer)
{
    if (++literal->depth > MAX_LITERAL_DEPTH)
        return NULL;
    const Value *value = closer == '}' ? parse_dictionary(literal) : parse_items(literal, closer);
    literal->depth--;
    return value;
}

static const Value *parse_value(Literal *literal)
{
    bool is_raw;
    const char *quote = open_string(literal, &is_raw);
    if (quote)
        return parse_strings(literal, quote, is_raw);
    if (accept(literal, '['))
        return parse_nested(literal, ']');
    if (accept(literal, '('))
        return parse_nested(literal, ')');
    if (accept(literal, '{'))
        return parse_nested(literal, '}');
    if (scan_text(&literal->rest, "True"))
        return value_bool(true);
    if (scan_text(&literal->rest, "False"))
        return value_bool(false);
    if (scan_text(&literal->rest, "None"))
        return value_null(literal->arena, &type_dynamic);

    bool negative = accept(literal, '-');
    if (!negative)
        accept(literal, '+');
    scan_span(&literal->rest, " \t");
    return scalar_signed(literal->arena, parse_number(literal), negative);
}

const Value *python_literal_or_text(Arena *arena, Str text)
{
    const Value *value = parse_items(&(Literal){arena, text}, 0);
    return value ? value : value_string(arena, text);
}
