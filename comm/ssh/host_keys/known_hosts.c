#include "comm/ssh/host_keys/known_hosts.h"

#include "base/source.h"
#include "base/unicode.h"
#include "comm/ssh/host_keys/known_hosts_file.h"
#include "comm/ssh/host_keys/revoked_keys.h"
#include "keys/certificate.h"

#include <errno.h>
#include <pthread.h>
#include <time.h>

enum {
    SSH_PORT = 22
};

/* Stands for the path of a key that no file has. */
static const char command_output[] = "the output of KnownHostsCommand";

struct KnownHosts {
    pthread_mutex_t lock;
    Arena *arena;
    GHashTable *files;    /* path to KnownHostsFile */
    GHashTable *searches; /* a file and a name, to Search */
};

/* In order of authority. */
enum {
    FROM_HOST_KEY,
    FROM_PROJECT,
    FROM_SSH,
    FROM_BARE_NAME, /* any file's lines for the host without its port, which can only say yes */
    SOURCE_COUNT,
};

typedef struct {
    KnownKey *keys;
    size_t count;
} Matches;

/* Each hashed name costs an HMAC to compare, so a file is searched for a host only once. */
typedef struct {
    Str question;
    Matches matches;
    size_t searched; /* the file may have grown since */
} Search;

/* All that is known of one host. The lock is held while it lives. */
typedef struct {
    KnownHosts *hosts;
    Arena *arena;
    const Hop *hop;
    Str name;
    KnownHostsFile printed;
    Matches from[SOURCE_COUNT];
    const Certificate *certificate; /* the server's, or NULL */
    PublicKey offered;              /* the same, as a key */
    CommError error;
} Lookup;

KnownHosts *known_hosts_new(void)
{
    KnownHosts *hosts = g_new0(KnownHosts, 1);
    pthread_mutex_init(&hosts->lock, NULL);
    hosts->arena = arena_new();
    hosts->files = g_hash_table_new(g_str_hash, g_str_equal);
    hosts->searches = str_table_new(hosts->arena);
    return hosts;
}

void known_hosts_free(KnownHosts *hosts)
{
    if (!hosts)
        return;
    g_hash_table_destroy(hosts->files);
    arena_free(hosts->arena);
    pthread_mutex_destroy(&hosts->lock);
    g_free(hosts);
}

/* A file that cannot be read is an error, since it may hold the key that would refuse a host. */
static KnownHostsFile *open_file(Lookup *lookup, const char *path)
{
    KnownHosts *hosts = lookup->hosts;
    KnownHostsFile *file = g_hash_table_lookup(hosts->files, path);
    if (file)
        return file;

    Str text = STR("");
    /* ENODEV: people link the file to /dev/null so that ssh remembers nothing. */
    if (!file_read(hosts->arena, path, &text) && errno != ENOENT && errno != ENOTDIR &&
        errno != ENODEV) {
        comm_fail(&lookup->error, COMM_HOST_KEY, "cannot read %s: %s", path, file_error(errno));
        return NULL;
    }
    if (unicode_is_utf16(text)) {
        comm_fail(&lookup->error, COMM_HOST_KEY, "%s is saved as UTF-16\nSave it as UTF-8.", path);
        return NULL;
    }
    file = ARENA_NEW(hosts->arena, KnownHostsFile);
    file->path = str_copy(hosts->arena, str_of(path)).ptr;
    known_hosts_parse(hosts->arena, file, text);
    g_hash_table_insert(hosts->files, (char *)file->path, file);
    return file;
}

