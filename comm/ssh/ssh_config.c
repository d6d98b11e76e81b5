#include "comm/ssh/ssh_config.h"

#include "base/source.h"
#include "comm/local/process.h"
#include "runner/thread.h"

#include <pwd.h>
#include <unistd.h>

enum {
    SSH_PORT = 22,
    SSH_TIMEOUT_MS = 30000, /* a Match exec line may run anything */
    MAX_THREADS = 8,        /* or wait, so there may be more of them than processors */
};

/* Given as a key and as a user, it keeps ssh from filling in defaults of its own. */
#define UNSET "hclrun-unset"

/* Besides letters and digits, what a plain name may hold. None means anything to a shell. */
#define HOST_PUNCTUATION "-_.:%+/"
#define USER_PUNCTUATION "-_.@+"

typedef struct {
    const char *host, *user;
    int port;
} Question;

typedef struct {
    Question question;
    enum {
        ANSWER_WANTED,
        ANSWER_COMING,
        ANSWER_GIVEN,
    } stage;
    SshHostConfig config;
    const char *problem;
} Answer;

struct SshConfig {
    pthread_mutex_t lock; /* over `arena`, and all from `answers` on */
    pthread_cond_t changed;
    Arena *arena;
    const char *home;
    const char *path; /* NULL if there is no such file */
    const char *local_name;
    Str account_folder; /* the .ssh/ in the account's home; set if there is a `path` */
    SshHostConfig defaults;
    const int *cancel_fd;
    GHashTable *answers;
    GQueue prefetches; /* of Answer */
    pthread_t threads[MAX_THREADS];
    size_t thread_count;
    bool is_closing;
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
    condition_init(&config->changed);
    config->arena = arena_new();
    config->cancel_fd = cancel_fd;
    config->answers = str_table_new(config->arena);
    if (home && *home) {
        config->home = str_copy(config->arena, str_of(home)).ptr;
        const char *path = str_printf(config->arena, "%s/.ssh/config", home).ptr;
        config->path = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? path : NULL;
    }
    if (config->path) {
        struct passwd account = local_user(config->arena);
        config->local_name = account.pw_name;
        config->account_folder = str_printf(config->arena, "%s/.ssh/", account.pw_dir);
    }
    config->defaults.known_hosts = default_known_hosts(config->arena, config->home);
    return config;
}

const SshHostConfig *ssh_config_defaults(const SshConfig *config)
{
    return &config->defaults;
}

bool ssh_config_exists(const SshConfig *config)
{
    return config->path;
}

