/* format and formatlist: printf's notation, as Go reads it. */
#include "base/unicode.h"
#include "funcs/builtin.h"
#include "funcs/scan.h"
#include "value/convert.h"
#include "value/number.h"

#include <stdlib.h>

enum {
    /* For a width or a precision. Go's own bound, past which it prints nonsense. */
    MAX_FIELD_WIDTH = 1000 * 1000,
    NO_PRECISION = -1,
};

/* %[flags][width][.precision][[argument]]letter */
typedef struct {
    Str text;
    bool sharp, zero, minus, plus, space;
    int width;
    int precision;
    size_t argument; /* counts from 1, as the call's arguments after the format do */
    unsigned char letter;
} Verb;

typedef enum {
    VERB_NONE,
    VERB_ANY,
    VERB_STRING,
    VERB_BOOL,
    VERB_INTEGER,
    VERB_REAL,
} VerbKind;

static const struct {
    VerbKind kind;
    int base;   /* of an integer; a negative one gives capitals, as in GMP */
    Str prefix; /* that the # flag adds */
} letters['z' + 1] = {
    ['v'] = {VERB_ANY},
    ['s'] = {VERB_STRING},
    ['q'] = {VERB_STRING},
    ['t'] = {VERB_BOOL},
    ['d'] = {VERB_INTEGER, 10},
    ['b'] = {VERB_INTEGER, 2, STR_INIT("0b")},
    ['o'] = {VERB_INTEGER, 8, STR_INIT("0")},
    ['x'] = {VERB_INTEGER, 16, STR_INIT("0x")},
    ['X'] = {VERB_INTEGER, -16, STR_INIT("0X")},
    ['e'] = {VERB_REAL},
    ['E'] = {VERB_REAL},
    ['f'] = {VERB_REAL},
    ['g'] = {VERB_REAL},
    ['G'] = {VERB_REAL},
};

/* No digits give 0. */
static int scan_width(Str *rest)
{
    int number;
    scan_number(rest, MAX_FIELD_WIDTH + 1, &number);
    return number;
}

static bool scan_flag(Str *rest, Verb *verb)
{
    int c = scan_peek(*rest);
    bool *flag = c == '0'   ? &verb->zero
                 : c == '#' ? &verb->sharp
                 : c == '-' ? &verb->minus
                 : c == '+' ? &verb->plus
                 : c == ' ' ? &verb->space
                            : NULL;
    if (!flag)
        return false;
    scan_bytes(rest, 1);
    return *flag = true;
}

/* `rest` starts at the percent sign, and `verb->argument` is the one that comes next. */
static bool scan_verb(Call *call, Str *rest, Verb *verb)
{
    Str start = *rest;
    scan_char(rest, '%');
    while (scan_flag(rest, verb))
        continue;
    verb->width = scan_width(rest);
    verb->precision = scan_char(rest, '.') ? scan_width(rest) : NO_PRECISION;
    bool ok = !scan_char(rest, '[') ||
              (!scan_char(rest, '0') && (verb->argument = (size_t)scan_width(rest)) &&
               scan_char(rest, ']'));
    int letter = scan_peek(*rest);
    if (letter >= 0)
        scan_code_point(rest);
    verb->letter = (unsigned char)letter;
    verb->text = str_slice(start, 0, start.len - rest->len);

    if (!ok || verb->letter > 'z' || letters[verb->letter].kind == VERB_NONE) {
        arg_fail(call, 0, "%s is not a verb", call_quote(call, verb->text));
        call->failure.hint = "Write %% for a percent sign.";
        return false;
    }
    if (verb->width > MAX_FIELD_WIDTH || verb->precision > MAX_FIELD_WIDTH) {
        call_fail_limit(call, "a width or precision may be at most %d", MAX_FIELD_WIDTH);
        return false;
    }
    return true;
}

static void append_repeated(GString *out, char c, ptrdiff_t count)
{
    for (; count > 0; count--)
        g_string_append_c(out, c);
}

static void append_text(GString *out, const Verb *verb, Str text)
{
    ptrdiff_t padding = verb->width ? verb->width - (ptrdiff_t)unicode_grapheme_count(text) : 0;
    char filler = verb->zero ? '0' : ' ';
    append_repeated(out, filler, verb->minus ? 0 : padding);
    str_append(out, text);
    append_repeated(out, filler, verb->minus ? padding : 0);
}

