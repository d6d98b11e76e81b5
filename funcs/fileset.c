/* fileset: a glob, matched one name at a time so that only folders which can match are read. */
#include "base/glob.h"
#include "base/unicode.h"
#include "funcs/builtin.h"
#include "funcs/disk.h"
#include "funcs/matcher.h"
#include "funcs/path.h"

/* Links can make a small tree endless. */
enum {
    MAX_VISITS = 1000 * 1000
};

/* The part of a pattern between two slashes. With no matcher, it is "**" or a plain name. */
typedef struct {
    Str text;
    Matcher *matcher;
} Step;

typedef struct {
    Call *call;
    Str root;
    Step *steps;
    size_t step_count;
    const Value **found;
    size_t found_count;
    size_t visits;
} Walk;

/* The folders that a "**" is inside, so that a link back to one of them is not followed. */
typedef struct Ancestor {
    const struct Ancestor *parent;
    dev_t device;
    ino_t inode;
} Ancestor;

static bool has_wildcard(Str text)
{
    for (size_t i = 0; i < text.len; i++)
        if (strchr("*?[{\\", text.ptr[i]))
            return true;
    return false;
}

static bool read_pattern(Walk *walk)
{
    Call *call = walk->call;
    Str rest = path_join(call->arena, STR(""), arg_string(call, 1));
    for (Step step; str_next(&rest, '/', &step.text);) {
        step.matcher = NULL;
        if (has_wildcard(step.text) && !str_is(step.text, "**") &&
            !(step.matcher = matcher_compile(call, 1, glob_to_regex(call->arena, step.text)))) {
            arg_fail(call, 1, "%s is not a valid pattern: check its brackets and braces",
                     call_quote(call, step.text));
            return false;
        }
        if (step.text.len)
            ARENA_APPEND(call->arena, walk->steps, walk->step_count, step);
    }
    return true;
}

static bool visit(Walk *walk, Str path, size_t step, const Ancestor *ancestors);

static bool visit_entry(Walk *walk, Str folder, Str name, size_t step, const Ancestor *ancestors)
{
    Arena *arena = walk->call->arena;
    Matcher *matcher = walk->steps[step].matcher;
    if (!matcher)
        return visit(walk, path_join(arena, folder, name), step, ancestors);
    Search search = {matcher, unicode_repair(arena, name)};
    if (!search_next(walk->call, &search))
        return !search.failed;
    return visit(walk, path_join(arena, folder, name), step + 1, NULL);
}

/* A folder that cannot be read matches nothing, as in a shell. */
static bool visit_entries(Walk *walk, Str path, size_t step, const Ancestor *ancestors)
{
    g_autoptr(GPtrArray) names =
        disk_list(walk->call, path_join(walk->call->arena, walk->root, path).ptr);
    bool ok = true;
    for (guint i = 0; ok && i < names->len; i++)
        ok = visit_entry(walk, path, str_of(g_ptr_array_index(names, i)), step, ancestors);
    return ok;
}

/* `path` starts from the root, and has matched the steps before number `step`. */
static bool visit(Walk *walk, Str path, size_t step, const Ancestor *ancestors)
{
    Arena *arena = walk->call->arena;
    if (++walk->visits > MAX_VISITS) {
        call_fail_limit(walk->call, "a pattern may lead to at most %d paths", MAX_VISITS);
        return false;
    }
    struct stat info;
    if (!disk_stat(walk->call, path_join(arena, walk->root, path).ptr, &info))
        return true;

    bool done = step == walk->step_count || (ancestors && step + 1 == walk->step_count);
    if (S_ISREG(info.st_mode) && done) {
        ARENA_APPEND(arena, walk->found, walk->found_count,
                     value_string(arena, unicode_repair(arena, path)));
        return true;
    }
    if (!S_ISDIR(info.st_mode) || step == walk->step_count)
        return true;

    const Step *next = &walk->steps[step];
    if (next->matcher)
        return visit_entries(walk, path, step, NULL);
    if (!str_is(next->text, "**"))
        return visit(walk, path_join(arena, path, next->text), step + 1, NULL);

    for (const Ancestor *above = ancestors; above; above = above->parent)
        if (above->device == info.st_dev && above->inode == info.st_ino)
            return true;
    Ancestor here = {ancestors, info.st_dev, info.st_ino};
    return visit(walk, path, step + 1, NULL) && visit_entries(walk, path, step, &here);
}

const Value *fn_fileset(Call *call)
{
    const char *root = arg_path(call, 0);
    if (!root)
        return NULL;
    if (str_has_nul(arg_string(call, 1)))
        return arg_fail(call, 1, "holds a NUL, which no path can");

    Walk walk = {call, str_of(root)};
    if (!read_pattern(&walk) || !visit(&walk, STR("."), 0, NULL))
        return NULL;
    return value_set(call->arena, &type_string, walk.found, walk.found_count);
}