/* Adds to `matches`. */
static void search_file(Lookup *lookup, const char *path, Str name, Matches *matches)
{
    const KnownHostsFile *file = path && *path ? open_file(lookup, path) : NULL;
    if (!file)
        return;

    Arena *arena = lookup->hosts->arena;
    Str question = str_printf(lookup->arena, "%p %s", (const void *)file, name.ptr);
    Search *search = g_hash_table_lookup(lookup->hosts->searches, &question);
    if (!search) {
        search = ARENA_NEW(arena, Search);
        search->question = str_copy(arena, question);
        g_hash_table_insert(lookup->hosts->searches, &search->question, search);
    }
    for (; search->searched < file->count; search->searched++) {
        const KnownKey *known = &file->keys[search->searched];
        if (known_key_matches(lookup->arena, known, name))
            ARENA_APPEND(arena, search->matches.keys, search->matches.count, *known);
    }
    for (size_t i = 0; i < search->matches.count; i++)
        ARENA_APPEND(lookup->arena, matches->keys, matches->count, search->matches.keys[i]);
}

static void search_files(Lookup *lookup, Str name, Matches *project, Matches *ssh)
{
    search_file(lookup, lookup->hop->known_hosts, name, project);
    for (const char *const *path = lookup->hop->ssh_known_hosts; path && *path; path++)
        search_file(lookup, *path, name, ssh);
    for (size_t i = 0; i < lookup->printed.count; i++)
        if (known_key_matches(lookup->arena, &lookup->printed.keys[i], name))
            ARENA_APPEND(lookup->arena, ssh->keys, ssh->count, lookup->printed.keys[i]);
}

/* As in Terraform, `host_key` is the host's own key or its authority's, and does not say which. */
static void read_host_key(Lookup *lookup, Matches *matches)
{
    KnownKey known = {0};
    KeyError problem;
    Certificate certificate;
    if (!public_key_read(lookup->arena, str_of(lookup->hop->host_key), &known.key, &problem)) {
        comm_fail(&lookup->error, COMM_HOST_KEY, "host_key cannot be used: %s", problem.message);
        return;
    }
    if (certificate_read(lookup->arena, &known.key, &certificate, &problem))
        known.key = certificate.key;
    ARENA_APPEND(lookup->arena, matches->keys, matches->count, known);
    known.marker = MARKER_AUTHORITY;
    ARENA_APPEND(lookup->arena, matches->keys, matches->count, known);
}

static const char *listed_host(const Hop *hop)
{
    return hop->host_key_alias ? hop->host_key_alias : hop->host;
}

static bool is_listed_with_port(const Hop *hop)
{
    return !hop->host_key_alias && hop->port != SSH_PORT;
}

Str known_hosts_name(Arena *arena, const Hop *hop)
{
    g_autofree char *host = g_ascii_strdown(listed_host(hop), -1);

    return is_listed_with_port(hop) ? str_printf(arena, "[%s]:%d", host, hop->port)
                                    : str_copy(arena, str_of(host));
}

/* The first entry with that marker and, unless it is NULL, that key. */
static const KnownKey *find(const Matches *matches, Marker marker, const PublicKey *key)
{
    for (size_t i = 0; i < matches->count; i++) {
        const KnownKey *known = &matches->keys[i];
        if (known->marker == marker && (!key || public_key_equal(&known->key, key)))
            return known;
    }
    return NULL;
}

static bool lists_a_key(const Lookup *lookup)
{
    for (int i = 0; i < SOURCE_COUNT; i++)
        if (find(&lookup->from[i], MARKER_NONE, NULL))
            return true;
    return false;
}

static Lookup lookup_begin(KnownHosts *hosts, const Hop *hop, Str certificate)
{
    Arena *arena = arena_new();
    Lookup lookup = {.hosts = hosts, .arena = arena, .hop = hop};
    g_autofree char *host = g_ascii_strdown(listed_host(hop), -1);
    lookup.name = known_hosts_name(arena, hop);
    lookup.printed.path = command_output;
    known_hosts_parse(arena, &lookup.printed, hop->printed_keys);

    Certificate *read = ARENA_NEW(arena, Certificate);
    if (public_key_from_blob(arena, certificate, &lookup.offered, &(KeyError){0}) &&
        certificate_read(arena, &lookup.offered, read, &(KeyError){0}))
        lookup.certificate = read;

    pthread_mutex_lock(&hosts->lock);
    if (hop->host_key_check == HOST_KEY_OFF)
        return lookup;
    if (hop->host_key && *hop->host_key)
        read_host_key(&lookup, &lookup.from[FROM_HOST_KEY]);
    search_files(&lookup, lookup.name, &lookup.from[FROM_PROJECT], &lookup.from[FROM_SSH]);
    if (is_listed_with_port(hop) && !lists_a_key(&lookup))
        search_files(&lookup, str_of(host), &lookup.from[FROM_BARE_NAME],
                     &lookup.from[FROM_BARE_NAME]);
    return lookup;
}

