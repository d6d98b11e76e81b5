/* ensure "directory": a folder, and with a source, what is in it. */
#include "comm/posix/remote_tree.h"
#include "comm/posix/script.h"
#include "steps/ensure/files.h"
#include "steps/ensure/types/types.h"

enum {
    MAX_COMMAND_BYTES = 32 << 10, /* well within any system's limit on arguments */
    MAX_NAMES_SHOWN = 200,        /* for each of added, changed and removed */
};

static const char directory_sh[] =
#include "steps/ensure/types/directory.inc"
    ;

/* Paths from the folder's top, each starting with "./". */
typedef struct {
    Str *items;
    size_t count;
} Names;

typedef struct {
    const Answer **items;
    size_t count;
} Answers;

typedef struct {
    bool is_absent, prunes;
    Transfer top, files; /* the mode and owner of each */
    TreeFilter filter;
    RemoteTree *tree; /* NULL without a source */
    Answers children; /* of the folders that the source has */
    Answers surplus;  /* all that is in or below those children which the source lacks */
    bool keeps_some;  /* of the surplus, since it is excluded */
    Names removed, chowned, chmoded;
} DirectoryState;

static void check(Arena *arena, const Arguments *arguments, Diags *diags)
{
    check_step_fields(arguments, diags);
    host_path_check(arguments, "path", true, diags);
    check_not_empty(arguments, "source", diags);
    check_mode(arguments, "mode", diags);
    check_mode(arguments, "file_mode", diags);
    check_exclude(arena, arguments, diags);
    if (!files_are_wanted(arguments) || !value_is_null(arguments_get(arguments, "source")))
        return;
    if (arguments_bool(arguments, "prune", false))
        diag_detail(arguments_error(arguments, "prune", diags),
                    "It needs source, to say what stays, or absent = true.");
    if (arguments_present(arguments, "file_mode"))
        diag_detail(arguments_error(arguments, "file_mode", diags),
                    "It is for the files of a source, and there is none.");
}

static void add_name(Ensure *ensure, Names *names, Str name)
{
    ARENA_APPEND(ensure->arena, names->items, names->count, name);
}

/* `start` with as many of the names from `*next` on as one command takes. */
static Str next_command(Ensure *ensure, Str start, const Names *names, size_t *next)
{
    GString *line = g_string_new_len(start.ptr, (gssize)start.len - 1); /* less its newline */

    do
        script_add_word(line, names->items[(*next)++]);
    while (*next < names->count && line->len < MAX_COMMAND_BYTES);
    return str_take(ensure->arena, line);
}

static Answers ask_names(Ensure *ensure, const char *depth, const Names *names)
{
    Str start = files_request(ensure, "_names", ensure->path->written, depth, NULL);
    Answers answers = {0};

    for (size_t next = 0; next < names->count;)
        ARENA_APPEND(ensure->arena, answers.items, answers.count,
                     ensure_ask(ensure, next_command(ensure, start, names, &next)));
    return answers;
}

static Names names_in(Ensure *ensure, Answers answers)
{
    Names names = {0};

    for (size_t i = 0; i < answers.count; i++) {
        for (Str rest = answers.items[i]->text, name; str_next(&rest, '\0', &name);) {
            if (str_starts_with(name, STR("./")))
                add_name(ensure, &names, str_copy(ensure->arena, name));
        }
    }
    return names;
}

