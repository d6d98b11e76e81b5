#include "mask/text_index.h"

#include "mask/base64_blocks.h"
#include "mask/encodings.h"
#include "mask/substring_set.h"

enum {
    /* Base64 is often wrapped, so its substrings are short enough for each line to hold one; yet
     * long enough that not every PEM file has them. The last line may be shorter still. */
    BASE64_SUBSTRING = 16,
    BASE64_LAST_SUBSTRING = 8,
    /* Those substrings take 20 times the size of a text. So a text of more than twice this has them
     * only for so much at each end, and Base64Blocks for the whole. */
    BASE64_MARGIN = 128,
    WRAP_MARGIN = 48, /* on each side of a line's end: room for a substring, or two blocks */
};

struct TextIndex {
    Arena *arena, *scratch;
    SubstringSet *plain; /* as they are, and as encoding_normalize leaves them */
    SubstringSet *base64;
    Base64Blocks *blocks; /* NULL until a long text is added */
};

TextIndex *text_index_new(Arena *arena)
{
    TextIndex *index = ARENA_NEW(arena, TextIndex);
    *index = (TextIndex){
        .arena = arena,
        .scratch = arena_new(),
        .plain = substring_set_new(arena),
        .base64 = substring_set_new(arena),
    };
    arena_defer(arena, (GDestroyNotify)arena_free, index->scratch);
    return index;
}

/* A line is normalized both with its escapes decoded and without: a %41 in it stays so in JSON,
 * which the search then decodes to A, but is %2541 in a URL, which it decodes to %41. */
static bool add_line(TextIndex *index, Str line)
{
    bool is_new = substring_set_cover(index->plain, line, MAX_SUBSTRING);
    for (int decodes = 0; is_new && decodes < 2 && encoding_may_normalize(line); decodes++) {
        Str normal =
            encoding_normalize(line, decodes, arena_alloc(index->scratch, line.len, 1), NULL);
        if (normal.len >= MIN_SECRET_LENGTH)
            substring_set_cover(index->plain, normal, MAX_SUBSTRING);
    }
    return is_new;
}

static void cover_base64(TextIndex *index, Str coded)
{
    substring_set_cover(index->base64, coded, BASE64_SUBSTRING);
    if (coded.len > BASE64_SUBSTRING)
        substring_set_cover(index->base64, str_from(coded, coded.len - BASE64_LAST_SUBSTRING),
                            MAX_SUBSTRING);
}

static void add_base64_substrings(TextIndex *index, Str text)
{
    for (size_t shift = 0; shift < 3; shift++) {
        Str coded = encoding_base64(index->scratch, text, shift);
        cover_base64(index, coded);
        g_strdelimit(g_strdelimit((char *)coded.ptr, "+", '-'), "/", '_'); /* as in URLs */
        cover_base64(index, coded);
    }
}

static void add_base64(TextIndex *index, Str text)
{
    if (text.len / 2 <= BASE64_MARGIN) {
        add_base64_substrings(index, text);
        return;
    }
    add_base64_substrings(index, str_slice(text, 0, BASE64_MARGIN));
    add_base64_substrings(index, str_from(text, text.len - BASE64_MARGIN));
    if (!index->blocks)
        index->blocks = base64_blocks_new(index->arena);
    base64_blocks_add(index->blocks, text);
}

bool text_index_add(TextIndex *index, Str text, Str lines)
{
    bool any = false, is_new = false;
    for (Str line; str_next(&lines, '\n', &line);) {
        if (str_trim(line).len >= MIN_SECRET_LENGTH) {
            is_new |= add_line(index, str_trim(line));
            any = true;
        }
    }
    if (is_new)
        add_base64(index, str_trim(text));
    arena_reset(index->scratch);
    return any;
}

static void add_match(const TextSearch *search, ByteRange match)
{
    if (match.start < search->end && !ranges_cover(search->except, match))
        ranges_add(search->found, match);
}

static void find_substrings(const SubstringSet *set, const TextSearch *search)
{
    for (size_t at = 0, length;
         (at = substring_set_find(set, search->text, at, search->end, &length)) < search->end; at++)
        add_match(search, (ByteRange){at, at + length});
}

