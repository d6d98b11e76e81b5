#include "install/modules.h"

#include "base/base64.h"
#include "base/file_tree.h"
#include "base/path.h"
#include "config/files.h"
#include "config/load/git_source.h"
#include "config/version.h"
#include "install/module_address.h"
#include "install/module_manifest.h"
#include "install/package_hash.h"
#include "install/transfer/staging.h"
#include "install/transfer/unpack.h"
#include "parser/parse.h"

#include <errno.h>

#define STAGED "package"

/* A package that this run has fetched, which other calls of the module get a copy of. */
typedef struct {
    const char *path;
    Str folder; /* the module's, within it */
} Fetched;

/* The fetching of one module block's module. */
typedef struct {
    Installer *installer;
    Arena *arena;
    const ModuleRequest *request;
    Staging staging;
    const char *identity; /* the key of Installer.modules */
    Fetched package;
    Str folder; /* what the source adds to the package's */
    ManifestEntry entry;
} Fetch;

static const char *check_archive(Arena *arena, const char *path, Str checksum)
{
    Str hash;
    if (!str_starts_with(checksum, STR("sha256:")))
        return "A checksum in the URL must be sha256:DIGITS.";
    if (!file_sha256(arena, path, &hash))
        return str_printf(arena, "Cannot read the download: %s.", g_strerror(errno)).ptr;
    if (g_ascii_strcasecmp(checksum.ptr + strlen("sha256:"), hex_encode(arena, hash).ptr) != 0)
        return "The archive does not have the checksum that its URL gives.";
    return NULL;
}

static const char *stage_archive(Fetch *fetch, const ArchiveSource *source)
{
    const char *archive = staging_path(&fetch->staging, "archive");
    const char *problem = installer_download(fetch->installer, source->url, archive);
    if (!problem && source->checksum.len)
        problem = check_archive(fetch->arena, archive, source->checksum);
    fetch->package.folder = source->folder;
    return problem ? problem
                   : unpack(fetch->arena, archive, UNPACK_ZIP_OR_TAR,
                            staging_path(&fetch->staging, STAGED));
}

/* A registry holds no modules itself, and tells where each is. */
static const char *stage_location(Fetch *fetch, const char *base, Str location)
{
    Arena *arena = fetch->arena;
    GitSource git;
    ArchiveSource archive;
    const char *problem;
    if (git_source_parse(arena, location, &git, &problem)) {
        fetch->package.folder = git.folder;
        return problem ? problem
                       : git_source_fetch(arena, &git, NULL, staging_path(&fetch->staging, STAGED));
    }
    if (!archive_source_parse(arena, base, location, &archive))
        return "The registry keeps it neither in git nor at an HTTPS URL. Run terraform init, and "
               "hclrun will use what it installs.";
    if (!url_is_secure(archive.url) && !archive.checksum.len)
        return "The registry gives neither an HTTPS URL nor a checksum for it.";
    return stage_archive(fetch, &archive);
}

static const char *stage_release(Fetch *fetch, const RegistryModule *module, const char *base)
{
    Arena *arena = fetch->arena;
    g_autofree char *version = g_uri_escape_string(fetch->entry.version.ptr, "+", FALSE);
    const char *url = str_printf(arena, "%s%s/%s/download", base, module->name.ptr, version).ptr;
    HttpAnswer answer;
    const char *problem = installer_ask(fetch->installer, module->host, url, &answer);
    if (problem)
        return problem;
    /* OpenTofu's registry is a tree of files, so it answers in the body. */
    Str location = json_get_text(json_parse(arena, answer.body, &(JsonError){0}), "location");
    location = location.len ? location : answer.terraform_get;
    if (!location.len)
        return str_printf(arena, "The registry does not say where version %s is.",
                          fetch->entry.version.ptr)
            .ptr;
    return stage_location(fetch, answer.url, location);
}

