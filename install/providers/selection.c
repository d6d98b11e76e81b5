#include "install/providers/selection.h"

#include "base/atomic_file.h"
#include "config/version.h"
#include "install/providers/placement.h"

#include <errno.h>

/* The installing of one provider. */
typedef struct {
    Installer *installer;
    const ProviderNeed *need;
    ProviderSource source;  /* with the host to ask first */
    bool is_host_open;      /* a mirror may have it under the other public registry's name */
    const char *name;       /* for the user */
    LockedProvider *locked; /* or NULL */
    bool is_pinned;         /* to the locked version */
    Offers offers;
    GString *searched; /* the places that were asked */
} Selection;

static Diag *report(const Selection *selection, const char *problem)
{
    Diag *diag = diag_error(selection->installer->diags, selection->need->span,
                            "Cannot install the provider %s", selection->name);
    diag_detail(diag, "%s", problem);
    return diag;
}

/* A mirror's server may refuse a name that it lacks, so the other name is tried after an error too.
 */
static const char *ask_method(Selection *selection, const InstallMethod *method)
{
    Installer *installer = selection->installer;
    Offer asked = {method, selection->source};
    const Origin *origin = origin_of(method);
    size_t before = selection->offers.count;
    bool is_direct = method->kind == METHOD_DIRECT;
    g_string_append_printf(selection->searched, "%s%s", selection->searched->len ? ", " : "",
                           is_direct ? asked.source.host.ptr
                           : method->kind == METHOD_NETWORK_MIRROR
                               ? url_shown(installer->arena, method->location)
                               : method->location);

    const char *problem = origin->list(installer, &asked, &selection->offers);
    if (is_direct || !selection->is_host_open ||
        (method->kind == METHOD_NETWORK_MIRROR && selection->offers.count > before))
        return problem;
    asked.source.host = str_is(asked.source.host, OPENTOFU_REGISTRY) ? STR(TERRAFORM_REGISTRY)
                                                                     : STR(OPENTOFU_REGISTRY);
    const char *second = origin->list(installer, &asked, &selection->offers);
    return selection->offers.count > before ? NULL : problem ? problem : second;
}

static bool is_wanted(const Selection *selection, Str version)
{
    return selection->is_pinned ? version_compare(version, selection->locked->version) == 0
                                : version_meets(version, selection->need->constraints);
}

/* The first offer of the newest version that is allowed, or NULL. */
static const Offer *best_offer(const Selection *selection)
{
    const Offer *best = NULL;
    for (size_t i = 0; i < selection->offers.count; i++) {
        const Offer *offer = &selection->offers.items[i];
        if (is_wanted(selection, offer->version) &&
            (!best || version_compare(offer->version, best->version) > 0))
            best = offer;
    }
    return best;
}

static const char *gather_offers(Selection *selection)
{
    Installer *installer = selection->installer;
    const CliConfig *config = installer->cli_config;
    const char *problem = NULL;
    for (size_t i = 0; !problem && i < installer->plugin_folder_count; i++) {
        InstallMethod *method = ARENA_NEW(installer->arena, InstallMethod);
        *method = (InstallMethod){METHOD_FOLDER_MIRROR, installer->plugin_folders[i]};
        problem = ask_method(selection, method);
    }
    for (size_t i = 0; !problem && !installer->plugin_folder_count && i < config->method_count;
         i++) {
        const InstallMethod *method = &config->methods[i];
        /* A provider that an implied mirror has is never sought in its registry. */
        bool is_shadowed =
            !config->file && method->kind == METHOD_DIRECT && selection->offers.count;
        if (!is_shadowed && install_method_covers(method, &selection->source))
            problem = ask_method(selection, method);
    }
    return problem;
}

