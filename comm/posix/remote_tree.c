#include "comm/posix/remote_tree.h"

#include "comm/posix/script.h"

static size_t count_below(const LocalEntry *folder)
{
    size_t count = folder->child_count;

    for (size_t i = 0; i < folder->child_count; i++)
        count += count_below(&folder->children[i]);
    return count;
}

static const Answer *ask_target(Inquiry *inquiry, const char *folder, const char *path)
{
    g_autoptr(GString) line = g_string_new("readlink");
    g_autofree char *whole = g_strconcat(folder, path + 1, NULL);

    script_add_path(line, whole);
    return inquiry_ask(inquiry, (Str){line->str, line->len});
}

static void add_entries(RemoteTree *tree, Inquiry *inquiry, const LocalEntry *folder, Str path)
{
    for (size_t i = 0; i < folder->child_count; i++) {
        const LocalEntry *child = &folder->children[i];
        Str parts[] = {path, STR("/"), str_of(child->name)};
        Str child_path = str_concat(tree->arena, parts, G_N_ELEMENTS(parts));
        TreeEntry *entry = &tree->entries[tree->count];

        tree->listing.files[tree->count++] = &entry->remote;
        entry->local = child;
        entry->remote.path = child_path.ptr;
        if (child->kind == ENTRY_LINK)
            entry->target = ask_target(inquiry, tree->listing.folder, child_path.ptr);
        add_entries(tree, inquiry, child, child_path);
        entry->end = tree->count;
    }
}

RemoteTree *remote_tree_ask(Inquiry *inquiry, const char *path, const LocalEntry *root,
                            const Transfer *transfer)
{
    Arena *arena = inquiry->arena;
    RemoteTree *tree = ARENA_NEW(arena, RemoteTree);
    size_t count = count_below(root);

    *tree = (RemoteTree){
        .arena = arena,
        .root = root,
        .entries = ARENA_ARRAY(arena, TreeEntry, count),
        .listing = {.folder = path,
                    .wants_names = transfer->owner || transfer->group,
                    .files = ARENA_ARRAY(arena, RemoteFile *, count),
                    .count = count,
                    .expected_bytes = root->size},
    };
    add_entries(tree, inquiry, root, STR("."));
    listing_ask(&tree->listing, inquiry);
    return tree;
}

static TreeStatus compare_link(const TreeEntry *entry)
{
    Str target = entry->target->text, wanted = entry->local->content;

    /* readlink adds a newline. */
    return S_ISLNK(entry->remote.mode) && target.len == wanted.len + 1 &&
                   str_starts_with(target, wanted)
               ? TREE_SAME
               : TREE_CHANGED;
}

static TreeStatus compare_file(const TreeEntry *entry)
{
    const RemoteFile *remote = &entry->remote;

    if (!S_ISREG(remote->mode) || remote->size != entry->local->size)
        return TREE_CHANGED;
    if (!remote->has_sha256)
        return TREE_UNREADABLE;
    return local_file_has_hash(entry->local, remote->sha256) ? TREE_SAME : TREE_CHANGED;
}

static TreeStatus compare(const TreeEntry *entry)
{
    unsigned mode = entry->remote.mode;

    if (!entry->remote.exists)
        return TREE_MISSING;
    if (entry->local->kind == ENTRY_FOLDER)
        return S_ISDIR(mode) ? TREE_SAME : TREE_OTHER_KIND;
    if (!S_ISREG(mode) && !S_ISLNK(mode))
        return TREE_OTHER_KIND;
    return entry->local->kind == ENTRY_LINK ? compare_link(entry) : compare_file(entry);
}

const char *remote_tree_read(RemoteTree *tree)
{
    const char *problem = listing_read(&tree->listing, tree->arena, STR(""));

    for (size_t i = 0; !problem && i < tree->count;) {
        TreeEntry *entry = &tree->entries[i];
        entry->status = compare(entry);
        /* What was found by way of a link is in another folder, and so stays TREE_MISSING. */
        i = entry->status == TREE_OTHER_KIND && !tree->follows_links ? entry->end : i + 1;
    }
    return problem;
}

typedef struct {
    const RemoteTree *tree;
    bool (*is_wanted)(const TreeEntry *entry, const void *context);
    const void *context;
} Selection;

/* The children of `folder` are among the entries from `first` to `end`. */
static void select_children(const Selection *selection, LocalEntry *folder, size_t first,
                            size_t end)
{
    const RemoteTree *tree = selection->tree;

    folder->children = NULL;
    folder->child_count = folder->size = 0;
    for (size_t i = first; i < end; i = tree->entries[i].end) {
        const TreeEntry *entry = &tree->entries[i];
        const LocalEntry *local = entry->local;
        /* Member by member, since another thread may be writing the hash. */
        LocalEntry child = {.kind = local->kind,
                            .name = local->name,
                            .path = local->path,
                            .mode = local->mode,
                            .size = local->size,
                            .content = local->content,
                            .stamp = local->stamp,
                            .is_hashed = g_atomic_int_get(&local->is_hashed)};
        if (child.is_hashed)
            memcpy(child.sha256, local->sha256, sizeof child.sha256);
        if (child.kind == ENTRY_FOLDER)
            select_children(selection, &child, i + 1, entry->end);
        if (!child.child_count && !selection->is_wanted(entry, selection->context))
            continue;
        folder->size += child.size;
        ARENA_APPEND(tree->arena, folder->children, folder->child_count, child);
    }
}

const LocalEntry *remote_tree_select(const RemoteTree *tree,
                                     bool (*is_wanted)(const TreeEntry *entry, const void *context),
                                     const void *context)
{
    Selection selection = {.tree = tree, .is_wanted = is_wanted, .context = context};
    LocalEntry *root = arena_copy(tree->arena, tree->root, sizeof *root);

    select_children(&selection, root, 0, tree->count);
    return root;
}
