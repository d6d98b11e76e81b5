/* provisioner "file", and "download", which is its reverse. */
#include "base/glob.h"
#include "base/path.h"
#include "schema/checks.h"
#include "steps/types/step_type.h"

bool mode_parse(Str text, unsigned *mode)
{
    *mode = 0;
    for (size_t i = 0; i < text.len; i++) {
        if (text.ptr[i] < '0' || text.ptr[i] > '7' || *mode > 0777)
            return false;
        *mode = *mode * 8 + (unsigned)(text.ptr[i] - '0');
    }
    return text.len > 0;
}

void check_mode(const Arguments *arguments, const char *name, Diags *diags)
{
    const Value *text = arguments_present(arguments, name);
    unsigned mode = 0;

    if (text && !mode_parse(value_text(text), &mode))
        diag_detail(arguments_error(arguments, name, diags),
                    "A mode is up to four octal digits, such as \"0644\".");
}

static void check_download(G_GNUC_UNUSED Arena *arena, const Arguments *arguments, Diags *diags)
{
    check_step_fields(arguments, diags);
    check_not_empty(arguments, "source", diags);
    check_not_empty(arguments, "destination", diags);
    check_mode(arguments, "mode", diags);
}

/* "folder/.", as people write it for cp, means "folder/". */
static Str without_final_dot(Str destination)
{
    return str_slice(destination, 0, destination.len - str_ends_with(destination, STR("/.")));
}

/* NULL if it is not valid. */
static const GRegex *compile_pattern(Arena *arena, const Value *pattern)
{
    return glob_compile_regex(arena, glob_to_regex(arena, value_text(pattern)));
}

void check_exclude(Arena *arena, const Arguments *arguments, Diags *diags)
{
    const Value *patterns = arguments_present(arguments, "exclude");
    if (patterns && arguments_present(arguments, "content"))
        diag_detail(arguments_error(arguments, "exclude", diags),
                    "It is for a source folder, and this step has content.");

    for (size_t i = 0; patterns && i < patterns->length; i++) {
        const Value *pattern = patterns->items[i];
        if (value_is_present(pattern) && !compile_pattern(arena, pattern))
            diag_detail(
                diag_error(diags, arguments_item_span(arguments, "exclude", i), "Invalid exclude"),
                "Pattern %zu is not valid: check its brackets and braces.", i + 1);
    }
}

static void check_file(Arena *arena, const Arguments *arguments, Diags *diags)
{
    check_download(arena, arguments, diags);
    check_exclude(arena, arguments, diags);
    check_exactly_one(arguments, (const char *const[]){"source", "content", NULL}, diags);

    const Value *destination = arguments_present(arguments, "destination");
    if (arguments_present(arguments, "content") && destination &&
        str_ends_with(without_final_dot(value_text(destination)), STR("/"))) {
        Diag *diag = arguments_error(arguments, "destination", diags);
        diag_detail(diag, "It names a folder, and content has no name to take there.");
        diag_hint(diag, "End the destination with the file's name.");
    }
}

static void describe(Description *description)
{
    static const char *const settings[] = {"mode", "owner", "group"};
    const Arguments *arguments = description->arguments;

    if (value_is_null(arguments_get(arguments, "source")))
        g_string_append(description->text, "(content)");
    else
        describe_on_one_line(description, "source");
    g_string_append(description->text, " -> ");
    describe_on_one_line(description, "destination");

    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++) {
        if (value_is_null(arguments_get(arguments, settings[i])))
            continue;
        g_string_append_printf(description->text, ", %s ", settings[i]);
        describe_argument(description, settings[i]);
    }
    if (arguments_bool(arguments, "in_place", false))
        g_string_append(description->text, ", in place");
    describe_sudo(description, ", ", "");
    g_string_append_c(description->text, '\n');
    if (!value_is_null(arguments_get(arguments, "exclude")))
        describe_items(description, "exclude", "without ");
}

SourceRules transfer_source_rules(Arena *arena, const Arguments *arguments)
{
    const Value *mode = arguments_get(arguments, "mode");
    const Value *patterns = arguments_get(arguments, "exclude");
    if (!value_is_known(mode) || !value_is_wholly_known(patterns))
        return (SourceRules){.is_unknown = true};

    size_t count = value_is_null(patterns) ? 0 : patterns->length;
    SourceRules rules = {
        .filter.omits_git = arguments->body->in_prov && (count || value_is_null(patterns)),
        .counts_execute_bit = value_is_null(mode),
    };
    for (size_t i = 0; i < count; i++)
        ARENA_APPEND(arena, rules.filter.excluded, rules.filter.excluded_count,
                     compile_pattern(arena, patterns->items[i]));
    return rules;
}

