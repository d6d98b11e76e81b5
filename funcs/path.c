#include "funcs/path.h"
#include "base/unicode.h"
#include "funcs/builtin.h"

static Str host_folder(const Call *call)
{
    return str_of(call->host->folder ? call->host->folder : "");
}

static bool expand_home(Call *call, size_t index, Str *path)
{
    *path = arg_string(call, index);
    if (!str_starts_with(*path, STR("~")))
        return true;
    if (path->len > 1 && path->ptr[1] != '/') {
        arg_fail(call, index, "only ~ and ~/ are expanded, not another user's home folder");
        return false;
    }
    Str relative = str_printf(call->arena, ".%.*s", STR_ARG(str_from(*path, 1)));
    *path = path_join(call->arena, str_of(g_get_home_dir()), relative);
    return true;
}

const char *arg_path(Call *call, size_t index)
{
    Str path;
    if (str_has_nul(arg_string(call, index)))
        return arg_fail(call, index, "holds a NUL, which no path can");
    if (!expand_home(call, index, &path))
        return NULL;
    return path_join(call->arena, host_folder(call), path).ptr;
}

/* The names of folders need not be UTF-8. */
static const Value *path_value(Call *call, Str path)
{
    return value_string(call->arena, unicode_repair(call->arena, path));
}

static const Value *fn_abspath(Call *call)
{
    char *current = g_get_current_dir();
    Str folder = path_join(call->arena, str_of(current), host_folder(call));
    g_free(current);
    return path_value(call, path_join(call->arena, folder, arg_string(call, 0)));
}

/* Where the last name starts. */
static size_t name_start(Str path)
{
    while (path.len && path.ptr[path.len - 1] != '/')
        path.len--;
    return path.len;
}

static const Value *fn_basename(Call *call)
{
    Str path = arg_string(call, 0);
    if (path.len == 0)
        return value_string(call->arena, STR("."));
    while (str_ends_with(path, STR("/")))
        path.len--;
    return value_string(call->arena, path.len ? str_from(path, name_start(path)) : STR("/"));
}

static const Value *fn_dirname(Call *call)
{
    Str path = arg_string(call, 0);
    return path_value(call, path_join(call->arena, STR(""), str_slice(path, 0, name_start(path))));
}

static const Value *fn_pathexpand(Call *call)
{
    Str path;
    return expand_home(call, 0, &path) ? path_value(call, path) : NULL;
}

const Function path_functions[] = {
    {
        .name = "abspath",
        .params = {{"path", &type_string}},
        .result = &type_string,
        .summary = "Makes a path absolute, starting from the working folder.",
        .example = {"abspath(\"/etc/../srv\")", "\"/srv\""},
        .body = fn_abspath,
    },
    {
        .name = "basename",
        .params = {{"path", &type_string}},
        .result = &type_string,
        .summary = "Keeps the last name of a path.",
        .example = {"basename(\"/etc/hosts\")", "\"hosts\""},
        .body = fn_basename,
    },
    {
        .name = "dirname",
        .params = {{"path", &type_string}},
        .result = &type_string,
        .summary = "Drops the last name of a path.",
        .example = {"dirname(\"/etc/hosts\")", "\"/etc\""},
        .body = fn_dirname,
    },
    {
        .name = "pathexpand",
        .params = {{"path", &type_string}},
        .result = &type_string,
        .summary = "Replaces a leading ~ by the home folder.",
        .example = {"startswith(pathexpand(\"~/.ssh\"), \"/\")", "true"},
        .body = fn_pathexpand,
    },
    {0},
};
