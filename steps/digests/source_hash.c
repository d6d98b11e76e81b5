#include "steps/digests/source_hash.h"

#include "base/glob.h"
#include "comm/local/upload_tree.h"

#include <errno.h>

enum {
    /* Up to here, reading costs the main thread about a millisecond. */
    INLINE_BYTES = 1 << 20
};

typedef struct {
    void (*ready)(void *context);
    void *context;
} Waiter;

typedef struct {
    SourceTree tree; /* the main thread's */
    Arena *arena;
    LocalEntry *root;
    bool counts_execute_bit;
    int error; /* the reading thread's, like `hash` */
    Hash hash;
    Waiter *waiters;
    size_t waiter_count;
} Listing;

struct SourceHashes {
    Arena *arena;
    GHashTable *by_path;  /* -> SourceTree */
    GHashTable *by_stamp; /* -> SourceTree */
};

SourceHashes *source_hash_new(Arena *arena)
{
    SourceHashes *sources = ARENA_NEW(arena, SourceHashes);
    *sources = (SourceHashes){arena, str_table_new(arena), str_table_new(arena)};
    return sources;
}

static void add_text(GChecksum *sum, const char *text)
{
    g_checksum_update(sum, (const guchar *)text, (gssize)strlen(text) + 1);
}

/* A folder's own stamp is left out, since the files that it goes without change it too. */
static void add_stamps(GChecksum *sum, const LocalEntry *entry)
{
    add_text(sum, entry->path);
    if (entry->kind == ENTRY_FOLDER)
        g_checksum_update(sum, (const guchar *)&entry->mode, sizeof entry->mode);
    else
        g_checksum_update(sum, (const guchar *)&entry->stamp, sizeof entry->stamp);
    for (size_t i = 0; i < entry->child_count; i++)
        add_stamps(sum, &entry->children[i]);
}

/* Like the others here that return an int, it gives errno or 0. */
static int hash_file(const Listing *listing, GChecksum *sum, LocalEntry *file, int cancel_fd)
{
    bool is_as_listed;
    int error = local_file_hash(file, cancel_fd, &is_as_listed);

    add_text(sum, listing->counts_execute_bit && (file->mode & S_IXUSR) ? "program" : "file");
    g_checksum_update(sum, file->sha256, sizeof file->sha256);
    /* The upload may have sent other bytes than these, so the next plan must find a change. */
    if (!is_as_listed)
        add_text(sum, "changed");
    return error;
}

static int hash_entry(const Listing *listing, GChecksum *sum, LocalEntry *entry, int cancel_fd)
{
    int error = 0;

    switch (entry->kind) {
    case ENTRY_FILE:
        return hash_file(listing, sum, entry, cancel_fd);
    case ENTRY_LINK:
        add_text(sum, "link");
        add_text(sum, entry->content.ptr);
        break;
    case ENTRY_FOLDER:
        add_text(sum, "folder");
        for (size_t i = 0; i < entry->child_count && !error; i++) {
            add_text(sum, entry->children[i].name);
            error = hash_entry(listing, sum, &entry->children[i], cancel_fd);
        }
        add_text(sum, "");
        break;
    }
    return error;
}

static void hash_tree(void *data, int cancel_fd)
{
    Listing *listing = data;
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    gsize size = sizeof listing->hash;

    listing->error = hash_entry(listing, sum, listing->root, cancel_fd);
    g_checksum_get_digest(sum, listing->hash.bytes, &size);
}

static void publish(void *data)
{
    Listing *listing = data;
    listing->tree.error = listing->error;
    listing->tree.hash = listing->hash;
    listing->tree.pending = false;
    for (size_t i = 0; i < listing->waiter_count; i++)
        listing->waiters[i].ready(listing->waiters[i].context);
}

/* Moves all that `entry` points to into `arena`. */
static void keep_entry(Arena *arena, LocalEntry *entry)
{
    Str path = str_copy(arena, str_of(entry->path));
    entry->path = path.ptr;
    if (entry->name)
        entry->name = path.ptr + path.len - strlen(entry->name);
    if (entry->kind == ENTRY_LINK)
        entry->content = str_copy(arena, entry->content);
    if (entry->child_count)
        entry->children = arena_copy(arena, entry->children, entry->child_count * sizeof *entry);
    for (size_t i = 0; i < entry->child_count; i++)
        keep_entry(arena, &entry->children[i]);
}

