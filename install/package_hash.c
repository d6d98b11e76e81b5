#include "install/package_hash.h"

#include "base/atomic_file.h"
#include "base/base64.h"
#include "base/source.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <openssl/evp.h>
#include <openssl/sha.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    READ_SIZE = 64 << 10,
    /* A file's times come from a clock that ticks, so two writes this close may get the same. */
    TICK_MICROSECONDS = 20 * 1000,
    COARSE_TICK_MICROSECONDS = 2 * G_USEC_PER_SEC,
};

typedef struct {
    const char *name; /* within the package. It comes first, for cstring_order */
    struct stat info;
} PackageFile;

typedef struct {
    Arena *arena;
    const char *folder;
    PackageFile *files;
    size_t count;
} Listing;

static bool list_below(Listing *listing, const char *prefix);

/* As in Go, a link counts as the file that it leads to, and may not lead to a folder. */
static bool list_entry(Listing *listing, const char *name)
{
    const char *path = str_printf(listing->arena, "%s/%s", listing->folder, name).ptr;
    PackageFile file = {.name = name};
    if (lstat(path, &file.info) != 0)
        return false;
    if (S_ISDIR(file.info.st_mode))
        return list_below(listing, str_printf(listing->arena, "%s/", name).ptr);
    if (S_ISLNK(file.info.st_mode) && stat(path, &file.info) != 0)
        return false;
    if (!S_ISREG(file.info.st_mode) || strchr(name, '\n')) {
        errno = S_ISDIR(file.info.st_mode) ? EISDIR : EINVAL;
        return false;
    }
    ARENA_APPEND(listing->arena, listing->files, listing->count, file);
    return true;
}

static bool list_below(Listing *listing, const char *prefix)
{
    DIR *dir = opendir(str_printf(listing->arena, "%s/%s", listing->folder, prefix).ptr);
    bool ok = dir;
    for (const struct dirent *entry; ok && (entry = readdir(dir));) {
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            ok = list_entry(listing, str_printf(listing->arena, "%s%s", prefix, entry->d_name).ptr);
    }
    int error = errno;
    if (dir)
        closedir(dir);
    errno = error;
    return ok;
}

static bool list_package(Arena *arena, const char *folder, Listing *listing)
{
    *listing = (Listing){.arena = arena, .folder = folder};
    if (!list_below(listing, ""))
        return false;
    if (listing->count)
        qsort(listing->files, listing->count, sizeof *listing->files, cstring_order);
    return true;
}

/* Any write changes ctime, which no program can set back. */
static Str stamps_of(const Listing *listing)
{
    GString *out = g_string_new(NULL);
    for (size_t i = 0; i < listing->count; i++) {
        const struct stat *info = &listing->files[i].info;
        g_string_append_printf(out, "%ju %ju %jd %jd.%09ld %jd.%09ld %s\n", (uintmax_t)info->st_dev,
                               (uintmax_t)info->st_ino, (intmax_t)info->st_size,
                               (intmax_t)info->st_mtim.tv_sec, info->st_mtim.tv_nsec,
                               (intmax_t)info->st_ctim.tv_sec, info->st_ctim.tv_nsec,
                               listing->files[i].name);
    }
    return str_take(listing->arena, out);
}

/* Whether a write from now on is sure to change the stamps. Waits for that, if it is near. */
static bool await_settled_stamps(const Listing *listing)
{
    gint64 settled = 0;
    for (size_t i = 0; i < listing->count; i++) {
        struct timespec changed = listing->files[i].info.st_ctim;
        gint64 tick = changed.tv_nsec ? TICK_MICROSECONDS : COARSE_TICK_MICROSECONDS;
        settled = MAX(settled, changed.tv_sec * G_USEC_PER_SEC + changed.tv_nsec / 1000 + tick);
    }
    gint64 wait = settled - g_get_real_time();
    if (wait > 0 && wait <= TICK_MICROSECONDS)
        g_usleep((gulong)wait);
    return wait <= TICK_MICROSECONDS;
}

bool file_sha256(Arena *arena, const char *path, Str *hash)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    char buffer[READ_SIZE];
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    bool ok = context && EVP_DigestInit_ex(context, EVP_sha256(), NULL);
    for (ssize_t size; ok && (size = read(fd, buffer, READ_SIZE)) != 0;)
        ok = size < 0 ? errno == EINTR : EVP_DigestUpdate(context, buffer, (size_t)size);

    unsigned char *digest = arena_alloc(arena, 1, SHA256_DIGEST_LENGTH);
    ok = ok && EVP_DigestFinal_ex(context, digest, NULL);
    *hash = (Str){(char *)digest, SHA256_DIGEST_LENGTH};
    int error = errno;
    EVP_MD_CTX_free(context);
    close(fd);
    errno = error;
    return ok;
}

static bool compute(const Listing *listing, Str *hash)
{
    Arena *arena = listing->arena;
    g_autoptr(GString) lines = g_string_new(NULL);
    for (size_t i = 0; i < listing->count; i++) {
        const char *name = listing->files[i].name;
        if (!file_sha256(arena, str_printf(arena, "%s/%s", listing->folder, name).ptr, hash))
            return false;
        g_string_append_printf(lines, "%s  %s\n", hex_encode(arena, *hash).ptr, name);
    }
    unsigned char *digest = arena_alloc(arena, 1, SHA256_DIGEST_LENGTH);
    *hash = (Str){(char *)digest, SHA256_DIGEST_LENGTH};
    return SHA256((unsigned char *)lines->str, lines->len, digest);
}

/* A memo is a line with the hash in base64, and then the stamps. */
static bool recall(const Listing *listing, const char *memo, Str *hash)
{
    Str rest, line;
    return file_read(listing->arena, memo, &rest) && str_next(&rest, '\n', &line) &&
           listing->count && str_equal(rest, stamps_of(listing)) &&
           base64_decode(listing->arena, line, hash) && hash->len == SHA256_DIGEST_LENGTH;
}

/* A failure only costs time, as in a folder that cannot be written. */
static void remember(const Listing *listing, const char *memo, Str hash)
{
    static const AtomicOptions options = {.mode = {MODE_LESS_UMASK, 0644}, .keeps_nothing = true};
    Arena *arena = listing->arena;
    g_autofree char *parent = g_path_get_dirname(memo);
    Str content =
        str_printf(arena, "%s\n%s", base64_encode(arena, hash).ptr, stamps_of(listing).ptr);
    if (g_mkdir_with_parents(parent, 0777) == 0)
        atomic_file_write(memo, content, &options);
}

bool package_hash_recall(Arena *arena, const char *folder, const char *memo, Str *hash)
{
    Listing listing;
    return list_package(arena, folder, &listing) && recall(&listing, memo, hash);
}

bool package_hash(Arena *arena, const char *folder, const char *memo, Str *hash)
{
    Listing listing;
    if (!list_package(arena, folder, &listing))
        return false;
    if (recall(&listing, memo, hash))
        return true;
    bool is_settled = await_settled_stamps(&listing);
    if (!compute(&listing, hash))
        return false;
    if (is_settled)
        remember(&listing, memo, *hash);
    return true;
}

Str package_hash_checksum(Arena *arena, Str hash)
{
    return str_printf(arena, "h1:%s", base64_encode(arena, hash).ptr);
}
