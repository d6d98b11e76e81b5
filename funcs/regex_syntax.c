/* Every character is written out afresh, so nothing that only PCRE2 understands gets through. */
#include "funcs/regex_syntax.h"
#include "base/unicode.h"
#include "funcs/scan.h"

/* Only one with a string tells where it is in the compiled code, in which counts are unrolled. */
#define CALLOUT "(?C'')"

typedef struct {
    Arena *arena;
    bool callouts;
    Str rest;
    GString *out;
    Translation *result;
    const char *error;
} Translator;

/* What a repetition would apply to. */
typedef struct {
    enum {
        ATOM_NONE,
        ATOM_SINGLE,
        ATOM_REPEATED,
    } kind;
    int copies;   /* the product of the counts within */
    size_t start; /* in the output */
    bool may_be_empty;
} Atom;

static bool fail(Translator *t, const char *error)
{
    t->error = error;
    return false;
}

static void write_character(Translator *t, uint32_t code)
{
    if (code < 0x80 && g_ascii_isalnum(code))
        g_string_append_c(t->out, (char)code);
    else
        g_string_append_printf(t->out, "\\x{%x}", code);
}

static Atom start_atom(Translator *t)
{
    if (t->callouts)
        g_string_append(t->out, CALLOUT);
    return (Atom){ATOM_SINGLE, 1, t->out->len};
}

static bool read_hex(Translator *t, uint32_t *code)
{
    bool braced = scan_char(&t->rest, '{');
    size_t digits = 0;
    for (*code = 0; (braced || digits < 2) && g_ascii_isxdigit(scan_peek(t->rest)); digits++) {
        *code = *code * 16 + (uint32_t)g_ascii_xdigit_value((char)unicode_next(&t->rest));
        if (*code > 0x10ffff)
            return fail(t, "\\x names no character");
    }
    return (braced ? digits > 0 && scan_char(&t->rest, '}') : digits == 2) ||
           fail(t, "\\x must be followed by two hexadecimal digits, or by some in braces");
}

static bool is_octal(int c)
{
    return c >= '0' && c <= '7';
}

/* Reads one character, which may be escaped. */
static bool read_character(Translator *t, uint32_t *code)
{
    if ((*code = unicode_next(&t->rest)) != '\\')
        return true;
    if (t->rest.len == 0)
        return fail(t, "it ends in a backslash");

    uint32_t c = *code = unicode_next(&t->rest);
    if (c == 'x')
        return read_hex(t, code);
    if (c == '0' || (is_octal((int)c) && is_octal(scan_peek(t->rest)))) {
        *code = c - '0';
        for (int i = 0; i < 2 && is_octal(scan_peek(t->rest)); i++)
            *code = *code * 8 + unicode_next(&t->rest) - '0';
        return true;
    }
    if (c >= '1' && c <= '9')
        return fail(t, "back-references are not supported");
    if (c < 0x80 && !g_ascii_isalnum(c))
        return true;

    static const char letters[] = "afnrtv";
    const char *letter = c < 0x80 ? strchr(letters, (int)c) : NULL;
    if (!letter)
        return fail(t, "it has an unknown escape sequence");
    *code = (uint32_t) "\a\f\n\r\t\v"[letter - letters];
    return true;
}

