/* One configuration: loading it with the open documents, and checking it. */
#include "editor/lsp/session.h"

#include "config/inputs.h"
#include "editor/lsp/test_files.h"
#include "editor/paths.h"
#include "parser/parse.h"
#include "providers/plugin/plugin.h"

void project_free(void *data)
{
    Project *project = data;
    diags_clear(&project->diags);
    diags_clear(&project->unused);
    diags_clear(&project->hints);
    arena_free(project->arena);
    shell_cache_free(project->shell_cache);
    g_free(project->folder);
    g_free(project);
}

const Module *project_module(const Project *project, const char *folder, size_t *next)
{
    while (*next < project->config->module_count) {
        const Module *module = project->config->modules[(*next)++];
        g_autofree char *relative = g_strndup(module->path.ptr, module->path.len);
        g_autofree char *absolute = g_canonicalize_filename(relative, project->folder);
        /* A module that could not be loaded has the root's path. */
        if (strcmp(absolute, folder) == 0 && !(module->parent && str_is(module->path, ".")))
            return module;
    }
    return NULL;
}

bool project_reads(const Project *project, const char *folder)
{
    return !project->only && project_module(project, folder, &(size_t){0});
}

void project_load(Project *project, const Session *session)
{
    diags_clear(&project->diags);
    diags_clear(&project->unused);
    diags_clear(&project->hints);
    arena_reset(project->arena);
    project->analysis = NULL;

    const Source **overlay = NULL;
    size_t count = 0;
    for (size_t i = 0; i < session->documents->len; i++) {
        const Document *document = session->documents->pdata[i];
        if (project->only ? document != project->only : document->is_loose)
            continue;
        const char *name = path_relative(project->arena, project->folder, document->path);
        Str text = {document->text->str, document->text->len};
        ARENA_APPEND(project->arena, overlay, count, source_new(project->arena, name, text));
    }
    LoadOptions options = {project->folder, session->catalog, overlay, count, project->only};
    options.providers = project->only ? NULL : plugins_new(project->arena, project->folder, false);
    project->config = config_load(project->arena, &options, &project->diags);
}

Project *project_new(const Session *session, const char *folder, const Document *only)
{
    Project *project = g_new(Project, 1);
    *project = (Project){g_strdup(folder), only, .stale = true, .arena = arena_new(),
                         .shell_cache = shell_cache_new()};
    project_load(project, session);
    return project;
}

const Source *document_source(const Document *document)
{
    const Project *project = document->project;
    const LoadOptions *options = &project->config->options;
    for (size_t i = 0; i < options->overlay_count; i++) {
        g_autofree char *path = g_canonicalize_filename(options->overlay[i]->name, project->folder);
        if (strcmp(path, document->path) == 0)
            return options->overlay[i];
    }
    g_assert_not_reached();
}

static const Value *collect_inputs(Arena *arena, const Config *config)
{
    Diags ignored = {0};
    InputOptions options = {.missing_is_unknown = true};
    const Value *inputs = inputs_collect(arena, config, &options, &ignored);
    diags_clear(&ignored);
    return inputs;
}

Analysis *project_analysis(Project *project)
{
    if (!project->analysis) {
        project->analysis = ARENA_NEW(project->arena, Analysis);
        *project->analysis = (Analysis){
            .arena = project->arena,
            .config = project->config,
            .validated = config_validation(project->arena, project->config, &project->diags),
            .collect_inputs = collect_inputs,
        };
        analysis_check_types(project->analysis, NULL, &project->diags);
    }
    return project->analysis;
}

const TemplateCall *project_rendering(Project *project, const char *path, size_t *next)
{
    const Analysis *analysis = project_analysis(project);
    while (*next < analysis->template_call_count) {
        const TemplateCall *call = &analysis->template_calls[(*next)++];
        g_autofree char *absolute =
            call->name ? g_canonicalize_filename(call->name, project->folder) : NULL;
        if (g_strcmp0(absolute, path) == 0)
            return call;
    }
    return NULL;
}

bool project_renders(Project *project, const Document *template)
{
    return !project->only && project_rendering(project, template->path, &(size_t){0});
}

bool document_is_prov(const Document *document)
{
    if (!document->is_template)
        return path_is_prov(document->path);
    const TemplateCall *call = project_rendering(document->project, document->path, &(size_t){0});
    return call && call->call->in_prov;
}

bool path_is_template(const char *path)
{
    return g_str_has_suffix(path, ".tftpl") || g_str_has_suffix(path, ".tpl") ||
           g_str_has_suffix(path, ".tmpl");
}

/* What the configuration's own checks do not cover. */
static void document_check(const Document *document)
{
    Project *project = document->project;
    if (inputs_is_file(document->path))
        inputs_check_file(project->arena, project->config, document_source(document),
                          &project->diags);
    else if (document->is_test)
        test_parse(project->arena, project->config->catalog, document_source(document),
                   &project->diags);
    else if (document->is_template && path_is_template(document->path) &&
             !project_renders(project, document))
        parse_template(project->arena, document_source(document), false, &project->diags);
}

bool project_check(Project *project, const Session *session)
{
    bool used = false, has_open_test = false;
    for (size_t i = 0; i < session->documents->len; i++) {
        const Document *document = session->documents->pdata[i];
        if (document->project != project)
            continue;
        if (project->stale)
            document_check(document);
        used = true;
        has_open_test |= document->is_test;
    }
    if (used && project->stale) {
        Analysis *analysis = project_analysis(project);
        analysis_check_shell(analysis, project->shell_cache, &project->diags);
        analysis_find_unused(analysis, project->diags.error_count > 0, &project->unused);
        if (!project->only)
            analysis_find_missing_files(analysis, &project->hints);
        if (has_open_test)
            tests_check(project->arena, project->config, &project->diags);
    }
    project->stale = false;
    return used;
}
