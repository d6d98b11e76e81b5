#include "steps/ensure/required_parts.h"

/* A search sees this in place of bytes that are not UTF-8. */
#define REPLACEMENT_CHARACTER "\ufffd"

typedef struct {
    Arena *arena;
    Str rest;
    GString *run; /* the plain characters that were read last */
    RequiredParts parts;
    bool ignores_case;
    bool is_unsure; /* of some syntax, so that no part counts */
} Scanner;

static bool take(Scanner *scanner, const char *text)
{
    bool is_next = str_starts_with(scanner->rest, str_of(text));

    if (is_next)
        scanner->rest = str_from(scanner->rest, strlen(text));
    return is_next;
}

static Str take_character(Scanner *scanner)
{
    Str rest = scanner->rest;
    size_t length = rest.len ? MIN(rest.len, (size_t)g_utf8_skip[(guchar)rest.ptr[0]]) : 0;

    scanner->rest = str_from(rest, length);
    return str_slice(rest, 0, length);
}

static Str take_any_of(Scanner *scanner, const char *bytes)
{
    Str rest = scanner->rest;
    size_t length = 0;

    while (length < rest.len && rest.ptr[length] && strchr(bytes, rest.ptr[length]))
        length++;
    scanner->rest = str_from(rest, length);
    return str_slice(rest, 0, length);
}

static void end_run(Scanner *scanner)
{
    Str run = {scanner->run->str, scanner->run->len};

    if (run.len)
        ARENA_APPEND(scanner->arena, scanner->parts.items, scanner->parts.count,
                     str_copy(scanner->arena, run));
    g_string_truncate(scanner->run, 0);
}

/* Whether there is one. What it follows then counts as optional. */
static bool take_repetition(Scanner *scanner)
{
    bool repeats = take_any_of(scanner, "?*+").len > 0;

    while (take(scanner, "{")) {
        take_any_of(scanner, "0123456789,");
        scanner->is_unsure |= !take(scanner, "}");
        take_any_of(scanner, "?*+");
        repeats = true;
    }
    return repeats;
}

/* Where case is ignored, k also matches the Kelvin sign, and s the long s. */
static bool stands_for_itself(const Scanner *scanner, Str character)
{
    if (scanner->ignores_case)
        return character.len == 1 && !strchr("kKsS", character.ptr[0]);
    return character.len && !str_is(character, REPLACEMENT_CHARACTER);
}

/* `character` is empty for whatever is not a plain one. */
static void add_character(Scanner *scanner, Str character)
{
    if (take_repetition(scanner) || !stands_for_itself(scanner, character))
        end_run(scanner);
    else
        str_append(scanner->run, character);
}

static Str take_escape(Scanner *scanner)
{
    Str character = take_character(scanner);

    if (character.len == 1 && (g_ascii_ispunct(character.ptr[0]) || character.ptr[0] == ' '))
        return character;
    scanner->is_unsure |= character.len != 1 || !strchr("AbBdDsSwWtz", character.ptr[0]);
    return STR("");
}

static void skip_class(Scanner *scanner)
{
    take(scanner, "^");
    take(scanner, "]");
    while (scanner->rest.len && !take(scanner, "]")) {
        if (take(scanner, "[:")) {
            take_any_of(scanner, "^" G_CSET_a_2_z);
            scanner->is_unsure |= !take(scanner, ":]");
        } else if (str_is(take_character(scanner), "\\")) {
            take_escape(scanner);
        }
    }
}

/* After "(?". They are taken to hold for all the rest. */
static void take_flags(Scanner *scanner)
{
    scanner->ignores_case |= str_find(take_any_of(scanner, "imsU-"), STR("i")) != STR_NOT_FOUND;
    if (str_starts_with(scanner->rest, STR(")"))) {
        /* A repetition after "(?i)" is of what came before it. */
        scanner->is_unsure |= scanner->rest.len > 1 && strchr("?*+{", scanner->rest.ptr[1]);
        return;
    }
    scanner->is_unsure |= !take(scanner, ":");
}

/* Up to the end of a group, or of the pattern. A valid pattern's groups are not nested deeply. */
static void scan_group(Scanner *scanner)
{
    size_t before = scanner->parts.count;
    bool has_choice = false;

    while (scanner->rest.len && !take(scanner, ")")) {
        Str character = take_character(scanner);
        if (str_is(character, "(")) {
            end_run(scanner);
            if (take(scanner, "?"))
                take_flags(scanner);
            scan_group(scanner);
        } else if (str_is(character, "[")) {
            skip_class(scanner);
            add_character(scanner, STR(""));
        } else if (str_is(character, "\\")) {
            add_character(scanner, take_escape(scanner));
        } else {
            has_choice |= str_is(character, "|");
            scanner->is_unsure |= str_is(character, "{");
            add_character(scanner, strchr("|.^$", character.ptr[0]) ? STR("") : character);
        }
        if (scanner->is_unsure)
            return;
    }
    end_run(scanner);
    if (take_repetition(scanner) || has_choice)
        scanner->parts.count = before;
}

RequiredParts required_parts(Arena *arena, Str pattern)
{
    g_autoptr(GString) run = g_string_new(NULL);
    Scanner scanner = {.arena = arena, .rest = pattern, .run = run};

    scan_group(&scanner);
    return scanner.is_unsure ? (RequiredParts){0} : scanner.parts;
}