static const char *choose_version(Fetch *fetch, const RegistryModule *module, const char *base)
{
    Arena *arena = fetch->arena;
    Installer *installer = fetch->installer;
    const char *url = str_printf(arena, "%s%s/versions", base, module->name.ptr).ptr;
    const Json *listing = g_hash_table_lookup(installer->listings, url);
    const char *problem =
        listing ? NULL
                : installer_ask_json(installer, module->host, url, &(HttpAnswer){0}, &listing);
    if (!listing)
        return problem
                   ? problem
                   : str_printf(arena, "%s has no module %s.", module->host.ptr, module->name.ptr)
                         .ptr;
    g_hash_table_insert(installer->listings, (char *)url, (Json *)listing);

    const Json *modules = json_get_as(listing, "modules", JSON_ARRAY);
    const Json *versions =
        modules && modules->count ? json_get_as(modules->items[0], "versions", JSON_ARRAY) : NULL;
    Str constraints = fetch->request->constraints, *best = &fetch->entry.version;
    for (size_t i = 0; versions && i < versions->count; i++) {
        Str version = json_get_text(versions->items[i], "version");
        if (version_meets(version, constraints) &&
            (!best->len || version_compare(version, *best) > 0))
            *best = version;
    }
    if (best->len)
        return NULL;
    return str_printf(arena, "%s has no release of %s%s%.*s.", module->host.ptr, module->name.ptr,
                      constraints.len ? " that meets " : "", STR_ARG(constraints))
        .ptr;
}

/* Whether this run has the package already. If so, it is staged, or `problem` is set. */
static bool stage_copy(Fetch *fetch, const char **problem)
{
    const Fetched *earlier = g_hash_table_lookup(fetch->installer->modules, fetch->identity);
    if (!earlier)
        return false;
    fetch->package.folder = earlier->folder;
    if (!file_tree_copy(earlier->path, staging_path(&fetch->staging, STAGED)))
        *problem =
            str_printf(fetch->arena, "Cannot copy %s: %s.", earlier->path, g_strerror(errno)).ptr;
    return true;
}

/* The one entry of `folder` that matches, or NULL. */
static const char *only_match(Arena *arena, const char *folder, const char *pattern)
{
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
    const char *found = NULL;
    for (const char *name; dir && (name = g_dir_read_name(dir));) {
        if (!g_pattern_match_simple(pattern, name))
            continue;
        if (found)
            return NULL;
        found = str_copy(arena, str_of(name)).ptr;
    }
    return found;
}

/* A star stands for the one folder in which an archive of a repository has everything. */
static const char *find_module(const Fetch *fetch, Str *inside)
{
    Arena *arena = fetch->arena;
    Str wanted =
        path_join(arena, STR("."),
                  str_printf(arena, "./%s/%s", fetch->package.folder.ptr, fetch->folder.ptr));
    const char *root = staging_path(&fetch->staging, STAGED);
    *inside = STR(".");
    for (Str rest = wanted, part; str_next(&rest, '/', &part);) {
        const char *name = str_copy(arena, part).ptr;
        if (strcmp(name, "..") == 0)
            return "The folder after // must lie within the package.";
        if (strchr(name, '*'))
            name = only_match(arena, path_join(arena, str_of(root), *inside).ptr, name);
        if (name)
            *inside = path_join(arena, *inside, str_of(name));
        if (!name || !g_file_test(path_join(arena, str_of(root), *inside).ptr, G_FILE_TEST_IS_DIR))
            return str_printf(arena, "The package has no folder %.*s.", STR_ARG(part)).ptr;
    }
    return NULL;
}

/* The list never names a folder that holds another version, wherever a run is killed. */
static const char *commit(Fetch *fetch)
{
    Arena *arena = fetch->arena;
    Str key = fetch->request->key, inside;
    const char *path =
        files_in_data_folder(arena, str_printf(arena, "modules/%.*s", STR_ARG(key)).ptr);
    const char *problem = find_module(fetch, &inside);
    if (!problem && g_file_test(path, G_FILE_TEST_EXISTS))
        problem = module_manifest_put(arena, &(ManifestEntry){.key = key});
    if (problem || (problem = staging_commit(&fetch->staging, STAGED, path)))
        return problem;

    fetch->package.path = path;
    g_hash_table_insert(fetch->installer->modules, (char *)fetch->identity,
                        arena_copy(arena, &fetch->package, sizeof fetch->package));
    fetch->entry.folder = path_join(arena, str_of(path), inside);
    return module_manifest_put(arena, &fetch->entry);
}