static void probe(Ensure *ensure)
{
    DirectoryState *state = ensure->state = ARENA_NEW(ensure->arena, DirectoryState);
    const HostPath *path = host_path_probe(ensure, "path");
    Names folders = {0};

    *state = (DirectoryState){
        .is_absent = arguments_bool(ensure->arguments, "absent", false),
        .prunes = arguments_bool(ensure->arguments, "prune", false),
        .top = files_transfer(ensure, "mode"),
        .files = files_transfer(ensure, "file_mode"),
        .filter = ensure->filter,
    };
    if (state->is_absent) {
        state->filter = transfer_source_rules(ensure->arena, ensure->arguments).filter;
        state->filter.omits_git = false;
    } else if (ensure->source && ensure->source->kind != ENTRY_FOLDER) {
        ensure_fail(ensure, "its source %s is a file\nA file takes ensure \"file\".",
                    ensure_shown(ensure, "source"));
    } else if (ensure->source) {
        state->tree =
            remote_tree_ask(ensure->probe->inquiry, path->written, ensure->source, &state->files);
    }
    ensure->moves_links = state->tree || state->is_absent;

    add_name(ensure, &folders, STR("."));
    for (size_t i = 0; state->tree && i < state->tree->count; i++) {
        const TreeEntry *entry = &state->tree->entries[i];
        if (entry->local->kind == ENTRY_FOLDER)
            add_name(ensure, &folders, str_of(entry->remote.path));
    }
    if (state->prunes || state->is_absent)
        state->children = ask_names(ensure, "children", &folders);
}

static Str parent_of(Str name)
{
    while (name.len && name.ptr[--name.len] != '/')
        continue;
    return name;
}

static bool is_excluded(const DirectoryState *state, Str name)
{
    return tree_filter_leaves_out(&state->filter, name.ptr + strlen("./"));
}

/* What the source lacks, or has as another kind, directly within the folders that both have. */
static Names find_surplus(Ensure *ensure)
{
    DirectoryState *state = ensure->state;
    GHashTable *entries = table_new(ensure->arena, g_str_hash, g_str_equal);
    Names children = names_in(ensure, state->children), surplus = {0};

    for (size_t i = 0; state->tree && i < state->tree->count; i++) {
        TreeEntry *entry = &state->tree->entries[i];
        g_hash_table_insert(entries, (char *)entry->remote.path, entry);
    }
    for (size_t i = 0; i < children.count; i++) {
        Str name = children.items[i];
        const TreeEntry *own = g_hash_table_lookup(entries, name.ptr);
        if (own && own->status != TREE_OTHER_KIND)
            continue;
        const TreeEntry *parent =
            g_hash_table_lookup(entries, str_copy(ensure->arena, parent_of(name)).ptr);
        if (parent && parent->status != TREE_SAME)
            continue;
        if (is_excluded(state, name))
            state->keeps_some = true;
        else
            add_name(ensure, &surplus, name);
    }
    return surplus;
}

static bool is_vital(const Ensure *ensure)
{
    const HostBasics *host = &ensure->probe->host;
    Str place = ensure->path->is_link ? ensure->path->final_place : ensure->path->place;

    for (size_t i = 0; i < G_N_ELEMENTS(host->real_homes); i++) {
        if (str_equal(place, host->real_homes[i]))
            return true;
    }
    return str_is(place, "/");
}

static void probe_further(Ensure *ensure)
{
    DirectoryState *state = ensure->state;
    const HostPath *path = ensure->path;
    const char *problem = state->tree ? remote_tree_read(state->tree) : NULL;

    if (state->prunes && (path->file.exists || !path->is_link) && is_vital(ensure))
        ensure_fail(ensure, "%s is the root or the home folder, which prune refuses", path->shown);
    else if (path->is_link || (path->file.exists && !S_ISDIR(path->file.mode)))
        host_path_refuse_kind(ensure, "a folder", false);
    else if (problem)
        ensure_fail(ensure, "%s", problem);
    if (state->prunes && !ensure->problem) {
        Names surplus = find_surplus(ensure);
        state->surplus = ask_names(ensure, "all", &surplus);
    }
}

typedef struct {
    char sign;
    size_t count;
} Tally;

static void list_name(Ensure *ensure, Tally *tally, const char *name, const char *note)
{
    if (tally->count++ >= MAX_NAMES_SHOWN)
        return;
    ensure_line(ensure, "%c %s%s%s", tally->sign, name + strlen("./"), note ? ", " : "",
                note ? note : "");
}

