#include "comm/ssh/host_keys/known_hosts_file.h"

#include "base/base64.h"
#include "base/unicode.h"
#include "keys/certificate.h"
#include "keys/wire.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#define HASHED STR("|1|")

enum {
    SHA1_SIZE = 20
};

static Str next_word(Str *rest)
{
    *rest = str_trim(*rest);
    size_t end = 0;
    while (end < rest->len && !g_ascii_isspace(rest->ptr[end]))
        end++;
    Str word = str_slice(*rest, 0, end);
    *rest = str_from(*rest, end);
    return word;
}

static bool parse_line(Arena *arena, Str line, KnownKey *known)
{
    known->names = next_word(&line);
    if (str_is(known->names, "@cert-authority"))
        known->marker = MARKER_AUTHORITY;
    else if (str_is(known->names, "@revoked"))
        known->marker = MARKER_REVOKED;
    if (known->marker != MARKER_NONE)
        known->names = next_word(&line);
    if (known->names.len == 0 || known->names.ptr[0] == '#' || known->names.ptr[0] == '@')
        return false;

    Str type = next_word(&line);
    Str blob;
    return base64_decode(arena, next_word(&line), &blob) &&
           public_key_from_blob(arena, blob, &known->key, &(KeyError){0}) &&
           str_equal(type, known->key.type);
}

void known_hosts_parse(Arena *arena, KnownHostsFile *file, Str text)
{
    text = unicode_skip_bom(text);
    for (Str line; str_next(&text, '\n', &line);) {
        KnownKey known = {.path = file->path, .line = ++file->line_count};
        if (parse_line(arena, line, &known))
            ARENA_APPEND(arena, file->keys, file->count, known);
    }
}

/* `hashed` is "SALT|HASH". */
static bool hash_matches(Arena *arena, Str hashed, Str name)
{
    Str salt;
    Str expected;
    if (!str_next(&hashed, '|', &salt) || !base64_decode(arena, salt, &salt) ||
        !base64_decode(arena, hashed, &expected))
        return false;

    guint8 digest[SHA1_SIZE];
    gsize size = sizeof digest;
    GHmac *hmac = g_hmac_new(G_CHECKSUM_SHA1, bytes_of(salt), salt.len);
    g_hmac_update(hmac, bytes_of(name), (gssize)name.len);
    g_hmac_get_digest(hmac, digest, &size);
    g_hmac_unref(hmac);
    return str_equal(expected, (Str){(const char *)digest, size});
}

bool known_key_matches(Arena *arena, const KnownKey *known, Str name)
{
    Str rest = known->names;
    if (str_starts_with(rest, HASHED))
        return hash_matches(arena, str_from(rest, HASHED.len), name);

    bool matched = false;
    for (Str pattern; str_next(&rest, ',', &pattern);) {
        bool negated = str_starts_with(pattern, STR("!"));
        if (host_pattern_matches(str_from(pattern, negated), name)) {
            if (negated)
                return false;
            matched = true;
        }
    }
    return matched;
}

static bool append_locked(int file, Str line)
{
    off_t size = lseek(file, 0, SEEK_END);
    char last = '\n';
    if (size < 0 || (size > 0 && pread(file, &last, 1, size - 1) != 1))
        return false;

    char *text = g_strdup_printf("%s%.*s", last == '\n' ? "" : "\n", STR_ARG(line));
    ssize_t length = (ssize_t)strlen(text);
    ssize_t written = write(file, text, (size_t)length);
    int cause = written < 0 ? errno : ENOSPC;
    g_free(text);
    if (written == length)
        return true;
    if (ftruncate(file, size) == 0) /* half a line would spoil the next one */
        errno = cause;
    return false;
}

bool known_hosts_append(const char *path, Str line)
{
    int file = open(path, O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC, 0644);
    if (file < 0)
        return false;
    /* Where locks are not supported, O_APPEND alone still keeps lines whole. */
    flock(file, LOCK_EX);
    bool ok = append_locked(file, line);
    int cause = errno;
    if (close(file) != 0 && ok)
        return false;
    errno = cause;
    return ok;
}
