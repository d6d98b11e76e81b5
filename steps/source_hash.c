#include "steps/source_hash.h"

#include "comm/local/upload_tree.h"
#include "plan/plan_file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <openssl/evp.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    READ_SIZE = 256 << 10,
    /* Up to here, reading costs the main thread about a millisecond. */
    INLINE_BYTES = 1 << 20,
    /* File times move in ticks, so a second write just after the first may not show in them. */
    FINE_TICK_US = 20000,
    COARSE_TICK_US = 2000000,
};

typedef struct {
    const char *path;
    Str name; /* within the tree */
    mode_t mode;
} Member;

typedef struct {
    void (*ready)(void *context);
    void *context;
} Waiter;

typedef struct {
    SourceTree tree; /* the main thread's */
    Arena *arena;    /* holds the rest until the tree is hashed */
    const char *const *omitted;
    Member *members;
    size_t member_count;
    uint64_t bytes;
    GChecksum *stamp; /* of all that stat says, which changes when the tree does */
    bool just_written;
    SourceTree result; /* the reading thread's */
    Waiter *waiters;
    size_t waiter_count;
} Listing;

struct SourceHashes {
    Arena *arena;
    const char *const *omitted;
    GHashTable *by_path;  /* -> SourceTree */
    GHashTable *by_stamp; /* -> SourceTree */
};

SourceHashes *source_hash_new(Arena *arena, const char *const *omitted)
{
    SourceHashes *sources = ARENA_NEW(arena, SourceHashes);
    *sources = (SourceHashes){arena, omitted, str_table_new(arena), str_table_new(arena)};
    return sources;
}

static void add_member(Listing *listing, const char *path, Str name, const struct stat *status)
{
    Member member = {path, name, status->st_mode};
    ARENA_APPEND(listing->arena, listing->members, listing->member_count, member);
    listing->bytes += (uint64_t)status->st_size;

    const struct timespec *changed = &status->st_ctim;
    const int64_t facts[] = {(int64_t)status->st_dev, (int64_t)status->st_ino, status->st_mode,
                             status->st_size,         changed->tv_sec,         changed->tv_nsec};
    g_checksum_update(listing->stamp, (const guchar *)facts, sizeof facts);
    g_checksum_update(listing->stamp, (const guchar *)name.ptr, (gssize)name.len + 1);

    int64_t age = g_get_real_time() - changed->tv_sec * G_USEC_PER_SEC - changed->tv_nsec / 1000;
    listing->just_written |= llabs(age) < (changed->tv_nsec ? FINE_TICK_US : COARSE_TICK_US);
}

static int compare_entries(const struct dirent **a, const struct dirent **b)
{
    return strcmp((*a)->d_name, (*b)->d_name);
}

static int is_child(const struct dirent *entry)
{
    return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

/* Like the others here that return an int, it gives errno or 0. */
static int list_folder(Listing *listing, Member folder)
{
    struct dirent **entries = NULL;
    int count = scandir(folder.path, &entries, is_child, compare_entries);
    int error = count < 0 ? errno : 0;

    for (int i = 0; i < count; i++) {
        if (local_is_omitted(listing->omitted, folder.path, entries[i]->d_name))
            continue;
        Str path = str_printf(listing->arena, "%s/%s", folder.path, entries[i]->d_name);
        struct stat status;
        if (lstat(path.ptr, &status) == 0)
            add_member(listing, path.ptr, str_from(path, strlen(listing->members[0].path)),
                       &status);
        else
            error = errno;
    }
    for (int i = 0; i < count; i++)
        free(entries[i]);
    free(entries);
    return error;
}

static int list_tree(Listing *listing, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return errno;
    if (!S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode))
        return ENODEV;
    listing->tree.is_folder = S_ISDIR(status.st_mode);
    add_member(listing, str_copy(listing->arena, str_of(path)).ptr, STR(""), &status);

    int error = 0;
    for (size_t i = 0; i < listing->member_count && !error; i++) {
        if (S_ISDIR(listing->members[i].mode))
            error = list_folder(listing, listing->members[i]);
    }
    return error;
}

static int hash_file(EVP_MD_CTX *sum, const char *path, char *buffer, int cancel_fd)
{
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return errno;

    int error = 0;
    uint64_t size = 0;
    for (ssize_t count; !error && (count = read(file, buffer, READ_SIZE)) != 0;) {
        if (count < 0) {
            error = errno == EINTR ? 0 : errno;
            continue;
        }
        EVP_DigestUpdate(sum, buffer, (size_t)count);
        size += (uint64_t)count;
        if (cancel_fd >= 0 && poll(&(struct pollfd){cancel_fd, POLLIN}, 1, 0) > 0)
            error = ECANCELED;
    }
    close(file);
    size = GUINT64_TO_BE(size);
    EVP_DigestUpdate(sum, &size, sizeof size);
    return error;
}