static void report_no_offer(const Selection *selection)
{
    Installer *installer = selection->installer;
    Arena *arena = installer->arena;
    const char *searched = selection->searched->str;
    Str newest = STR("");
    for (size_t i = 0; i < selection->offers.count; i++) {
        Str version = selection->offers.items[i].version;
        newest = !newest.len || version_compare(version, newest) > 0 ? version : newest;
    }

    if (!*searched) {
        report(selection, str_printf(arena, "No block of provider_installation in %s includes it.",
                                     installer->cli_config->file)
                              .ptr);
    } else if (!newest.len) {
        Diag *diag = report(selection, str_printf(arena, "It was not found in %s.", searched).ptr);
        if (str_is(selection->source.namespace, "hashicorp"))
            diag_hint(diag,
                      "If the provider is not HashiCorp's, give its source in required_providers, "
                      "in each module that uses it.");
    } else if (selection->is_pinned) {
        diag_hint(
            report(selection, str_printf(arena, "The locked version, %s, was not found in %s.",
                                         selection->locked->version.ptr, searched)
                                  .ptr),
            "To choose a version again, run: hclrun init -upgrade");
    } else if (selection->need->constraints.len) {
        report(selection, str_printf(arena, "No version in %s meets %.*s. The newest is %s.",
                                     searched, STR_ARG(selection->need->constraints), newest.ptr)
                              .ptr);
    } else {
        diag_hint(report(selection,
                         str_printf(arena, "There are only pre-releases in %s.", searched).ptr),
                  "To use one, name it: version = \"%s\"", newest.ptr);
    }
}

static void record(Selection *selection, LockedProvider entry)
{
    DependencyLock *lock = selection->installer->lock;
    entry.constraints = selection->need->constraints;
    if (selection->locked)
        *selection->locked = entry;
    else
        ARENA_APPEND(lock->arena, lock->providers, lock->count, entry);
}

/* Whether the entry's package is in the working folder or the plugin cache. It is then done. */
static bool reuse(Selection *selection, LockedProvider entry)
{
    Installer *installer = selection->installer;
    Diags unshown = {0};
    bool is_there = entry.checksums.count && installed_find(installer->lock, selection->need,
                                                            &(InstalledProvider){0}, &unshown);
    diags_clear(&unshown);
    if (!is_there && !place_from_cache(installer, &entry))
        return false;
    installer_say(installer,
                  is_there ? "provider_already_installed_message"
                           : "using_provider_from_cache_dir_info",
                  "- Using %s %s%s", selection->name, entry.version.ptr,
                  is_there ? ", which is installed" : " from the plugin cache");
    record(selection, entry);
    return true;
}

/* A version that stays keeps its checksums, even in an upgrade. */
static LockedProvider entry_for(const Selection *selection, const Offer *offer)
{
    const LockedProvider *locked = selection->locked;
    if (locked && version_compare(locked->version, offer->version) == 0 &&
        str_equal(locked->source.host, selection->source.host))
        return *locked;
    return (LockedProvider){.source = offer->source, .version = offer->version};
}

static void install_version(Selection *selection, const Offer *best)
{
    Installer *installer = selection->installer;
    if (!selection->is_pinned && reuse(selection, entry_for(selection, best)))
        return;
    installer_say(installer, "installing_provider_message", "- Installing %s %s...",
                  selection->name, best->version.ptr);
    const Offer *end = selection->offers.items + selection->offers.count;
    for (const Offer *offer = best; offer < end; offer++) {
        if (!str_equal(offer->version, best->version))
            continue;
        LockedProvider entry = entry_for(selection, offer);
        const char *trust, *problem = place_offer(installer, offer, &entry, &trust);
        if (problem) {
            report(selection, problem);
            return;
        }
        if (trust) {
            installer_say(installer, "installed_provider_version_info", "- Installed %s %s (%s)",
                          selection->name, entry.version.ptr, trust);
            record(selection, entry);
            return;
        }
    }
    report(selection,
           str_printf(installer->arena, "Version %s has no package for " PROVIDER_PLATFORM ".",
                      best->version.ptr)
               .ptr);
}

/* The lock file's registry counts before the default one, and but for an upgrade, before the
 * configuration's. */