static bool append_json(Call *call, GString *out, const Verb *verb, const Value *value)
{
    const Value *json = call_json(call, verb->argument, value);
    if (json)
        append_text(out, verb, value_text(json));
    return json;
}

static bool append_string(Call *call, GString *out, const Verb *verb, Str text)
{
    if (verb->precision > 0) {
        Str rest = text;
        for (int i = 0; i < verb->precision && rest.len; i++)
            unicode_next_grapheme(&rest);
        text.len -= rest.len;
    }
    if (verb->letter == 'q')
        return append_json(call, out, verb, value_string(call->arena, text));
    append_text(out, verb, text);
    return true;
}

/* A number in the order that it is written. */
typedef struct {
    bool negative;
    Str prefix;
    ptrdiff_t zeros;
    Str digits;
    bool fill_with_zeros;
} Numeral;

static void append_numeral(GString *out, const Verb *verb, Numeral numeral)
{
    Str sign = {numeral.negative ? "-"
                : verb->plus     ? "+"
                                 : " ",
                numeral.negative || verb->plus || verb->space};
    ptrdiff_t padding = verb->width - numeral.zeros -
                        (ptrdiff_t)(sign.len + numeral.prefix.len + numeral.digits.len);
    if (numeral.fill_with_zeros && padding > 0) {
        numeral.zeros += padding;
        padding = 0;
    }
    append_repeated(out, ' ', verb->minus ? 0 : padding);
    str_append(out, sign);
    str_append(out, numeral.prefix);
    append_repeated(out, '0', numeral.zeros);
    str_append(out, numeral.digits);
    append_repeated(out, ' ', verb->minus ? padding : 0);
}

/* Without the sign. */
static Str integer_digits(Arena *arena, const Value *number, int base)
{
    if (base == 10 && number_prints_as_integer(number))
        return str_from(number_text(arena, number), number->integer < 0);

    Real storage;
    mpz_t integer;
    mpz_init(integer);
    mpfr_get_z(integer, real_of(&storage, number), MPFR_RNDN);
    char *digits = arena_alloc(arena, mpz_sizeinbase(integer, abs(base)) + 2, 1);
    mpz_get_str(digits, base, integer);
    mpz_clear(integer);
    return str_of(digits + (number_sign(number) < 0));
}

static void append_integer(Call *call, GString *out, const Verb *verb, const Value *number)
{
    if (verb->precision == 0 && number_sign(number) == 0)
        return;
    Numeral numeral = {
        .negative = number_sign(number) < 0,
        .prefix = verb->sharp ? letters[verb->letter].prefix : STR(""),
        .digits = integer_digits(call->arena, number, letters[verb->letter].base),
        .fill_with_zeros = verb->zero && !verb->minus && verb->precision == NO_PRECISION,
    };
    numeral.zeros = MAX(verb->precision - (ptrdiff_t)numeral.digits.len, 0);
    append_numeral(out, verb, numeral);
}

/* The fewest digits that read back, with an exponent below 1e-04 and from 1e+06. */
static Str shortest(Arena *arena, const Value *number, char exponent_letter)
{
    Str plain = number_text(arena, number);
    if (number_is_infinite(number) || number_sign(number) == 0)
        return plain;

    GString *out = g_string_new_len(plain.ptr, (gssize)plain.len);
    size_t start = number_sign(number) < 0;
    size_t point = strcspn(out->str, ".");
    size_t first = strcspn(out->str, "123456789");
    long exponent = (long)point - (long)first - (first < point);
    if (exponent < -4 || exponent >= 6) {
        if (point < out->len)
            g_string_erase(out, (gssize)point, 1);
        g_string_erase(out, (gssize)start, (gssize)strspn(out->str + start, "0"));
        while (out->str[out->len - 1] == '0')
            g_string_truncate(out, out->len - 1);
        if (out->len > start + 1)
            g_string_insert_c(out, (gssize)start + 1, '.');
        g_string_append_printf(out, "%c%+03ld", exponent_letter, exponent);
    }
    return str_take(arena, out);
}

static Str rounded(Arena *arena, const Value *number, char letter, int precision)
{
    Real storage;
    char *digits;
    const char format[] = {'%', '.', '*', 'R', letter, '\0'};
    if (mpfr_asprintf(&digits, format, precision, real_of(&storage, number)) < 0)
        abort(); /* only for lengths past INT_MAX */
    Str text = str_copy(arena, str_of(digits));
    mpfr_free_str(digits);
    return text;
}

