#include "providers/plugin/plugin.h"

#include "install/installed.h"
#include "providers/plugin/internal.h"

/* What came of looking for one provider. */
typedef struct {
    const LockedProvider *locked;
    Plugin *plugin; /* NULL if its package was not found */
    bool is_usable;
    Diags failure;
} Found;

typedef struct {
    ProviderFinder finder;
    Arena *arena;
    const char *folder;
    bool may_start;
    bool allows_missing;
    int cancel_fd;

    bool has_read_lock;
    const DependencyLock *lock; /* NULL after an error */
    Diags lock_errors;
    Found **found;
    size_t found_count;
} Plugins;

static const DependencyLock *lock_of(Plugins *plugins)
{
    if (!plugins->has_read_lock)
        plugins->lock =
            dependency_lock_read(plugins->arena, plugins->folder, &plugins->lock_errors);
    plugins->has_read_lock = true;
    return plugins->lock;
}

static Plugin *plugin_new(const Plugins *plugins, const InstalledProvider *installed)
{
    Arena *arena = plugins->arena;
    Plugin *plugin = ARENA_NEW(arena, Plugin);
    *plugin = (Plugin){
        .schema = {.source = str_copy(arena, installed->address),
                   .version = installed->version,
                   .hash = str_copy(arena, installed->hash),
                   .checksums = installed->checksums.items,
                   .checksum_count = installed->checksums.count},
        .arena = arena,
        .program = plugins->may_start ? installed->program : NULL,
        .folder = plugins->folder,
        .cancel_fd = plugins->cancel_fd,
    };
    pthread_mutex_init(&plugin->lock, NULL);
    return plugin;
}

static const Found *load(Plugins *plugins, const LockedProvider *locked, const ProviderNeed *need)
{
    for (size_t i = 0; i < plugins->found_count; i++) {
        if (plugins->found[i]->locked == locked)
            return plugins->found[i];
    }
    Found *found = ARENA_NEW(plugins->arena, Found);
    found->locked = locked;
    ARENA_APPEND(plugins->arena, plugins->found, plugins->found_count, found);

    const char *package = installed_folder(plugins->lock, &locked->source, locked->version);
    if (plugins->allows_missing && !installed_program(plugins->arena, package, locked->source.type))
        return found;
    InstalledProvider installed;
    if (plugins->may_start ? installed_find(plugins->lock, need, &installed, &found->failure)
                           : installed_recall(plugins->lock, need->source, &installed)) {
        found->plugin = plugin_new(plugins, &installed);
        found->is_usable = plugin_describe(found->plugin, need->span, &found->failure);
    }
    return found;
}

static const ProviderSchema *find(ProviderFinder *finder, Str source, Str constraints, Span span,
                                  Diags *diags)
{
    Plugins *plugins = (Plugins *)finder;
    const DependencyLock *lock = lock_of(plugins);
    diags_append(diags, &plugins->lock_errors);
    ProviderSource parsed;
    const LockedProvider *locked = lock && provider_source_parse(plugins->arena, source, &parsed)
                                       ? dependency_lock_find(lock, &parsed)
                                       : NULL;
    if (!locked)
        return NULL;

    ProviderNeed need = {.source = source, .span = span};
    const Found *found = load(plugins, locked, &need);
    diags_append(diags, &found->failure);
    need.constraints = constraints;
    if (!found->is_usable || (constraints.len && plugins->may_start &&
                              !installed_find(lock, &need, &(InstalledProvider){0}, diags)))
        return NULL;
    return &found->plugin->schema;
}

static void release(void *data)
{
    Plugins *plugins = data;
    for (size_t i = 0; i < plugins->found_count; i++) {
        if (plugins->found[i]->plugin)
            sessions_dismiss(plugins->found[i]->plugin);
    }
    for (size_t i = 0; i < plugins->found_count; i++) {
        Found *found = plugins->found[i];
        if (found->plugin) {
            sessions_free(found->plugin);
            pthread_mutex_destroy(&found->plugin->lock);
        }
        diags_clear(&found->failure);
    }
    diags_clear(&plugins->lock_errors);
}

ProviderFinder *plugins_new(Arena *arena, const char *folder, bool may_start)
{
    Plugins *plugins = ARENA_NEW(arena, Plugins);
    *plugins = (Plugins){.finder = {.find = find},
                         .arena = arena,
                         .folder = folder,
                         .may_start = may_start,
                         .cancel_fd = -1};
    arena_defer(arena, release, plugins);
    return &plugins->finder;
}

void plugins_stop_on(ProviderFinder *finder, int cancel_fd)
{
    ((Plugins *)finder)->cancel_fd = cancel_fd;
}

void plugins_allow_missing(ProviderFinder *finder)
{
    ((Plugins *)finder)->allows_missing = true;
}

bool plugins_any_locked(ProviderFinder *finder)
{
    const DependencyLock *lock = lock_of((Plugins *)finder);
    return !lock || lock->count;
}

const ResourceType *plugins_find_type(ProviderFinder *finder, Str source, const Address *address)
{
    Diags unshown = {0};
    const ProviderSchema *provider = finder->find(finder, source, STR(""), NO_SPAN, &unshown);
    diags_clear(&unshown);
    TypeGroup group = address->is_data ? TYPES_DATA : TYPES_MANAGED;
    return provider ? provider->find_type(provider, group, address->type) : NULL;
}