static void end_list(Ensure *ensure, const Tally *tally)
{
    if (tally->count > MAX_NAMES_SHOWN)
        ensure_line(ensure, "%c and %zu more", tally->sign, tally->count - MAX_NAMES_SHOWN);
    if (tally->count)
        ensure_differs(ensure, "its files differ");
}

static bool is_below(Str name, Str folder)
{
    return folder.len && name.len > folder.len && name.ptr[folder.len] == '/' &&
           str_starts_with(name, folder);
}

/* The folders that must stay, since something in them is excluded. */
static GHashTable *find_kept_folders(Ensure *ensure, const Names *surplus)
{
    GHashTable *kept = str_table_new(ensure->arena);

    for (size_t i = 0; i < surplus->count; i++) {
        if (!is_excluded(ensure->state, surplus->items[i]))
            continue;
        for (Str folder = parent_of(surplus->items[i]); folder.len; folder = parent_of(folder))
            g_hash_table_add(kept, arena_copy(ensure->arena, &folder, sizeof folder));
    }
    return kept;
}

/* find lists each folder before what is in it. */
static void compare_surplus(Ensure *ensure)
{
    DirectoryState *state = ensure->state;
    Names surplus = names_in(ensure, state->surplus), shown = {0};
    GHashTable *kept = find_kept_folders(ensure, &surplus);
    Str last_excluded = STR(""), last_removed = STR("");
    Tally removed = {.sign = '-'};

    state->keeps_some |= g_hash_table_size(kept) > 0;
    for (size_t i = 0; i < surplus.count; i++) {
        Str name = surplus.items[i];
        if (is_below(name, last_excluded))
            continue;
        if (is_excluded(state, name)) {
            last_excluded = name;
        } else if (!g_hash_table_contains(kept, &name)) {
            add_name(ensure, &shown, name);
            if (!is_below(name, last_removed))
                add_name(ensure, &state->removed, last_removed = name);
        }
    }
    if (shown.count)
        qsort(shown.items, shown.count, sizeof *shown.items, str_order);
    for (size_t i = 0; i < shown.count; i++)
        list_name(ensure, &removed, shown.items[i].ptr, NULL);
    end_list(ensure, &removed);
}

/* Returns what differs; or NULL. */
static const char *compare_metadata(Ensure *ensure, const TreeEntry *entry)
{
    DirectoryState *state = ensure->state;
    Transfer wanted = state->files;
    Str name = str_of(entry->remote.path);

    wanted.has_mode &= entry->local->kind == ENTRY_FILE;
    bool chowns = !remote_file_has_owner(&entry->remote, &wanted);
    bool chmods = wanted.has_mode && (chowns || (entry->remote.mode & ALLPERMS) != wanted.mode);
    if (chowns)
        add_name(ensure, &state->chowned, name);
    if (chmods)
        add_name(ensure, &state->chmoded, name);
    return chowns || chmods ? files_metadata_change(ensure, &entry->remote, &wanted) : NULL;
}

static void compare_entry(Ensure *ensure, const TreeEntry *entry, Tally *added, Tally *changed)
{
    const DirectoryState *state = ensure->state;
    const char *name = entry->remote.path, *folder = ensure->path->shown;

    if (entry->status == TREE_UNREADABLE) {
        ensure_fail(ensure, "cannot read %s%s: Permission denied%s", folder,
                    ensure_one_line(ensure, name + 1), host_path_sudo_hint(ensure));
    } else if (entry->status == TREE_OTHER_KIND && !state->prunes) {
        ensure_fail(ensure, "%s%s is %s, but not in the source\nRemove it, or set prune = true.",
                    folder, ensure_one_line(ensure, name + 1), host_path_kind(entry->remote.mode));
    } else if (entry->status == TREE_SAME) {
        const char *metadata = compare_metadata(ensure, entry);
        if (metadata)
            list_name(ensure, changed, name, metadata);
    } else if (entry->status == TREE_CHANGED) {
        list_name(ensure, changed, name, NULL);
    } else if (entry->local->kind != ENTRY_FOLDER) {
        list_name(ensure, added, name, NULL);
    } else if (entry->local->child_count == 0) {
        list_name(ensure, added, str_printf(ensure->arena, "%s/", name).ptr, NULL);
    }
}

