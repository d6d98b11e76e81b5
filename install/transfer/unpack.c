#include "install/transfer/unpack.h"

#include <archive.h>
#include <archive_entry.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <locale.h>
#include <stdio.h>
#include <unistd.h>

#ifdef __APPLE__
#define LIBARCHIVE "libarchive.13.dylib"
#else
#define LIBARCHIVE "libarchive.so.13"
#endif

enum {
    BLOCK_SIZE = 256 << 10
};

// clang-format off
#define LIBARCHIVE_FUNCTIONS(X) \
    X(archive_entry_hardlink) X(archive_entry_mode) X(archive_entry_pathname) \
    X(archive_entry_size) X(archive_entry_symlink) X(archive_error_string) X(archive_read_data) \
    X(archive_read_free) X(archive_read_new) X(archive_read_next_header) \
    X(archive_read_open_filename) X(archive_read_support_filter_bzip2) \
    X(archive_read_support_filter_gzip) X(archive_read_support_filter_xz) \
    X(archive_read_support_format_tar) X(archive_read_support_format_zip_seekable)
// clang-format on

typedef struct {
    const char *name;
    const char *target;
} Link;

typedef struct {
#define DECLARE(function) __typeof__(function) *(function);
    LIBARCHIVE_FUNCTIONS(DECLARE)
    Arena *arena;
    struct archive *reader;
    const char *folder;
    char *block;
    uint64_t size;
    Link *links; /* made last, so that nothing is written through one */
    size_t link_count;
} Unpacker;

static bool load_library(Unpacker *unpacker)
{
    void *library = dlopen(LIBARCHIVE, RTLD_NOW | RTLD_LOCAL);
    bool ok = library;
#define LOAD(function) ok = ok && (unpacker->function = dlsym(library, #function));
    LIBARCHIVE_FUNCTIONS(LOAD)
    return ok;
}

static const char *damaged(Unpacker *unpacker)
{
    const char *complaint = unpacker->archive_error_string(unpacker->reader);
    return str_printf(unpacker->arena, "The archive cannot be read: %s.",
                      complaint ? complaint : "it is damaged")
        .ptr;
}

static const char *refused(Unpacker *unpacker, const char *name, const char *reason)
{
    return str_printf(unpacker->arena, "The archive's entry \"%s\" %s.", name, reason).ptr;
}

static const char *unwritable(Unpacker *unpacker, const char *name)
{
    return str_printf(unpacker->arena, "Cannot unpack \"%s\": %s.", name, g_strerror(errno)).ptr;
}

static const char *too_large(Unpacker *unpacker)
{
    return str_printf(unpacker->arena, "The archive holds more than the limit of %" PRIu64 " GiB.",
                      MAX_UNPACKED_SIZE >> 30)
        .ptr;
}

/* Where a path leads, by its text alone. */
typedef struct {
    size_t ups;     /* the .. that it starts with */
    size_t depth;   /* the names that follow */
    bool is_simple; /* it is relative, and has no other .. */
} Route;

static Route route_of(const char *path)
{
    Route route = {.is_simple = path[0] != '/'};
    for (Str rest = str_of(path), part; str_next(&rest, '/', &part);) {
        if (str_is(part, "..")) {
            route.ups++;
            route.is_simple &= route.depth == 0;
        } else if (part.len && !str_is(part, ".")) {
            route.depth++;
        }
    }
    return route;
}

static bool stays_inside(const char *name)
{
    Route route = route_of(name);
    return route.is_simple && route.ups == 0;
}

static const char *path_of(Unpacker *unpacker, const char *name)
{
    return str_printf(unpacker->arena, "%s/%s", unpacker->folder, name).ptr;
}

static const char *write_file(Unpacker *unpacker, const char *name, mode_t mode)
{
    int fd = open(path_of(unpacker, name), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC,
                  mode & 0111 ? 0777 : 0666);
    FILE *file = fd < 0 ? NULL : fdopen(fd, "w");
    if (!file)
        return unwritable(unpacker, name);

    const char *problem = NULL;
    while (!problem) {
        la_ssize_t size =
            unpacker->archive_read_data(unpacker->reader, unpacker->block, BLOCK_SIZE);
        if (size == 0)
            break;
        if (size < 0)
            problem = damaged(unpacker);
        else if ((unpacker->size += (uint64_t)size) > MAX_UNPACKED_SIZE)
            problem = too_large(unpacker);
        else if (fwrite(unpacker->block, 1, (size_t)size, file) != (size_t)size)
            problem = unwritable(unpacker, name);
    }
    if (fclose(file) != 0 && !problem)
        problem = unwritable(unpacker, name);
    return problem;
}

