#include "steps/connection/keyring.h"

#include "base/path.h"
#include "keys/private_key.h"
#include "schema/arguments.h"

#include <errno.h>

enum {
    PASSPHRASE_TRIES = 3
};

typedef struct {
    Str text;     /* the passphrase, a NUL, and the key as it was given */
    Identity key; /* empty after `error` */
    KeyError error;
    bool asked;
} ReadKey;

static bool decode(Connector *connector, ReadKey *entry, Str text, Str passphrase)
{
    Arena *arena = connector->arena;
    PrivateKey key;
    if (!private_key_read(arena, text, passphrase, &key, &entry->error))
        return false;
    entry->key = (Identity){key.public_key.blob, private_key_openssh(arena, &key)};
    return entry->key.private_key.len ||
           key_fail(&entry->error, KEY_UNSUPPORTED, "SSH does not use keys of its kind");
}

static void ask(Connector *connector, Arena *arena, ReadKey *entry, Str text, const char *name)
{
    const char *question = str_printf(arena, "Passphrase for %s: ", name).ptr;
    Str answer;

    entry->asked = true;
    if (connector->reporter)
        connector->reporter->report(connector->reporter, &(Event){.kind = EVENT_QUESTION});
    for (int i = 0; i < PASSPHRASE_TRIES; i++) {
        if (!connector->ask_secret(arena, question, &answer) || !answer.len)
            return;
        secrets_add_text(connector->secrets, answer);
        if (decode(connector, entry, text, answer))
            return;
        question = str_printf(arena, "That was not it. Passphrase for %s: ", name).ptr;
    }
}

/* `name` is what a prompt calls the key; NULL for no prompt. */
static const ReadKey *read_key(Connector *connector, Arena *arena, const Connection *connection,
                               Str text, const char *name)
{
    const Value *given =
        arguments_present(connection_level(connection, "passphrase"), "passphrase");
    Str passphrase = given ? value_text(given) : STR("");
    GString *joined = g_string_new(NULL);
    str_append(joined, passphrase);
    g_string_append_c(joined, '\0');
    str_append(joined, text);
    Str both = str_take(arena, joined);

    ReadKey *entry = g_hash_table_lookup(connector->keys, &both);
    if (!entry) {
        entry = ARENA_NEW(connector->arena, ReadKey);
        entry->text = str_copy(connector->arena, both);
        g_hash_table_insert(connector->keys, &entry->text, entry);
        if (decode(connector, entry, text, passphrase))
            secrets_add_text(connector->secrets, text);
    }
    if (!entry->key.private_key.len && entry->error.fault == KEY_NEEDS_PASSPHRASE &&
        !entry->asked && name && connector->ask_secret)
        ask(connector, arena, entry, text, name);
    return entry;
}

/* A message shows the line that it points at, which must not be the key itself. */
static Span place_of(const Arguments *level, const char *name)
{
    Span span = arguments_span(level, name);
    bool is_written_out = str_find(span_text(span), STR("PRIVATE KEY")) != STR_NOT_FOUND ||
                          str_find(span_text(span), STR("PuTTY-User-Key")) != STR_NOT_FOUND;
    return is_written_out ? level->span : span;
}

static Diag *complain(const Connector *connector, Span span, bool certain, const char *name,
                      Diags *diags)
{
    return certain || connector->reporter ? diag_error(diags, span, "Unusable %s", name)
                                          : diag_warning(diags, span, "Unusable %s", name);
}

static void explain(const Connector *connector, const KeyError *error, const Arguments *level,
                    const char *name, Diags *diags)
{
    bool mistaken = error->fault == KEY_IS_PATH || error->fault == KEY_IS_PUBLIC;
    Diag *diag = complain(connector, place_of(level, name), mistaken, name, diags);

    diag_detail(diag, "The key cannot be used: %s.", error->message);
    if (error->fault == KEY_IS_PATH && strcmp(name, "private_key") == 0)
        diag_hint(diag, "Give a path as private_key_file, or read the file with file(...).");
    else if (error->fault == KEY_IS_PATH)
        diag_hint(diag, "Read the file with file(...).");
    else if (error->fault == KEY_IS_PUBLIC)
        diag_hint(diag, "Give the private half, which is usually the file without .pub.");
    else if (error->fault == KEY_NEEDS_PASSPHRASE)
        diag_hint(diag,
                  "Set passphrase, or apply at a terminal, which asks for it. For a key "
                  "that ssh-agent holds, leave %s out.",
                  name);
}

/* Replaces `*text`, a path, with what is in the file. */
static bool read_key_file(Connector *connector, Arena *arena, const Arguments *level,
                          const char *name, Str *text, Diags *diags)
{
    Span span = place_of(level, name);
    if (str_find(*text, STR("\n")) != STR_NOT_FOUND && !key_text_is_path(*text)) {
        Diag *diag = complain(connector, span, true, name, diags);
        diag_detail(diag, "It is the text of a key, not the path of one.");
        diag_hint(diag, "Give the text as private_key.");
        return false;
    }

    const char *path = path_expand_home(arena, *text);
    if (!connector->reporter && connector->will_be_written(connector->context, path))
        return false;
    if (file_read(arena, path, text))
        return true;
    const char *reason = file_error(errno);
    diag_detail(complain(connector, span, false, name, diags), "Cannot read %s: %s.", path, reason);
    return false;
}

bool keyring_argument(Connector *connector, Arena *arena, const Connection *connection,
                      const char *const *names, BlockKey *key, Diags *diags)
{
    const Arguments *level = NULL;
    const char *name = connection_choice(connection, names, &level);
    const Value *value = name ? arguments_present(level, name) : NULL;
    size_t errors = diags->error_count;

    if (!value ||
        !value_is_known(arguments_get(connection_level(connection, "passphrase"), "passphrase")))
        return true;

    Str text = value_text(value);
    bool is_path = strcmp(name, "private_key_file") == 0 ||
                   (g_str_has_suffix(name, "key_file") && key_text_is_path(text));
    const char *called = is_path && !value_is_sensitive(value) ? str_copy(arena, text).ptr : name;
    if (!is_path || read_key_file(connector, arena, level, name, &text, diags)) {
        const ReadKey *entry = read_key(connector, arena, connection, text, called);
        *key = (BlockKey){.key = entry->key,
                          .path = is_path ? path_expand_home(arena, value_text(value)) : NULL};
        if (!key->key.private_key.len)
            explain(connector, &entry->error, level, name, diags);
    }
    return diags->error_count == errors;
}

Str keyring_public_file(Arena *arena, const char *path)
{
    Str text;
    PublicKey key;

    if (file_read(arena, path, &text) && public_key_read(arena, text, &key, &(KeyError){0}))
        return key.blob;
    return STR("");
}

Identity keyring_identity(Connector *connector, Arena *arena, const Connection *connection,
                          const char *path, KeyFileUse use)
{
    Str text = STR("");
    PublicKey key;

    if (file_read(arena, path, &text) && use != KEY_FILE_PUBLIC_HALF) {
        const char *name = use == KEY_FILE_ASK_PASSPHRASE ? path : NULL;
        Identity whole = read_key(connector, arena, connection, text, name)->key;
        if (whole.private_key.len)
            return whole;
    }
    if (private_key_read_public(arena, text, &key) ||
        public_key_read(arena, text, &key, &(KeyError){0}))
        return (Identity){.public_key = key.blob};
    return (Identity){.public_key =
                          keyring_public_file(arena, str_printf(arena, "%s.pub", path).ptr)};
}
