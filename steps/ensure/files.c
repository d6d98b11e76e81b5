#include "steps/ensure/files.h"

#include "base/unicode.h"
#include "base/unified_diff.h"
#include "comm/local/upload_tree.h"
#include "comm/posix/script.h"

#include <inttypes.h>

enum {
    ALL_MAY_READ = 0444,
    SHA256_DIGITS = 64,
};

static const char files_sh[] =
#include "steps/ensure/files.inc"
    ;

static bool is_set(const Arguments *arguments, const char *name)
{
    return !value_is_null(arguments_get(arguments, name));
}

void files_check_url(const Arguments *arguments, Diags *diags)
{
    const Value *url = arguments_present(arguments, "url");
    const Value *sha256 = arguments_present(arguments, "sha256");
    uint8_t bytes[32];

    if (url && !g_regex_match_simple("^[A-Za-z]+://[^\\s]+$", value_text(url).ptr,
                                     G_REGEX_DOLLAR_ENDONLY, 0))
        diag_detail(arguments_error(arguments, "url", diags),
                    "It must start like https://, and hold no white space.");
    if (url && !is_set(arguments, "sha256")) {
        Diag *diag = diag_error(diags, arguments_span(arguments, "url"), "Missing sha256");
        diag_detail(diag, "The checksum tells whether the host has it already, and whether the "
                          "right thing has arrived.");
        diag_hint(diag, "Add sha256 = \"...\", as sha256sum prints it.");
    }
    if (sha256 && !is_set(arguments, "url"))
        diag_detail(arguments_error(arguments, "sha256", diags),
                    "It is for a url, and there is none.");
    else if (sha256 &&
             (sha256->length != SHA256_DIGITS || !sha256_parse(value_text(sha256), bytes)))
        diag_detail(arguments_error(arguments, "sha256", diags),
                    "It must be %d hexadecimal digits.", SHA256_DIGITS);
}

void files_check_at_most_one(const Arguments *arguments, const char *const *names, Diags *diags)
{
    size_t count = 0;

    for (const char *const *name = names; *name; name++)
        count += arguments_present(arguments, *name) != NULL;
    if (count > 1)
        check_exactly_one(arguments, names, diags);
}

bool files_are_wanted(const Arguments *arguments)
{
    return !arguments_bool(arguments, "absent", true);
}

void files_check_needed(const Arguments *arguments, const char *name, Diags *diags)
{
    if (files_are_wanted(arguments) && !is_set(arguments, name))
        diag_detail(diag_error(diags, arguments_span(arguments, name),
                               "Missing required argument \"%s\"", name),
                    "Only a step with absent = true can do without it.");
}

Transfer files_transfer(const Ensure *ensure, const char *mode_name)
{
    const Arguments *arguments = ensure->arguments;
    Transfer transfer = {
        .destination = ensure->path->written,
        .content = STR(""),
        .owner = ensure_text(ensure, "owner"),
        .group = ensure_text(ensure, "group"),
        .in_place = arguments_bool(arguments, "in_place", false),
        .source = ensure->source ? ensure->source->path : NULL,
        .tree = ensure->source,
        .source_affects_mode = arguments->body->in_prov,
    };

    transfer.has_mode = mode_parse(arguments_text(arguments, mode_name), &transfer.mode);
    return transfer;
}

bool files_all_may_read(unsigned mode)
{
    return (mode & ALL_MAY_READ) == ALL_MAY_READ;
}

bool files_text_is_secret(const Arguments *arguments)
{
    static const char *const texts[] = {"content", "source", "line", "match"};
    const Value *sensitive = arguments_get(arguments, "sensitive");
    bool is_secret = !value_is_known(sensitive) || arguments_bool(arguments, "sensitive", false);

    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        is_secret |= value_marks(arguments_get(arguments, texts[i])) != 0;
    return is_secret;
}

void files_note_secrets(Ensure *ensure)
{
    unsigned mode;

    if (mode_parse(arguments_text(ensure->arguments, "mode"), &mode))
        ensure->path->is_closed |= !files_all_may_read(mode);
    ensure->path->is_private |= files_text_is_secret(ensure->arguments);
}

static bool is_public(const FileVersion *version)
{
    return !version->exists || files_all_may_read(version->mode);
}

static bool is_private(const Ensure *ensure, const FileVersion *old, const FileVersion *new)
{
    return ensure->path->is_private || ensure->path->is_closed || !is_public(old) ||
           !is_public(new);
}

bool files_may_show(const Ensure *ensure, const FileVersion *old, const FileVersion *new)
{
    return ensure->is_planning && !is_private(ensure, old, new) && old->size <= MAX_DIFF_BYTES &&
           new->size <= MAX_DIFF_BYTES;
}

static bool has_text(const FileVersion *version)
{
    return !version->exists || (version->text && !str_has_nul(*version->text) &&
                                !unicode_has_utf16_bom(*version->text));
}

static bool has_crlf(Str text)
{
    return str_find(text, STR("\r\n")) != STR_NOT_FOUND;
}

void files_add_hunks(Ensure *ensure, const GString *hunks)
{
    /* A CR would pass for the end of a line, and what follows it for another. */
    for (size_t i = 0; i < hunks->len; i++) {
        if (hunks->str[i] != '\r')
            g_string_append_c(ensure->lines, hunks->str[i]);
        else if (hunks->str[i + 1] != '\n')
            g_string_append(ensure->lines, "^M");
    }
}