static void prepare_transfer(Arena *arena, const Arguments *arguments, Transfer *transfer)
{
    const Value *content = arguments_present(arguments, "content");
    const Value *mode = arguments_present(arguments, "mode");
    Str destination = value_text(arguments_present(arguments, "destination"));

    *transfer = (Transfer){
        .source = arguments_c_string(arena, arguments, "source"),
        .content = content ? value_text(content) : STR(""),
        .destination = str_copy(arena, without_final_dot(destination)).ptr,
        .in_place = arguments_bool(arguments, "in_place", false),
        .is_sensitive = content && (value_is_sensitive(content) || value_has_ephemeral(content)),
        .source_affects_mode = arguments->body->in_prov,
        .owner = arguments_c_string(arena, arguments, "owner"),
        .group = arguments_c_string(arena, arguments, "group"),
    };
    transfer->has_mode = mode && mode_parse(value_text(mode), &transfer->mode);
}

static bool prepare_upload(Arena *arena, const Arguments *arguments, Job *job,
                           G_GNUC_UNUSED Diags *diags)
{
    job->kind = JOB_UPLOAD;
    prepare_transfer(arena, arguments, &job->transfer);
    if (!arguments->body->in_prov && !g_str_has_suffix(job->transfer.destination, "/"))
        job->transfer.placement = FOLDER_AS_WITH_SCP;
    if (job->transfer.source)
        job->transfer.source = path_expand_home(arena, str_of(job->transfer.source));
    return true;
}

static bool prepare_download(Arena *arena, const Arguments *arguments, Job *job,
                             G_GNUC_UNUSED Diags *diags)
{
    job->kind = JOB_DOWNLOAD;
    prepare_transfer(arena, arguments, &job->transfer);
    job->transfer.destination = path_expand_home(arena, str_of(job->transfer.destination));
    return true;
}

// clang-format off
#define WRITING_FIELDS                                                                             \
    {"mode", &type_string, FIELD_OPTIONAL, "The mode of the files, in octal: \"0644\"."},          \
    {"owner", &type_string, FIELD_OPTIONAL, "Their owner, as a name or a number."},                \
    {"group", &type_string, FIELD_OPTIONAL, "Their group, as a name or a number."},                \
    {"in_place", &type_bool, FIELD_OPTIONAL,                                                       \
     "Writes into a file that exists, as one that a container has mounted needs.", "false"}

#define TRACKED_TRANSFER_FIELDS                                                                    \
    {"destination", ASPECT_PLACE}, {"mode", ASPECT_PERMISSIONS}, {"owner", ASPECT_PERMISSIONS},    \
    {"group", ASPECT_PERMISSIONS}, {"sudo", ASPECT_PERMISSIONS}, {"sudo_user", ASPECT_PERMISSIONS}
// clang-format on

static const Field file_fields[] = {
    {"source", &type_string, FIELD_OPTIONAL | FIELD_LOCAL_PATH,
     "A local file or folder; with a final slash, the folder's contents."},
    {"content", &type_string, FIELD_OPTIONAL, "Text to write, in place of a source."},
    {"destination", &type_string, FIELD_REQUIRED,
     "The path on the host. Missing folders are made, and ~/ is the remote home."},
    {"exclude", &type_string_list, FIELD_OPTIONAL,
     "Patterns, as fileset takes, for what a folder goes without. With [], .git is sent."},
    WRITING_FIELDS,
    SUDO_FIELDS,
    STEP_FIELDS,
    {0},
};

static const TrackedField file_tracked[] = {
    {"source", ASPECT_CONTENT, .names_files = true, .called = "its source"},
    {"content", ASPECT_CONTENT},
    TRACKED_TRANSFER_FIELDS,
    {0},
};

const StepType provisioner_file = {
    .schema = {"file", "Copies a file, a folder or some text to a host.", file_fields, check_file,
               .needs_connection = true},
    .tracked = file_tracked,
    .may_pipeline = true,
    .describe = describe,
    .prepare = prepare_upload,
    .source_rules = transfer_source_rules,
};

static const Field download_fields[] = {
    {"source", &type_string, FIELD_REQUIRED,
     "A file or folder on the host; with a final slash, the folder's contents."},
    {"destination", &type_string, FIELD_REQUIRED, "The local path. Missing folders are made."},
    WRITING_FIELDS,
    SUDO_FIELDS,
    STEP_FIELDS,
    {0},
};

static const TrackedField download_tracked[] = {
    {"source", ASPECT_PLACE, .called = "its source or destination"},
    TRACKED_TRANSFER_FIELDS,
    {0},
};

const StepType provisioner_download = {
    .schema = {"download", "Copies a file or a folder from a host.", download_fields,
               check_download, .needs_connection = true},
    .tracked = download_tracked,
    .writes_local = true,
    .written_path = "destination",
    .describe = describe,
    .prepare = prepare_download,
};