static void compare_tree(Ensure *ensure, const RemoteTree *tree)
{
    Tally added = {.sign = '+'}, changed = {.sign = '~'};

    for (size_t i = 0; i < tree->count; i++)
        compare_entry(ensure, &tree->entries[i], &added, &changed);
    end_list(ensure, &added);
    end_list(ensure, &changed);
}

static void compare_absent(Ensure *ensure)
{
    const DirectoryState *state = ensure->state;
    const HostPath *path = ensure->path;

    if (!path->file.exists)
        return;
    if (!state->prunes && names_in(ensure, state->children).count) {
        ensure_fail(ensure,
                    "%s is not empty\nTo remove it with all that is in it, set prune = true.",
                    path->shown);
        return;
    }
    ensure_line(ensure, "remove %s", path->shown);
    compare_surplus(ensure);
    if (!state->keeps_some)
        ensure->why = "it is to be absent";
}

static void compare(Ensure *ensure)
{
    const DirectoryState *state = ensure->state;
    const HostPath *path = ensure->path;

    if (state->is_absent) {
        compare_absent(ensure);
        return;
    }
    const char *metadata = files_metadata_change(ensure, &path->file, &state->top);
    if (!path->file.exists || metadata)
        ensure_differs(ensure, path->file.exists ? "its mode or owner differs" : "it is missing");
    ensure_line(ensure, "%s%s%s", path->shown, metadata ? ", " : "", metadata ? metadata : "");
    ensure->only_makes_folder = !path->file.exists && !state->tree;
    if (state->tree)
        compare_tree(ensure, state->tree);
    compare_surplus(ensure);
}

/* Requests that run `start` with the names after it. */
static Str requests_for(Ensure *ensure, Str start, const Names *names)
{
    GString *lines = g_string_new(NULL);

    for (size_t next = 0; next < names->count;) {
        str_append(lines, next_command(ensure, start, names, &next));
        g_string_append_c(lines, '\n');
    }
    return str_take(ensure->arena, lines);
}

/* Only with five digits does GNU's chmod clear a folder's set-group-ID bit. */
static const char *mode_word(const Ensure *ensure, const Transfer *transfer)
{
    return str_printf(ensure->arena, "%05o", transfer->mode).ptr;
}

/* A folder whose `mode` lets not even its owner write to it is opened while it is filled. */
static bool must_open(const Ensure *ensure)
{
    const DirectoryState *state = ensure->state;
    const RemoteFile *top = &ensure->path->file;

    return state->tree && state->top.has_mode && top->exists && !(top->mode & S_IWUSR);
}

static Str metadata_requests(Ensure *ensure)
{
    const DirectoryState *state = ensure->state;
    const RemoteFile *top = &ensure->path->file;
    const char *path = ensure->path->written, *owner = files_owner(ensure, &state->files);
    GString *lines = g_string_new(NULL);

    str_append(lines,
               requests_for(
                   ensure, files_request(ensure, "_within", path, "chown", "-h", "--", owner, NULL),
                   &state->chowned));
    str_append(lines, requests_for(ensure,
                                   files_request(ensure, "_within", path, "chmod",
                                                 mode_word(ensure, &state->files), NULL),
                                   &state->chmoded));
    if (*owner && (!top->exists || !remote_file_has_owner(top, &state->top))) {
        str_append(lines, ensure_command(ensure, "chown --", owner, NULL));
        str_append(lines, files_request(ensure, "", path, NULL));
    }
    if (state->top.has_mode &&
        (!top->exists || must_open(ensure) || (top->mode & ALLPERMS) != state->top.mode)) {
        str_append(lines, ensure_command(ensure, "chmod", mode_word(ensure, &state->top), NULL));
        str_append(lines, files_request(ensure, "", path, NULL));
    }
    return str_take(ensure->arena, lines);
}

