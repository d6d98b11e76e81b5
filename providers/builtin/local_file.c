/* local_file and local_sensitive_file, as resources and as data sources. */
#include "providers/builtin/types.h"

#include "base/atomic_file.h"
#include "base/base64.h"
#include "base/unicode.h"

#include <errno.h>
#include <openssl/evp.h>
#include <sys/stat.h>
#include <unistd.h>

static Str digest(Arena *arena, const EVP_MD *kind, Str content)
{
    unsigned char *sum = arena_alloc(arena, EVP_MAX_MD_SIZE, 1);
    unsigned length = 0;
    EVP_Digest(content.ptr, content.len, sum, &length, kind, NULL);
    return (Str){(const char *)sum, length};
}

static const Value *set_checksums(ResourceCall *call, Str content)
{
    Arena *arena = call->arena;
    Str sha1 = hex_encode(arena, digest(arena, EVP_sha1(), content));
    Str sha256 = digest(arena, EVP_sha256(), content);
    Str sha512 = digest(arena, EVP_sha512(), content);
    attribute_set_text(call, "content_md5", hex_encode(arena, digest(arena, EVP_md5(), content)));
    attribute_set_text(call, "content_sha1", sha1);
    attribute_set_text(call, "content_sha256", hex_encode(arena, sha256));
    attribute_set_text(call, "content_sha512", hex_encode(arena, sha512));
    attribute_set_text(call, "content_base64sha256", base64_encode(arena, sha256));
    attribute_set_text(call, "content_base64sha512", base64_encode(arena, sha512));
    return attribute_set_text(call, "id", sha1);
}

/* Reports errno about the file that the argument `name` names. */
static bool report_file(ResourceCall *call, const char *verb, const char *name)
{
    const char *cause = file_error(errno);
    diag_error(call->diags, arguments_span(&call->arguments, name), "Cannot %s %s: %s", verb,
               arguments_shown(call->arena, &call->arguments, name), cause);
    return false;
}

static bool read_named_file(ResourceCall *call, const char *name, Str *content)
{
    const char *path = arguments_path(call->arena, &call->arguments, name, call->diags);
    return path && (file_read(call->arena, path, content) || report_file(call, "read", name));
}

static bool parse_mode(Str text, mode_t *mode)
{
    *mode = 0;
    for (size_t i = 0; i < text.len; i++) {
        if (text.ptr[i] < '0' || text.ptr[i] > '7')
            return false;
        *mode = *mode * 8 + (mode_t)(text.ptr[i] - '0');
    }
    return (text.len == 3 || text.len == 4) && *mode <= 0777;
}

static void check_mode(const Arguments *arguments, const char *name, Diags *diags)
{
    const Value *value = arguments_get(arguments, name);
    mode_t mode = 0;
    if (value_is_present(value) && !parse_mode(value_text(value), &mode))
        diag_detail(arguments_error(arguments, name, diags),
                    "A mode is three or four octal digits, at most \"0777\", such as \"0644\".");
}

static void check_file(Arena *arena, const Arguments *arguments, Diags *diags)
{
    (void)arena;
    bool is_plain = arguments->schema == &resource_local_file.schema;
    const char *contents[] = {"content", "content_base64", "source",
                              is_plain ? "sensitive_content" : NULL, NULL};
    check_exactly_one(arguments, contents, diags);
    check_mode(arguments, "file_permission", diags);
    check_mode(arguments, "directory_permission", diags);
}

static bool get_content(ResourceCall *call, Str *content)
{
    if (!value_is_null(arguments_get(&call->arguments, "source")))
        return read_named_file(call, "source", content);
    if (value_is_null(arguments_get(&call->arguments, "content_base64"))) {
        bool is_plain = !value_is_null(arguments_get(&call->arguments, "content"));
        *content = arguments_text(&call->arguments, is_plain ? "content" : "sensitive_content");
        return true;
    }
    if (base64_decode(call->arena, arguments_text(&call->arguments, "content_base64"), content))
        return true;
    Diag *diag = arguments_error(&call->arguments, "content_base64", call->diags);
    diag_detail(diag, "It is not base64.");
    diag_hint(diag, "For plain text, set content instead.");
    return false;
}