/* PCRE2 knows the general categories only by their short names. */
static Str short_category(Str name)
{
    static const char *const names[][2] = {
        {"Letter", "L"},
        {"Cased_Letter", "L&"},
        {"Uppercase_Letter", "Lu"},
        {"Lowercase_Letter", "Ll"},
        {"Titlecase_Letter", "Lt"},
        {"Modifier_Letter", "Lm"},
        {"Other_Letter", "Lo"},
        {"Mark", "M"},
        {"Nonspacing_Mark", "Mn"},
        {"Spacing_Mark", "Mc"},
        {"Enclosing_Mark", "Me"},
        {"Number", "N"},
        {"Decimal_Number", "Nd"},
        {"Letter_Number", "Nl"},
        {"Other_Number", "No"},
        {"Punctuation", "P"},
        {"Connector_Punctuation", "Pc"},
        {"Dash_Punctuation", "Pd"},
        {"Open_Punctuation", "Ps"},
        {"Close_Punctuation", "Pe"},
        {"Initial_Punctuation", "Pi"},
        {"Final_Punctuation", "Pf"},
        {"Other_Punctuation", "Po"},
        {"Symbol", "S"},
        {"Math_Symbol", "Sm"},
        {"Currency_Symbol", "Sc"},
        {"Modifier_Symbol", "Sk"},
        {"Other_Symbol", "So"},
        {"Separator", "Z"},
        {"Space_Separator", "Zs"},
        {"Line_Separator", "Zl"},
        {"Paragraph_Separator", "Zp"},
        {"Other", "C"},
        {"Control", "Cc"},
        {"Format", "Cf"},
        {"Surrogate", "Cs"},
        {"Private_Use", "Co"},
        {"Unassigned", "Cn"},
        {"Assigned", "^Cn"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (strlen(names[i][0]) == name.len &&
            g_ascii_strncasecmp(names[i][0], name.ptr, name.len) == 0)
            return str_of(names[i][1]);
    }
    return name;
}

/* After \p or \P. */
static bool translate_property(Translator *t, bool negated)
{
    bool braced = scan_char(&t->rest, '{');
    negated ^= braced && scan_char(&t->rest, '^');
    size_t length = 0;
    while ((braced || length < 1) && length < t->rest.len &&
           (g_ascii_isalpha(t->rest.ptr[length]) || t->rest.ptr[length] == '_'))
        length++;
    Str name = scan_bytes(&t->rest, length);
    if (length == 0 || (braced && !scan_char(&t->rest, '}')))
        return fail(t, "\\p must be followed by a letter, or by a name in braces");

    name = short_category(name);
    negated ^= scan_char(&name, '^');
    /* Without "sc:", PCRE2 would add the characters that a script shares with others. */
    bool is_script =
        (name.len > 2 && !str_is(name, "Any") && !str_is(name, "ASCII")) || str_is(name, "Yi");
    g_string_append_printf(t->out, "\\%c{%s%.*s}", negated ? 'P' : 'p', is_script ? "sc:" : "",
                           STR_ARG(name));
    return true;
}

static bool at_class_escape(const Translator *t)
{
    return t->rest.len >= 2 && t->rest.ptr[0] == '\\' && t->rest.ptr[1] &&
           strchr("dDwWsSpP", t->rest.ptr[1]);
}

/* Writes what goes between brackets. */
static bool translate_class_escape(Translator *t)
{
    char letter = scan_bytes(&t->rest, 2).ptr[1];
    if (letter == 'p' || letter == 'P')
        return translate_property(t, letter == 'P');
    /* PCRE2's \s takes in the vertical tab. */
    if (letter == 's')
        g_string_append(t->out, "\\t\\n\\f\\r\\x20");
    else if (letter == 'S')
        g_string_append(t->out, "\\S\\x0b");
    else
        g_string_append_printf(t->out, "\\%c", letter);
    return true;
}

/* The length of a [:name:] at the start of `text`, or 0. */
static size_t named_class_length(Str text)
{
    if (!scan_text(&text, "[:"))
        return 0;
    size_t end = str_find(str_slice(text, 0, MIN(text.len, 16)), STR(":]"));
    return end == STR_NOT_FOUND ? 0 : end + 4;
}

static bool translate_class_item(Translator *t)
{
    if (at_class_escape(t))
        return translate_class_escape(t);

    Str name = scan_bytes(&t->rest, named_class_length(t->rest));
    if (name.len) {
        for (size_t i = 2 + (name.ptr[2] == '^'); i < name.len - 2; i++)
            if (!g_ascii_islower(name.ptr[i]))
                return fail(t, "it has an unknown [:class:]");
        str_append(t->out, name);
        return true;
    }

    uint32_t low;
    uint32_t high;
    if (!read_character(t, &low))
        return false;
    write_character(t, low);
    if (t->rest.len < 2 || t->rest.ptr[1] == ']' || !scan_char(&t->rest, '-'))
        return true;
    if (!read_character(t, &high))
        return false;
    g_string_append_c(t->out, '-');
    write_character(t, high);
    return low <= high || fail(t, "a range in brackets runs backwards");
}

/* After "[". A "]" that comes first stands for itself. */
static bool translate_class(Translator *t)
{
    g_string_append(t->out, scan_char(&t->rest, '^') ? "[^" : "[");
    do {
        if (t->rest.len == 0)
            return fail(t, "a [ is not closed");
        if (!translate_class_item(t))
            return false;
    } while (!scan_char(&t->rest, ']'));
    g_string_append_c(t->out, ']');
    return true;
}

static bool translate_alternatives(Translator *t, int depth, Atom *whole);

/* After "(?". Stops at the ":" or ")". */
static bool translate_flags(Translator *t)
{
    int c = scan_peek(t->rest);
    if (c == '=' || c == '!' || c == '<')
        return fail(t, "look-ahead and look-behind are not supported");

    Str flags = scan_span(&t->rest, "imsU");
    if (scan_char(&t->rest, '-')) {
        size_t cleared = scan_span(&t->rest, "imsU").len;
        if (cleared == 0)
            return fail(t, "a flag must follow the - in (?-");
        flags.len += 1 + cleared;
    }
    g_string_append_c(t->out, '?');
    str_append(t->out, flags);
    return scan_peek(t->rest) == ':' || scan_peek(t->rest) == ')' ||
           fail(t, "(? must be followed by the flags i, m, s and U, by : or by P<name>");
}

static bool read_group_name(Translator *t, Str *name)
{
    size_t length = 0;
    while (length < t->rest.len &&
           (g_ascii_isalnum(t->rest.ptr[length]) || t->rest.ptr[length] == '_'))
        length++;
    *name = str_copy(t->arena, scan_bytes(&t->rest, length));
    return (length > 0 && scan_char(&t->rest, '>')) ||
           fail(t, "a group's name must be letters, digits and underscores between < and >");
}

/* After "(". */
static bool translate_group(Translator *t, int depth, Atom *atom)
{
    if (depth == MAX_REGEX_DEPTH)
        return fail(t, "groups may be nested at most 250 deep");
    g_string_append_c(t->out, '(');

    bool looks_behind =
        str_starts_with(t->rest, STR("?<=")) || str_starts_with(t->rest, STR("?<!"));
    Str name = {0};
    if (!looks_behind && (scan_text(&t->rest, "?P<") || scan_text(&t->rest, "?<")) &&
        !read_group_name(t, &name))
        return false;

    if (name.len || !scan_char(&t->rest, '?')) {
        ARENA_APPEND(t->arena, t->result->names, t->result->group_count, name);
    } else if (!translate_flags(t)) {
        return false;
    } else if (scan_char(&t->rest, ':')) {
        g_string_append_c(t->out, ':');
    } else {
        str_append(t->out, scan_bytes(&t->rest, 1));
        atom->kind = ATOM_NONE;
        return atom->may_be_empty = true;
    }

    if (!translate_alternatives(t, depth + 1, atom))
        return false;
    g_string_append_c(t->out, ')');
    return scan_char(&t->rest, ')') || fail(t, "a ( is not closed");
}

/* After \Q. */
static void translate_quoted(Translator *t, Atom *atom)
{
    while (t->rest.len && !scan_text(&t->rest, "\\E")) {
        *atom = start_atom(t);
        write_character(t, unicode_next(&t->rest));
    }
}

static bool translate_atom(Translator *t, int depth, Atom *atom)
{
    if (scan_text(&t->rest, "\\Q")) {
        translate_quoted(t, atom);
        return true;
    }
    *atom = start_atom(t);
    if (scan_char(&t->rest, '('))
        return translate_group(t, depth, atom);
    if (scan_char(&t->rest, '['))
        return translate_class(t);
    if (scan_char(&t->rest, '.')) {
        g_string_append_c(t->out, '.');
        return true;
    }

    /* PCRE2 lets an assertion be repeated only inside a group. */
    static const char *const assertions[] = {"^", "$", "\\A", "\\z", "\\b", "\\B"};
    for (size_t i = 0; i < G_N_ELEMENTS(assertions); i++)
        if (scan_text(&t->rest, assertions[i])) {
            g_string_append_printf(t->out, "(?:%s)", assertions[i]);
            return atom->may_be_empty = true;
        }

    if (at_class_escape(t)) {
        g_string_append_c(t->out, '[');
        bool ok = translate_class_escape(t);
        g_string_append_c(t->out, ']');
        return ok;
    }
    uint32_t code;
    if (!read_character(t, &code))
        return false;
    write_character(t, code);
    return true;
}

static bool read_count(Str *rest, int *count)
{
    bool leading_zero = scan_peek(*rest) == '0';
    size_t digits = scan_number(rest, MAX_REGEX_REPEAT + 1, count);
    return digits == 1 || (digits > 1 && !leading_zero);
}

/* The length of the repetition operator at the start of `text`, or 0: a "{" that starts none is
 * literal. Where there is no bound, `high` is `low`, or 1 for a *. */
static size_t repetition_length(Str text, int *low, int *high)
{
    Str rest = text;
    *low = scan_peek(rest) == '+';
    *high = 1;
    if (scan_char(&rest, '{')) {
        if (!read_count(&rest, low))
            return 0;
        *high = *low;
        if (scan_char(&rest, ',') && scan_peek(rest) != '}' && !read_count(&rest, high))
            return 0;
        if (!scan_char(&rest, '}'))
            return 0;
    } else if (!scan_char(&rest, '*') && !scan_char(&rest, '+') && !scan_char(&rest, '?')) {
        return 0;
    }
    scan_char(&rest, '?');
    return text.len - rest.len;
}

/* Before and after each round. A single character with a count needs none, and stays one item. */
static void place_callouts(Translator *t, const Atom *atom, bool counted)
{
    if (counted && t->out->str[atom->start] != '(')
        return;
    g_string_insert(t->out, (gssize)atom->start, "(?:" CALLOUT);
    g_string_append(t->out, CALLOUT ")");
}

static bool repeat(Translator *t, Atom *atom, int low, int high, bool optional)
{
    if (atom->kind == ATOM_NONE)
        return fail(t, "a *, + or ? has nothing before it to repeat");
    if (atom->kind == ATOM_REPEATED)
        return fail(t, "one repetition follows another");
    if (low > high)
        return fail(t, "the counts in braces run backwards");
    if (t->callouts)
        place_callouts(t, atom, high > 1);
    t->result->repeats_empty |= atom->may_be_empty && !optional;
    *atom = (Atom){ATOM_REPEATED, MAX(atom->copies * high, 1),
                   .may_be_empty = atom->may_be_empty || low == 0};
    return atom->copies <= MAX_REGEX_REPEAT || fail(t, "a count in braces may be at most 1000");
}

/* Stops at a ")". Adds to `whole` what it finds of the group. */
static bool translate_alternatives(Translator *t, int depth, Atom *whole)
{
    static const Atom nothing = {ATOM_NONE, 1, .may_be_empty = true};
    Atom atom = nothing;
    bool empty_so_far = true; /* this alternative may be, before `atom` */
    while (t->rest.len && scan_peek(t->rest) != ')') {
        int low;
        int high;
        Str repetition = scan_bytes(&t->rest, repetition_length(t->rest, &low, &high));
        if (repetition.len) {
            if (!repeat(t, &atom, low, high, repetition.ptr[0] == '?'))
                return false;
            str_append(t->out, repetition);
        } else if (scan_char(&t->rest, '|')) {
            g_string_append_c(t->out, '|');
            whole->may_be_empty |= empty_so_far && atom.may_be_empty;
            empty_so_far = true;
            atom = nothing;
        } else {
            empty_so_far &= atom.may_be_empty;
            if (!translate_atom(t, depth, &atom))
                return false;
        }
        whole->copies = MAX(whole->copies, atom.copies);
    }
    whole->may_be_empty |= empty_so_far && atom.may_be_empty;
    return true;
}

const char *regex_translate(Arena *arena, Str pattern, bool callouts, Translation *translation)
{
    *translation = (Translation){0};
    Translator t = {arena, callouts, pattern, g_string_new(NULL), translation, NULL};
    if (translate_alternatives(&t, 0, &(Atom){0}) && t.rest.len)
        fail(&t, "a ) has no ( before it");
    translation->pattern = str_take(arena, t.out);
    return t.error;
}
