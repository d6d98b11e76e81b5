/* Scripts and sources that are not there, and that nothing in the configuration makes. */
#include "analysis/analysis.h"

#include "base/path.h"
#include "config/files.h"
#include "parser/calls.h"
#include "steps/types/step_type.h"

typedef struct {
    Analysis *analysis;
    GPtrArray *written; /* the paths that resources and steps write, as far as they are known */
    bool *may_write;    /* by Decl.order: it, or something that it needs, may write any file */
} Writers;

/* From the configuration's folder, or NULL. */
static const char *path_of(const Analysis *analysis, const Value *value)
{
    Arena *arena = analysis->arena;
    const char *name = value_as_path(arena, value);
    if (!name)
        return NULL;
    return path_join(arena, STR("."),
                     str_of(files_on_disk(arena, &analysis->config->options, name)))
        .ptr;
}

static const Value *previewed(Analysis *analysis, const Decl *decl, const Expr *expr)
{
    return analysis_evaluate(analysis, analysis_preview(analysis), decl, NULL, expr);
}

/* The path that the argument `name` says is written; NULL if it may be any. */
static const char *written_path(Analysis *analysis, const Decl *decl, const Body *body,
                                const char *name)
{
    const Expr *expr = name ? body_argument(body, name) : NULL;
    return expr ? path_of(analysis, previewed(analysis, decl, expr)) : NULL;
}

/* Returns whether the path is unknown. */
static bool note_write(Writers *writers, const Decl *decl, const Body *body, const char *name)
{
    const char *path = written_path(writers->analysis, decl, body, name);
    if (path)
        g_ptr_array_add(writers->written, (char *)path);
    return !path;
}

/* Returns whether it may write other files than those that it notes. */
static bool note_writes(Writers *writers, const Decl *decl)
{
    const Resource *resource = decl->resource;
    const char *file = resource->descriptor ? resource->descriptor->written_file : NULL;
    bool may_write_any = file && note_write(writers, decl, resource->body, file);
    for (size_t i = 0; i < resource->provisioner_count; i++) {
        const Provisioner *step = &resource->provisioners[i];
        const StepType *type = step_type_of(step->schema);
        if (type->writes_local)
            may_write_any |= note_write(writers, decl, &step->block->body, type->written_path);
    }
    /* An installed provider's resource may leave files too, and so may a data source's program. */
    return may_write_any || !resource->descriptor || decl->kind != DECL_RESOURCE;
}

static bool needs_writer(const Writers *writers, const Decl *decl)
{
    for (size_t i = 0; i < decl->need_count; i++) {
        if (writers->may_write[decl->needs[i].decl->order])
            return true;
    }
    return false;
}

static void find_writers(Writers *writers)
{
    const Config *config = writers->analysis->config;
    writers->may_write = ARENA_ARRAY(writers->analysis->arena, bool, config->decl_count);
    for (size_t i = 0; i < config->decl_count; i++) {
        const Decl *decl = config->decls[i];
        writers->may_write[i] =
            (decl_is_resource(decl) && note_writes(writers, decl)) || needs_writer(writers, decl);
    }
}

static bool follows_writing_step(Analysis *analysis, const FlaggedArgument *argument)
{
    const Resource *resource = argument->decl->resource;
    for (size_t i = 0; i < resource->provisioner_count; i++) {
        const Provisioner *step = &resource->provisioners[i];
        const StepType *type = step_type_of(step->schema);
        if (step->block == argument->block)
            break;
        if (type->writes_local &&
            !written_path(analysis, argument->decl, &step->block->body, type->written_path))
            return true;
    }
    return false;
}

static bool is_or_holds(const char *folder, const char *path)
{
    size_t length = strlen(folder);
    return strncmp(folder, path, length) == 0 && (path[length] == '\0' || path[length] == '/');
}

static bool may_be_made(Writers *writers, const FlaggedArgument *argument, const char *path)
{
    if (!writers->may_write)
        find_writers(writers);
    for (guint i = 0; i < writers->written->len; i++) {
        const char *written = writers->written->pdata[i];
        if (is_or_holds(written, path) || is_or_holds(path, written))
            return true;
    }
    return needs_writer(writers, argument->decl) ||
           follows_writing_step(writers->analysis, argument);
}

static void check_path(Writers *writers, const FlaggedArgument *argument, const Value *value,
                       Span span, Diags *hints)
{
    const char *path = path_of(writers->analysis, value);
    if (!path || g_file_test(path, G_FILE_TEST_EXISTS) || may_be_made(writers, argument, path))
        return;
    diag_detail(diag_warning(hints, span, "Missing file \"%.*s\"", STR_ARG(value_text(value))),
                "It does not exist, and nothing that runs earlier makes it.");
}

static void check_argument(Writers *writers, const FlaggedArgument *argument, Diags *hints)
{
    const Expr *expr = argument->value;
    const Value *value = previewed(writers->analysis, argument->decl, expr);
    if (!value_has_items(value) || value_is_sensitive(value)) {
        check_path(writers, argument, value, expr->span, hints);
        return;
    }
    for (size_t i = 0; i < value->length; i++)
        check_path(writers, argument, value->items[i],
                   expr->kind == EXPR_TUPLE ? expr->tuple.items[i]->span : expr->span, hints);
}

/* Whether the step runs only after a look for some file, which may well be this one. */
static bool is_optional(const FlaggedArgument *argument)
{
    const Expr *conditions[] = {body_argument(&argument->block->body, "if"), argument->decl->count,
                                argument->decl->for_each};
    bool looks = false;
    for (size_t i = 0; i < G_N_ELEMENTS(conditions); i++)
        looks |= expr_holds_call(conditions[i], "fileexists");
    return looks;
}

void analysis_find_missing_files(Analysis *analysis, Diags *hints)
{
    g_autoptr(GPtrArray) written = g_ptr_array_new();
    Writers writers = {.analysis = analysis, .written = written};
    for (size_t i = 0; i < analysis->flagged_count; i++) {
        const FlaggedArgument *argument = &analysis->flagged[i];
        /* A key file may well be on the machine that applies, and not on this one. */
        if ((argument->field->flags & FIELD_LOCAL_PATH) && decl_is_resource(argument->decl) &&
            argument->schema != analysis->config->catalog->connection && !is_optional(argument))
            check_argument(&writers, argument, hints);
    }
}
