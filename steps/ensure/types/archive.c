/* ensure "archive": a tar or zip file, unpacked into a folder. */
#include "comm/local/upload_tree.h"
#include "steps/ensure/files.h"
#include "steps/ensure/types/types.h"

#include <inttypes.h>

#define MARKER_PREFIX ".hclrun-archive"

enum {
    MAX_STRIP = 64,
    MAX_MARKER_BYTES = 4096,
    KEY_DIGITS = 8,
    SHA256_DIGITS = 64,
};

static const char archive_sh[] =
#include "steps/ensure/types/archive.inc"
    ;

typedef struct {
    const char *name;
    Str text;
    const Answer *found;
} Marker;

static void check(G_GNUC_UNUSED Arena *arena, const Arguments *arguments, Diags *diags)
{
    check_step_fields(arguments, diags);
    host_path_check(arguments, "path", true, diags);
    check_not_empty(arguments, "source", diags);
    check_exactly_one(arguments, (const char *const[]){"source", "url", NULL}, diags);
    files_check_url(arguments, diags);
    check_whole_number(arguments, "strip", 0, MAX_STRIP, diags);
}

/* Each step has its own, since several may unpack into one folder. */
static const char *marker_name(const Ensure *ensure)
{
    Str key = ensure->item_key;
    g_autofree char *digest =
        key.ptr ? g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)key.ptr, key.len)
                : NULL;

    return str_printf(ensure->arena, MARKER_PREFIX "-%.*s%s%.*s", STR_ARG(ensure->label),
                      digest ? "-" : "", KEY_DIGITS, digest ? digest : "")
        .ptr;
}

/* The checksum, and a line with the arguments that decide what becomes of the files. */
static Str marker_text(const Ensure *ensure)
{
    Transfer transfer = files_transfer(ensure, "mode");
    GString *text = g_string_new(ensure_text(ensure, "sha256"));

    for (size_t i = 0; ensure->source && i < sizeof ensure->source->sha256; i++)
        g_string_append_printf(text, "%02x", ensure->source->sha256[i]);
    g_string_append_printf(g_string_ascii_down(text), "\nstrip=%" PRId64 " owner=%s\n",
                           arguments_int(ensure->arguments, "strip", 0),
                           files_owner(ensure, &transfer));
    return str_take(ensure->arena, text);
}

static void probe(Ensure *ensure)
{
    const HostPath *path = host_path_probe(ensure, "path");
    Marker *marker = ensure->state = ARENA_NEW(ensure->arena, Marker);

    marker->name = marker_name(ensure);
    marker->text = marker_text(ensure);
    marker->found = ensure_need(
        ensure, host_path_ask_content(
                    ensure, str_printf(ensure->arena, "%s/%s", path->written, marker->name).ptr,
                    MAX_MARKER_BYTES));
    ensure->moves_links = true;
    if (ensure->source && ensure->source->kind != ENTRY_FILE)
        ensure_fail(ensure, "its source %s is a folder\nA folder takes ensure \"directory\".",
                    ensure_shown(ensure, "source"));
}

static void compare(Ensure *ensure)
{
    const Marker *marker = ensure->state;
    const HostPath *path = ensure->path;
    Str found = marker->found->text;

    if (path->is_link || (path->file.exists && !S_ISDIR(path->file.mode))) {
        host_path_refuse_kind(ensure, "a folder", false);
        return;
    }
    if (str_equal(found, marker->text))
        return;
    ensure_differs(ensure, found.len == 0 ? "it has not been unpacked there"
                           : str_starts_with(found, str_slice(marker->text, 0, SHA256_DIGITS))
                               ? "it was unpacked with another strip or owner"
                               : "another archive was unpacked there");
    ensure_line(ensure, "unpack %s into %s",
                ensure->source ? ensure_shown(ensure, "source")
                               : ensure_shown_url(ensure->arena, ensure->arguments),
                path->shown);
}

static void change(Ensure *ensure, Job *job)
{
    const Marker *marker = ensure->state;
    const char *folder = ensure->path->written;
    Transfer transfer = files_transfer(ensure, "mode");
    Str strip = str_printf(ensure->arena, "%" PRId64, arguments_int(ensure->arguments, "strip", 0));

    files_begin_job(ensure, job);
    job->call.kind = CALL_RUNS;
    job->call.replacer = "_unpack_archive";
    job->call.opening =
        files_request(ensure, "_unpacking", folder, strip.ptr, files_owner(ensure, &transfer),
                      marker->name, marker->text.ptr, NULL);
    /* The archive stays in the stage, and never takes this name. */
    transfer.destination = str_printf(ensure->arena, "%s/" MARKER_PREFIX, folder).ptr;
    transfer.owner = transfer.group = NULL;
    files_upload(ensure, job, &transfer);
}

static const Field fields[] = {
    PATH_FIELD("The folder to unpack into,"),
    {"source", &type_string, FIELD_OPTIONAL | FIELD_LOCAL_PATH, "A local archive."},
    URL_FIELDS,
    {"strip", &type_number, FIELD_OPTIONAL, "How many leading folders to take off each name.", "0"},
    OWNER_FIELDS("what is unpacked"),
    ENSURE_FIELDS,
    {0},
};

static const char notes[] =
    "It takes `source`, or `url` with `sha256`. The host needs `tar` or `unzip`.\n"
    "\n"
    "A file named `.hclrun-archive-NAME` in `path` holds the checksum of what was unpacked, and "
    "is\n"
    "all that a plan looks at. The files of an older archive stay. Nothing lands outside `path`:\n"
    "a folder of the archive that a link would lead out of it is an error.\n";

static const char example[] = "ensure \"archive\" \"app\" {\n"
                              "  path   = \"/opt/shop\"\n"
                              "  source = \"shop-1.4.tar.gz\"\n"
                              "  strip  = 1\n"
                              "  owner  = \"shop\"\n"
                              "}\n";

const EnsureType ensure_type_archive = {
    .step = {ENSURE_STEP("archive", "A tar file, compressed or not, or a zip file, unpacked.",
                         fields, check)},
    .library = archive_sh,
    .is_confined = true,
    .notes = notes,
    .example = example,
    .probe = probe,
    .compare = compare,
    .change = change,
};