static bool has_sensitive_content(const Arguments *arguments)
{
    static const char *const names[] = {"content", "content_base64", "sensitive_content"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        const Value *content = arguments_present(arguments, names[i]);
        if (content && value_is_sensitive(content))
            return true;
    }
    return false;
}

static ModeRule choose_mode(const Arguments *arguments)
{
    ModeRule rule = {.kind = MODE_KEPT};
    parse_mode(arguments_text(arguments, "file_permission"), &rule.mode);

    if (!arguments_took_default(arguments, "file_permission")) {
        rule.kind = MODE_LESS_UMASK;
    } else if (arguments->schema == &resource_local_sensitive_file.schema) {
        rule.revoked = S_IRWXG | S_IRWXO;
    } else if (has_sensitive_content(arguments)) {
        rule.mode = 0600;
        rule.revoked = S_IRWXO;
    }
    return rule;
}

static bool write_file(ResourceCall *call, const char *path, Str content)
{
    /* A new file that a power cut empties shows as drift, so only a replacement needs a sync. */
    AtomicOptions options = {.mode = choose_mode(&call->arguments),
                             .is_durable = access(path, F_OK) == 0};
    mode_t folder_mode = 0;
    parse_mode(arguments_text(&call->arguments, "directory_permission"), &folder_mode);

    char *folder = g_path_get_dirname(path);
    arena_defer(call->arena, g_free, folder);
    if (g_mkdir_with_parents(folder, (int)folder_mode) != 0)
        return report_file(call, "make the folder of", "filename");
    return atomic_file_write(path, content, &options) || report_file(call, "write", "filename");
}

static const Value *create_file(ResourceCall *call)
{
    const char *path = arguments_path(call->arena, &call->arguments, "filename", call->diags);
    Str content;
    if (!path || !get_content(call, &content) || !write_file(call, path, content))
        return NULL;
    return set_checksums(call, content);
}

/* A file whose content has changed counts as gone, so it is written again. */
static const Value *refresh_file(ResourceCall *call)
{
    const Value *recorded = call->arguments.value;
    const char *path = arguments_path(call->arena, &call->arguments, "filename", call->diags);
    Str content;
    if (!path)
        return NULL;
    if (!file_read(call->arena, path, &content)) {
        if (errno == ENOENT || errno == ENOTDIR)
            return value_null(call->arena, recorded->type);
        report_file(call, "read", "filename");
        return NULL;
    }
    Str sha1 = hex_encode(call->arena, digest(call->arena, EVP_sha1(), content));
    return str_equal(sha1, arguments_text(&call->arguments, "id"))
               ? recorded
               : value_null(call->arena, recorded->type);
}

/* The file is left for the new instance to replace, so that it keeps its mode and its links. */
static bool has_successor_at_same_path(const ResourceCall *call)
{
    const Value *name = call->successor && value_is_present(call->successor)
                            ? value_get(call->successor, STR("filename"))
                            : NULL;
    return name && value_is_present(name) &&
           str_equal(value_text(name), arguments_text(&call->arguments, "filename"));
}

static bool destroy_file(ResourceCall *call)
{
    if (has_successor_at_same_path(call))
        return true;
    const char *path = arguments_path(call->arena, &call->arguments, "filename", call->diags);
    return path && (unlink(path) == 0 || errno == ENOENT || errno == ENOTDIR ||
                    report_file(call, "remove", "filename"));
}

static const Value *read_file(ResourceCall *call)
{
    Str content;
    if (!read_named_file(call, "filename", &content))
        return NULL;
    attribute_set_text(call, "content", unicode_repair(call->arena, content));
    attribute_set_text(call, "content_base64", base64_encode(call->arena, content));
    return set_checksums(call, content);
}

// clang-format off
#define CHECKSUM_FIELDS                                                                            \
    {"content_md5", &type_string, FIELD_COMPUTED, "The content's MD5, in hexadecimal."},           \
    {"content_sha1", &type_string, FIELD_COMPUTED, "The content's SHA-1, in hexadecimal."},        \
    {"content_sha256", &type_string, FIELD_COMPUTED, "The content's SHA-256, in hexadecimal."},    \
    {"content_sha512", &type_string, FIELD_COMPUTED, "The content's SHA-512, in hexadecimal."},    \
    {"content_base64sha256", &type_string, FIELD_COMPUTED, "The content's SHA-256, in base64."},   \
    {"content_base64sha512", &type_string, FIELD_COMPUTED, "The content's SHA-512, in base64."},   \
    {"id", &type_string, FIELD_COMPUTED, "The same as content_sha1."}

