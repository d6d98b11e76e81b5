/* Reading files. Their hashes are in crypto.c. */
#include "base/source.h"
#include "base/unicode.h"
#include "funcs/builtin.h"
#include "funcs/disk.h"
#include "funcs/path.h"
#include "funcs/scan.h"

#include <errno.h>

static const char *quoted_path(const Call *call, size_t index)
{
    return call_quote(call, arg_string(call, index));
}

void *arg_fail_file(Call *call, size_t index, int error)
{
    if (error == ENOENT) {
        arg_fail(call, index, "no file exists at %s", quoted_path(call, index));
        call->failure.hint = "A relative path starts from the working folder; for a file beside a "
                             "module, start with path.module. If a resource makes the file, take "
                             "the path or the content from that resource.";
        return NULL;
    }
    arg_fail(call, index, "cannot read %s: %s", quoted_path(call, index),
             error == EISDIR ? "it is a folder, not a file" : file_error(error));
    if (error == EFBIG)
        call->failure.kind = FAILURE_LIMIT;
    return NULL;
}

bool arg_is_pipe(Call *call, size_t index)
{
    const char *path = arg_path(call, index);
    struct stat info;
    return path && disk_stat(call, path, &info) && S_ISFIFO(info.st_mode);
}

static bool pipe_read(Host *host, const char *path, Str *bytes)
{
    if (!host->pipes)
        host->pipes = table_new(host->arena, g_str_hash, g_str_equal);
    const Str *known = g_hash_table_lookup(host->pipes, path);
    if (known)
        *bytes = *known;
    else if (file_read(host->arena, path, bytes))
        g_hash_table_insert(host->pipes, (char *)str_copy(host->arena, str_of(path)).ptr,
                            arena_copy(host->arena, bytes, sizeof *bytes));
    else
        return false;
    return true;
}

bool call_read_file(Call *call, const char *path, Str *bytes)
{
    const Source *overlaid = disk_overlaid(call, path);
    if (overlaid) {
        *bytes = overlaid->text;
        return true;
    }
    return file_read(call->arena, path, bytes);
}

bool arg_file(Call *call, size_t index, Str *bytes)
{
    const char *path = arg_path(call, index);
    if (!path)
        return false;
    if (arg_is_pipe(call, index) ? pipe_read(call->host, path, bytes)
                                 : call_read_file(call, path, bytes))
        return true;
    return arg_fail_file(call, index, errno);
}

bool arg_file_text(Call *call, size_t index, Str *text)
{
    if (!arg_file(call, index, text))
        return false;
    size_t valid = unicode_valid_length(*text);
    if (valid == text->len)
        return true;

    if (unicode_is_utf16(*text))
        arg_fail(call, index, "%s is UTF-16, not UTF-8", quoted_path(call, index));
    else
        arg_fail(call, index, "%s is not UTF-8 on line %zu; it may be Latin-1, or binary",
                 quoted_path(call, index), line_number(*text, valid));
    call->failure.hint = "Save it as UTF-8, or read its bytes with filebase64().";
    return false;
}

static const Value *fn_file(Call *call)
{
    Str text;
    return arg_file_text(call, 0, &text) ? value_string(call->arena, text) : NULL;
}

static const Value *fn_filebase64(Call *call)
{
    Str bytes;
    return arg_file(call, 0, &bytes) ? call_base64(call, bytes) : NULL;
}

static const Value *fn_fileexists(Call *call)
{
    const char *path = arg_path(call, 0);
    struct stat info;
    if (!path)
        return NULL;
    if (!disk_stat(call, path, &info))
        return errno == ENOENT ? value_bool(false) : arg_fail_file(call, 0, errno);
    if (S_ISREG(info.st_mode))
        return value_bool(true);
    return arg_fail(call, 0, "%s is %s, not a file", quoted_path(call, 0),
                    S_ISDIR(info.st_mode) ? "a folder" : "a device, pipe or socket");
}

const Function file_functions[] = {
    {
        .name = "file",
        .params = {{"path", &type_string}},
        .result = &type_string,
        .summary = "Reads a UTF-8 text file.",
        .example = {"file(\"text/bare.txt\")", "\"no newline at the end\""},
        .body = fn_file,
        .purity = READS_FILES,
    },
    {
        .name = "filebase64",
        .params = {{"path", &type_string}},
        .result = &type_string,
        .summary = "Reads any file, as base64.",
        .example = {"filebase64(\"text/bytes.bin\")", "\"AAH+/4BiaW5hcnk=\""},
        .body = fn_filebase64,
        .purity = READS_FILES,
    },
    {
        .name = "fileexists",
        .params = {{"path", &type_string}},
        .result = &type_bool,
        .summary = "Tells whether there is a file at path. A folder there is an error.",
        .example = {"fileexists(\"absent.txt\")", "false"},
        .body = fn_fileexists,
        .purity = READS_FILES,
    },
    {
        .name = "fileset",
        .params = {{"path", &type_string}, {"pattern", &type_string}},
        .result = &type_string_set,
        .summary = "Finds the files under path that match a pattern of `*`, `**`, `?`, `[a-z]` and "
                   "`{a,b}`.",
        .example = {"fileset(\"tree\", \"**/*.h\")", "toset([ \"src/lib/util.h\", ])"},
        .body = fn_fileset,
        .purity = READS_FILES,
    },
    {
        .name = "inventory",
        .params = {{"path", &type_string}},
        .result = &type_dynamic,
        .summary = "Reads an Ansible inventory, as its `hosts`, each with a `connection`, `vars` "
                   "and `groups`, and its `groups`, each a list of names.",
        .example = {"inventory(\"data/hosts.ini\").groups.web", "tolist([ \"web1\", \"web2\", ])"},
        .body = fn_inventory,
        .purity = READS_FILES,
    },
    {0},
};
