#include "steps/ensure/host_path.h"

#include "comm/posix/script.h"

enum {
    PATHS_PER_QUESTION = 256
};

static const char host_path_sh[] =
#include "steps/ensure/host_path.inc"
    ;

static bool is_in_home(const char *path)
{
    return strcmp(path, "~") == 0 || g_str_has_prefix(path, "~/");
}

HostPath *host_path_probe(Ensure *ensure, const char *argument)
{
    PathQuestions *questions = &ensure->probe->paths;
    Arena *arena = ensure->arena;
    Str written = arguments_text(ensure->arguments, argument);

    while (written.len > 1 && str_ends_with(written, STR("/")))
        written.len--;
    if (!questions->by_name)
        questions->by_name = table_new(arena, g_str_hash, g_str_equal);
    const char *name = str_copy(arena, written).ptr;
    HostPath *path = g_hash_table_lookup(questions->by_name, name);
    if (!path) {
        path = ARENA_NEW(arena, HostPath);
        path->written = name;
        path->shown = ensure_shown(ensure, argument);
        path->file.path =
            name[0] == '/' || is_in_home(name) ? name : str_printf(arena, "./%s", name).ptr;
        g_hash_table_insert(questions->by_name, (char *)name, path);
        ARENA_APPEND(arena, questions->paths, questions->count, path);
    }
    questions->listing.wants_names |= ensure_text(ensure, "owner") || ensure_text(ensure, "group");
    return ensure->path = path;
}

const Answer *host_path_ask_content(Ensure *ensure, const char *path, size_t size)
{
    Inquiry *inquiry = ensure->probe->inquiry;
    g_autoptr(GString) line = g_string_new("_content");

    script_add_path(line, path);
    g_string_append_printf(line, " %zu", size);
    inquiry_use(inquiry, host_path_sh);
    return inquiry_ask(inquiry, (Str){line->str, line->len});
}

static void list_paths(PathQuestions *questions, Arena *arena, bool wants_sha256)
{
    Listing *listing = &questions->listing;

    for (size_t i = 0; i < questions->count; i++) {
        if (questions->paths[i]->wants_sha256 == wants_sha256)
            ARENA_APPEND(arena, listing->files, listing->count, &questions->paths[i]->file);
    }
}

void host_paths_ask(Probe *probe)
{
    PathQuestions *questions = &probe->paths;
    Inquiry *inquiry = probe->inquiry;
    g_autoptr(GString) line = g_string_new(NULL);

    if (questions->count == 0)
        return;
    inquiry_use(inquiry, host_path_sh);
    questions->host = inquiry_ask(inquiry, STR("_basics"));
    for (size_t i = 0; i < questions->count; i++) {
        if (i % PATHS_PER_QUESTION == 0)
            g_string_assign(line, "_places");
        script_add_path(line, questions->paths[i]->written);
        if ((i + 1) % PATHS_PER_QUESTION == 0 || i + 1 == questions->count)
            ARENA_APPEND(inquiry->arena, questions->places, questions->place_count,
                         inquiry_ask(inquiry, (Str){line->str, line->len}));
    }
    questions->listing.follows_links = true;
    list_paths(questions, inquiry->arena, false);
    questions->listing.unhashed_count = questions->listing.count;
    list_paths(questions, inquiry->arena, true);
    listing_ask(&questions->listing, inquiry);
}

static Str next_field(Arena *arena, Str *rest)
{
    Str field = STR("");

    str_next(rest, '\0', &field);
    return str_copy(arena, field);
}

/* readlink adds a newline. */
static Str next_link(Arena *arena, Str *rest)
{
    Str field = next_field(arena, rest);

    return str_copy(arena, str_slice(field, 0, field.len - (field.len > 0)));
}

/* bash and GLib both keep two slashes at the start, which would hide what the path is. */
static Str with_one_root(Str path)
{
    return str_from(path, str_starts_with(path, STR("//")));
}