static void append_real(Call *call, GString *out, Verb verb, const Value *number)
{
    bool infinite = number_is_infinite(number);
    Str text;
    if (infinite || (g_ascii_tolower((char)verb.letter) == 'g' && verb.precision == NO_PRECISION))
        text = shortest(call->arena, number, verb.letter == 'G' ? 'E' : 'e');
    else
        text = rounded(call->arena, number, (char)verb.letter,
                       verb.precision < 0 ? 6 : verb.precision);

    if (scan_char(&text, '+'))
        verb.plus = !verb.space;
    bool negative = scan_char(&text, '-');
    append_numeral(out, &verb, (Numeral){negative, STR(""), 0, text, verb.zero && !infinite});
}

static bool refuse(Call *call, const Verb *verb, const char *why)
{
    arg_fail(call, verb->argument, "%s %s", call_quote(call, verb->text), why);
    return false;
}

static bool append_any(Call *call, GString *out, const Verb *verb, const Value *value)
{
    bool plain = !verb->sharp && !value_is_null(value);
    if (plain && value->type->kind == TYPE_STRING)
        append_text(out, verb, value_text(value));
    else if (plain && value->type->kind == TYPE_NUMBER)
        append_text(out, verb, shortest(call->arena, value, 'e'));
    else
        return append_json(call, out, verb, value);
    return true;
}

static bool append_value(Call *call, GString *out, const Verb *verb, const Value *value)
{
    VerbKind kind = letters[verb->letter].kind;
    if (kind == VERB_ANY)
        return append_any(call, out, verb, value);
    if (value_is_null(value))
        return refuse(call, verb, "cannot format null");

    if (kind == VERB_STRING) {
        if (!(value = part_convert(call, value, &type_string)))
            return refuse(call, verb, "needs a string; %v formats any value");
        return append_string(call, out, verb, value_text(value));
    }
    if (kind == VERB_BOOL) {
        if (!(value = part_convert(call, value, &type_bool)))
            return refuse(call, verb, "needs a bool");
        g_string_append(out, value->boolean ? "true" : "false");
    } else if (!(value = part_convert(call, value, &type_number))) {
        return refuse(call, verb, "needs a number");
    } else if (kind == VERB_REAL) {
        append_real(call, out, *verb, value);
    } else if (number_is_whole(value)) {
        append_integer(call, out, verb, value);
    } else {
        return refuse(call, verb, "needs a whole number");
    }
    return true;
}

/* `values` stands in for the call's arguments. */
static bool append_formatted(Call *call, GString *out, const Value *const *values)
{
    Str rest = arg_string(call, 0);
    size_t next = 1;
    size_t highest = 0;
    while (rest.len) {
        char c = rest.ptr[0];
        if (c != '%' || (rest.len > 1 && rest.ptr[1] == '%')) {
            g_string_append_c(out, c);
            scan_bytes(&rest, c == '%' ? 2 : 1);
            continue;
        }
        Verb verb = {.argument = next};
        if (!scan_verb(call, &rest, &verb))
            return false;
        if (verb.argument >= call->count) {
            arg_fail(call, 0, "there is no value for %s", call_quote(call, verb.text));
            return false;
        }
        if (!append_value(call, out, &verb, values[verb.argument]) ||
            !call_within(call, limit_string(out->len)) || !call_has_time(call))
            return false;
        highest = MAX(highest, verb.argument);
        next = verb.argument + 1;
    }
    if (highest + 1 < call->count)
        arg_fail(call, highest + 1, "the format has no verb for this value");
    return highest + 1 >= call->count;
}

static bool all_known(const Call *call, const Value *const *values)
{
    for (size_t i = 1; i < call->count; i++)
        if (!value_is_wholly_known(values[i]))
            return false;
    return true;
}

static void free_buffer(void *buffer)
{
    g_string_free(buffer, TRUE);
}

static const Value *format(Call *call, const Value *const *values)
{
    /* Allocating and freeing a buffer would take longer than most formats do. */
    Host *host = call->host;
    if (!host->buffer) {
        host->buffer = g_string_new(NULL);
        arena_defer(host->arena, free_buffer, host->buffer);
    }
    GString *out = host->buffer;
    out->len = 0;
    if (!append_formatted(call, out, values))
        return NULL;
    return value_string(call->arena, str_copy(call->arena, (Str){out->str, out->len}));
}