#define WRITING_FIELDS(secrecy, mode)                                                              \
    {"filename", &type_string, FIXED_REQUIRED, "Where to write. Missing folders are made."},       \
    {"content", &type_string, FIXED_OPTIONAL | (secrecy), "The text to write."},                   \
    {"content_base64", &type_string, FIXED_OPTIONAL | (secrecy), "The bytes to write, in base64."},\
    {"source", &type_string, FIXED_OPTIONAL | FIELD_LOCAL_PATH, "A file to copy."},                \
    {"file_permission", &type_string, FIXED_OPTIONAL, "The file's mode, before the umask.", mode}, \
    {"directory_permission", &type_string, FIXED_OPTIONAL,                                         \
     "The mode of new folders, before the umask.", mode}

#define READING_FIELDS(secrecy)                                                                    \
    {"filename", &type_string, FIELD_REQUIRED, "The file to read."},                               \
    {"content", &type_string, FIELD_COMPUTED | (secrecy),                                          \
     "Its text. Bytes that are not UTF-8 become U+FFFD."},                                         \
    {"content_base64", &type_string, FIELD_COMPUTED | (secrecy), "Its bytes, in base64."}
// clang-format on

static const Field file_fields[] = {
    WRITING_FIELDS(0, "0777"),
    {"sensitive_content", &type_string, FIXED_OPTIONAL | FIELD_SENSITIVE,
     "Text to write and never show. A local_sensitive_file is better."},
    CHECKSUM_FIELDS,
    {0},
};

static const Field sensitive_file_fields[] = {
    WRITING_FIELDS(FIELD_SENSITIVE, "0700"),
    CHECKSUM_FIELDS,
    {0},
};

static const Field data_fields[] = {READING_FIELDS(0), CHECKSUM_FIELDS, {0}};
static const Field sensitive_data_fields[] = {
    READING_FIELDS(FIELD_SENSITIVE), CHECKSUM_FIELDS, {0}};

/* A checksum would let a reader test guesses at a sensitive content. */
static const char *const checksums[] = {"id",
                                        "content_md5",
                                        "content_sha1",
                                        "content_sha256",
                                        "content_sha512",
                                        "content_base64sha256",
                                        "content_base64sha512",
                                        NULL};

static const BuiltinActions local_file_actions = {
    .create = create_file,
    .refresh = refresh_file,
    .destroy = destroy_file,
};

const ResourceType resource_local_file = {
    .schema = {"local_file", "A file on this machine, written again if it is changed or removed.",
               file_fields, check_file},
    .source = HASHICORP_SOURCE("local"),
    .has_effect = true,
    .written_file = "filename",
    .derived_results = checksums,
    .derived_from = NAME_LIST("content", "content_base64", "sensitive_content"),
    .provider = &builtin_provider,
    .implementation = &local_file_actions,
};

const ResourceType resource_local_sensitive_file = {
    .schema = {"local_sensitive_file", "A local_file that is private, and never shown.",
               sensitive_file_fields, check_file},
    .source = HASHICORP_SOURCE("local"),
    .has_effect = true,
    .written_file = "filename",
    .derived_results = checksums,
    .derived_from = NAME_LIST("content", "content_base64"),
    .provider = &builtin_provider,
    .implementation = &local_file_actions,
};

const ResourceType data_local_file = {
    .schema = {"local_file", "Reads a file on this machine.", data_fields},
    .source = HASHICORP_SOURCE("local"),
    .provider = &builtin_provider,
    .implementation = &(const BuiltinActions){.create = read_file},
};

const ResourceType data_local_sensitive_file = {
    .schema = {"local_sensitive_file", "Reads a file on this machine, and never shows it.",
               sensitive_data_fields},
    .source = HASHICORP_SOURCE("local"),
    .provider = &builtin_provider,
    .implementation = &(const BuiltinActions){.create = read_file},
};
