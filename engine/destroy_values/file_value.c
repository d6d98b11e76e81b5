/* Whether what a destroy step reads from a file is a value of the instance, and so is recorded, or
 * else a credential or the step's own text. */
#include "engine/destroy_values/internal.h"

#include <sys/stat.h>

bool text_names_secret(Str text)
{
    static const char *const words[] = {
        "password", "passwd",  "passphrase", "secret", "token", "credential",
        "apikey",   "api_key", "api-key",    ".env",   ".pem",
    };
    g_autofree char *lower = g_ascii_strdown(text.ptr ? text.ptr : "", (gssize)text.len);
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
        if (strstr(lower, words[i]))
            return true;
    }
    return g_str_has_suffix(lower, ".key");
}

bool text_has_private_key(Str text)
{
    return str_find(text, STR("PRIVATE KEY-----")) != STR_NOT_FOUND ||
           str_find(text, STR("PuTTY-User-Key-File-")) != STR_NOT_FOUND;
}

bool file_may_be_secret(Str path)
{
    struct stat status;
    return text_names_secret(path) || (stat(path.ptr, &status) == 0 && !S_ISDIR(status.st_mode) &&
                                       !(status.st_mode & (S_IRGRP | S_IROTH)));
}

/* Not if the creation steps read it too: it is then what the object was made from. */
static bool may_be_written_first(const Site *site, const FileReads *reads)
{
    if (!site->follows_writer)
        return false;
    if (site->levels_up || !site->block)
        return true;
    Origins origins = origins_new(site->arena);
    Site of_instance = *site;
    of_instance.bindings = NULL;
    origins_add_creation_steps(&origins, &of_instance);
    GHashTable *of_creation = file_reads_of_origins(&origins);
    for (size_t i = 0; i < reads->count; i++) {
        if (g_hash_table_contains(of_creation, &reads->items[i].path))
            return false;
    }
    return true;
}

FileValue file_value_judge(Operand operand, const Expr *call, GHashTable *of_arguments)
{
    const Site *site = operand.site;
    const Function *function = site_file_function(site, call);
    FileValue file = {0};
    if (role_is_credential(operand.role))
        return file;

    FileReads reads = {.arena = site->arena};
    file_reads_of(&reads, site, call);
    /* The arguments of a template are judged by themselves. */
    file.is_template = function && function->form == FORM_TEMPLATEFILE;
    file.may_be_secret =
        operand.has_secret_name || (!file.is_template && text_names_secret(operand_name(operand)));
    for (size_t i = 0; i < reads.count; i++) {
        file.is_of_arguments |= g_hash_table_contains(of_arguments, &reads.items[i].path);
        file.may_be_secret |= file_may_be_secret(reads.items[i].path);
    }
    file.is_template &= !file.may_be_secret;

    bool is_todays = file.is_template || operand.is_command || may_be_written_first(site, &reads);
    if (reads.count && (file.is_of_arguments || !is_todays))
        file.value = site_evaluate(site, operand.expr);
    return file;
}

static bool holds_text(const Value *value, Str text)
{
    for (size_t i = 0; value_has_items(value) && i < value->length; i++) {
        if (holds_text(value->items[i], text))
            return true;
    }
    return value_is_text(value) && str_find(value_text(value), text) != STR_NOT_FOUND;
}

/* Whether `self` has each string of `value`. */
static bool is_held_by(const Value *value, const Value *self)
{
    for (size_t i = 0; value_has_items(value) && i < value->length; i++) {
        if (!is_held_by(value->items[i], self))
            return false;
    }
    Str text = value_is_text(value) ? str_trim(value_text(value)) : STR("");
    return !text.len || holds_text(self, text);
}

static bool is_small_and_plain(const Value *value)
{
    for (size_t i = 0; value_has_items(value) && i < value->length; i++) {
        const Value *item = value->items[i];
        if (!is_small_and_plain(item) || (type_is_mapping(value->type) && value_is_text(item) &&
                                          text_names_secret(value->keys[i])))
            return false;
    }
    return !value_is_text(value) ||
           (value->length <= MAX_RECORDED_FILE_BYTES && !text_names_secret(value_text(value)));
}

bool file_value_may_be_kept(const FileValue *file, const Value *plain, const Value *self)
{
    return (!file->may_be_secret && is_small_and_plain(plain)) ||
           (file->is_of_arguments && !value_has_sensitive(self) && is_held_by(plain, self));
}
