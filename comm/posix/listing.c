#include "comm/posix/listing.h"

#include "comm/posix/script.h"

enum {
    /* Of one command's arguments: well within any system's limit. */
    MAX_ARGUMENT_BYTES = 64 << 10,
    BULK_BYTES = 4 << 20, /* from here, a quicker hasher makes up for a slower start */
    SHA256_DIGITS = 64,
};

/* The files from `first` on that go into one command. Returns where they end. */
static size_t batch_end(const Listing *listing, size_t first)
{
    size_t end = first;

    for (size_t bytes = 0; end < listing->count && bytes < MAX_ARGUMENT_BYTES; end++)
        bytes += strlen(listing->files[end]->path) + 1 + sizeof(char *);
    return end;
}

static void add_name(GString *line, const char *path)
{
    if (path[0] == '~')
        script_add_path(line, path);
    else
        script_add_word(line, str_of(path));
}

void listing_ask(Listing *listing, Inquiry *inquiry)
{
    g_autoptr(GString) line = g_string_new(NULL);
    bool is_bulk = listing->expected_bytes >= BULK_BYTES;

    if (is_bulk)
        g_string_append(inquiry->lines, "_try_openssl\n");
    for (size_t i = 0; i < listing->count;) {
        size_t end = batch_end(listing, i);
        script_add_path(g_string_assign(line, "_list"), listing->folder ? listing->folder : ".");
        g_string_append_printf(line, " '%s' '%s' '%s' %zu", listing->follows_links ? "-L" : "",
                               listing->wants_names ? "names" : "", is_bulk ? "bulk" : "",
                               CLAMP(listing->unhashed_count, i, end) - i);
        for (; i < end; i++)
            add_name(line, listing->files[i]->path);
        ARENA_APPEND(inquiry->arena, listing->answers, listing->answer_count,
                     inquiry_ask(inquiry, (Str){line->str, line->len}));
    }
}

static bool take_text(Str *rest, Str text)
{
    if (!str_starts_with(*rest, text))
        return false;
    *rest = str_from(*rest, text.len);
    return true;
}

/* `escaped` has the characters that may be spelt with a backslash. */
static bool take_escaped(Str *rest, Str text, const char *escaped)
{
    if (!*escaped)
        return take_text(rest, text);
    for (size_t i = 0; i < text.len; i++) {
        char c = text.ptr[i];
        Str escape = c == '\\' ? STR("\\\\") : c == '\n' ? STR("\\n") : STR("\\r");
        if (!(strchr(escaped, c) && take_text(rest, escape)) &&
            !take_text(rest, str_slice(text, i, i + 1)))
            return false;
    }
    return true;
}

/* A name may hold anything, so lines are not split first. They come in the order of the files, and
 * each is matched against the name that it should have. */
static bool take_name(Str *rest, const RemoteFile *file, Str home, const char *escaped)
{
    bool is_in_home = file->path[0] == '~';

    return (!is_in_home || take_escaped(rest, home, escaped)) &&
           take_escaped(rest, str_of(file->path + is_in_home), escaped);
}

static uint64_t take_number(Str *rest, unsigned base)
{
    Str digits = STR("");
    uint64_t number = 0;

    str_next(rest, '/', &digits);
    for (size_t i = 0; i < digits.len; i++)
        number = number * base + (uint64_t)(g_ascii_xdigit_value(digits.ptr[i]) & 15);
    return number;
}

static void take_status(Str *lines, RemoteFile *file, Str home)
{
    Str rest = *lines;
    RemoteFile found = {.path = file->path, .exists = true};

    found.mode = (unsigned)take_number(&rest, 16);
    found.size = take_number(&rest, 10);
    found.inode = take_number(&rest, 10);
    found.link_count = take_number(&rest, 10);
    found.uid = (uint32_t)take_number(&rest, 10);
    found.gid = (uint32_t)take_number(&rest, 10);
    if (str_next(&rest, '/', &found.user) && str_next(&rest, '/', &found.group) &&
        take_name(&rest, file, home, "") && take_text(&rest, STR("/\n"))) {
        *file = found;
        *lines = rest;
    }
}

bool sha256_parse(Str text, uint8_t *sha256)
{
    for (size_t i = 0; i < SHA256_DIGITS; i++) {
        int digit = i < text.len ? g_ascii_xdigit_value(text.ptr[i]) : -1;
        if (digit < 0)
            return false;
        sha256[i / 2] = (uint8_t)(i % 2 ? sha256[i / 2] | digit : digit << 4);
    }
    return true;
}

static void take_sum(Str *lines, RemoteFile *file, Str home)
{
    Str rest = *lines;
    bool is_escaped = take_text(&rest, STR("\\"));

    if (!S_ISREG(file->mode) || rest.len < SHA256_DIGITS + 2 || !sha256_parse(rest, file->sha256))
        return;
    /* openssl puts a star before a name, and escapes less than GNU's sha256sum. */
    const char *escaped = !is_escaped ? "" : rest.ptr[SHA256_DIGITS + 1] == '*' ? "\n" : "\\\n\r";
    rest = str_from(rest, SHA256_DIGITS + 2);
    file->has_sha256 = take_name(&rest, file, home, escaped) && take_text(&rest, STR("\n"));
    if (file->has_sha256)
        *lines = rest;
}

const char *listing_read(const Listing *listing, Arena *arena, Str home)
{
    for (size_t i = 0, batch = 0; batch < listing->answer_count; batch++) {
        const Answer *answer = listing->answers[batch];
        Str sums = answer->text, statuses = STR("");
        if (answer->status != 0)
            return answer_failure(arena, answer);

        str_next(&sums, '\0', &statuses);
        for (size_t end = batch_end(listing, i); i < end; i++) {
            take_status(&statuses, listing->files[i], home);
            if (i >= listing->unhashed_count)
                take_sum(&sums, listing->files[i], home);
        }
        if (statuses.len)
            return "the answer of the host's stat makes no sense";
    }
    return NULL;
}

static bool is_known_as(Str name, uint32_t number, const char *wanted)
{
    guint64 wanted_number;

    return !wanted || str_is(name, wanted) ||
           (g_ascii_string_to_unsigned(wanted, 10, 0, UINT32_MAX, &wanted_number, NULL) &&
            wanted_number == number);
}

bool remote_file_has_user(const RemoteFile *file, const char *wanted)
{
    return is_known_as(file->user, file->uid, wanted);
}

bool remote_file_has_group(const RemoteFile *file, const char *wanted)
{
    return is_known_as(file->group, file->gid, wanted);
}

bool remote_file_has_owner(const RemoteFile *file, const Transfer *transfer)
{
    return remote_file_has_user(file, transfer->owner) &&
           remote_file_has_group(file, transfer->group);
}
