/* From a module block's source to a folder: a local path, a clone that `hclrun init` makes, or what
 * any tool's init has put in Terraform's list. */
#include "base/json.h"
#include "config/files.h"
#include "config/load/git_source.h"
#include "config/load/loader.h"
#include "config/module_fetcher.h"
#include "config/version.h"

#define CLONES ".hclrun/modules"

typedef struct {
    Loader *loader;
    const Decl *call;
    Span span;
    Str source;
    Str version; /* the constraint, or empty */
} Request;

/* Indexes Terraform's list by key. A list that is missing or unreadable is an empty one. */
static GHashTable *installed_modules(Loader *loader)
{
    if (loader->installed)
        return loader->installed;
    loader->installed = str_table_new(loader->arena);

    JsonError error;
    const Source *source =
        loader_read(loader, files_in_data_folder(loader->arena, MODULE_MANIFEST));
    const Json *list =
        source ? json_get(json_parse(loader->arena, source->text, &error), "Modules") : NULL;
    for (size_t i = 0; list && i < list->count; i++) {
        const Json *key = json_get(list->items[i], "Key");
        if (key && key->kind == JSON_STRING)
            g_hash_table_insert(loader->installed, (Str *)&key->text, (Json *)list->items[i]);
    }
    return loader->installed;
}

/* Terraform's name for module.a.module.b is a.b. Those of a test's helper module stand apart. */
static Str manifest_key(Arena *arena, const Decl *call)
{
    const Module *module = call->module;
    if (!module->call && str_is(module->path, "."))
        return call->name;
    if (!module->call) {
        Str key = str_printf(arena, "test.%s.%.*s", module->path.ptr, STR_ARG(call->name));
        return str_of(g_strdelimit((char *)key.ptr, "/", '.'));
    }
    return str_printf(arena, "%.*s.%.*s", STR_ARG(manifest_key(arena, call->module->call)),
                      STR_ARG(call->name));
}

/* Terraform records a source in full: with the registry's host, or a prefix such as s3::https:// */
static bool same_source(Arena *arena, Str written, Str recorded)
{
    GitSource a, b;
    const char *problem;
    if (git_source_parse(arena, written, &a, &problem))
        return git_source_parse(arena, recorded, &b, &problem) && git_source_equal(arena, &a, &b);
    if (str_equal(written, recorded))
        return true;
    bool recorded_as_url = str_find(recorded, STR("::")) != STR_NOT_FOUND;
    if (recorded_as_url && str_find(written, STR("://")) == STR_NOT_FOUND)
        return str_find(written, STR("amazonaws.com/")) != STR_NOT_FOUND ||
               str_find(written, STR("googleapis.com/")) != STR_NOT_FOUND;
    Str host = STR("");
    str_next(&recorded, '/', &host);
    return (str_is(host, "registry.terraform.io") || str_is(host, "registry.opentofu.org")) &&
           str_equal(recorded, written);
}

static const Json *manifest_entry(const Request *request)
{
    Str key = manifest_key(request->loader->arena, request->call);
    return g_hash_table_lookup(installed_modules(request->loader), &key);
}

/* Empty unless the list has the very module that is asked for. */
static Str installed_folder(const Request *request)
{
    Arena *arena = request->loader->arena;
    const Json *entry = manifest_entry(request);
    Str folder = json_get_text(entry, "Dir");
    if (folder.len == 0 || !same_source(arena, request->source, json_get_text(entry, "Source")) ||
        (request->version.len && !version_meets(json_get_text(entry, "Version"), request->version)))
        return STR("");
    return path_join(arena, STR("."), folder);
}

static bool has_files(Loader *loader, Str folder)
{
    const LoadOptions *options = &loader->config->options;
    const char **names = files_list(loader->arena, options, folder, config_is_file);
    return names && (*names || !options->overlay_only);
}

/* The name follows from the source, so a changed source can never find a stale clone. */
static Str clone_folder(Arena *arena, const GitSource *git)
{
    Str identity = str_printf(arena, "%s\n%s", git->url.ptr, git->ref.ptr);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, identity.ptr, -1);
    return str_printf(arena, CLONES "/%.16s", digest);
}

static bool fetch(const Request *request, const GitSource *git, Str clone)
{
    Loader *loader = request->loader;
    const LoadOptions *options = &loader->config->options;
    const char *problem = g_hash_table_lookup(loader->fetched, &clone);
    if (!g_hash_table_contains(loader->fetched, &clone)) {
        problem = git_source_fetch(loader->arena, git, options->folder,
                                   files_on_disk(loader->arena, options, clone.ptr));
        g_hash_table_insert(loader->fetched, arena_copy(loader->arena, &clone, sizeof clone),
                            (char *)problem);
    }
    if (problem) {
        Diag *diag = diag_error(loader->diags, request->span, "Cannot fetch the module");
        diag_detail(diag, "%s", problem);
        diag->hide_source =
            memchr(git->url.ptr, '@', git->url.len) && g_str_has_prefix(git->url.ptr, "http");
    }
    return !problem;
}