static void read_basics(HostBasics *host, Arena *arena, Str rest)
{
    host->home = next_field(arena, &rest);
    host->umask = (unsigned)g_ascii_strtoull(next_field(arena, &rest).ptr, NULL, 8);
    for (size_t i = 0; i < G_N_ELEMENTS(host->real_homes); i++)
        host->real_homes[i] = with_one_root(next_field(arena, &rest));
    host->machine = next_field(arena, &rest);
}

static void read_place(HostPath *path, Arena *arena, Str *rest)
{
    Str state = next_field(arena, rest), absolute = next_field(arena, rest);
    g_autofree char *place = g_canonicalize_filename(next_field(arena, rest).ptr, "/");

    path->is_denied = str_is(state, "denied");
    path->is_target_denied = str_is(state, "link-denied");
    path->is_link = str_is(state, "link") || path->is_target_denied;
    path->place = path->final_place = str_copy(arena, with_one_root(str_of(place)));
    path->is_direct = str_is(state, "plain") && str_equal(absolute, path->place);
    if (path->is_link) {
        path->target = next_link(arena, rest);
        path->final_place = next_link(arena, rest);
    }
    /* Past a link that leads nowhere yet, it may turn out to be anywhere. */
    if (str_is(state, "dangling") || path->final_place.len == 0)
        path->final_place = STR("/");
}

const char *host_paths_read(Probe *probe)
{
    PathQuestions *questions = &probe->paths;
    Arena *arena = probe->inquiry->arena;
    Str rest = STR("");

    if (questions->count == 0)
        return NULL;
    read_basics(&probe->host, arena, questions->host->text);
    for (size_t i = 0; i < questions->count; i++) {
        const Answer *places = questions->places[i / PATHS_PER_QUESTION];
        if (places->status != 0)
            return answer_failure(arena, places);
        if (i % PATHS_PER_QUESTION == 0)
            rest = places->text;
        read_place(questions->paths[i], arena, &rest);
    }
    return listing_read(&questions->listing, arena, probe->host.home);
}

bool host_path_can_follow(Ensure *ensure)
{
    const HostPath *path = ensure->path;

    if (path->is_target_denied)
        ensure_fail(ensure, "cannot look at %s, a link to %s: Permission denied%s", path->shown,
                    ensure_one_line(ensure, path->target.ptr), host_path_sudo_hint(ensure));
    return !path->is_target_denied;
}

const char *host_path_kind(unsigned mode)
{
    return S_ISREG(mode)   ? "a file"
           : S_ISDIR(mode) ? "a folder"
           : S_ISLNK(mode) ? "a link"
                           : "a device, socket or pipe";
}

void host_path_refuse_kind(Ensure *ensure, const char *wanted, bool follows_link)
{
    const HostPath *path = ensure->path;

    if (path->is_link && !follows_link)
        ensure_fail(ensure,
                    "%s is a link to %s, not %s\nName what it leads to, or remove it first.",
                    path->shown, ensure_one_line(ensure, path->target.ptr), wanted);
    else
        ensure_fail(ensure, "%s is %s, not %s\nIt was left as it is. Move or remove it first.",
                    path->shown, host_path_kind(path->file.mode), wanted);
}

const char *host_path_sudo_hint(const Ensure *ensure)
{
    return ensure->login->sudo ? "" : "\nIf only root may do that, set sudo = true on the step.";
}

void host_path_check(const Arguments *arguments, const char *name, bool is_folder, Diags *diags)
{
    Str path = arguments_text(arguments, name);

    check_not_empty(arguments, name, diags);
    if (!is_folder && (str_ends_with(path, STR("/")) || str_ends_with(path, STR("/.")) ||
                       str_ends_with(path, STR("/..")) || str_is(path, "~")))
        diag_detail(arguments_error(arguments, name, diags),
                    "It names a folder, and must end in the name of the file or link itself.");
}
