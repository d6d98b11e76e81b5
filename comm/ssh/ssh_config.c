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
    const char *path;   /* NULL if there is no such file */
    Str account_folder; /* the .ssh/ in the account's home; set if there is a `path` */
    SshHostConfig defaults;
    const int *cancel_fd;
    GHashTable *answers;
};

/* Its name and home are empty if the system does not know the user. */
static struct passwd local_user(Arena *arena)
{
    enum {
        ENTRY_SIZE = 16384
    };
    struct passwd entry;
    struct passwd *found = NULL;
    getpwuid_r(getuid(), &entry, arena_alloc(arena, ENTRY_SIZE, 1), ENTRY_SIZE, &found);
    return found ? entry : (struct passwd){.pw_name = (char *)"", .pw_dir = (char *)""};
}

typedef struct {
    const char **paths;
    size_t count;
} Paths;

/* Like ssh, it passes over a file of the system's that this user may not read. */
static void add_system_known_hosts(Arena *arena, Paths *files, const char *path)
{
    if (access(path, R_OK) == 0)
        ARENA_APPEND(arena, files->paths, files->count, path);
}

static const char **default_known_hosts(Arena *arena, const char *home)
{
    Paths files = {0};

    if (home) {
        ARENA_APPEND(arena, files.paths, files.count,
                     str_printf(arena, "%s/.ssh/known_hosts", home).ptr);
        ARENA_APPEND(arena, files.paths, files.count,
                     str_printf(arena, "%s/.ssh/known_hosts2", home).ptr);
    }
    add_system_known_hosts(arena, &files, "/etc/ssh/ssh_known_hosts");
    add_system_known_hosts(arena, &files, "/etc/ssh/ssh_known_hosts2");
    ARENA_APPEND(arena, files.paths, files.count, NULL);
    return files.paths;
}

SshConfig *ssh_config_new(const char *home, const int *cancel_fd)
{
    SshConfig *config = g_new0(SshConfig, 1);
    pthread_mutex_init(&config->lock, NULL);
    config->arena = arena_new();
    config->cancel_fd = cancel_fd;
    config->answers = str_table_new(config->arena);
    if (home && *home) {
        config->home = str_copy(config->arena, str_of(home)).ptr;
        const char *path = str_printf(config->arena, "%s/.ssh/config", home).ptr;
        config->path = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? path : NULL;
    }
    if (config->path)
        config->account_folder =
            str_printf(config->arena, "%s/.ssh/", local_user(config->arena).pw_dir);
    config->defaults.known_hosts = default_known_hosts(config->arena, config->home);
    return config;
}

