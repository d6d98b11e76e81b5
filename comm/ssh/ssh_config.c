#include "comm/ssh/ssh_config.h"

#include "comm/local/process.h"

#include <pthread.h>
#include <pwd.h>
#include <unistd.h>

enum {
    SSH_PORT = 22,
    SSH_TIMEOUT_MS = 30000, /* a Match exec line may run anything */
};

/* Given as a key and as a user, it keeps ssh from filling in defaults of its own. */
#define UNSET "hclrun-unset"

/* Besides letters and digits, what a plain name may hold. None means anything to a shell. */
#define HOST_PUNCTUATION "-_.:%+/"
#define USER_PUNCTUATION "-_.@+"

typedef struct {
    SshHostConfig config;
    const char *problem;
} Answer;

struct SshConfig {
    pthread_mutex_t lock;
    Arena *arena;
    const char *home;
    const char *path; /* NULL if there is no such file */
    GHashTable *answers;
};

SshConfig *ssh_config_new(const char *home)
{
    SshConfig *config = g_new0(SshConfig, 1);
    pthread_mutex_init(&config->lock, NULL);
    config->arena = arena_new();
    config->answers = str_table_new(config->arena);
    if (home && *home) {
        config->home = str_copy(config->arena, str_of(home)).ptr;
        const char *path = str_printf(config->arena, "%s/.ssh/config", home).ptr;
        config->path = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? path : NULL;
    }
    return config;
}

void ssh_config_free(SshConfig *config)
{
    if (!config)
        return;
    arena_free(config->arena);
    pthread_mutex_destroy(&config->lock);
    g_free(config);
}

/* ssh puts names into the shell commands of Match exec lines, and older versions do so unchecked.
 * A name that is not plain is no host's or user's, so the file has nothing to say about it. */
static bool is_plain(const char *name, const char *punctuation)
{
    for (const char *c = name; *c; c++)
        if (!g_ascii_isalnum(*c) && (unsigned char)*c < 0x80 && !strchr(punctuation, *c))
            return false;
    return name[0] != '-' && name[0] != '\0';
}

static const char *local_user(Arena *arena)
{
    enum {
        ENTRY_SIZE = 16384
    };
    struct passwd entry;
    struct passwd *found = NULL;
    getpwuid_r(getuid(), &entry, arena_alloc(arena, ENTRY_SIZE, 1), ENTRY_SIZE, &found);
    return found ? found->pw_name : "";
}

typedef struct {
    const char *home, *user;
    const SshHostConfig *host;
} Tokens;

/* NULL for a token that is not known here. */
static const char *token_text(Arena *arena, const Tokens *tokens, char letter)
{
    switch (letter) {
    case '%':
        return "%";
    case 'd':
        return tokens->home;
    case 'h':
        return tokens->host->host_name;
    case 'i':
        return str_printf(arena, "%u", (unsigned)getuid()).ptr;
    case 'l':
        return g_get_host_name();
    case 'L':
        return str_printf(arena, "%.*s", (int)strcspn(g_get_host_name(), "."), g_get_host_name())
            .ptr;
    case 'k':
        return tokens->host->host_key_alias ? tokens->host->host_key_alias : tokens->host->alias;
    case 'n':
        return tokens->host->alias;
    case 'p':
        return str_printf(arena, "%d", tokens->host->port ? tokens->host->port : SSH_PORT).ptr;
    case 'r':
        return tokens->user;
    case 'u':
        return local_user(arena);
    default:
        return NULL;
    }
}

/* ssh -G leaves ~, %x and ${NAME} in a key's path as they are written. */
static const char *expand(Arena *arena, const Tokens *tokens, const char *path)
{
    GString *out = g_string_new(NULL);
    if (g_str_has_prefix(path, "~/")) {
        g_string_append(out, tokens->home);
        path++;
    }
    while (*path) {
        const char *close = g_str_has_prefix(path, "${") ? strchr(path, '}') : NULL;
        const char *text = NULL;
        if (close)
            text = g_getenv(str_copy(arena, (Str){path + 2, (size_t)(close - path - 2)}).ptr);
        else if (*path == '%')
            text = token_text(arena, tokens, path[1]);

        if (text) {
            g_string_append(out, text);
            path = close ? close + 1 : path + 2;
        } else {
            g_string_append_c(out, *path++);
        }
    }
    return str_take(arena, out).ptr;
}

/* A token may stand inside any kind of quotes, so no quoting would make every name safe there. */
const char *ssh_config_proxy_command(Arena *arena, const SshHostConfig *host, const char *user,
                                     const char **problem)
{
    Tokens tokens = {.user = user, .host = host};
    GString *out = g_string_new(NULL);

    *problem = host->proxy_passes_socket ? "ProxyUseFdpass is not supported" : NULL;
    for (const char *c = host->proxy_command; !*problem && *c; c++) {
        if (*c != '%') {
            g_string_append_c(out, *c);
            continue;
        }
        const char *text = *++c && strchr("%hknpr", *c) ? token_text(arena, &tokens, *c) : NULL;
        if (!text)
            *problem = str_printf(arena, "%%%.1s is none of %%h, %%n, %%p, %%r and %%%%", c).ptr;
        else if (!is_plain(text, *c == 'r' ? USER_PUNCTUATION : HOST_PUNCTUATION))
            *problem = str_printf(arena,
                                  "the name for %%%c has a character that a shell or a program "
                                  "could take for syntax",
                                  *c)
                           .ptr;
        else
            g_string_append(out, text);
    }
    const char *command = str_take(arena, out).ptr;
    return *problem ? NULL : command;
}

