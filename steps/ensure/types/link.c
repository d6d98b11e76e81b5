/* ensure "link": a symbolic link. */
#include "steps/ensure/files.h"
#include "steps/ensure/types/types.h"

static const char link_sh[] =
#include "steps/ensure/types/link.inc"
    ;

static void check(G_GNUC_UNUSED Arena *arena, const Arguments *arguments, Diags *diags)
{
    check_step_fields(arguments, diags);
    host_path_check(arguments, "path", false, diags);
    check_not_empty(arguments, "target", diags);
    files_check_needed(arguments, "target", diags);
}

static void probe(Ensure *ensure)
{
    host_path_probe(ensure, "path");
    ensure->moves_links = true;
}

/* No program would expand a ~ that it found in a link. */
static const char *wanted_target(const Ensure *ensure)
{
    const char *target = ensure_text(ensure, "target");

    if (!g_str_has_prefix(target, "~/"))
        return target;
    return str_printf(ensure->arena, "%s%s", ensure->probe->host.home.ptr, target + 1).ptr;
}

static void compare(Ensure *ensure)
{
    const HostPath *path = ensure->path;
    const char *shown = ensure_shown(ensure, "target");

    if (!path->is_link && path->file.exists) {
        host_path_refuse_kind(ensure, "a link", false);
    } else if (arguments_bool(ensure->arguments, "absent", false)) {
        if (!path->is_link)
            return;
        ensure_differs(ensure, "it is to be absent");
        ensure_line(ensure, "remove %s, a link to %s", path->shown, path->target.ptr);
    } else if (!path->is_link) {
        ensure_differs(ensure, "it is missing");
        ensure_line(ensure, "%s, a link to %s", path->shown, shown);
    } else if (!str_is(path->target, wanted_target(ensure))) {
        ensure_differs(ensure, "its target differs");
        ensure_line(ensure, "%s, target %s -> %s", path->shown, path->target.ptr, shown);
    }
}

static void change(Ensure *ensure, Job *job)
{
    const HostPath *path = ensure->path;

    files_begin_job(ensure, job);
    if (arguments_bool(ensure->arguments, "absent", false))
        job->call.opening = files_request(ensure, "_remove_link", path->written, NULL);
    else
        job->call.opening = files_request(ensure, path->is_link ? "_repoint_link" : "_make_link",
                                          path->written, wanted_target(ensure), NULL);
}

static const Field fields[] = {
    PATH_FIELD("The link"),
    {"target", &type_string, FIELD_OPTIONAL, "What it leads to, which need not exist."},
    ABSENT_FIELD("Removes the link, and never what it leads to."),
    ENSURE_FIELDS,
    {0},
};

static const char notes[] = "A link is changed in one rename, so no reader finds it missing.\n";

static const char example[] = "ensure \"link\" \"current\" {\n"
                              "  path   = \"/srv/shop/current\"\n"
                              "  target = \"releases/42\"\n"
                              "}\n";

const EnsureType ensure_type_link = {
    .step = {ENSURE_STEP("link", "A symbolic link.", fields, check)},
    .library = link_sh,
    .is_confined = true,
    .shows_all_effects = true,
    .notes = notes,
    .example = example,
    .probe = probe,
    .compare = compare,
    .change = change,
};
