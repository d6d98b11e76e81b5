#include "install/dependency_lock.h"

#include "base/path.h"
#include "config/files.h"
#include "config/version.h"
#include "parser/parse.h"
#include "value/print.h"

#include <errno.h>
#include <stdlib.h>

#define NEW_COMMENT                                                                                \
    "# \"hclrun init\" writes this file. Commit it, so that everybody gets the same providers.\n"

bool checksums_have(const Checksums *checksums, Str checksum)
{
    for (size_t i = 0; i < checksums->count; i++) {
        if (str_equal(checksums->items[i], checksum))
            return true;
    }
    return false;
}

void checksums_add(Arena *arena, Checksums *checksums, Str checksum)
{
    if (!checksums_have(checksums, checksum))
        ARENA_APPEND(arena, checksums->items, checksums->count, checksum);
}

static bool refuse(Diags *diags, Span span, const char *rule)
{
    Diag *diag = diag_error(diags, span, "Invalid entry in the lock file");
    diag_detail(diag, "%s", rule);
    diag_hint(diag, "Mend the entry, or delete it and run: hclrun init");
    return false;
}

static bool read_checksums(Arena *arena, const Expr *list, Checksums *checksums, Diags *diags)
{
    static const char rule[] = "hashes must be a list of strings such as \"h1:...\".";
    if (list->kind != EXPR_TUPLE)
        return refuse(diags, list->span, rule);
    for (size_t i = 0; i < list->tuple.count; i++) {
        Str text;
        if (!expr_is_string(list->tuple.items[i], &text) ||
            str_find(text, STR(":")) == STR_NOT_FOUND)
            return refuse(diags, list->tuple.items[i]->span, rule);
        ARENA_APPEND(arena, checksums->items, checksums->count, text);
    }
    return true;
}

static bool read_provider(Arena *arena, const Block *block, LockedProvider *locked, Diags *diags)
{
    *locked = (LockedProvider){.span = block->header};
    if (block->label_count != 1 ||
        !provider_source_parse(arena, block->labels[0].text, &locked->source) ||
        locked->source.host.len == 0)
        return refuse(diags, block->header, "Its label must be \"HOST/NAMESPACE/TYPE\".");

    const Attribute *version = body_attribute(&block->body, "version");
    if (!version || !expr_is_string(version->value, &locked->version) ||
        !version_is_exact(locked->version))
        return refuse(diags, version ? version->span : block->header,
                      "It must have one version, such as version = \"1.2.3\".");
    locked->version = str_copy(arena, locked->version);

    const Attribute *constraints = body_attribute(&block->body, "constraints");
    if (constraints && !expr_is_string(constraints->value, &locked->constraints))
        return refuse(diags, constraints->span, "constraints must be a string.");
    const Attribute *hashes = body_attribute(&block->body, "hashes");
    return !hashes || read_checksums(arena, hashes->value, &locked->checksums, diags);
}

/* Kept, so that a file which two tools write does not change back and forth. */
static Str leading_comment(Str text)
{
    Str rest = text, line;
    size_t end = 0;
    while (str_next(&rest, '\n', &line) && str_starts_with(line, STR("#")))
        end += line.len + 1;
    return end <= text.len && !memchr(text.ptr, '\r', end) ? str_slice(text, 0, end) : STR("");
}

DependencyLock *dependency_lock_parse(Arena *arena, const Source *source, Diags *diags)
{
    size_t errors = diags->error_count;
    const Body *body = parse_file(arena, source, false, diags);
    if (diags->error_count > errors)
        return NULL;

    DependencyLock *lock = ARENA_NEW(arena, DependencyLock);
    *lock = (DependencyLock){.arena = arena, .comment = leading_comment(source->text)};
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < body->block_count; i++) {
        const Block *block = &body->blocks[i];
        LockedProvider locked;
        if (!str_is(block->type.text, "provider") || !read_provider(arena, block, &locked, diags))
            continue;
        if (!g_hash_table_add(seen, (char *)provider_source_text(arena, &locked.source).ptr))
            refuse(diags, block->header, "This provider has an entry already.");
        ARENA_APPEND(arena, lock->providers, lock->count, locked);
    }
    return diags->error_count > errors ? NULL : lock;
}

DependencyLock *dependency_lock_read(Arena *arena, const char *folder, Diags *diags)
{
    folder = folder ? folder : ".";
    Str text = STR("");
    if (!file_read(arena, str_printf(arena, "%s/" DEPENDENCY_LOCK_FILE, folder).ptr, &text) &&
        errno != ENOENT) {
        diag_error(diags, NO_SPAN, "Cannot read " DEPENDENCY_LOCK_FILE ": %s", file_error(errno));
        return NULL;
    }
    DependencyLock *lock =
        dependency_lock_parse(arena, source_new(arena, DEPENDENCY_LOCK_FILE, text), diags);
    if (lock)
        lock->folder = str_copy(arena, str_of(folder)).ptr;
    return lock;
}

LockedProvider *dependency_lock_find(const DependencyLock *lock, const ProviderSource *source)
{
    LockedProvider *found = NULL;
    for (size_t i = 0; i < lock->count; i++) {
        LockedProvider *locked = &lock->providers[i];
        if (provider_source_same(&locked->source, source) &&
            (!found || str_equal(locked->source.host, source->host)))
            found = locked;
    }
    return found;
}

static int provider_order(const void *left, const void *right)
{
    const ProviderSource *a = &((const LockedProvider *)left)->source;
    const ProviderSource *b = &((const LockedProvider *)right)->source;
    int order = str_compare(a->host, b->host);
    order = order ? order : str_compare(a->namespace, b->namespace);
    return order ? order : str_compare(a->type, b->type);
}

static void append_provider(Arena *arena, GString *out, const LockedProvider *locked)
{
    g_string_append_printf(out, "\nprovider \"%s\" {\n  version%s = \"%s\"\n",
                           provider_source_text(arena, &locked->source).ptr,
                           locked->constraints.len ? "    " : "", locked->version.ptr);
    if (locked->constraints.len) {
        print_quoted(g_string_append(out, "  constraints = "), locked->constraints);
        g_string_append_c(out, '\n');
    }
    const Checksums *checksums = &locked->checksums;
    if (checksums->count) {
        qsort(checksums->items, checksums->count, sizeof(Str), str_order);
        g_string_append(out, "  hashes = [\n");
        for (size_t i = 0; i < checksums->count; i++) {
            print_quoted(g_string_append(out, "    "), checksums->items[i]);
            g_string_append(out, ",\n");
        }
        g_string_append(out, "  ]\n");
    }
    g_string_append(out, "}\n");
}

Str dependency_lock_text(DependencyLock *lock)
{
    GString *out = g_string_new(NULL);
    str_append(out, lock->comment.len ? lock->comment : STR(NEW_COMMENT));
    if (lock->count)
        qsort(lock->providers, lock->count, sizeof *lock->providers, provider_order);
    for (size_t i = 0; i < lock->count; i++)
        append_provider(lock->arena, out, &lock->providers[i]);
    return str_take(lock->arena, out);
}

const char *dependency_lock_data_path(const DependencyLock *lock, const char *name)
{
    return path_join(lock->arena, str_of(lock->folder),
                     str_of(files_in_data_folder(lock->arena, name)))
        .ptr;
}