void ssh_config_free(SshConfig *config)
{
    if (!config)
        return;
    pthread_mutex_lock(&config->lock);
    config->is_closing = true;
    pthread_cond_broadcast(&config->changed);
    pthread_mutex_unlock(&config->lock);
    for (size_t i = 0; i < config->thread_count; i++)
        pthread_join(config->threads[i], NULL);
    g_queue_clear(&config->prefetches);
    arena_free(config->arena);
    pthread_cond_destroy(&config->changed);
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

static void read_key_files(const SshConfig *config, Str settings, SshHostConfig *host)
{
    Arena *arena = config->arena;
    Tokens tokens = {.home = config->home, .user = host->user ? host->user : "", .host = host};
    const char *agent = setting_text(arena, settings, "identityagent");

    host->identity_files =
        read_paths(arena, &tokens, settings, "identityfile", &host->identity_file_count);
    host->certificate_files =
        read_paths(arena, &tokens, settings, "certificatefile", &host->certificate_file_count);
    size_t count = 0;
    const char **revoked = read_paths(arena, &tokens, settings, "revokedhostkeys", &count);
    host->revoked_keys = count ? in_our_ssh_folder(config, revoked[0]) : NULL;
    host->identities_only = str_is(setting(settings, "identitiesonly"), "yes");
    host->identity_agent = agent ? in_our_ssh_folder(config, agent) : NULL;
}

static void read_settings(const SshConfig *config, Str settings, bool user_is_default,
                          SshHostConfig *host)
{
    Arena *arena = config->arena;
    const char *host_name = setting_text(arena, settings, "hostname");
    const char *port = setting_text(arena, settings, "port");
    Str checking = setting(settings, "stricthostkeychecking");

    host->host_name = host_name ? host_name : host->alias;
    host->user = user_is_default ? config->local_name : setting_text(arena, settings, "user");
    host->port = port ? (int)g_ascii_strtoll(port, NULL, 10) : 0;
    host->host_key_alias = setting_text(arena, settings, "hostkeyalias");
    host->known_hosts = read_known_hosts(config, setting(settings, "userknownhostsfile"),
                                         setting(settings, "globalknownhostsfile"));
    host->strict_checking = str_is(checking, "true")    ? SSH_CHECKING_YES
                            : str_is(checking, "false") ? SSH_CHECKING_NO
                                                        : SSH_CHECKING_DEFAULT;
    read_key_files(config, settings, host);
    read_jumps(arena, setting(settings, "proxyjump"), host);
    if (!str_is(setting(settings, "proxycommand"), "none"))
        host->proxy_command = setting_text(arena, settings, "proxycommand");
    host->proxy_passes_socket = str_is(setting(settings, "proxyusefdpass"), "yes");
    if (user_is_default) /* only the tokens in paths were to see it */
        host->user = NULL;
}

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

/* Asks with `ending` after the file's own lines. */
static bool run_ssh_with(Arena *arena, const SshConfig *config, const char *ending,
                         const Question *question, Str *settings)
{
    Str text;
    g_autofree char *copy = NULL;
    int file =
        file_read(arena, config->path, &text) ? g_file_open_tmp("hclrun-XXXXXX", &copy, NULL) : -1;
    if (file < 0)
        return false;
    text = str_concat(arena, (Str[]){text, STR("\n"), str_of(ending)}, 3);
    CommError error = {0};
    bool ok = write(file, text.ptr, text.len) == (ssize_t)text.len &&
              run_ssh(arena, config, copy, question, settings, &error);
    comm_error_clear(&error);
    close(file);
    unlink(copy);
    return ok;
}

typedef struct {
    Str settings;
    bool user_is_default;
    CommError error;
} Reply;

static bool says_unset(Str settings, const char *name)
{
    for (Str value; next_setting(&settings, name, &value);)
        if (str_find(value, STR(UNSET)) != STR_NOT_FOUND)
            return true;
    return false;
}

/* ssh's default is the local user's name, and ours is not. A default of our own, after the file,
 * tells that from a User line with the same name.
 *
 * One question is then enough, unless our default has changed the answer: through a %r, or since
 * the file has ssh read it a second time, which "Match canonical" shows. */
static Reply ask_ssh(Arena *arena, const SshConfig *config, const Question *question)
{
    Reply reply = {0};
    Str probe;
    if (!question->user &&
        run_ssh_with(arena, config,
                     "Match all\nUser " UNSET "\nMatch canonical\nSendEnv " UNSET "\n", question,
                     &reply.settings)) {
        reply.user_is_default = says_unset(reply.settings, "user");
        if (!reply.user_is_default || (!says_unset(reply.settings, "sendenv") &&
                                       !says_unset(reply.settings, "userknownhostsfile") &&
                                       !says_unset(reply.settings, "identityagent")))
            return reply;
    }
    reply.user_is_default =
        run_ssh(arena, config, config->path, question, &reply.settings, &reply.error) &&
        !question->user && str_is(setting(reply.settings, "user"), config->local_name) &&
        run_ssh_with(arena, config, "Match final\nUser " UNSET "\n", question, &probe) &&
        says_unset(probe, "user");
    return reply;
}

/* With the lock, which it lets go of while ssh runs. */
static void find_answer(SshConfig *config, Answer *answer)
{
    Arena *scratch = arena_new();

    answer->stage = ANSWER_COMING;
    pthread_mutex_unlock(&config->lock);
    Reply reply = ask_ssh(scratch, config, &answer->question);
    pthread_mutex_lock(&config->lock);
    if (reply.error.kind == COMM_OK) {
        read_settings(config, reply.settings, reply.user_is_default, &answer->config);
    } else {
        answer->problem =
            str_printf(config->arena, "ssh -G cannot read %s: %s", config->path, reply.error.text)
                .ptr;
    }
    answer->stage = ANSWER_GIVEN;
    pthread_cond_broadcast(&config->changed);
    comm_error_clear(&reply.error);
    arena_free(scratch);
}

static void *serve_prefetches(void *data)
{
    SshConfig *config = data;

    pthread_mutex_lock(&config->lock);
    while (!config->is_closing) {
        Answer *answer = g_queue_pop_head(&config->prefetches);
        if (!answer)
            condition_wait(&config->changed, &config->lock, NEVER);
        else if (answer->stage == ANSWER_WANTED)
            find_answer(config, answer);
    }
    pthread_mutex_unlock(&config->lock);
    return NULL;
}

/* With the lock. */
static Answer *answer_to(SshConfig *config, const char *host, const char *user, int port)
{
    Arena *arena = config->arena;
    if (user && !is_plain(user, USER_PUNCTUATION))
        user = NULL;
    /* ssh knows an IPv6 address only without brackets. */
    g_autofree char *bare = host[0] == '[' && g_str_has_suffix(host, "]")
                                ? g_strndup(host + 1, strlen(host) - 2)
                                : NULL;
    host = bare ? bare : host;
    g_autofree char *text = g_strdup_printf("%d %s %s", port, user ? user : "", host);
    Answer *answer = g_hash_table_lookup(config->answers, &(Str){text, strlen(text)});
    if (answer)
        return answer;

    Str key = str_copy(arena, str_of(text));
    answer = ARENA_NEW(arena, Answer);
    *answer = (Answer){
        .question = {.host = str_copy(arena, str_of(host)).ptr,
                     .user = user ? str_copy(arena, str_of(user)).ptr : NULL,
                     .port = port},
        .stage = config->path && is_plain(host, HOST_PUNCTUATION) ? ANSWER_WANTED : ANSWER_GIVEN,
        .config = config->defaults,
    };
    answer->config.alias = answer->config.host_name = answer->question.host;
    g_hash_table_insert(config->answers, arena_copy(arena, &key, sizeof key), answer);
    return answer;
}

void ssh_config_prefetch(SshConfig *config, const char *host, const char *user, int port)
{
    pthread_mutex_lock(&config->lock);
    Answer *answer = answer_to(config, host, user, port);
    if (answer->stage == ANSWER_WANTED) {
        g_queue_push_tail(&config->prefetches, answer);
        pthread_cond_broadcast(&config->changed);
        if (config->thread_count < MAX_THREADS &&
            thread_start(&config->threads[config->thread_count], serve_prefetches, config) == 0)
            config->thread_count++;
    }
    pthread_mutex_unlock(&config->lock);
}

const SshHostConfig *ssh_config_lookup(SshConfig *config, const char *host, const char *user,
                                       int port, const char **problem)
{
    pthread_mutex_lock(&config->lock);
    Answer *answer = answer_to(config, host, user, port);
    if (answer->stage == ANSWER_WANTED)
        find_answer(config, answer);
    while (answer->stage != ANSWER_GIVEN)
        condition_wait(&config->changed, &config->lock, NEVER);
    pthread_mutex_unlock(&config->lock);

    *problem = answer->problem;
    return answer->problem ? NULL : &answer->config;
}