static Str report_not_installed(const Request *request, const char *advice)
{
    Diag *diag = diag_error(request->loader->diags, request->span, "Module not installed");
    diag_detail(diag, "This source%s has not been fetched here.",
                request->version.len ? ", in such a version," : "");
    diag_hint(diag, "%s", advice);
    return STR("");
}

static Str git_folder(const Request *request, const GitSource *git)
{
    Loader *loader = request->loader;
    const LoadOptions *options = &loader->config->options;
    Str clone = clone_folder(loader->arena, git);
    Str folder = path_join(loader->arena, clone, git->folder);

    if (!options->refetch) {
        if (has_files(loader, options->overlay_only ? folder : clone))
            return folder;
        Str installed = installed_folder(request);
        if (installed.len)
            return installed;
    }
    if (!options->fetch)
        return report_not_installed(request, "Run: hclrun init");
    return fetch(request, git, clone) ? folder : STR("");
}

static bool is_local(Str source)
{
    return str_starts_with(source, STR("./")) || str_starts_with(source, STR("../")) ||
           str_starts_with(source, STR("/")) || str_is(source, ".") || str_is(source, "..");
}

static Str invalid_source(const Request *request, const char *problem)
{
    diag_detail(diag_error(request->loader->diags, request->span, "Invalid module source"), "%s",
                problem);
    return STR("");
}

static Str report_path_without_dot(const Request *request)
{
    Loader *loader = request->loader;
    Diag *diag = diag_error(loader->diags, request->span, "Invalid module source");
    Str fixed = str_printf(loader->arena, "\"./%.*s\"", STR_ARG(request->source));
    diag_detail(diag, "A local path must start with ./ or ../");
    diag_hint(diag, "Write source = %s", fixed.ptr);
    diag_fix(diag, request->span, fixed);
    return STR("");
}

static Str other_folder(const Request *request)
{
    Loader *loader = request->loader;
    const LoadOptions *options = &loader->config->options;
    Str installed = installed_folder(request);
    if (options->fetcher && installed.len && !has_files(loader, installed))
        installed = STR("");
    if (installed.len && !options->refetch)
        return installed;
    if (!installed.len && !request->version.len &&
        has_files(loader, path_join(loader->arena, request->call->module->path, request->source)))
        return report_path_without_dot(request);
    if (!options->fetcher)
        return report_not_installed(request, "Run: hclrun init");

    ModuleRequest wanted = {
        .key = manifest_key(loader->arena, request->call),
        .source = request->source,
        .constraints = request->version,
        .span = request->span,
        .installed_folder = installed,
        .installed_version =
            installed.len ? json_get_text(manifest_entry(request), "Version") : STR(""),
    };
    Str folder = installed;
    if (options->fetcher->fetch(options->fetcher, &wanted, &folder) || installed.len)
        return folder;
    return report_not_installed(
        request, "hclrun fetches modules from git, registries and archives' URLs. For "
                 "any other source, run terraform init, and hclrun will use what it installs.");
}

Str module_source_folder(Loader *loader, const Module *module, const Decl *call)
{
    const Attribute *attribute = body_attribute(&call->block->body, "source");
    if (!attribute)
        return STR("");
    size_t errors = loader->diags->error_count;
    Request request = {loader, call, attribute->value->span,
                       module_call_constant(loader, call, "source"),
                       module_call_constant(loader, call, "version")};
    if (loader->diags->error_count > errors || !request.source.ptr)
        return STR("");
    if (request.source.len == 0 || str_has_nul(request.source))
        return invalid_source(&request, "It must be a path or a URL.");

    if (str_starts_with(request.source, STR(".\\")) || str_starts_with(request.source, STR("..\\")))
        request.source =
            str_of(g_strdelimit((char *)str_copy(loader->arena, request.source).ptr, "\\", '/'));

    GitSource git;
    const char *problem = NULL;
    bool is_git = git_source_parse(loader->arena, request.source, &git, &problem);
    if (request.version.len && (is_git || is_local(request.source)))
        problem = "Only a module from a registry can have a version. A git source takes ?ref=TAG.";
    else if (!version_constraints_valid(request.version))
        problem = "Its version must be a constraint such as \"~> 5.1\" or \">= 1.0, < 3.0\".";
    if (problem)
        return invalid_source(&request, problem);
    if (is_git)
        return git_folder(&request, &git);
    return is_local(request.source) ? path_join(loader->arena, module->path, request.source)
                                    : other_folder(&request);
}