static void lookup_end(Lookup *lookup)
{
    pthread_mutex_unlock(&lookup->hosts->lock);
    comm_error_clear(&lookup->error);
    arena_free(lookup->arena);
}

/* The entry for the authority that signed the server's certificate, or NULL. */
static const KnownKey *find_signer(const Lookup *lookup, const Matches *matches)
{
    const Certificate *certificate = lookup->certificate;
    return certificate ? find(matches, MARKER_AUTHORITY, &certificate->authority) : NULL;
}

bool known_hosts_wants_certificate(KnownHosts *hosts, const Hop *hop)
{
    Lookup lookup = lookup_begin(hosts, hop, STR(""));
    bool wanted = false;
    for (int i = 0; i < SOURCE_COUNT && !wanted; i++) {
        wanted = find(&lookup.from[i], MARKER_AUTHORITY, NULL) != NULL;
        if (find(&lookup.from[i], MARKER_NONE, NULL))
            break;
    }
    lookup_end(&lookup);
    return wanted;
}

/* Best first. RSA with SHA-1 and DSA are left out, as in OpenSSH. */
static const struct {
    const char *type, *algorithms;
} host_key_types[] = {
    {"ssh-ed25519", "ssh-ed25519"},
    {"ecdsa-sha2-nistp256", "ecdsa-sha2-nistp256"},
    {"ecdsa-sha2-nistp384", "ecdsa-sha2-nistp384"},
    {"ecdsa-sha2-nistp521", "ecdsa-sha2-nistp521"},
    {"ssh-rsa", "rsa-sha2-512,rsa-sha2-256"},
};

/* The first source that would trust a key of this type; SOURCE_COUNT if none. */
static int rank_of(const Lookup *lookup, const char *type)
{
    for (int rank = 0; rank < SOURCE_COUNT; rank++) {
        const Matches *matches = &lookup->from[rank];
        if (find_signer(lookup, matches) && str_is(lookup->certificate->key.type, type))
            return rank;
        for (size_t i = 0; i < matches->count; i++)
            if (matches->keys[i].marker == MARKER_NONE && str_is(matches->keys[i].key.type, type) &&
                !(rank == FROM_HOST_KEY && find_signer(lookup, matches)))
                return rank;
    }
    return SOURCE_COUNT;
}

const char *host_key_algorithms(const char *key)
{
    for (size_t i = 0; i < G_N_ELEMENTS(host_key_types); i++)
        if (str_is((Str){key, strcspn(key, " ")}, host_key_types[i].type))
            return host_key_types[i].algorithms;
    return NULL;
}

static bool has_machine_key_for(const Hop *hop, const char *algorithms)
{
    for (size_t i = 0; i < hop->machine_key_count; i++)
        if (host_key_algorithms(hop->machine_keys[i]) == algorithms)
            return true;
    return false;
}

const char *known_hosts_algorithms(KnownHosts *hosts, Arena *arena, const Hop *hop, Str certificate)
{
    Lookup lookup = lookup_begin(hosts, hop, certificate);
    GString *list = g_string_new(NULL);

    for (int place = 0; place < 2 * (SOURCE_COUNT + 1); place++) {
        for (size_t i = 0; i < G_N_ELEMENTS(host_key_types); i++) {
            const char *algorithms = host_key_types[i].algorithms;
            int rank = rank_of(&lookup, host_key_types[i].type);
            if (2 * rank + !has_machine_key_for(hop, algorithms) == place)
                g_string_append_printf(list, "%s%s", list->len ? "," : "", algorithms);
        }
    }
    lookup_end(&lookup);
    return str_take(arena, list).ptr;
}

