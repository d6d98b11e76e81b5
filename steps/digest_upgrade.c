#include "steps/digest_upgrade.h"

#include "comm/local/upload_tree.h"
#include "plan/plan_file.h"
#include "steps/context.h"
#include "steps/omitted_files.h"

#include <errno.h>

static bool add_bytes(void *sum, Str bytes)
{
    g_checksum_update(sum, (const guchar *)bytes.ptr, (gssize)bytes.len);
    return true;
}

/* `name` is its path below the root. Returns errno or 0. */
static int hash_entry(GChecksum *sum, const LocalEntry *entry, const char *name)
{
    unsigned mode = entry->kind == ENTRY_LINK ? 0 : (unsigned)entry->stamp.mode & ALLPERMS;
    g_autofree char *heading = g_strdup_printf(
        "%c%04o %s%s", entry->kind == ENTRY_FOLDER ? 'd' : '-', mode, *name ? "/" : "", name);

    add_bytes(sum, (Str){heading, strlen(heading) + 1});
    if (entry->kind == ENTRY_LINK)
        add_bytes(sum, (Str){entry->content.ptr, entry->content.len + 1});
    if (entry->kind != ENTRY_FILE)
        return 0;

    bool is_as_listed;
    int error = local_file_scan(entry, add_bytes, sum, &is_as_listed);
    uint64_t size = GUINT64_TO_BE(entry->size);
    add_bytes(sum, (Str){(const char *)&size, sizeof size});
    return error;
}

/* Breadth first. */
static int hash_tree(const LocalEntry *root, Hash *hash)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    g_autoptr(GPtrArray) queue = g_ptr_array_new();
    size_t root_length = strlen(root->path) + !g_str_has_suffix(root->path, "/");
    gsize size = sizeof *hash;
    int error = 0;

    g_ptr_array_add(queue, (gpointer)root);
    for (guint i = 0; i < queue->len && !error; i++) {
        const LocalEntry *entry = queue->pdata[i];
        error = hash_entry(sum, entry, i ? entry->path + root_length : "");
        for (size_t j = 0; j < entry->child_count; j++)
            g_ptr_array_add(queue, &entry->children[j]);
    }
    g_checksum_get_digest(sum, hash->bytes, &size);
    return error;
}

static const SourceTree *old_tree(Steps *steps, const char *path)
{
    Arena *lasting = steps->options.arena;
    Str key = str_of(path);
    SourceTree *tree = g_hash_table_lookup(steps->old_sources, &key);
    if (tree)
        return tree;

    TreeFilter filter = {.omitted = omitted_own_files(&steps->options),
                         .omitted_opening = PLAN_MAGIC};
    Arena *scratch = arena_new();
    CommError error = {0};
    tree = ARENA_NEW(lasting, SourceTree);
    LocalEntry *root = local_tree_list(scratch, path, &filter, &error);
    if (root) {
        local_tree_prune(root, &filter);
        tree->is_folder = root->kind == ENTRY_FOLDER;
    }
    tree->error = root ? hash_tree(root, &tree->hash) : errno;
    comm_error_clear(&error);
    arena_free(scratch);

    key = str_copy(lasting, key);
    g_hash_table_insert(steps->old_sources, arena_copy(lasting, &key, sizeof key), tree);
    return tree;
}

static bool has_old_digest(const Object *object)
{
    for (size_t i = 0; i < object->step_count; i++) {
        Str digest = object->steps[i].digest;
        if (digest_part(digest, ASPECT_SOURCE_NAMES).len &&
            digest_part(digest, ASPECT_CONTENT).len == ASPECT_LENGTH)
            return true;
    }
    return false;
}

void digest_upgrade_prepare(StepRecords *records, PairedStep *paired)
{
    Step step = paired->step;
    if (!step.source_count || (paired->unknown & ASPECT_BIT(ASPECT_CONTENT)) ||
        !has_old_digest(records->prior))
        return;

    step.sources = arena_copy(step.arena, step.sources, step.source_count * sizeof *step.sources);
    for (size_t i = 0; i < step.source_count; i++)
        step.sources[i].tree = old_tree(records->scope.steps, step.sources[i].path);
    Fingerprint print = step_fingerprint(&step);
    if (!step_lacks_source(&step))
        paired->old_content = digest_aspect(step.arena, &print, ASPECT_CONTENT, records->salt);
}

Str digest_upgrade(Arena *arena, const PairedStep *paired, Str recorded)
{
    Str old = digest_part(recorded, ASPECT_CONTENT);
    if (!old.len || !str_equal(old, paired->old_content))
        return recorded;

    size_t start = (size_t)(old.ptr - recorded.ptr);
    Str parts[] = {str_slice(recorded, 0, start), digest_part(paired->digest, ASPECT_CONTENT),
                   str_from(recorded, start + old.len)};
    return str_concat(arena, parts, G_N_ELEMENTS(parts));
}