bool files_begin_diff(Ensure *ensure, const FileVersion *old, const FileVersion *new, bool is_text)
{
    if (!ensure->is_planning)
        return false;
    if (is_private(ensure, old, new)) {
        ensure_line(ensure, "%s",
                    ensure->path->is_private ? LINES_ARE_SENSITIVE : LINES_ARE_PRIVATE);
        return false;
    }
    ensure->shows_content = true;
    if (files_may_show(ensure, old, new) && is_text)
        return true;
    if (old->exists)
        ensure_line(ensure, "%" PRIu64 " -> %" PRIu64 " bytes", old->size, new->size);
    else
        ensure_line(ensure, "%" PRIu64 " bytes", new->size);
    return false;
}

void files_add_diff(Ensure *ensure, const FileVersion *old, const FileVersion *new)
{
    if (!files_begin_diff(ensure, old, new, has_text(old) && has_text(new)))
        return;
    Str before = old->exists ? *old->text : STR(""), after = *new->text;
    g_autoptr(GString) hunks = g_string_new(NULL);

    if (before.len && after.len && has_crlf(before) != has_crlf(after))
        ensure_line(ensure, "line endings %s", has_crlf(before) ? "CRLF -> LF" : "LF -> CRLF");
    unified_diff(hunks, before, after);
    files_add_hunks(ensure, hunks);
}

static void add_change(GString *text, const char *what, Str name, uint32_t number, const char *new)
{
    g_string_append_printf(text, ", %s ", what);
    if (name.len && !str_is(name, "UNKNOWN"))
        str_append(text, name);
    else
        g_string_append_printf(text, "%" PRIu32, number);
    g_string_append_printf(text, " -> %s", new);
}

const char *files_metadata_change(const Ensure *ensure, const RemoteFile *file,
                                  const Transfer *wanted)
{
    g_autoptr(GString) text = g_string_new(NULL);
    bool is_new = !file->exists;

    if (wanted->has_mode && is_new)
        g_string_append_printf(text, ", mode %04o", wanted->mode);
    else if (wanted->has_mode && (file->mode & ALLPERMS) != wanted->mode)
        g_string_append_printf(text, ", mode %04o -> %04o", file->mode & ALLPERMS, wanted->mode);
    if (wanted->owner && is_new)
        g_string_append_printf(text, ", owner %s", ensure_shown(ensure, "owner"));
    else if (!remote_file_has_user(file, wanted->owner))
        add_change(text, "owner", file->user, file->uid, ensure_shown(ensure, "owner"));
    if (wanted->group && is_new)
        g_string_append_printf(text, ", group %s", ensure_shown(ensure, "group"));
    else if (!remote_file_has_group(file, wanted->group))
        add_change(text, "group", file->group, file->gid, ensure_shown(ensure, "group"));
    return text->len ? str_copy(ensure->arena, str_of(text->str + strlen(", "))).ptr : NULL;
}

const char *files_owner(const Ensure *ensure, const Transfer *transfer)
{
    return str_printf(ensure->arena, "%s%s%s", transfer->owner ? transfer->owner : "",
                      transfer->group ? ":" : "", transfer->group ? transfer->group : "")
        .ptr;
}

Str files_request(const Ensure *ensure, const char *function, const char *path, ...)
{
    GString *line = g_string_new(function);
    va_list words;

    script_add_path(line, path);
    va_start(words, path);
    for (const char *word; (word = va_arg(words, const char *));)
        script_add_word(line, str_of(word));
    va_end(words);
    return str_take(ensure->arena, g_string_append_c(line, '\n'));
}

void files_add_lines(const Ensure *ensure, Str *lines, Str more)
{
    Str parts[] = {*lines, more};

    *lines = lines->len ? str_concat(ensure->arena, parts, G_N_ELEMENTS(parts)) : more;
}

void files_begin_job(const Ensure *ensure, Job *job)
{
    const char *libraries[] = {shell_tools, files_sh, ensure->type->library, NULL};

    job->kind = JOB_CALL;
    job->call = (JobCall){
        .kind = CALL_CHANGES,
        .libraries = arena_copy(ensure->arena, libraries, sizeof libraries),
    };
}

static const char *commands_of(const Ensure *ensure, const char *name)
{
    Str text = arguments_text(ensure->arguments, name);

    return text.len ? str_copy(ensure->arena, script_as_commands(ensure->arena, text)).ptr : "";
}

void files_begin_guarded_job(const Ensure *ensure, Job *job, const char *expected)
{
    const char *validate = commands_of(ensure, "validate"), *verify = commands_of(ensure, "verify");

    files_begin_job(ensure, job);
    if (*validate || *verify)
        job->call.kind = CALL_RUNS;
    job->call.replacer = "_install";
    job->call.opening =
        files_request(ensure, "_guard", ensure->path->written, expected, validate, verify, NULL);
}

void files_upload(const Ensure *ensure, Job *job, const Transfer *transfer)
{
    const char *url = ensure_text(ensure, "url");

    job->call.uploads = true;
    job->transfer = *transfer;
    if (!url)
        return;
    g_autofree char *sha256 = g_ascii_strdown(ensure_text(ensure, "sha256"), -1);
    bool is_secret = strcmp(url, ensure_shown_url(ensure->arena, ensure->arguments)) != 0;
    /* In curl's configuration, a value is between quotes. */
    g_autoptr(GString) quoted = g_string_new(url);
    g_string_replace(quoted, "\\", "\\\\", 0);
    g_string_replace(quoted, "\"", "\\\"", 0);

    job->call.kind = CALL_RUNS;
    job->call.writer = "_write_url";
    files_add_lines(
        ensure, &job->call.opening,
        ensure_command(ensure, "_fetching", url, quoted->str, sha256, is_secret ? "1" : "", NULL));
    files_add_lines(ensure, &job->call.opening, STR("\n"));
}