static void remember(SourceHashes *sources, GHashTable *table, Str key, const SourceTree *tree)
{
    key = str_copy(sources->arena, key);
    g_hash_table_insert(table, arena_copy(sources->arena, &key, sizeof key), (gpointer)tree);
}

static const SourceTree *hash_listing(SourceHashes *sources, const LocalEntry *root,
                                      const SourceRules *rules, Runner *runner)
{
    Listing *listing = ARENA_NEW(sources->arena, Listing);

    listing->arena = sources->arena;
    listing->counts_execute_bit = rules->counts_execute_bit;
    listing->root = arena_copy(sources->arena, root, sizeof *root);
    keep_entry(sources->arena, listing->root);
    local_tree_prune(listing->root, &rules->filter);
    listing->tree = (SourceTree){
        .is_folder = root->kind == ENTRY_FOLDER, .pending = true, .root = listing->root};

    if (runner && listing->root->size > INLINE_BYTES) {
        runner_call(runner, hash_tree, publish, listing);
    } else {
        hash_tree(listing, -1);
        publish(listing);
    }
    return &listing->tree;
}

/* A folder that holds what cannot be sent is not missing. It has changed, and its upload will say
 * what is wrong. */
static const SourceTree *unlisted_tree(SourceHashes *sources, int error)
{
    SourceTree tree = {.error = error == ENOTSUP ? 0 : error, .is_folder = error == ENOTSUP};
    return arena_copy(sources->arena, &tree, sizeof tree);
}

const SourceTree *source_hash_refresh(SourceHashes *sources, const char *path,
                                      const SourceRules *rules, Runner *runner)
{
    Arena *scratch = arena_new();
    CommError error = {0};
    const LocalEntry *root = local_tree_list(scratch, path, &rules->filter, &error);
    const SourceTree *tree = root ? NULL : unlisted_tree(sources, errno);

    if (root) {
        g_autoptr(GChecksum) stamps = g_checksum_new(G_CHECKSUM_SHA256);
        add_text(stamps, rules->counts_execute_bit ? "x" : "");
        add_stamps(stamps, root);

        Str key = str_of(g_checksum_get_string(stamps));
        tree = g_hash_table_lookup(sources->by_stamp, &key);
        if (!tree || tree->error || (tree->pending && !runner)) {
            tree = hash_listing(sources, root, rules, runner);
            remember(sources, sources->by_stamp, key, tree);
        }
    }
    comm_error_clear(&error);
    arena_free(scratch);
    return tree;
}

/* Two flags, a line for each pattern, which holds no newline, an empty line, and the path. */
Str source_key(Arena *arena, Str path, const SourceRules *rules)
{
    const TreeFilter *filter = &rules->filter;
    GString *key = g_string_new(NULL);

    g_string_printf(key, "%d%d\n", rules->counts_execute_bit, filter->omits_git);
    for (size_t i = 0; i < filter->excluded_count; i++)
        g_string_append_printf(key, "%s\n", g_regex_get_pattern(filter->excluded[i]));
    str_append(g_string_append_c(key, '\n'), path);
    return str_take(arena, key);
}

Str source_key_parse(Arena *arena, Str key, SourceRules *rules)
{
    TreeFilter *filter = &rules->filter;
    Str line = STR("");

    str_next(&key, '\n', &line);
    rules->counts_execute_bit = str_starts_with(line, STR("1"));
    filter->omits_git = str_ends_with(line, STR("1"));
    while (str_next(&key, '\n', &line) && line.len) {
        const GRegex *regex = glob_compile_regex(arena, str_copy(arena, line));
        if (regex)
            ARENA_APPEND(arena, filter->excluded, filter->excluded_count, regex);
    }
    return str_copy(arena, key);
}

const SourceTree *source_hash_cached(SourceHashes *sources, Arena *scratch, const char *path,
                                     const SourceRules *rules)
{
    Str key = source_key(scratch, str_of(path), rules);
    const SourceTree *tree = g_hash_table_lookup(sources->by_path, &key);
    if (!tree) {
        tree = source_hash_refresh(sources, path, rules, NULL);
        remember(sources, sources->by_path, key, tree);
    }
    return tree;
}

void source_hash_await(const SourceTree *tree, void (*ready)(void *context), void *context)
{
    Listing *listing = (Listing *)tree;
    ARENA_APPEND(listing->arena, listing->waiters, listing->waiter_count,
                 ((Waiter){ready, context}));
}