static const char *fetch_from_registry(Fetch *fetch, RegistryModule *module)
{
    Installer *installer = fetch->installer;
    const ModuleRequest *request = fetch->request;
    if (!module->host.len) {
        module->host = installer_default_host(installer);
        fetch->entry.source =
            str_printf(fetch->arena, "%s/%.*s", module->host.ptr, STR_ARG(request->source));
    }
    const char *base, *problem = installer_discover(installer, module->host, "modules.v1", &base);
    if (problem || (problem = choose_version(fetch, module, base)))
        return problem;
    Str version = fetch->entry.version;
    if (request->installed_version.len &&
        version_compare(version, request->installed_version) == 0) {
        fetch->entry.folder = request->installed_folder;
        return NULL;
    }

    fetch->folder = module->folder;
    fetch->identity =
        str_printf(fetch->arena, "%s/%s %s", module->host.ptr, module->name.ptr, version.ptr).ptr;
    if (!stage_copy(fetch, &problem)) {
        installer_say(installer, "module_message", "Downloading %s for %.*s...", fetch->identity,
                      STR_ARG(request->key));
        problem = stage_release(fetch, module, base);
    }
    return problem ? problem : commit(fetch);
}

static const char *fetch_archive(Fetch *fetch, const ArchiveSource *source)
{
    const ModuleRequest *request = fetch->request;
    if (request->constraints.len)
        return "Only a module from a registry can have a version.";
    const char *problem = NULL;
    fetch->identity = str_copy(fetch->arena, request->source).ptr;
    if (!stage_copy(fetch, &problem)) {
        installer_say(fetch->installer, "module_message", "Downloading %s for %.*s...",
                      url_shown(fetch->arena, source->url), STR_ARG(request->key));
        problem = stage_archive(fetch, source);
    }
    return problem ? problem : commit(fetch);
}

/* The key names a folder. The loader reports a module block with any other name. */
static bool is_safe_key(Str key)
{
    Str name = STR("");
    while (str_next(&key, '.', &name) && is_identifier(name) && key.len)
        continue;
    return key.len == 0 && is_identifier(name);
}

static bool fetch_module(const ModuleFetcher *fetcher, const ModuleRequest *request, Str *folder)
{
    Installer *installer = fetcher->context;
    Arena *arena = installer->arena;
    RegistryModule module;
    ArchiveSource archive;
    bool is_listed = registry_module_parse(arena, request->source, &module);
    if (!is_listed &&
        !(archive_source_parse(arena, NULL, request->source, &archive) && archive.is_archive))
        return false;
    *folder = STR("");
    if (!is_safe_key(request->key) || !installer_prepare(installer))
        return true;

    Fetch fetch = {installer, arena, request, .folder = STR(""),
                   .entry = {.key = request->key, .source = request->source}};
    const char *problem =
        staging_open(arena, files_in_data_folder(arena, "modules"), &fetch.staging);
    if (!problem)
        problem =
            is_listed ? fetch_from_registry(&fetch, &module) : fetch_archive(&fetch, &archive);
    staging_close(&fetch.staging);
    if (!problem) {
        *folder = fetch.entry.folder;
        return true;
    }
    Diag *diag = diag_error(installer->diags, request->span, "Cannot fetch the module");
    diag_detail(diag, "%s", problem);
    diag->hide_source = !is_listed && strpbrk(str_copy(arena, request->source).ptr, "@?");
    return true;
}

const ModuleFetcher *module_fetcher_new(Installer *installer)
{
    ModuleFetcher *fetcher = ARENA_NEW(installer->arena, ModuleFetcher);
    *fetcher = (ModuleFetcher){.fetch = fetch_module, .context = installer};
    return fetcher;
}
