#include "comm/ssh/host_keys/revoked_keys.h"

#include "base/source.h"
#include "base/unicode.h"
#include "comm/local/process.h"

#include <errno.h>
#include <unistd.h>

#define KRL_MAGIC "SSHKRL\n"

enum {
    KEYGEN_TIMEOUT_MS = 30000
};

static bool fail_to_use(CommError *error, const char *path, Str problem)
{
    return comm_fail(error, COMM_HOST_KEY, "cannot use the RevokedHostKeys file %s: %.*s", path,
                     STR_ARG(problem));
}

static bool ask_keygen(Arena *arena, const char *path, const PublicKey *key, bool *is_revoked,
                       CommError *error)
{
    g_autofree char *copy = NULL;
    int file = g_file_open_tmp("hclrun-XXXXXX", &copy, NULL);
    if (file < 0)
        return fail_to_use(error, path, STR("no temporary file can be made"));

    Str text = public_key_text(arena, key);
    Process process = {.argv = (const char *[]){"ssh-keygen", "-Q", "-f", path, copy, NULL},
                       .timeout_ms = KEYGEN_TIMEOUT_MS};
    ProcessResult result = {0};
    CommError failure = {0};
    bool ok = write(file, text.ptr, text.len) == (ssize_t)text.len
                  ? process_capture(arena, &process, &result, &failure)
                  : comm_fail_errno(&failure, "cannot write %s", copy);
    close(file);
    unlink(copy);

    *is_revoked = ok && str_ends_with(str_trim(result.out), STR("REVOKED"));
    if (!ok || (result.exit_code != 0 && !*is_revoked))
        ok = fail_to_use(error, path, ok ? str_trim(result.err) : str_of(failure.text));
    comm_error_clear(&failure);
    return ok;
}

bool revoked_keys_ask(Arena *arena, const char *path, const PublicKey *key, bool *is_revoked,
                      CommError *error)
{
    Str text;
    *is_revoked = false;
    if (!file_read(arena, path, &text))
        return errno == ENODEV || fail_to_use(error, path, str_of(file_error(errno)));
    if (str_starts_with(text, STR(KRL_MAGIC)))
        return ask_keygen(arena, path, key, is_revoked, error);
    if (unicode_is_utf16(text))
        return fail_to_use(error, path, STR("it is saved as UTF-16, and must be UTF-8"));

    /* A key that hclrun cannot read is not the one that it has just read from the server. */
    for (Str line; !*is_revoked && str_next(&text, '\n', &line);) {
        PublicKey listed;
        *is_revoked = !str_starts_with(str_trim(line), STR("#")) &&
                      public_key_read(arena, line, &listed, &(KeyError){0}) &&
                      public_key_equal(&listed, key);
    }
    return true;
}
