#include "config/age/decrypt.h"

#include "base/path.h"

#include <errno.h>
#include <sys/wait.h>
#include <unistd.h>

#define IDENTITY_SETTING "HCLRUN_AGE_IDENTITY"

struct Decrypter {
    Arena *arena;
    GHashTable *files; /* by name */
};

Decrypter *decrypter_new(Arena *arena)
{
    return arena_copy(arena, &(Decrypter){.arena = arena}, sizeof(Decrypter));
}

Str age_plain_name(const char *name)
{
    size_t suffix = g_str_has_suffix(name, AGE_SUFFIX) ? strlen(AGE_SUFFIX) : 0;
    return (Str){name, strlen(name) - suffix};
}

/* Returns how many there are. age asks for a key's passphrase only if the file is for that key. */
static size_t add_identities(Arena *arena, GPtrArray *command)
{
    static const char *const usual[] = {"~/.ssh/id_ed25519", "~/.ssh/id_rsa", NULL};
    const char *chosen[] = {g_getenv(IDENTITY_SETTING), NULL};
    bool is_chosen = chosen[0] && *chosen[0];
    size_t count = 0;
    for (const char *const *name = is_chosen ? chosen : usual; *name; name++) {
        const char *path = path_expand_home(arena, str_of(*name));
        if (is_chosen || g_file_test(path, G_FILE_TEST_EXISTS)) {
            g_ptr_array_add(command, (char *)str_printf(arena, "--identity=%s", path).ptr);
            count++;
        }
    }
    return count;
}

/* age would repeat it in its complaint, as the name of a file that it cannot open. */
static bool setting_holds_key(void)
{
    const char *setting = g_getenv(IDENTITY_SETTING);
    return setting && (strstr(setting, "AGE-SECRET-KEY-") || strstr(setting, "PRIVATE KEY"));
}

/* Its other complaints may quote the file, which may be plain text under the wrong name. */
static const char *explain(const char *complaint)
{
    if (strstr(complaint, "no identity matched"))
        return "It is not encrypted to any of the identities that were tried.";
    if (strstr(complaint, "passphrase"))
        return "The identity needs a passphrase, and the right one was not given at a terminal.";
    if (strstr(complaint, "failed to open input"))
        return "age cannot open it.";
    if (strstr(complaint, "failed to open file"))
        return "The identity cannot be read.";
    if (strstr(complaint, "reading \""))
        return "The identity is neither a key of age nor an Ed25519 or RSA key of SSH.";
    if (strstr(complaint, "failed to read header"))
        return "It is not a file of age, or its line ends were changed.";
    return "It is damaged, or age cannot use the identity.";
}

static void *fail(Diags *diags, const char *name, const char *why)
{
    Diag *diag = diag_error(diags, NO_SPAN, "Cannot decrypt the variable file %s", name);
    diag_detail(diag, "%s", why);
    diag_hint(diag, "The identity is the file that $" IDENTITY_SETTING
                    " names, or else ~/.ssh/id_ed25519 and ~/.ssh/id_rsa.");
    return NULL;
}

static bool read_output(Arena *arena, int fd, Str *text)
{
    bool ok = descriptor_read(arena, fd, text);
    close(fd);
    return ok;
}

static const Source *run_age(Arena *arena, const char *path, const char *name, Diags *diags)
{
    if (access(path, R_OK) != 0) {
        const char *why = file_error(errno);
        diag_error(diags, NO_SPAN, "Cannot read the variable file %s: %s", name, why);
        return NULL;
    }
    if (setting_holds_key())
        return fail(diags, name, "$" IDENTITY_SETTING " holds a key, and not the path of one.");
    g_autoptr(GPtrArray) command = g_ptr_array_new();
    g_ptr_array_add(command, (char *)"age");
    g_ptr_array_add(command, (char *)"--decrypt");
    if (add_identities(arena, command) == 0)
        return fail(diags, name, "There is no identity to decrypt it with.");
    g_ptr_array_add(command, (char *)"--");
    g_ptr_array_add(command, (char *)path);
    g_ptr_array_add(command, NULL);

    /* Descriptors stay open, since the identity may be a pipe such as /dev/fd/63. */
    GSpawnFlags flags = G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD |
                        G_SPAWN_LEAVE_DESCRIPTORS_OPEN | G_SPAWN_CLOEXEC_PIPES;
    GPid child;
    int out, err, status;
    if (!g_spawn_async_with_pipes(NULL, (char **)command->pdata, NULL, flags, NULL, NULL, &child,
                                  NULL, &out, &err, NULL)) {
        diag_detail(diag_error(diags, NO_SPAN, "Cannot decrypt the variable file %s", name),
                    "The program age is not installed, or not on the PATH.");
        return NULL;
    }
    Str text, complaint = STR("");
    bool is_whole = read_output(arena, out, &text);
    read_output(arena, err, &complaint);
    if (waitpid(child, &status, 0) == child && status == 0 && is_whole)
        return source_new(arena, name, text);
    return fail(diags, name, is_whole ? explain(complaint.ptr) : "It is larger than 256 MiB.");
}

const Source *age_decrypt(Decrypter *decrypter, const char *path, const char *name, Diags *diags)
{
    if (!decrypter->files)
        decrypter->files = table_new(decrypter->arena, g_str_hash, g_str_equal);
    const Source *source = g_hash_table_lookup(decrypter->files, name);
    if (!source && (source = run_age(decrypter->arena, path, name, diags)))
        g_hash_table_insert(decrypter->files, (char *)source->name, (Source *)source);
    return source;
}