static const Value *fn_format(Call *call)
{
    if (all_known(call, call->args))
        return format(call, call->args);
    Str text = arg_string(call, 0);
    size_t fixed = str_find(text, STR("%"));
    return value_unknown_string(call->arena, str_slice(text, 0, fixed < text.len ? fixed : 0));
}

static bool is_column(const Value *value)
{
    return type_is_sequence(value->type) && !value_is_null(value);
}

/* The length that the lists among the arguments share, or 1 if there is no list. */
static bool count_rows(Call *call, size_t *rows, bool *known)
{
    bool counted = false;
    *rows = 1;
    *known = true;
    for (size_t i = 1; i < call->count; i++) {
        const Value *arg = call->args[i];
        if (is_column(arg) || arg->type->kind == TYPE_DYNAMIC)
            *known &= length_is_known(arg);
        if (!is_column(arg) || (arg->type->kind != TYPE_TUPLE && !length_is_known(arg)))
            continue;
        size_t length = arg->type->kind == TYPE_TUPLE ? arg->type->count : arg->length;
        if (counted && length != *rows) {
            arg_fail(call, i, "its length is %zu, but that of an earlier list is %zu", length,
                     *rows);
            return false;
        }
        *rows = length;
        counted = true;
    }
    return true;
}

static const Value *fn_formatlist(Call *call)
{
    size_t rows;
    bool known;
    if (!count_rows(call, &rows, &known))
        return NULL;
    if (!known)
        return call_unknown(call);

    const Value **items = ARENA_ARRAY(call->arena, const Value *, rows);
    const Value **values = ARENA_ARRAY(call->arena, const Value *, call->count);
    uint64_t bytes = 0;
    for (size_t row = 0; row < rows; row++) {
        for (size_t i = 1; i < call->count; i++)
            values[i] = is_column(call->args[i]) ? call->args[i]->items[row] : call->args[i];
        items[row] = all_known(call, values) ? format(call, values)
                                             : value_unknown_not_null(call->arena, &type_string);
        if (!items[row])
            return NULL;
        if ((bytes += items[row]->length) > MAX_STRING_SIZE)
            return call_fail_limit(call, "the strings may total at most %d MiB",
                                   MAX_STRING_SIZE >> 20);
    }
    return call_sequence(call, items, rows);
}

const Function format_functions[] = {
    {
        .name = "format",
        .params = {{"format", &type_string}},
        .rest = {"args", &type_dynamic, TAKES_NULL | TAKES_UNKNOWN | TAKES_DYNAMIC},
        .result = &type_string,
        .summary = "Fills in verbs as printf does: %s, %q, %d, %b, %o, %x, %X, %f, %e, %E, %g, %G, "
                   "%t, %v for any value, and %#v for its JSON.",
        .example = {"format(\"%s-%03d\", \"web\", 7)", "\"web-007\""},
        .body = fn_format,
    },
    {
        .name = "formatlist",
        .params = {{"format", &type_string}},
        .rest = {"args", &type_dynamic, TAKES_NULL | TAKES_UNKNOWN | TAKES_DYNAMIC},
        .result = &type_string_list,
        .summary =
            "Applies format once for each element of the lists among args, which have one length.",
        .example = {"formatlist(\"%s:%d\", [\"a\", \"b\"], 80)", "tolist([ \"a:80\", \"b:80\", ])"},
        .body = fn_formatlist,
    },
    {
        .name = "templatefile",
        .params = {{"path", &type_string, TAKES_UNKNOWN | TAKES_MARKED_ITEMS},
                   {"vars", &type_dynamic, TAKES_UNKNOWN}},
        .result = &type_dynamic,
        .summary =
            "Reads a file as a template, in which the attributes of vars are the only names.",
        .example = {"templatefile(\"templates/choice.tftpl\", { debug = false })",
                    "\"mode: quiet\""},
        .form = FORM_TEMPLATEFILE,
        .purity = READS_FILES,
    },
    {
        .name = "templatestring",
        .params = {{"template", &type_string}, {"vars", &type_dynamic}},
        .result = &type_string,
        .summary = "Renders a string as a template. The first argument must be a reference to it.",
        .example =
            {"[for text in [\"Hello, $${name}\"] : templatestring(text, { name = \"Ada\" })]",
             "[ \"Hello, Ada\", ]"},
        .form = FORM_TEMPLATESTRING,
    },
    {0},
};
