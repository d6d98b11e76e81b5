#include "steps/omitted_files.h"

#include "state/store/store.h"
#include "steps/context.h"
#include "steps/variable_files.h"

#include <stdlib.h>
#include <sys/stat.h>

typedef struct {
    Arena *arena;
    const char **items;
    size_t count;
} List;

static void add(List *list, const char *stem, const char *suffix)
{
    const char *item = str_printf(list->arena, "%s%s", stem, suffix).ptr;
    ARENA_APPEND(list->arena, list->items, list->count, item);
}

static const char *const *finish(List *list)
{
    ARENA_APPEND(list->arena, list->items, list->count, NULL);
    return list->items;
}

/* To close a descriptor on one of the state's files would drop SQLite's locks. The host keys change
 * during the very upload that would send them. */
static void add_own_files(List *list, const State *state)
{
    const char *given = state ? state_path(state) : NULL;
    g_autofree char *absolute = given ? g_canonicalize_filename(given, NULL) : NULL;
    g_autofree char *real = given ? realpath(given, NULL) : NULL;
    const char *stems[] = {STATE_FILE, absolute, real};

    for (size_t i = 0; i < G_N_ELEMENTS(stems); i++) {
        for (size_t j = 0; stems[i] && store_file_suffixes[j]; j++)
            add(list, stems[i], store_file_suffixes[j]);
    }
    add(list, WORKSPACES_FOLDER, "");
    add(list, KNOWN_HOSTS_FILE, "");
}

const char *const *omitted_own_files(const StepsOptions *options)
{
    List list = {.arena = options->arena};
    add_own_files(&list, options->state);
    return finish(&list);
}

/* One file, and what it leads to if it is a link. */
static void add_path(List *list, const char *path)
{
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    g_autofree char *real = realpath(path, NULL);

    add(list, absolute, "");
    if (real && strcmp(real, absolute) != 0)
        add(list, real, "");
}

/* Also those that this run does not read: they are another environment's. */
static void add_variable_files_in(List *list, const char *folder)
{
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);

    for (const char *name; dir && (name = g_dir_read_name(dir));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (variable_file_is_named(name))
            add_path(list, path);
    }
}

static bool is_file_of(const char *state_file, const char *path)
{
    struct stat own, other;
    for (size_t i = 0; state_file && store_file_suffixes[i]; i++) {
        g_autofree char *name = g_strconcat(state_file, store_file_suffixes[i], NULL);
        if (stat(name, &own) == 0 && stat(path, &other) == 0 && own.st_dev == other.st_dev &&
            own.st_ino == other.st_ino)
            return true;
    }
    return false;
}

/* Those of other environments, which -state names in other runs. `own` may be NULL. */
static void add_states_in(List *list, const char *folder, const char *own)
{
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);

    for (const char *name; dir && (name = g_dir_read_name(dir));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (is_file_of(own, path) || !store_is_state_file(path))
            continue;
        for (size_t i = 0; store_file_suffixes[i]; i++)
            add(list, path, store_file_suffixes[i]);
    }
}

static void add_other_states(List *list, const State *state)
{
    const char *given = state ? state_path(state) : NULL;
    g_autofree char *own = given ? realpath(given, NULL) : NULL;
    g_autofree char *folder = given ? g_path_get_dirname(given) : NULL;

    add_states_in(list, ".", own);
    if (folder)
        add_states_in(list, folder, own);
    /* What backend "local" makes of a path that init was given. */
    for (size_t i = 0; store_file_suffixes[i]; i++)
        add(list, "*.tfstate.hclrun", store_file_suffixes[i]);
}

const char *const *omitted_files(const StepsOptions *options)
{
    static const char *const names[] = {
        "*.tfstate",  "*.tfstate.backup", "*.tfstate.*.backup",  "*.tfstate.lock.info",
        ".terraform", ".hclrun",          "terraform.tfstate.d",
    };
    const char *data_folder = g_getenv("TF_DATA_DIR");
    List list = {.arena = options->arena};

    add_own_files(&list, options->state);
    add_other_states(&list, options->state);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        add(&list, names[i], "");
    if (data_folder && *data_folder)
        add_path(&list, data_folder);

    add_variable_files_in(&list, ".");
    for (size_t i = 0; i < options->variable_file_count; i++) {
        const char *path = str_copy(list.arena, options->variable_files[i]).ptr;
        g_autofree char *folder = g_path_get_dirname(path);
        add_path(&list, path);
        add_variable_files_in(&list, folder);
    }
    return finish(&list);
}

/* A state that -state names in other runs, such as envs/prod.state, or one of its files. */
static bool is_of_other_state(const State *state, const char *path)
{
    const char *given = state ? state_path(state) : NULL;
    for (size_t i = 0; strstr(path, ".state") && store_file_suffixes[i]; i++) {
        if (!g_str_has_suffix(path, store_file_suffixes[i]))
            continue;
        g_autofree char *stem = g_strndup(path, strlen(path) - strlen(store_file_suffixes[i]));
        if (g_str_has_suffix(stem, ".state") &&
            (is_file_of(given, stem) || store_is_state_file(stem)))
            return true;
    }
    return false;
}

/* As `state pull` of either tool prints it. */
static bool is_pulled_state(const char *path)
{
    return g_str_has_suffix(path, ".json") && g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
           file_starts_with(path, STR("{\n  \"version\": 4,\n  \"terraform_version\":"));
}

bool omitted_by_content(const void *options, const char *path)
{
    const StepsOptions *own = options;
    return (variable_file_is_named(path) && variable_file_is_for(own->config, path)) ||
           is_of_other_state(own->state, path) || is_pulled_state(path);
}