static const char *describe(const Lookup *lookup, const PublicKey *key)
{
    Str fingerprint = public_key_fingerprint(lookup->arena, key);
    return str_printf(lookup->arena, "%s (%s)", fingerprint.ptr, key->type.ptr).ptr;
}

static const char *shell_word(const Lookup *lookup, const char *text)
{
    char *quoted = g_shell_quote(text);
    arena_defer(lookup->arena, g_free, quoted);
    return quoted;
}

static bool check_not_revoked(Lookup *lookup, const PublicKey *key, const char *role)
{
    for (int i = 0; i < SOURCE_COUNT; i++) {
        const KnownKey *known = find(&lookup->from[i], MARKER_REVOKED, key);
        if (known)
            return comm_fail(&lookup->error, COMM_HOST_KEY,
                             "the %s of %s is revoked\nLine %zu of %s revokes %s.", role,
                             lookup->name.ptr, known->line, known->path, describe(lookup, key));
    }
    const char *path = lookup->hop->revoked_keys;
    bool is_revoked = false;
    if (path && !revoked_keys_ask(lookup->arena, path, key, &is_revoked, &lookup->error))
        return false;
    return !is_revoked ||
           comm_fail(&lookup->error, COMM_HOST_KEY, "the %s of %s is revoked\n%s revokes %s.", role,
                     lookup->name.ptr, path, describe(lookup, key));
}

/* A clause, or NULL if the server's certificate vouches for `key`. */
static const char *certificate_problem(const Lookup *lookup, const PublicKey *key)
{
    if (!public_key_equal(&lookup->certificate->key, key))
        return "it is for another key than the one the server used";
    return certificate_check_host(lookup->arena, lookup->certificate, listed_host(lookup->hop),
                                  time(NULL));
}

static Trust judge_certificate(Lookup *lookup, const PublicKey *key)
{
    const char *problem = certificate_problem(lookup, key);

    if (!check_not_revoked(lookup, &lookup->certificate->authority, "certificate authority") ||
        !check_not_revoked(lookup, &lookup->offered, "host certificate"))
        return TRUST_NONE;
    if (!problem)
        return TRUST_BY_CERTIFICATE;
    comm_fail(&lookup->error, COMM_HOST_KEY,
              "the host certificate of %s is refused: %s\nThe server's key is %s.",
              lookup->name.ptr, problem, describe(lookup, key));
    return TRUST_NONE;
}

static bool refuse_changed(Lookup *lookup, const Matches *matches, const PublicKey *key)
{
    const KnownKey *known = find(matches, MARKER_NONE, NULL);
    for (size_t i = 0; i < matches->count; i++)
        if (matches->keys[i].marker == MARKER_NONE &&
            str_equal(matches->keys[i].key.type, key->type))
            known = &matches->keys[i];

    if (!known->path)
        return comm_fail(&lookup->error, COMM_HOST_KEY,
                         "the host key of %s does not match host_key\n"
                         "The server's key is %s.\nThe expected key is %s.",
                         lookup->name.ptr, describe(lookup, key), describe(lookup, &known->key));
    const char *remedy =
        known->path == command_output
            ? "change its key where that command finds it."
            : str_printf(lookup->arena, "forget its old key:\n  ssh-keygen -R %s -f %s",
                         shell_word(lookup, lookup->name.ptr), shell_word(lookup, known->path))
                  .ptr;
    return comm_fail(&lookup->error, COMM_HOST_KEY,
                     "the host key of %s has changed\nThe server's key is %s.\n"
                     "Line %zu of %s has %s.\n"
                     "Someone may be intercepting the connection. If the host was rebuilt, %s",
                     lookup->name.ptr, describe(lookup, key), known->line, known->path,
                     describe(lookup, &known->key), remedy);
}