static bool settle_source(Selection *selection)
{
    Installer *installer = selection->installer;
    ProviderSource *source = &selection->source;
    if (!provider_source_parse(installer->arena, selection->need->source, source)) {
        report(selection,
               "A provider's source is NAMESPACE/TYPE or HOST/NAMESPACE/TYPE, in letters, "
               "digits and dashes.");
        return false;
    }
    selection->name = provider_source_text(installer->arena, source).ptr;
    selection->is_host_open = source->host.len == 0;
    selection->locked = dependency_lock_find(installer->lock, source);
    selection->is_pinned = selection->locked && !installer->upgrade;
    if (selection->is_pinned || (selection->locked && selection->is_host_open))
        source->host = selection->locked->source.host;
    else if (selection->is_host_open)
        source->host = installer_default_host(installer);
    return true;
}

static bool lock_allows(const Selection *selection)
{
    Installer *installer = selection->installer;
    if (!selection->locked && installer->keeps_lock) {
        diag_hint(report(selection,
                         "It is not in " DEPENDENCY_LOCK_FILE ", which -lockfile=readonly "
                         "forbids to change."),
                  "Run hclrun init without that flag, and commit the file.");
        return false;
    }
    return !selection->is_pinned || installed_version_is_allowed(installer->lock, selection->locked,
                                                                 selection->need, installer->diags);
}

static void install(Installer *installer, const ProviderNeed *need)
{
    g_autoptr(GString) searched = g_string_new(NULL);
    Selection selection = {installer, need, .name = str_copy(installer->arena, need->source).ptr,
                           .searched = searched};
    if (!settle_source(&selection) || !lock_allows(&selection) ||
        (selection.is_pinned && reuse(&selection, *selection.locked)))
        return;

    const char *problem = gather_offers(&selection);
    const Offer *best = best_offer(&selection);
    if (problem)
        report(&selection, problem);
    else if (!best)
        report_no_offer(&selection);
    else
        install_version(&selection, best);
}

static bool is_mentioned(Arena *arena, const ProviderUsage *usage, const LockedProvider *locked)
{
    Str source = provider_source_text(arena, &locked->source);
    for (size_t i = 0; i < usage->mention_count; i++) {
        if (provider_sources_match(usage->mentions[i].source, source))
            return true;
    }
    return false;
}

static void prune(DependencyLock *lock, const ProviderUsage *usage)
{
    size_t kept = 0;
    for (size_t i = 0; i < lock->count; i++) {
        if (is_mentioned(lock->arena, usage, &lock->providers[i]))
            lock->providers[kept++] = lock->providers[i];
    }
    lock->count = kept;
}

static bool write_lock(Installer *installer, DependencyLock *lock, Str before)
{
    static const AtomicOptions options = {.mode = {MODE_KEPT, 0666}};
    Str after = dependency_lock_text(lock);
    if (str_equal(before, after))
        return true;
    if (installer->keeps_lock) {
        diag_detail(diag_warning(installer->diags, NO_SPAN, "The lock file is out of date"),
                    "It lacks this platform's checksums or the present constraints, and "
                    "-lockfile=readonly leaves it so.");
        return true;
    }
    if (!atomic_file_write(DEPENDENCY_LOCK_FILE, after, &options)) {
        diag_error(installer->diags, NO_SPAN, "Cannot write " DEPENDENCY_LOCK_FILE ": %s",
                   g_strerror(errno));
        return false;
    }
    installer_say(installer, "dependencies_lock_changes_info",
                  "Wrote " DEPENDENCY_LOCK_FILE
                  ". Commit it, so that everybody gets these versions.");
    return true;
}

bool providers_install(Installer *installer, const ProviderUsage *usage)
{
    bool prunes = usage->is_complete && !installer->keeps_lock;
    if (usage->need_count == 0 &&
        !(prunes && g_file_test(DEPENDENCY_LOCK_FILE, G_FILE_TEST_EXISTS)))
        return true;
    size_t errors = installer->diags->error_count;
    if (usage->need_count ? !installer_prepare(installer) : !installer_read_lock(installer))
        return false;

    Str before = dependency_lock_text(installer->lock);
    for (size_t i = 0; i < usage->need_count; i++)
        install(installer, &usage->needs[i]);
    if (prunes)
        prune(installer->lock, usage);
    return installer->diags->error_count == errors &&
           write_lock(installer, installer->lock, before);
}