static bool differs(const TreeEntry *entry, G_GNUC_UNUSED const void *context)
{
    return entry->status != TREE_SAME;
}

static void send_files(Ensure *ensure, Job *job)
{
    const DirectoryState *state = ensure->state;
    LocalEntry root = *remote_tree_select(state->tree, differs, NULL);

    root.name = NULL; /* its contents are meant */
    job->call.uploads = root.child_count || !ensure->path->file.exists;
    job->transfer = state->files;
    job->transfer.tree = arena_copy(ensure->arena, &root, sizeof root);
}

static void change(Ensure *ensure, Job *job)
{
    const DirectoryState *state = ensure->state;
    const HostPath *path = ensure->path;
    JobCall *call = &job->call;

    files_begin_job(ensure, job);
    call->opening =
        requests_for(ensure, files_request(ensure, "_within", path->written, "rm", "-rf", NULL),
                     &state->removed);
    if (state->is_absent) {
        call->closing =
            state->keeps_some ? STR("") : files_request(ensure, "rmdir", path->written, NULL);
        return;
    }
    if (!path->file.exists && (state->top.has_mode || !state->tree))
        call->opening = files_request(ensure, "_make_folder", path->written,
                                      state->top.has_mode ? "private" : "", NULL);
    if (must_open(ensure)) {
        Str removals = call->opening;
        call->opening = files_request(ensure, "chmod u+w", path->written, NULL);
        files_add_lines(ensure, &call->opening, removals);
    }
    if (state->tree)
        send_files(ensure, job);
    call->closing = metadata_requests(ensure);
}

static const Field fields[] = {
    PATH_FIELD("The folder"),
    {"source", &type_string, FIELD_OPTIONAL | FIELD_LOCAL_PATH,
     "A local folder whose contents go in. Only the files that differ are sent."},
    {"exclude", &type_string_list, FIELD_OPTIONAL,
     "Patterns, as `fileset` takes, for what is neither sent nor pruned."},
    {"prune", &type_bool, FIELD_OPTIONAL,
     "Removes what the source lacks; with `absent`, all that the folder holds.", "false"},
    {"mode", &type_string, FIELD_OPTIONAL, "The mode of the folder itself, in octal: \"0755\"."},
    {"file_mode", &type_string, FIELD_OPTIONAL, "The mode of the source's files."},
    OWNER_FIELDS("the folder and of what the source has"),
    ABSENT_FIELD("Removes the folder, which must be empty unless `prune` is set."),
    ENSURE_FIELDS,
    {0},
};

static const char notes[] =
    "Files are compared by content, and the source [goes "
    "without](files.md#what-a-folder-goes-without)\n"
    "what an upload does. A pattern of `exclude` starts from the top of the folder, and a folder\n"
    "that matches counts with all that is in it.\n"
    "\n"
    "`prune` follows no link, and spares what the source goes without, such as `.git`. It refuses\n"
    "`/` and the home folder. It also replaces a folder where the source has a file, and the "
    "other\n"
    "way round, which is otherwise an error.\n";

static const char example[] = "ensure \"directory\" \"site\" {\n"
                              "  path    = \"/var/www/shop\"\n"
                              "  source  = \"site\"\n"
                              "  exclude = [\"uploads\"]\n"
                              "  prune   = true\n"
                              "  owner   = \"www-data\"\n"
                              "}\n";

const EnsureType ensure_type_directory = {
    .step = {ENSURE_STEP("directory", "A folder, and with a source, what is in it.", fields, check),
             .source_rules = transfer_source_rules},
    .library = directory_sh,
    .is_confined = true,
    .shows_all_effects = true,
    .notes = notes,
    .example = example,
    .probe = probe,
    .probe_further = probe_further,
    .compare = compare,
    .change = change,
};