const SshHostConfig *ssh_config_defaults(const SshConfig *config)
{
    return &config->defaults;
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
        return local_user(arena).pw_name;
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
const char *ssh_config_expand_route(Arena *arena, const SshHostConfig *host, const char *user,
                                    const char *route, const char **problem)
{
    Tokens tokens = {.user = user, .host = host};
    GString *out = g_string_new(NULL);

    *problem = NULL;
    for (const char *c = route; !*problem && *c; c++) {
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
    const char *expanded = str_take(arena, out).ptr;
    return *problem ? NULL : expanded;
}

static void read_jumps(Arena *arena, Str list, SshHostConfig *host)
{
    for (Str hop; str_next(&list, ',', &hop);) {
        if (str_starts_with(hop, STR("ssh://")))
            hop = str_from(hop, strlen("ssh://"));
        ARENA_APPEND(arena, host->jumps, host->jump_count, str_copy(arena, hop).ptr);
    }
}

/* ssh has put the account's home in place of ~, but the ~/.ssh that is read here is $HOME's. */
static const char *in_our_ssh_folder(const SshConfig *config, const char *path)
{
    Str theirs = config->account_folder;

    if (!g_str_has_prefix(path, theirs.ptr))
        return path;
    return str_printf(config->arena, "%s/.ssh/%s", config->home, path + theirs.len).ptr;
}

/* ssh -G joins paths with spaces, and does not quote those that hold one. So the next path is the
 * longest run of words that names a file, or else one word. */
static const char *next_path(const SshConfig *config, Str *rest)
{
    for (size_t end = rest->len;; end--) {
        if (end < rest->len && rest->ptr[end] != ' ')
            continue;
        Str words = str_slice(*rest, 0, end);
        const char *path = str_copy(config->arena, words).ptr;
        if (g_str_has_prefix(path, "~/"))
            path = str_printf(config->arena, "%s%s", config->home, path + 1).ptr;
        path = in_our_ssh_folder(config, path);
        if (str_find(words, STR(" ")) == STR_NOT_FOUND || access(path, F_OK) == 0) {
            *rest = str_from(*rest, MIN(end + 1, rest->len));
            return path;
        }
    }
}

static const char **read_known_hosts(const SshConfig *config, Str user_files, Str system_files)
{
    Paths files = {0};

    while (user_files.len && !str_is(user_files, "none")) {
        const char *path = next_path(config, &user_files);
        ARENA_APPEND(config->arena, files.paths, files.count, path);
    }
    while (system_files.len && !str_is(system_files, "none"))
        add_system_known_hosts(config->arena, &files, next_path(config, &system_files));
    ARENA_APPEND(config->arena, files.paths, files.count, NULL);
    return files.paths;
}

/* Takes the next line for the setting `name` off `*settings`, and gives its value. */
static bool next_setting(Str *settings, const char *name, Str *value)
{
    for (Str word; str_next(settings, '\n', value);)
        if (str_next(value, ' ', &word) && str_is(word, name))
            return true;
    return false;
}

/* Empty if it is not set. */
static Str setting(Str settings, const char *name)
{
    Str value;
    return next_setting(&settings, name, &value) ? value : STR("");
}

static const char *setting_text(Arena *arena, Str settings, const char *name)
{
    Str value = setting(settings, name);
    return value.len ? str_copy(arena, value).ptr : NULL;
}

static const char **read_paths(Arena *arena, const Tokens *tokens, Str settings, const char *name,
                               size_t *count)
{
    const char **paths = NULL;

    for (Str value; next_setting(&settings, name, &value);)
        if (!str_is(value, UNSET) && !str_is(value, "none"))
            ARENA_APPEND(arena, paths, *count, expand(arena, tokens, str_copy(arena, value).ptr));
    return paths;
}

static void read_credentials(const SshConfig *config, Str settings, SshHostConfig *host)
{
    Arena *arena = config->arena;
    Tokens tokens = {.home = config->home, .user = host->user ? host->user : "", .host = host};
    const char *agent = setting_text(arena, settings, "identityagent");

    host->identity_files =
        read_paths(arena, &tokens, settings, "identityfile", &host->identity_file_count);
    host->certificate_files =
        read_paths(arena, &tokens, settings, "certificatefile", &host->certificate_file_count);
    host->identities_only = str_is(setting(settings, "identitiesonly"), "yes");
    host->identity_agent = agent ? in_our_ssh_folder(config, agent) : NULL;
}

static void read_settings(const SshConfig *config, Str settings, SshHostConfig *host)
{
    Arena *arena = config->arena;
    const char *host_name = setting_text(arena, settings, "hostname");
    const char *port = setting_text(arena, settings, "port");
    Str checking = setting(settings, "stricthostkeychecking");

    host->host_name = host_name ? host_name : host->alias;
    host->user = setting_text(arena, settings, "user");
    host->port = port ? (int)g_ascii_strtoll(port, NULL, 10) : 0;
    host->host_key_alias = setting_text(arena, settings, "hostkeyalias");
    host->known_hosts = read_known_hosts(config, setting(settings, "userknownhostsfile"),
                                         setting(settings, "globalknownhostsfile"));
    host->strict_checking = str_is(checking, "true")    ? SSH_CHECKING_YES
                            : str_is(checking, "false") ? SSH_CHECKING_NO
                                                        : SSH_CHECKING_DEFAULT;
    read_credentials(config, settings, host);
    read_jumps(arena, setting(settings, "proxyjump"), host);
    if (!str_is(setting(settings, "proxycommand"), "none"))
        host->proxy_command = setting_text(arena, settings, "proxycommand");
    host->proxy_passes_socket = str_is(setting(settings, "proxyusefdpass"), "yes");
}

typedef struct {
    const char *host, *user;
    int port;
} Question;

static bool run_ssh(Arena *arena, const SshConfig *config, const char *path,
                    const Question *question, Str *settings, CommError *error)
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
    Process process = {.argv = argv, .timeout_ms = SSH_TIMEOUT_MS, .cancel_fd = config->cancel_fd};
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
                      run_ssh(arena, config, wrapper, question, &settings, &error) &&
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
    if (run_ssh(scratch, config, config->path, question, &settings, &error)) {
        read_settings(config, settings, host);
        if (!question->user && g_strcmp0(host->user, local_user(scratch).pw_name) == 0 &&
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
        answer->config = config->defaults;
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
