/* Which local files an expression, an instance or its destroy steps read. */
#include "engine/destroy_values/internal.h"

#include "base/path.h"
#include "funcs/file_reads.h"
#include "parser/calls.h"
#include "steps/types/step_type.h"

const Function *site_file_function(const Site *site, const Expr *expr)
{
    const Function *function =
        expr->kind == EXPR_CALL ? function_find(site->module->tree->run->host, expr->call.name.text)
                                : NULL;
    return function && function->purity == READS_FILES ? function : NULL;
}

static bool is_file_call(const void *site, const Expr *expr)
{
    return site_file_function(site, expr);
}

bool site_calls_file_function(const Site *site, const Expr *expr)
{
    return expr_holds(expr, is_file_call, site);
}

/* One spelling for each file, which stays the same when the configuration's folder moves. */
static Str plain_path(Arena *arena, const char *path)
{
    g_autofree char *here = g_get_current_dir();
    Str folder = str_printf(arena, "%s/", here);
    Str whole = path_join(arena, folder, str_of(path));
    if (str_starts_with(whole, folder))
        return str_from(whole, folder.len);
    return path_join(arena, STR(""), str_of(path));
}

void file_reads_of(FileReads *reads, const Site *site, const Expr *expr)
{
    if (!expr || !site_calls_file_function(site, expr))
        return;
    Host *host = site->module->tree->run->host;
    GHashTable *usual = host->files_read;
    g_autoptr(GHashTable) calls = g_hash_table_new(g_str_hash, g_str_equal);
    Site uncached = *site;
    uncached.may_cache = false;
    host->files_read = calls;
    site_evaluate(&uncached, expr);
    host->files_read = usual;

    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, calls);
    for (void *call; g_hash_table_iter_next(&iterator, &call, NULL);) {
        FileRead read = {.path = plain_path(reads->arena, file_reads_path(site->arena, call)),
                         .span = expr->span};
        ARENA_APPEND(reads->arena, reads->items, reads->count, read);
    }
}

/* A local may hash a whole folder, so what it reads is found once for all instances. */
static const FileReads *reads_of_shared(Operand origin)
{
    ModuleInstance *module = origin.site->module;
    Arena *lasting = module->tree->run->arena;
    if (!module->files_by_expr)
        module->files_by_expr = table_new(lasting, NULL, NULL);
    FileReads *reads = g_hash_table_lookup(module->files_by_expr, origin.expr);
    if (!reads) {
        reads = arena_copy(lasting, &(FileReads){.arena = lasting}, sizeof *reads);
        file_reads_of(reads, origin.site, origin.expr);
        g_hash_table_insert(module->files_by_expr, (void *)origin.expr, reads);
    }
    return reads;
}

GHashTable *file_reads_of_origins(const Origins *origins)
{
    GHashTable *paths = str_table_new(origins->arena);
    for (size_t i = 0; i < origins->count; i++) {
        Operand origin = origins->items[i];
        FileReads own = {.arena = origins->arena};
        if (origin.site->block)
            file_reads_of(&own, origin.site, origin.expr);
        const FileReads *reads = origin.site->block ? &own : reads_of_shared(origin);
        for (size_t j = 0; j < reads->count; j++)
            g_hash_table_add(paths, &reads->items[j].path);
    }
    return paths;
}

static void add_source(FileReads *reads, const Value *path, Span span)
{
    if (!value_is_text(path) || value_is_sensitive(path))
        return;
    FileRead read = {
        .path = plain_path(reads->arena, path_expand_home(reads->arena, value_text(path))),
        .span = span,
        .source = str_copy(reads->arena, value_text(path)).ptr,
    };
    ARENA_APPEND(reads->arena, reads->items, reads->count, read);
}

static void add_sources(FileReads *reads, const Site *site, const Provisioner *step)
{
    for (const TrackedField *field = step_type_of(step->schema)->tracked; field->name; field++) {
        const Expr *written =
            field->names_files ? body_argument(&step->block->body, field->name) : NULL;
        const Value *value = written ? site_evaluate(site, written) : NULL;
        if (!value)
            continue;
        add_source(reads, value, written->span);
        for (size_t i = 0; value_has_items(value) && i < value->length; i++)
            add_source(reads, value_add_marks(site->arena, value->items[i], value_marks(value)),
                       written->span);
    }
}

static void add_block(FileReads *reads, const Site *site, const Block *block)
{
    for (size_t i = 0; block && i < block->body.attribute_count; i++)
        file_reads_of(reads, site, block->body.attributes[i].value);
}

static void add_step(FileReads *reads, const Site *site, const Provisioner *step)
{
    const Value *wanted = step->condition ? site_evaluate(site, step->condition) : NULL;
    if (wanted && value_identical(wanted, value_bool(false))) {
        file_reads_of(reads, site, step->condition);
        return;
    }
    add_block(reads, site, step->block);
    add_block(reads, site, step->connection);
    add_sources(reads, site, step);
}

static void add_items(FileReads *reads, const Site *site, const Provisioner *step)
{
    ModuleScope scope;
    Evaluator ev = site_evaluator(site, &scope);
    Diags ignored = {0}; /* the step reports them */
    StepItems items;
    ev.diags = &ignored;
    step_items_eval(&ev, step->for_each, &items);
    diags_clear(&ignored);

    file_reads_of(reads, site, step->for_each);
    for (size_t i = 0; i < items.count; i++) {
        Site inner = *site;
        inner.bindings = &(Binding){.name = STR(ITEM_NAME), .value = items.items[i].object};
        add_step(reads, &inner, step);
    }
}

FileReads file_reads_at_destroy(const Recall *recall)
{
    FileReads reads = {.arena = recall->arena};
    const Resource *resource = recall->resource;
    const Value *unknown = value_unknown(recall->arena, &type_dynamic);

    for (size_t i = 0; i < recall->secret_read_count; i++)
        g_hash_table_insert(recall->substitutes, (void *)recall->secret_reads[i], (void *)unknown);
    for (size_t i = 0; i < resource->provisioner_count; i++) {
        const Provisioner *step = &resource->provisioners[i];
        if (step->on_destroy)
            (step->for_each ? add_items : add_step)(&reads, &recall->site, step);
    }
    if (!recall->old_connection)
        add_block(&reads, &recall->site, recall->connection);
    for (size_t i = 0; i < recall->recomputed_count; i++)
        file_reads_of(&reads, recall->recomputed[i].site, recall->recomputed[i].expr);
    for (size_t i = 0; i < recall->secret_read_count; i++)
        g_hash_table_remove(recall->substitutes, recall->secret_reads[i]);
    return reads;
}

FileReads file_reads_among(Arena *arena, const FileRead *read, GHashTable *paths)
{
    FileReads found = {.arena = arena};
    if (g_hash_table_contains(paths, &read->path))
        ARENA_APPEND(arena, found.items, found.count, *read);
    if (!read->source || !g_file_test(read->path.ptr, G_FILE_TEST_IS_DIR))
        return found;

    g_autofree char *folder = g_canonicalize_filename(read->path.ptr, NULL);
    Str prefix = str_printf(arena, "%s/", folder);
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, paths);
    for (void *key; g_hash_table_iter_next(&iterator, &key, NULL);) {
        FileRead within = {.path = str_copy(arena, *(const Str *)key), .span = read->span};
        g_autofree char *whole = g_canonicalize_filename(within.path.ptr, NULL);
        if (str_starts_with(str_of(whole), prefix))
            ARENA_APPEND(arena, found.items, found.count, within);
    }
    return found;
}
