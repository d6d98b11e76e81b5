#include "comm/ssh/config/ssh_config.h"

#include "base/source.h"
#include "comm/local/process.h"
#include "comm/ssh/config/system_config.h"
#include "comm/ssh/config/tokens.h"
#include "runner/thread.h"

#include <unistd.h>

enum {
    SSH_TIMEOUT_MS = 30000, /* a Match exec line may run anything */
    MAX_THREADS = 8,        /* or wait, so there may be more of them than processors */
};

/* Given as a key and as a user, it keeps ssh from filling in defaults of its own. */
#define UNSET "hclrun-unset"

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
    SystemConfig system;
    const char *local_name;
    Str account_folder; /* the .ssh/ in the account's home; set if either file applies */
    SshHostConfig defaults;
    const int *cancel_fd;
    GHashTable *answers;
    GQueue prefetches; /* of Answer */
    pthread_t threads[MAX_THREADS];
    size_t thread_count;
    bool is_closing;
};

typedef struct {
    const char **paths;
    size_t count;
} Paths;

static void add_known_hosts(Arena *arena, Paths *files, const char *path)
{
    for (size_t i = 0; i < files->count; i++)
        if (strcmp(files->paths[i], path) == 0)
            return;
    ARENA_APPEND(arena, files->paths, files->count, path);
}

/* Like ssh, it passes over a file of the system's that this user may not read. */
static void add_system_known_hosts(Arena *arena, Paths *files, const char *path)
{
    if (access(path, R_OK) == 0)
        add_known_hosts(arena, files, path);
}