static void read_jumps(Arena *arena, Str list, SshHostConfig *host)
{
    for (Str hop; str_next(&list, ',', &hop);) {
        if (str_starts_with(hop, STR("ssh://")))
            hop = str_from(hop, strlen("ssh://"));
        ARENA_APPEND(arena, host->jumps, host->jump_count, str_copy(arena, hop).ptr);
    }
}

static void read_settings(const SshConfig *config, Str text, SshHostConfig *host)
{
    Arena *arena = config->arena;
    Tokens tokens = {config->home, "", host};
    for (Str line, name; str_next(&text, '\n', &line) && str_next(&line, ' ', &name);) {
        if (str_is(name, "hostname"))
            host->host_name = str_copy(arena, line).ptr;
        else if (str_is(name, "hostkeyalias"))
            host->host_key_alias = str_copy(arena, line).ptr;
        else if (str_is(name, "user"))
            tokens.user = str_copy(arena, line).ptr;
        else if (str_is(name, "port"))
            host->port = (int)g_ascii_strtoll(str_copy(arena, line).ptr, NULL, 10);
        else if (str_is(name, "proxyjump"))
            read_jumps(arena, line, host);
        else if (str_is(name, "proxycommand") && !str_is(line, "none"))
            host->proxy_command = str_copy(arena, line).ptr;
        else if (str_is(name, "proxyusefdpass"))
            host->proxy_passes_socket = str_is(line, "yes");
        else if (str_is(name, "identityfile") && !str_is(line, UNSET) && !str_is(line, "none"))
            ARENA_APPEND(arena, host->identity_files, host->identity_file_count,
                         str_copy(arena, line).ptr);
    }
    for (size_t i = 0; i < host->identity_file_count; i++)
        host->identity_files[i] = expand(arena, &tokens, host->identity_files[i]);
    host->user = *tokens.user ? tokens.user : NULL;
}

typedef struct {
    const char *host, *user;
    int port;
} Question;

static bool run_ssh(Arena *arena, const char *path, const Question *question, Str *settings,
                    CommError *error)
{
    const char *no_identity = "IdentityFile=" UNSET;
    const char *argv[16] = {"ssh", "-G", "-F", path, "-o", no_identity};
    size_t count = 6;
    if (question->user) {
        argv[count++] = "-l";
        argv[count++] = question->user;
    }
    if (question->port) {
        argv[count++] = "-p";
        argv[count++] = str_printf(arena, "%d", question->port).ptr;
    }
    argv[count++] = "--";
    argv[count] = question->host;

    ProcessResult result;
    Process process = {.argv = argv, .timeout_ms = SSH_TIMEOUT_MS};
    if (!process_capture(arena, &process, &result, error))
        return false;
    *settings = result.out;
    return result.exit_code == 0 ||
           comm_fail(error, COMM_LOCAL, "%.*s", STR_ARG(str_trim(result.err)));
}

/* ssh's default is the local user's name, and ours is not. To tell that from a User line with the
 * same name, ask again with a default of our own after the file. */
static bool user_is_default(Arena *arena, const SshConfig *config, const Question *question)
{
    char *wrapper = NULL;
    int file = g_file_open_tmp("hclrun-XXXXXX", &wrapper, NULL);
    if (file < 0)
        return false;
    Str text = str_printf(arena, "Include \"%s\"\nMatch final\nUser " UNSET "\n", config->path);
    Str settings = STR("");
    CommError error = {0};
    bool is_default = write(file, text.ptr, text.len) == (ssize_t)text.len &&
                      run_ssh(arena, wrapper, question, &settings, &error) &&
                      str_find(settings, STR("user " UNSET "\n")) != STR_NOT_FOUND;
    comm_error_clear(&error);
    close(file);
    unlink(wrapper);
    g_free(wrapper);
    return is_default;
}

static void ask_ssh(SshConfig *config, const Question *question, Answer *answer)
{
    Arena *scratch = arena_new();
    Str settings;
    CommError error = {0};
    SshHostConfig *host = &answer->config;
    if (run_ssh(scratch, config->path, question, &settings, &error)) {
        read_settings(config, settings, host);
        if (!question->user && g_strcmp0(host->user, local_user(scratch)) == 0 &&
            user_is_default(scratch, config, question))
            host->user = NULL;
    } else {
        answer->problem =
            str_printf(config->arena, "ssh -G cannot read %s: %s", config->path, error.text).ptr;
    }
    comm_error_clear(&error);
    arena_free(scratch);
}

const SshHostConfig *ssh_config_lookup(SshConfig *config, const char *host, const char *user,
                                       int port, const char **problem)
{
    if (user && !is_plain(user, USER_PUNCTUATION))
        user = NULL;
    /* ssh knows an IPv6 address only without brackets. */
    g_autofree char *bare = host[0] == '[' && g_str_has_suffix(host, "]")
                                ? g_strndup(host + 1, strlen(host) - 2)
                                : NULL;
    host = bare ? bare : host;
    char *text = g_strdup_printf("%d %s %s", port, user ? user : "", host);

    pthread_mutex_lock(&config->lock);
    Answer *answer = g_hash_table_lookup(config->answers, &(Str){text, strlen(text)});
    if (!answer) {
        Str *key = ARENA_NEW(config->arena, Str);
        *key = str_copy(config->arena, str_of(text));
        answer = ARENA_NEW(config->arena, Answer);
        answer->config.alias = answer->config.host_name = str_copy(config->arena, str_of(host)).ptr;
        if (config->path && is_plain(host, HOST_PUNCTUATION))
            ask_ssh(config, &(Question){host, user, port}, answer);
        g_hash_table_insert(config->answers, key, answer);
    }
    pthread_mutex_unlock(&config->lock);

    g_free(text);
    *problem = answer->problem;
    return answer->problem ? NULL : &answer->config;
}
