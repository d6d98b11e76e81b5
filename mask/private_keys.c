#include "mask/private_keys.h"

#include "mask/encodings.h"

enum {
    /* Within a key, a word of base64 that is this long is taken for a line of it. */
    MIN_KEY_LINE = 40,
    /* Programs wrap base64 at a width between these. */
    MIN_WIDTH = 60,
    MAX_WIDTH = 76,
    /* Room for headers such as DEK-Info, and for what a log puts before each line. */
    MAX_GAP = 256,
    /* From BEGIN to PRIVATE, as in "BEGIN SSH2 ENCRYPTED PRIVATE KEY". */
    MAX_LABEL = 24,
};

typedef enum {
    START_NONE,
    START_PEM,
    START_PUTTY,
    START_ENCODED,
} StartKind;

typedef struct {
    StartKind kind;
    ByteRange range;
} KeyStart;

static const struct {
    StartKind kind;
    Str text;
} signs[] = {
    {START_PEM, STR_INIT("PRIVATE KEY")},
    {START_PUTTY, STR_INIT("Private-Lines:")},
    /* "PRIVATE KEY--" in base64, after 0, 1 and 2 other bytes. */
    {START_ENCODED, STR_INIT("UFJJVkFURSBLRVktL")},
    {START_ENCODED, STR_INIT("BSSVZBVEUgS0VZLS")},
    {START_ENCODED, STR_INIT("QUklWQVRFIEtFWS0t")},
};

/* Each sign has a V or an L. Most lines of output are ruled out by this alone. */
static bool may_hold_sign(Str text)
{
    return text.len && (memchr(text.ptr, 'V', text.len) || memchr(text.ptr, 'L', text.len));
}

static bool follows_begin(Str text, size_t at)
{
    return str_find(str_slice(text, at - MIN(at, MAX_LABEL), at), STR("BEGIN ")) != STR_NOT_FOUND;
}

/* The first from `at` on. With none, its range is the end of `text`. */
static KeyStart next_start(Str text, size_t at)
{
    for (; at < text.len; at++) {
        char c = text.ptr[at];
        bool may_start = c == 'P' || c == 'U' || c == 'B' || c == 'Q';
        for (size_t i = 0; may_start && i < G_N_ELEMENTS(signs); i++) {
            if (str_starts_with(str_from(text, at), signs[i].text) &&
                (signs[i].kind != START_PEM || follows_begin(text, at)))
                return (KeyStart){signs[i].kind, {at, at + signs[i].text.len}};
        }
    }
    return (KeyStart){START_NONE, {text.len, text.len}};
}

static bool is_base64(char c)
{
    return g_ascii_isalnum(c) || c == '+' || c == '/' || c == '=';
}

/* `rest` follows a word. An unquoted $KEY has spaces for its line breaks, and JSON has \n. */
static bool ends_line(Str rest)
{
    return rest.len == 0 || strchr("\r\n\\\"'", rest.ptr[0]) || str_starts_with(rest, STR(" --"));
}

static void take_line(KeyScanner *scanner, ByteRange line, Ranges *found)
{
    size_t width = line.end - line.start;
    ranges_add(found, line);
    scanner->after_full_line = width >= MIN_WIDTH && width <= MAX_WIDTH;
    scanner->gap_left = scanner->is_encoded && !scanner->after_full_line ? 0 : MAX_GAP;
}

/* Reads one word or other byte inside a key, and returns where the next starts. */
static size_t advance(KeyScanner *scanner, Str text, size_t at, Ranges *found)
{
    Str rest = str_from(text, at);
    if (str_starts_with(rest, STR("\\n")) || str_starts_with(rest, STR("\\r")))
        return at + 2;
    if (str_starts_with(rest, STR("--END")) || str_starts_with(rest, STR("-- END"))) {
        scanner->gap_left = 0;
        return at + 1;
    }
    size_t end = at;
    while (end < text.len && is_base64(text.ptr[end]))
        end++;

    Str after = str_from(text, end);
    bool is_last_line = scanner->after_full_line && ends_line(after);
    bool is_cut_short = str_starts_with(after, STR("..."));
    if (end - at >= MIN_KEY_LINE || (end > at && (is_last_line || is_cut_short))) {
        take_line(scanner, (ByteRange){at, end}, found);
        return end;
    }
    scanner->after_full_line &= g_ascii_isspace(rest.ptr[0]) || rest.ptr[0] == '\\';
    end = MAX(end, at + 1);
    scanner->gap_left -= MIN(scanner->gap_left, end - at);
    return end;
}

void private_keys_find(KeyScanner *scanner, Str text, size_t end, Ranges *found)
{
    if (!scanner->gap_left && !may_hold_sign(text))
        return;
    for (size_t at = 0; at < end;) {
        KeyStart start = next_start(text, at);
        while (scanner->gap_left && at < MIN(start.range.start, end))
            at = advance(scanner, text, at, found);
        if (start.range.start >= end)
            return;
        if (at >= start.range.end) /* it lay within a line of the key before */
            continue;

        *scanner = (KeyScanner){.gap_left = MAX_GAP, .is_encoded = start.kind == START_ENCODED};
        if (scanner->is_encoded) {
            start.range = encoding_base64_run(text, start.range);
            take_line(scanner, start.range, found);
        }
        at = start.range.end;
    }
}