/* A link may climb only at its start, through folders that are real. So wherever other links take
 * it after that, it stays inside. */
static const char *note_link(Unpacker *unpacker, const char *name, const char *target)
{
    if (!target)
        return damaged(unpacker);
    Route route = route_of(target);
    if (!route.is_simple || route.ups >= route_of(name).depth)
        return refused(unpacker, name, "is a link that may lead out of its folder");
    Link link = {str_copy(unpacker->arena, str_of(name)).ptr,
                 str_copy(unpacker->arena, str_of(target)).ptr};
    ARENA_APPEND(unpacker->arena, unpacker->links, unpacker->link_count, link);
    return NULL;
}

static const char *take_entry(Unpacker *unpacker, struct archive_entry *entry)
{
    const char *name = unpacker->archive_entry_pathname(entry);
    const char *twin = unpacker->archive_entry_hardlink(entry);
    mode_t mode = unpacker->archive_entry_mode(entry);
    if (!name)
        return damaged(unpacker);
    if (!stays_inside(name) || (twin && !stays_inside(twin)))
        return refused(unpacker, name, "leads out of its folder");
    if ((uint64_t)unpacker->archive_entry_size(entry) > MAX_UNPACKED_SIZE - unpacker->size)
        return too_large(unpacker);

    const char *path = path_of(unpacker, name);
    g_autofree char *parent = g_path_get_dirname(path);
    if (g_mkdir_with_parents(S_ISDIR(mode) ? path : parent, 0777) != 0)
        return unwritable(unpacker, name);
    if (twin)
        return link(path_of(unpacker, twin), path) == 0 ? NULL : unwritable(unpacker, name);
    if (S_ISLNK(mode))
        return note_link(unpacker, name, unpacker->archive_entry_symlink(entry));
    if (S_ISREG(mode))
        return write_file(unpacker, name, mode);
    return S_ISDIR(mode) ? NULL : refused(unpacker, name, "is no file, folder or link");
}

static const char *take_entries(Unpacker *unpacker)
{
    for (size_t count = 0;; count++) {
        struct archive_entry *entry;
        int result = unpacker->archive_read_next_header(unpacker->reader, &entry);
        if (result == ARCHIVE_EOF)
            break;
        if (result != ARCHIVE_OK && result != ARCHIVE_WARN)
            return damaged(unpacker);
        if (count == MAX_UNPACKED_ENTRIES)
            return "The archive has more than the limit of 100,000 entries.";
        const char *problem = take_entry(unpacker, entry);
        if (problem)
            return problem;
    }
    for (size_t i = 0; i < unpacker->link_count; i++) {
        const Link *link = &unpacker->links[i];
        if (symlink(link->target, path_of(unpacker, link->name)) != 0)
            return unwritable(unpacker, link->name);
    }
    return NULL;
}

static const char *read_archive(Unpacker *unpacker, const char *archive, UnpackFormats formats)
{
    struct archive *reader = unpacker->reader;
    unpacker->archive_read_support_format_zip_seekable(reader);
    if (formats == UNPACK_ZIP_OR_TAR) {
        unpacker->archive_read_support_format_tar(reader);
        unpacker->archive_read_support_filter_gzip(reader);
        unpacker->archive_read_support_filter_bzip2(reader);
        unpacker->archive_read_support_filter_xz(reader);
    }
    if (unpacker->archive_read_open_filename(reader, archive, BLOCK_SIZE) != ARCHIVE_OK)
        return damaged(unpacker);
    if (mkdir(unpacker->folder, 0777) != 0)
        return unwritable(unpacker, ".");
    return take_entries(unpacker);
}

const char *unpack(Arena *arena, const char *archive, UnpackFormats formats, const char *folder)
{
    Unpacker unpacker = {.arena = arena, .folder = folder};
    if (!load_library(&unpacker))
        return str_printf(arena, "Archives need libarchive (on Debian, libarchive13): %s.",
                          dlerror())
            .ptr;

    /* libarchive gives names in the locale's encoding, and hclrun's own locale has only ASCII. */
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    locale_t before = uselocale(utf8);
    unpacker.block = g_malloc(BLOCK_SIZE);
    unpacker.reader = unpacker.archive_read_new();
    const char *problem = read_archive(&unpacker, archive, formats);
    unpacker.archive_read_free(unpacker.reader);
    g_free(unpacker.block);
    uselocale(before);
    if (utf8)
        freelocale(utf8);
    return problem;
}