static const char **default_known_hosts(Arena *arena, const char *home)
{
    Paths files = {0};

    if (home) {
        add_known_hosts(arena, &files, str_printf(arena, "%s/.ssh/known_hosts", home).ptr);
        add_known_hosts(arena, &files, str_printf(arena, "%s/.ssh/known_hosts2", home).ptr);
    }
    add_system_known_hosts(arena, &files, SYSTEM_SSH_FOLDER "/ssh_known_hosts");
    add_system_known_hosts(arena, &files, SYSTEM_SSH_FOLDER "/ssh_known_hosts2");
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
    config->system = system_config_read(config->arena);
    if (ssh_config_exists(config)) {
        struct passwd account = ssh_local_user(config->arena);
        config->home = config->home ? config->home : account.pw_dir;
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
    return config->path || config->system.pin_count;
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

static SshTokens tokens_of(const SshHostConfig *host, const char *home, const char *user)
{
    return (SshTokens){
        .home = home,
        .user = user,
        .alias = host->alias,
        .host_name = host->host_name,
        .host_key_alias = host->host_key_alias,
        .port = host->port,
    };
}

/* A token may stand inside any kind of quotes, so no quoting would make every name safe there. */
const char *ssh_config_expand_route(Arena *arena, const SshHostConfig *host, const char *user,
                                    const char *route, const char **problem)
{
    SshTokens tokens = tokens_of(host, NULL, user);
    GString *out = g_string_new(NULL);

    *problem = NULL;
    for (const char *c = route; !*problem && *c; c++) {
        if (*c != '%') {
            g_string_append_c(out, *c);
            continue;
        }
        const char *text = *++c && strchr("%hknpr", *c) ? ssh_token_text(arena, &tokens, *c) : NULL;
        if (!text)
            *problem = str_printf(arena, "%%%.1s is none of %%h, %%n, %%p, %%r and %%%%", c).ptr;
        else if (*c == 'r' ? !ssh_user_is_plain(text) : !ssh_host_is_plain(text))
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

/* `earlier` may be NULL. */
static const char **read_known_hosts(const SshConfig *config, const char **earlier, Str user_files,
                                     Str system_files)
{
    Paths files = {0};

    for (; earlier && *earlier; earlier++)
        add_known_hosts(config->arena, &files, *earlier);
    while (user_files.len && !str_is(user_files, "none"))
        add_known_hosts(config->arena, &files, next_path(config, &user_files));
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

/* ssh -G leaves ~, %x and ${NAME} in these paths as they are written. */
static const char **read_paths(Arena *arena, const SshTokens *tokens, Str settings,
                               const char *name, size_t *count)
{
    const char **paths = NULL;

    for (Str value; next_setting(&settings, name, &value);)
        if (!str_is(value, UNSET) && !str_is(value, "none"))
            ARENA_APPEND(arena, paths, *count,
                         ssh_tokens_expand(arena, tokens, str_copy(arena, value).ptr));
    return paths;
}

static void read_key_files(const SshConfig *config, Str settings, SshHostConfig *host)
{
    Arena *arena = config->arena;
    SshTokens tokens = tokens_of(host, config->home, host->user ? host->user : "");
    const char *agent = setting_text(arena, settings, "identityagent");

    host->identity_files =
        read_paths(arena, &tokens, settings, "identityfile", &host->identity_file_count);
    host->certificate_files =
        read_paths(arena, &tokens, settings, "certificatefile", &host->certificate_file_count);
    host->identities_only = str_is(setting(settings, "identitiesonly"), "yes");
    host->identity_agent = agent ? in_our_ssh_folder(config, agent) : NULL;
}

/* It adds to the files of known hosts that `host` has. */
static void read_pins(const SshConfig *config, Str settings, SshHostConfig *host)
{
    SshTokens tokens = tokens_of(host, config->home, host->user ? host->user : "");
    size_t count = 0;
    const char **revoked = read_paths(config->arena, &tokens, settings, "revokedhostkeys", &count);

    host->revoked_keys = count ? in_our_ssh_folder(config, revoked[0]) : NULL;
    host->known_hosts =
        read_known_hosts(config, host->known_hosts, setting(settings, "userknownhostsfile"),
                         setting(settings, "globalknownhostsfile"));
    host->known_hosts_command = setting_text(config->arena, settings, "knownhostscommand");
    if (str_is(setting(settings, "stricthostkeychecking"), "true"))
        host->strict_checking = SSH_CHECKING_YES;
}

static void read_settings(const SshConfig *config, Str settings, bool user_is_default,
                          SshHostConfig *host)
{
    Arena *arena = config->arena;
    const char *host_name = setting_text(arena, settings, "hostname");
    const char *port = setting_text(arena, settings, "port");

    host->host_name = host_name ? host_name : host->alias;
    host->user = user_is_default ? config->local_name : setting_text(arena, settings, "user");
    host->port = port ? (int)g_ascii_strtoll(port, NULL, 10) : 0;
    host->host_key_alias = setting_text(arena, settings, "hostkeyalias");
    host->known_hosts = NULL;
    read_pins(config, settings, host);
    if (str_is(setting(settings, "stricthostkeychecking"), "false"))
        host->strict_checking = SSH_CHECKING_NO;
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

/* Asks with `ending` after the lines of the user's file, if there is one. */
static bool run_ssh_with(Arena *arena, const SshConfig *config, const char *ending,
                         const Question *question, Str *settings, CommError *error)
{
    Str text = STR("");
    if (config->path && !file_read(arena, config->path, &text))
        return comm_fail_errno(error, "cannot read %s", config->path);
    g_autofree char *copy = NULL;
    int file = g_file_open_tmp("hclrun-XXXXXX", &copy, NULL);
    if (file < 0)
        return comm_fail(error, COMM_LOCAL, "no temporary file can be made");

    text = str_concat(arena, (Str[]){text, STR("\n"), str_of(ending)}, 3);
    bool ok = write(file, text.ptr, text.len) == (ssize_t)text.len
                  ? run_ssh(arena, config, copy, question, settings, error)
                  : comm_fail_errno(error, "cannot write %s", copy);
    close(file);
    unlink(copy);
    return ok;
}

/* For a question that can do without an answer. */
static bool try_ssh_with(Arena *arena, const SshConfig *config, const char *ending,
                         const Question *question, Str *settings)
{
    CommError ignored = {0};
    bool ok = run_ssh_with(arena, config, ending, question, settings, &ignored);
    comm_error_clear(&ignored);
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
        try_ssh_with(arena, config,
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
        try_ssh_with(arena, config, "Match final\nUser " UNSET "\n", question, &probe) &&
        says_unset(probe, "user");
    return reply;
}

/* With the lock, which it lets go of while ssh runs. The system's file gets a question of its own,
 * since only what it says of host keys is taken from it. */
static void find_answer(SshConfig *config, Answer *answer)
{
    Arena *scratch = arena_new();

    answer->stage = ANSWER_COMING;
    pthread_mutex_unlock(&config->lock);
    Reply reply = config->path ? ask_ssh(scratch, config, &answer->question) : (Reply){0};
    Str with_system = {0};
    bool asks_system = config->system.pin_count && reply.error.kind == COMM_OK;
    if (asks_system)
        run_ssh_with(scratch, config, config->system.text, &answer->question, &with_system,
                     &reply.error);
    pthread_mutex_lock(&config->lock);

    answer->problem = config->system.problem;
    if (reply.error.kind != COMM_OK) {
        answer->problem =
            str_printf(config->arena, "ssh -G cannot read %s: %s",
                       asks_system ? SYSTEM_SSH_CONFIG : config->path, reply.error.text)
                .ptr;
    }
    if (!answer->problem && config->path)
        read_settings(config, reply.settings, reply.user_is_default, &answer->config);
    if (!answer->problem && asks_system)
        read_pins(config, with_system, &answer->config);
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

/* With the lock. ssh puts names into the shell commands of Match exec lines, and older versions do
 * so unchecked. A name that is not plain is no host's or user's, so ssh is not asked about it. */
static Answer *answer_to(SshConfig *config, const char *host, const char *user, int port)
{
    Arena *arena = config->arena;
    if (user && !ssh_user_is_plain(user))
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
        .stage =
            ssh_config_exists(config) && ssh_host_is_plain(host) ? ANSWER_WANTED : ANSWER_GIVEN,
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
