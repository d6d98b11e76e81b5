#include "steps/pending_writes.h"

/* The values of all four are `const Str *`, the writer. */
struct PendingWrites {
    Arena *arena;
    GHashTable *written;  /* by absolute path */
    GHashTable *around;   /* the folders above those */
    GHashTable *anything; /* by Decl */
    GHashTable *upstream; /* by Decl; the writer may be empty */
};

static const Str nobody = STR_INIT("");

PendingWrites *pending_writes_new(Arena *arena)
{
    PendingWrites *pending_writes = ARENA_NEW(arena, PendingWrites);
    *pending_writes = (PendingWrites){arena, str_table_new(arena), str_table_new(arena),
                                      table_new(arena, NULL, NULL), table_new(arena, NULL, NULL)};
    return pending_writes;
}

static Str *keep(PendingWrites *pending_writes, Str text)
{
    return arena_copy(pending_writes->arena, &text, sizeof text);
}

/* Empty above the root. */
static Str parent_of(Str path)
{
    while (path.len && path.ptr[--path.len] != '/')
        continue;
    return path;
}

void pending_writes_add_path(PendingWrites *pending_writes, const char *path, Str writer)
{
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    Str place = str_copy(pending_writes->arena, str_of(absolute));
    Str *who = keep(pending_writes, writer);

    g_hash_table_insert(pending_writes->written, keep(pending_writes, place), who);
    for (place = parent_of(place);
         place.len && !g_hash_table_contains(pending_writes->around, &place);
         place = parent_of(place))
        g_hash_table_insert(pending_writes->around, keep(pending_writes, place), who);
}

void pending_writes_add_anything(PendingWrites *pending_writes, const Decl *decl, Str writer)
{
    if (!g_hash_table_contains(pending_writes->anything, decl))
        g_hash_table_insert(pending_writes->anything, (gpointer)decl, keep(pending_writes, writer));
}

bool pending_writes_have_paths(const PendingWrites *pending_writes)
{
    return g_hash_table_size(pending_writes->written) > 0;
}

Str pending_writes_writer(const PendingWrites *pending_writes, const char *path)
{
    if (!pending_writes_have_paths(pending_writes))
        return nobody;
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    Str place = str_of(absolute);

    const Str *writer = g_hash_table_lookup(pending_writes->around, &place);
    for (; !writer && place.len; place = parent_of(place))
        writer = g_hash_table_lookup(pending_writes->written, &place);
    return writer ? *writer : nobody;
}

/* NULL if that cannot be said until the needs that are now on `stack` have been answered. */
static const Str *answer(PendingWrites *pending_writes, const Decl *decl, GPtrArray *stack)
{
    const Str *found = &nobody;
    guint depth = stack->len;
    for (size_t i = 0; i < decl->need_count && !found->len; i++) {
        const Decl *need = decl->needs[i].decl;
        const Str *writer = g_hash_table_lookup(pending_writes->anything, need);
        if (!writer)
            writer = g_hash_table_lookup(pending_writes->upstream, need);
        if (writer)
            found = writer;
        else
            g_ptr_array_add(stack, (gpointer)need);
    }
    return found->len || stack->len == depth ? found : NULL;
}

Str pending_writes_upstream(PendingWrites *pending_writes, const Decl *decl)
{
    if (!decl || !g_hash_table_size(pending_writes->anything))
        return nobody;

    /* A chain may be too deep for recursion. */
    g_autoptr(GPtrArray) stack = g_ptr_array_new();
    g_ptr_array_add(stack, (gpointer)decl);
    while (stack->len) {
        guint top = stack->len - 1;
        const Decl *next = stack->pdata[top];
        const Str *writer = g_hash_table_lookup(pending_writes->upstream, next);
        if (writer || (writer = answer(pending_writes, next, stack))) {
            g_hash_table_insert(pending_writes->upstream, (gpointer)next, (gpointer)writer);
            g_ptr_array_set_size(stack, (gint)top);
        }
    }
    return *(const Str *)g_hash_table_lookup(pending_writes->upstream, decl);
}