static int hash_member(EVP_MD_CTX *sum, const Member *member, char *buffer, int cancel_fd)
{
    if (member->name.len && S_ISREG(member->mode) && file_starts_with(member->path, PLAN_MAGIC))
        return 0;

    bool is_link = S_ISLNK(member->mode);
    int length = snprintf(buffer, READ_SIZE, "%c%04o %s", S_ISDIR(member->mode) ? 'd' : '-',
                          is_link ? 0 : (unsigned)member->mode & 07777, member->name.ptr);
    EVP_DigestUpdate(sum, buffer, (size_t)length + 1);
    if (S_ISREG(member->mode))
        return hash_file(sum, member->path, buffer, cancel_fd);
    if (!is_link)
        return 0;

    ssize_t count = readlink(member->path, buffer, PATH_MAX);
    if (count < 0)
        return errno;
    buffer[count] = '\0';
    EVP_DigestUpdate(sum, buffer, (size_t)count + 1);
    return 0;
}

/* OpenSSL's SHA-256 is several times as fast as GLib's, which pays for starting it. */
static void hash_tree(void *data, int cancel_fd)
{
    Listing *listing = data;
    char *buffer = g_malloc(READ_SIZE);
    EVP_MD_CTX *sum = EVP_MD_CTX_new();
    int error = sum && EVP_DigestInit(sum, EVP_sha256()) ? 0 : ENOMEM;

    for (size_t i = 0; i < listing->member_count && !error; i++)
        error = hash_member(sum, &listing->members[i], buffer, cancel_fd);
    if (!error)
        EVP_DigestFinal(sum, listing->result.hash.bytes, NULL);
    listing->result.error = error;
    EVP_MD_CTX_free(sum);
    g_free(buffer);
}

static void publish(void *data)
{
    Listing *listing = data;
    listing->tree.error = listing->result.error;
    listing->tree.hash = listing->result.hash;
    listing->tree.pending = false;
    for (size_t i = 0; i < listing->waiter_count; i++)
        listing->waiters[i].ready(listing->waiters[i].context);
    arena_free(listing->arena);
}

static void remember(SourceHashes *sources, GHashTable *table, Str key, const SourceTree *tree)
{
    key = str_copy(sources->arena, key);
    g_hash_table_insert(table, arena_copy(sources->arena, &key, sizeof key), (gpointer)tree);
}

const SourceTree *source_hash_refresh(SourceHashes *sources, const char *path, Runner *runner)
{
    g_autoptr(GChecksum) stamp = g_checksum_new(G_CHECKSUM_SHA256);
    Listing found = {.arena = arena_new(), .omitted = sources->omitted, .stamp = stamp};
    found.result.error = list_tree(&found, path);

    Str key = str_of(g_checksum_get_string(stamp));
    const SourceTree *known = g_hash_table_lookup(sources->by_stamp, &key);
    if (known && !found.result.error && !known->error && (runner || !known->pending)) {
        arena_free(found.arena);
        return known;
    }

    Listing *listing = arena_copy(sources->arena, &found, sizeof found);
    if (!found.result.error && !found.just_written)
        remember(sources, sources->by_stamp, key, &listing->tree);
    if (!found.result.error && runner && found.bytes > INLINE_BYTES) {
        listing->tree.pending = true;
        runner_call(runner, hash_tree, publish, listing);
        return &listing->tree;
    }
    if (!found.result.error)
        hash_tree(listing, -1);
    publish(listing);
    return &listing->tree;
}

const SourceTree *source_hash_cached(SourceHashes *sources, const char *path)
{
    Str key = str_of(path);
    const SourceTree *tree = g_hash_table_lookup(sources->by_path, &key);
    if (!tree) {
        tree = source_hash_refresh(sources, path, NULL);
        remember(sources, sources->by_path, key, tree);
    }
    return tree;
}

void source_hash_await(const SourceTree *tree, void (*ready)(void *context), void *context)
{
    Listing *listing = (Listing *)tree;
    ARENA_APPEND(listing->arena, listing->waiters, listing->waiter_count,
                 ((Waiter){ready, context}));
}
