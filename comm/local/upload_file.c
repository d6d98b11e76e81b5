/* Reads the files of an upload_tree, and notices those that have changed since they were listed. */
#include "comm/local/upload_tree.h"

#include <errno.h>
#include <fcntl.h>
#include <openssl/evp.h>
#include <poll.h>
#include <time.h>
#include <unistd.h>

enum {
    PIECE_SIZE = 32000, /* fits one SSH packet */
    /* The longest step of file times: the kernel's tick, and FAT's two seconds. */
    FINE_TICK_MS = 20,
    COARSE_TICK_MS = 2000,
};

static bool has_stamp(const struct stat *status, const FileStamp *stamp)
{
    FileStamp now = file_stamp(status);
    return memcmp(&now, stamp, sizeof now) == 0;
}

static bool is_in_same_tick(const FileStamp *stamp)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME_COARSE, &now); /* the clock that stamps files */
    double age_ms = (double)(now.tv_sec - stamp->changed_seconds) * 1e3 +
                    (double)(now.tv_nsec - stamp->changed_nanoseconds) / 1e6;
    return age_ms > -FINE_TICK_MS && age_ms <= (stamp->changed_nanoseconds ? 0 : COARSE_TICK_MS);
}

/* File times move in ticks, so a write just after another may not show in them. Any write that
 * comes after this does. */
static void await_next_tick(const FileStamp *stamp)
{
    for (int waited_ms = 0; waited_ms <= COARSE_TICK_MS && is_in_same_tick(stamp); waited_ms++)
        g_usleep(1000);
}

int local_file_scan(const LocalEntry *file, TakeBytes *take, void *context, bool *is_as_listed)
{
    char buffer[PIECE_SIZE];
    struct stat status;
    int error = 0;

    *is_as_listed = false;
    await_next_tick(&file->stamp);
    int fd = open(file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return errno;
    for (ssize_t count; !error && (count = read(fd, buffer, sizeof buffer)) != 0;) {
        if (count < 0)
            error = errno == EINTR ? 0 : errno;
        else if (!take(context, (Str){buffer, (size_t)count}))
            error = ECANCELED;
    }
    *is_as_listed = fstat(fd, &status) == 0 && has_stamp(&status, &file->stamp);
    close(fd);
    return error;
}

/* OpenSSL's SHA-256 is several times as fast as GLib's, which pays for starting it. */
static EVP_MD_CTX *begin_sha256(void)
{
    EVP_MD_CTX *sum = EVP_MD_CTX_new();
    if (!sum || !EVP_DigestInit(sum, EVP_sha256()))
        g_error("OpenSSL has no SHA-256");
    return sum;
}

typedef struct {
    EVP_MD_CTX *sum;
    int cancel_fd;
} Hasher;

static bool hash_piece(void *context, Str bytes)
{
    const Hasher *hasher = context;
    EVP_DigestUpdate(hasher->sum, bytes.ptr, bytes.len);
    return hasher->cancel_fd < 0 || poll(&(struct pollfd){hasher->cancel_fd, POLLIN}, 1, 0) <= 0;
}

int local_file_hash(LocalEntry *file, int cancel_fd, bool *is_as_listed)
{
    Hasher hasher = {begin_sha256(), cancel_fd};
    int error = local_file_scan(file, hash_piece, &hasher, is_as_listed);

    EVP_DigestFinal(hasher.sum, file->sha256, NULL);
    EVP_MD_CTX_free(hasher.sum);
    g_atomic_int_set(&file->is_hashed, !error && *is_as_listed);
    return error;
}

/* A copy is hashed, since another thread may be hashing the file too. */
bool local_file_has_hash(const LocalEntry *file, const uint8_t *sha256)
{
    LocalEntry copy = {.path = file->path, .stamp = file->stamp};
    bool is_as_listed;

    if (!g_atomic_int_get(&file->is_hashed)) {
        local_file_hash(&copy, -1, &is_as_listed);
        file = &copy;
    }
    return g_atomic_int_get(&file->is_hashed) &&
           memcmp(file->sha256, sha256, sizeof file->sha256) == 0;
}

typedef struct {
    TakeBytes *take;
    void *context;
    uint64_t left;
    bool has_grown;
    EVP_MD_CTX *sum; /* NULL if the file's stamp can vouch for it */
} Sender;

static bool send_piece(void *context, Str bytes)
{
    Sender *sender = context;

    sender->has_grown = bytes.len > sender->left;
    if (sender->has_grown)
        return false;
    sender->left -= bytes.len;
    if (sender->sum)
        EVP_DigestUpdate(sender->sum, bytes.ptr, bytes.len);
    return sender->take(sender->context, bytes);
}

static bool has_same_hash(const LocalEntry *file, EVP_MD_CTX *sum)
{
    uint8_t sent[sizeof file->sha256];
    return sum && g_atomic_int_get(&file->is_hashed) && EVP_DigestFinal(sum, sent, NULL) &&
           memcmp(sent, file->sha256, sizeof sent) == 0;
}

static bool pass_content(Str content, TakeBytes *take, void *context)
{
    for (size_t start = 0; start < content.len; start += PIECE_SIZE) {
        if (!take(context, str_slice(content, start, MIN(start + PIECE_SIZE, content.len))))
            return false;
    }
    return true;
}

bool local_file_read(const LocalEntry *file, TakeBytes *take, void *context, CommError *error)
{
    Sender sender = {.take = take, .context = context, .left = file->size};
    struct stat status;
    bool is_as_listed;

    if (!file->path)
        return pass_content(file->content, take, context);
    /* A file that was touched, or written anew, may have the same bytes. */
    if (stat(file->path, &status) == 0 && !has_stamp(&status, &file->stamp))
        sender.sum = begin_sha256();

    int cause = local_file_scan(file, send_piece, &sender, &is_as_listed);
    bool ok = !cause && !sender.left && (is_as_listed || has_same_hash(file, sender.sum));
    EVP_MD_CTX_free(sender.sum);
    if (ok || (cause == ECANCELED && !sender.has_grown))
        return ok;
    if (cause && !sender.has_grown) {
        errno = cause;
        return comm_fail_errno(error, "cannot read %s", file->path);
    }
    if (is_as_listed)
        return comm_fail(error, COMM_LOCAL,
                         "%s is not of the size that it states, like the files in /proc and /sys\n"
                         "Send it with content = file(...), or copy it to an ordinary file first.",
                         file->path);
    return comm_fail(error, COMM_LOCAL,
                     "%s changed while the step was running, so it was not put in place",
                     file->path);
}
