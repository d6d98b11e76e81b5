#include "base/source.h"

#include "base/unicode.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

/* For a program that was started just before this one to open its end. */
enum {
    PIPE_WRITER_MILLISECONDS = 2000
};

Source *source_new(Arena *arena, const char *name, Str text)
{
    Source *source = ARENA_NEW(arena, Source);
    source->name = str_copy(arena, str_of(name)).ptr;
    source->text = text = str_copy(arena, text);

    const char *end = text.ptr + text.len;
    source->line_count = 1;
    for (const char *at = text.ptr; (at = memchr(at, '\n', (size_t)(end - at))); at++)
        source->line_count++;

    uint32_t *starts = ARENA_ARRAY(arena, uint32_t, source->line_count);
    source->line_starts = starts;
    for (const char *at = text.ptr; (at = memchr(at, '\n', (size_t)(end - at))); at++)
        *++starts = (uint32_t)(at + 1 - text.ptr);
    return source;
}

/* Returns 0 or an errno value. */
static int read_all(Arena *arena, int fd, bool is_stream, Str *content)
{
    struct stat info;
    if (fstat(fd, &info) != 0)
        return errno;
    if (!is_stream && (S_ISCHR(info.st_mode) || S_ISBLK(info.st_mode)))
        return ENODEV;
    if (info.st_size > MAX_FILE_SIZE)
        return EFBIG;

    bool is_silent = S_ISFIFO(info.st_mode) && !is_stream &&
                     poll(&(struct pollfd){fd, POLLIN}, 1, PIPE_WRITER_MILLISECONDS) <= 0;

    /* The size is only a guess: pipes and /proc report none. */
    size_t capacity = (size_t)info.st_size + 1;
    size_t length = 0;
    char *bytes = arena_alloc(arena, capacity, 1);
    for (;;) {
        ssize_t got = read(fd, bytes + length, capacity - length);
        if (got == 0 && is_silent)
            return EPIPE;
        if (got == 0)
            break;
        is_silent = false;
        if (got < 0 && errno == EAGAIN)
            poll(&(struct pollfd){fd, POLLIN}, 1, -1);
        else if (got < 0 && errno != EINTR)
            return errno;
        length += (size_t)MAX(got, 0);
        if (length > MAX_FILE_SIZE)
            return EFBIG;
        if (length == capacity) {
            capacity = MIN(capacity * 2 + 4096, (size_t)MAX_FILE_SIZE + 1);
            bytes = memcpy(arena_alloc(arena, capacity, 1), bytes, length);
        }
    }
    *content = (Str){bytes, length};
    return 0;
}

bool file_read(Arena *arena, const char *path, Str *content)
{
    /* Or opening a named pipe would wait for a writer, perhaps for ever. */
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
    if (fd < 0)
        return false;
    int error = read_all(arena, fd, false, content);
    close(fd);
    errno = error;
    return error == 0;
}

bool file_starts_with(const char *path, Str magic)
{
    return g_file_test(path, G_FILE_TEST_IS_REGULAR) && regular_file_starts_with(path, magic);
}

bool regular_file_starts_with(const char *path, Str magic)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return false;
    g_autofree char *start = g_malloc(magic.len);
    ssize_t got = read(fd, start, magic.len);
    close(fd);
    return got > 0 && str_equal((Str){start, (size_t)got}, magic);
}

bool descriptor_read(Arena *arena, int fd, Str *content)
{
    errno = read_all(arena, fd, true, content);
    return errno == 0;
}

bool stdin_read(Arena *arena, Str *content)
{
    return descriptor_read(arena, STDIN_FILENO, content);
}

const char *file_error(int error_number)
{
    if (error_number == ENODEV)
        return "it is a device, not a file";
    if (error_number == EPIPE)
        return "it is a named pipe that nothing writes to";
    if (error_number == EFBIG)
        return "it is larger than the limit of 256 MiB";
    return g_strerror(error_number);
}

uint32_t source_line_at(const Source *source, uint32_t offset)
{
    uint32_t low = 0;
    uint32_t high = source->line_count;
    while (high - low > 1) {
        uint32_t middle = low + (high - low) / 2;
        if (source->line_starts[middle] <= offset)
            low = middle;
        else
            high = middle;
    }
    return low + 1;
}

Position source_position(const Source *source, uint32_t offset)
{
    uint32_t line = source_line_at(source, offset);
    Str before =
        str_slice(source->text, source->line_starts[line - 1], MIN(offset, source->text.len));
    if (line == 1)
        before = unicode_skip_bom(before);
    uint32_t column = 1;
    for (size_t i = 0; i < before.len; i++)
        column += ((unsigned char)before.ptr[i] & 0xc0) != 0x80;
    return (Position){line, column};
}

Str source_line(const Source *source, uint32_t line)
{
    size_t end = line < source->line_count ? source->line_starts[line] - 1 : source->text.len;
    Str text = str_slice(source->text, source->line_starts[line - 1], end);
    if (str_ends_with(text, STR("\r")))
        text.len--;
    return text;
}