static void find_escaped(const TextIndex *index, const TextSearch *search)
{
    Str text = search->text;
    g_autofree char *buffer = g_malloc(text.len);
    g_autofree ByteRange *origins = NULL;
    Str normal = encoding_normalize(text, true, buffer, NULL);

    for (size_t at = 0, length;
         (at = substring_set_find(index->plain, normal, at, normal.len, &length)) < normal.len;
         at++) {
        if (!origins)
            encoding_normalize(text, true, buffer, origins = g_new(ByteRange, text.len));
        add_match(search, (ByteRange){origins[at].start, origins[at + length - 1].end});
    }
}

static void find_base64(const TextIndex *index, const TextSearch *search, bool whole_runs)
{
    g_auto(Ranges) matches = {0};
    find_substrings(index->base64, &(TextSearch){search->text, search->end, &matches, NULL});
    if (index->blocks)
        base64_blocks_find(index->blocks, search->text, &matches);
    ranges_merge(&matches);

    ByteRange run = {0};
    for (size_t i = 0; i < matches.count; i++) {
        ByteRange match = matches.items[i];
        if (match.start < run.end || ranges_cover(search->except, match))
            continue;
        run = whole_runs ? encoding_base64_run(search->text, match) : match;
        add_match(search, run);
    }
}

/* Whether a text's base64 goes on from `before` into `after`. */
static bool spans_lines(const TextIndex *index, Str before, Str after)
{
    char joined[2 * WRAP_MARGIN];
    size_t length = WRAP_MARGIN + MIN(after.len, WRAP_MARGIN);
    memcpy(joined, before.ptr + before.len - WRAP_MARGIN, WRAP_MARGIN);
    memcpy(joined + WRAP_MARGIN, after.ptr, length - WRAP_MARGIN);

    g_auto(Ranges) found = {0};
    find_base64(index, &(TextSearch){.text = {joined, length}, .end = length, .found = &found},
                false);
    ranges_merge(&found);
    return ranges_cover(&found, (ByteRange){WRAP_MARGIN - 1, WRAP_MARGIN + 1});
}

/* Neither line may have enough of a text for it to be found there. */
static void find_wrapped_base64(const TextIndex *index, const TextSearch *search)
{
    Str text = search->text;
    for (size_t at = 0, distance;
         at <= search->end && (distance = str_find(str_from(text, at), STR("\n"))) != STR_NOT_FOUND;
         at += distance + 1) {
        size_t end = at + distance, next = end + 1;
        while (end > at && text.ptr[end - 1] == '\r')
            end--;
        if (!encoding_base64_is_wrapped(str_slice(text, at, end)))
            continue;
        while (next < text.len && (text.ptr[next] == ' ' || text.ptr[next] == '\t'))
            next++;
        ByteRange both = encoding_base64_run(text, (ByteRange){end, next});
        if (spans_lines(index, str_slice(text, at, end), str_slice(text, next, both.end)))
            add_match(search, both);
    }
}

static void find(const TextIndex *index, const TextSearch *search, bool whole_runs)
{
    if (!index)
        return;
    find_substrings(index->plain, search);
    find_base64(index, search, whole_runs);
    if (whole_runs)
        find_wrapped_base64(index, search);
    if (encoding_may_normalize(search->text))
        find_escaped(index, search);
}

void text_index_find(const TextIndex *index, const TextSearch *search)
{
    find(index, search, true);
}

void text_index_find_exactly(const TextIndex *index, const TextSearch *search)
{
    find(index, search, false);
}

void text_index_find_shortened(const TextIndex *index, const TextSearch *search)
{
    Str text = search->text;
    for (size_t from = 0, distance;
         index && (distance = str_find(str_from(text, from), STR("..."))) != STR_NOT_FOUND;
         from += distance + strlen("...")) {
        size_t cut = from + distance;
        for (size_t at = cut - MIN(distance, MAX_SUBSTRING); at + MIN_SECRET_LENGTH <= cut; at++) {
            if (substring_set_may_start_with(index->plain, str_slice(text, at, cut)))
                add_match(search, (ByteRange){at, cut});
        }
    }
}

size_t text_index_match(const TextIndex *index, Str text)
{
    size_t length = 0;
    if (index)
        substring_set_find(index->plain, text, 0, 1, &length);
    return length;
}