static bool remember(Lookup *lookup, const PublicKey *key)
{
    const char *path = lookup->hop->known_hosts;
    if (!path || !*path)
        return true;
    /* These would make the line a pattern, a comment or two lines. */
    if (strpbrk(listed_host(lookup->hop), " \t\r\n,*?!#|@"))
        return comm_fail(&lookup->error, COMM_HOST_KEY, "%s cannot hold the host name \"%s\"", path,
                         listed_host(lookup->hop));

    Arena *arena = lookup->hosts->arena;
    Str line =
        str_printf(arena, "%s %s\n", lookup->name.ptr, public_key_text(lookup->arena, key).ptr);
    if (!known_hosts_append(path, line))
        return comm_fail(&lookup->error, COMM_HOST_KEY,
                         "cannot record the host key of %s in %s: %s", lookup->name.ptr, path,
                         strerror(errno));
    known_hosts_parse(arena, open_file(lookup, path), line);
    return true;
}

static bool accept_unknown(Lookup *lookup, const PublicKey *key)
{
    HostKeyCheck check = lookup->hop->host_key_check;

    if (check == HOST_KEY_SSH_LENIENT)
        return true;
    if (check == HOST_KEY_ACCEPT_NEW)
        return remember(lookup, key);
    return comm_fail(&lookup->error, COMM_HOST_KEY,
                     "the host key of %s is not known, and %s\n"
                     "The server's key is %s. If that is right, set host_key, or add this line "
                     "to hclrun.known_hosts:\n  %s %s",
                     lookup->name.ptr,
                     check == HOST_KEY_STRICT ? "host_key_check is \"strict\""
                                              : "ssh's configuration sets StrictHostKeyChecking",
                     describe(lookup, key), lookup->name.ptr,
                     public_key_text(lookup->arena, key).ptr);
}

/* As in OpenSSH, an authority does not bind a host that has no certificate from it. Nor does the
 * key of a bare name bind another port, which may lead to another machine. */
static Trust judge(Lookup *lookup, const PublicKey *key)
{
    if (!check_not_revoked(lookup, key, "host key"))
        return TRUST_NONE;

    for (int i = 0; i < SOURCE_COUNT; i++) {
        const Matches *matches = &lookup->from[i];
        if (find(matches, MARKER_NONE, key))
            return TRUST_KEY;
        if (find_signer(lookup, matches) &&
            !(i == FROM_BARE_NAME && certificate_problem(lookup, key)))
            return judge_certificate(lookup, key);
        if (i == FROM_BARE_NAME || !find(matches, MARKER_NONE, NULL))
            continue;
        if (i == FROM_SSH && lookup->hop->host_key_check == HOST_KEY_SSH_LENIENT)
            return TRUST_DESPITE_CHANGE;
        refuse_changed(lookup, matches, key);
        return TRUST_NONE;
    }
    return accept_unknown(lookup, key) ? TRUST_KEY : TRUST_NONE;
}

Trust known_hosts_check(KnownHosts *hosts, const Hop *hop, Str blob, Str certificate,
                        CommError *error)
{
    if (hop->host_key_check == HOST_KEY_OFF)
        return TRUST_KEY;

    Lookup lookup = lookup_begin(hosts, hop, certificate);
    PublicKey key;
    KeyError problem;
    if (!public_key_from_blob(lookup.arena, blob, &key, &problem))
        comm_fail(&lookup.error, COMM_HOST_KEY, "the host key of %s cannot be used: %s",
                  lookup.name.ptr, problem.message);
    Trust trust = lookup.error.kind == COMM_OK ? judge(&lookup, &key) : TRUST_NONE;
    if (trust == TRUST_NONE)
        comm_fail(error, COMM_HOST_KEY, "%s", lookup.error.text);
    lookup_end(&lookup);
    return trust;
}
