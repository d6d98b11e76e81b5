#include "steps/pending_writes.h"

/* The values of all four are `const Str *`, the writer. */
struct Foresight {
    Arena *arena;
    GHashTable *written;  /* by absolute path */
    GHashTable *around;   /* the folders above those */
    GHashTable *anything; /* by Decl */
    GHashTable *upstream; /* by Decl; the writer may be empty */
};

static const Str nobody = STR_INIT("");

Foresight *foresight_new(Arena *arena)
{
    Foresight *foresight = ARENA_NEW(arena, Foresight);
    *foresight = (Foresight){arena, str_table_new(arena), str_table_new(arena),
                             table_new(arena, NULL, NULL), table_new(arena, NULL, NULL)};
    return foresight;
}

static Str *keep(Foresight *foresight, Str text)
{
    return arena_copy(foresight->arena, &text, sizeof text);
}

/* Empty above the root. */
static Str parent_of(Str path)
{
    while (path.len && path.ptr[--path.len] != '/')
        continue;
    return path;
}

void foresight_add_path(Foresight *foresight, const char *path, Str writer)
{
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    Str place = str_copy(foresight->arena, str_of(absolute));
    Str *who = keep(foresight, writer);

    g_hash_table_insert(foresight->written, keep(foresight, place), who);
    for (place = parent_of(place); place.len && !g_hash_table_contains(foresight->around, &place);
         place = parent_of(place))
        g_hash_table_insert(foresight->around, keep(foresight, place), who);
}

void foresight_add_anything(Foresight *foresight, const Decl *decl, Str writer)
{
    if (!g_hash_table_contains(foresight->anything, decl))
        g_hash_table_insert(foresight->anything, (gpointer)decl, keep(foresight, writer));
}

bool foresight_has_paths(const Foresight *foresight)
{
    return g_hash_table_size(foresight->written) > 0;
}

Str foresight_writer(const Foresight *foresight, const char *path)
{
    if (!foresight_has_paths(foresight))
        return nobody;
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    Str place = str_of(absolute);

    const Str *writer = g_hash_table_lookup(foresight->around, &place);
    for (; !writer && place.len; place = parent_of(place))
        writer = g_hash_table_lookup(foresight->written, &place);
    return writer ? *writer : nobody;
}

/* NULL if that cannot be said until the needs that are now on `stack` have been answered. */
static const Str *answer(Foresight *foresight, const Decl *decl, GPtrArray *stack)
{
    const Str *found = &nobody;
    guint depth = stack->len;
    for (size_t i = 0; i < decl->need_count && !found->len; i++) {
        const Decl *need = decl->needs[i].decl;
        const Str *writer = g_hash_table_lookup(foresight->anything, need);
        if (!writer)
            writer = g_hash_table_lookup(foresight->upstream, need);
        if (writer)
            found = writer;
        else
            g_ptr_array_add(stack, (gpointer)need);
    }
    return found->len || stack->len == depth ? found : NULL;
}

Str foresight_upstream(Foresight *foresight, const Decl *decl)
{
    if (!decl || !g_hash_table_size(foresight->anything))
        return nobody;

    /* A chain may be too deep for recursion. */
    g_autoptr(GPtrArray) stack = g_ptr_array_new();
    g_ptr_array_add(stack, (gpointer)decl);
    while (stack->len) {
        guint top = stack->len - 1;
        const Decl *next = stack->pdata[top];
        const Str *writer = g_hash_table_lookup(foresight->upstream, next);
        if (writer || (writer = answer(foresight, next, stack))) {
            g_hash_table_insert(foresight->upstream, (gpointer)next, (gpointer)writer);
            g_ptr_array_set_size(stack, (gint)top);
        }
    }
    return *(const Str *)g_hash_table_lookup(foresight->upstream, decl);
}
