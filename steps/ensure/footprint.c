#include "steps/ensure/footprint.h"

#include "steps/ensure/host_path.h"

struct Footprint {
    Arena *arena;
    bool is_empty, is_unbounded, moves_links;
    GHashTable *places;  /* -> the Ensure that changes it, or something below it */
    GHashTable *parents; /* the folders above those, which their changes may make */
    GHashTable *inodes;  /* of files that have several names -> Ensure */
};

Footprint *footprint_new(Arena *arena)
{
    Footprint *footprint = ARENA_NEW(arena, Footprint);

    *footprint = (Footprint){
        .arena = arena,
        .is_empty = true,
        .places = str_table_new(arena),
        .parents = str_table_new(arena),
        .inodes = table_new(arena, g_int64_hash, g_int64_equal),
    };
    return footprint;
}

/* Makes `place` its own parent. False if it is the root. */
static bool go_up(Str *place)
{
    if (place->len <= 1)
        return false;
    while (place->len > 1 && place->ptr[--place->len] != '/')
        continue;
    return true;
}

static bool has_other_names(const HostPath *path)
{
    return S_ISREG(path->file.mode) && path->file.link_count > 1;
}

static void add_place(Footprint *footprint, const Str *place, const Ensure *changed)
{
    g_hash_table_insert(footprint->places, (Str *)place, (Ensure *)changed);
    for (Str parent = *place;
         go_up(&parent) && !g_hash_table_contains(footprint->parents, &parent);)
        g_hash_table_add(footprint->parents, arena_copy(footprint->arena, &parent, sizeof parent));
}

void footprint_add(Footprint *footprint, const Ensure *changed)
{
    const HostPath *path = changed->path;

    footprint->is_empty = false;
    footprint->is_unbounded |= !changed->type->is_confined;
    if (footprint->is_unbounded)
        return;
    footprint->moves_links |= changed->moves_links;
    add_place(footprint, &path->place, changed);
    add_place(footprint, &path->final_place, changed);
    if (has_other_names(path))
        g_hash_table_insert(footprint->inodes, (uint64_t *)&path->file.inode, (Ensure *)changed);
}

/* An edit is compared with what the edits before it have made of the file. */
static bool disturbs(const Ensure *changed, const Ensure *later)
{
    return changed && !(changed->edits && later->edits && changed->path == later->path);
}

static bool reaches_place(const Footprint *footprint, Str place, const Ensure *later)
{
    if (disturbs(g_hash_table_lookup(footprint->places, &place), later) ||
        g_hash_table_contains(footprint->parents, &place))
        return true;
    while (go_up(&place)) {
        const Ensure *changed = g_hash_table_lookup(footprint->places, &place);
        if (changed && !changed->only_makes_folder)
            return true;
    }
    return false;
}

bool footprint_reaches(const Footprint *footprint, const Ensure *later)
{
    const HostPath *path = later->path;

    if (footprint->is_empty)
        return false;
    if (footprint->is_unbounded || !later->type->is_confined || !path || !path->place.len)
        return true;
    return (footprint->moves_links && !path->is_direct) ||
           (has_other_names(path) &&
            disturbs(g_hash_table_lookup(footprint->inodes, &path->file.inode), later)) ||
           reaches_place(footprint, path->place, later) ||
           reaches_place(footprint, path->final_place, later);
}

bool footprint_makes_folder_of(const Footprint *footprint, const Ensure *later)
{
    Str folder = later->path ? later->path->place : STR("");
    const Ensure *changed = go_up(&folder) ? g_hash_table_lookup(footprint->places, &folder) : NULL;

    return changed && changed->only_makes_folder;
}
