/* Completion from what a place calls for: an object's keys, choices, steps and paths. */
#include "editor/lsp/completion.h"

#include "editor/lsp/expected.h"
#include "editor/lsp/step_names.h"
#include "editor/paths.h"
#include "parser/parse.h"

enum {
    /* Nobody picks from a longer list, and a folder may hold millions. */
    MAX_OFFERED_FILES = 2000
};

static void offer_key(Completion *completion, Str name, const Type *type, const char *summary)
{
    if (is_identifier(name))
        completion_offer(completion, (Item){.label = name,
                                            .kind = ITEM_PROPERTY,
                                            .detail = completion_type_name(completion, type),
                                            .documentation = str_of(summary ? summary : ""),
                                            .after = completion->lacks_value ? " = " : NULL});
}

static void offer_template_variable(void *completion, const Reference *reference)
{
    offer_key(completion, reference->root.text, &type_dynamic, "The template uses it.");
}

static void offer_template_variables(Completion *completion, const Expr *path_expr)
{
    const char *path = cursor_path(&completion->cursor, path_expr);
    const Source *source =
        path ? session_read(completion->request->session, completion->arena, path) : NULL;
    if (!source)
        return;
    Diags ignored = {0};
    const Expr *template =
        parse_template(completion->arena, source, completion->tokens->prov, &ignored);
    diags_clear(&ignored);
    if (template->kind == EXPR_ERROR && template->inner)
        template = template->inner;
    references_walk(template, NULL, offer_template_variable, completion);
}

void complete_key(Completion *completion)
{
    const Cursor *cursor = &completion->cursor;
    const Expr *object = cursor->depth >= 2 ? cursor->path[cursor->depth - 2] : NULL;
    if (!object || object->kind != EXPR_OBJECT)
        return;
    /* The keys that are there count as offered. */
    for (size_t i = 0; i < object->object.count; i++) {
        Str *name = ARENA_NEW(completion->arena, Str);
        if (expr_is_string(object->object.items[i].key, name))
            g_hash_table_add(completion->offered, name);
    }

    Expected expected = cursor_expected(cursor, cursor->depth - 2);
    const Type *type = expected.type;
    if (type && type_is_collection(type))
        return;
    for (size_t i = 0; !expected.keys && type && type->kind == TYPE_OBJECT && i < type->count; i++)
        offer_key(completion, type->members[i].name, type->members[i].type,
                  type->members[i].optional ? "Optional." : "Required.");
    for (const Field *field = expected.keys ? expected.keys->fields : NULL; field && field->name;
         field++) {
        if (field != expected.field && !field->renamed && !field->block &&
            (field->flags & (FIELD_REQUIRED | FIELD_OPTIONAL)))
            offer_key(completion, str_of(field->name), field->type, field->summary);
    }
    if (expected.renders)
        offer_template_variables(completion, expected.renders);
}

static void offer_choices(Completion *completion, Expected expected, const char *quote)
{
    bool takes_one = expected.field && expected.type && expected.type->kind == TYPE_STRING;
    for (const char *const *choice = takes_one ? expected.field->choices : NULL; choice && *choice;
         choice++)
        completion_offer(completion,
                         (Item){str_printf(completion->arena, "%s%s%s", quote, *choice, quote),
                                ITEM_ENUM_MEMBER});
}

/* A name that would need escapes in a string is left out. */
static bool is_offered_file(const char *name, Str typed)
{
    return (name[0] != '.' || str_starts_with(typed, STR("."))) && !strpbrk(name, "\"\\\n\r$%") &&
           g_utf8_validate(name, -1, NULL);
}

static void offer_files(Completion *completion, const char *folder, bool only_folders)
{
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
    const char *name;
    for (size_t count = 0; dir && count < MAX_OFFERED_FILES && (name = g_dir_read_name(dir));) {
        if (!is_offered_file(name, span_text(completion->word)))
            continue;
        g_autofree char *path = g_build_filename(folder, name, NULL);
        bool is_folder = g_file_test(path, G_FILE_TEST_IS_DIR);
        if (is_folder || !only_folders)
            completion_offer(completion, (Item){str_copy(completion->arena, str_of(name)),
                                                is_folder ? ITEM_FOLDER : ITEM_FILE});
        count++;
    }
}

/* The string at the cursor as far as `end`, which is in its last text; NULL if that is not known.
 */
static const char *folder_typed(const Completion *completion, uint32_t end)
{
    const Cursor *cursor = &completion->cursor;
    Arena *arena = completion->arena;
    const Expr *text = cursor->path[cursor->depth - 1];
    const Expr *around = cursor->depth >= 2 ? cursor->path[cursor->depth - 2] : NULL;
    const Expr **parts = NULL;
    size_t count = 0;
    while (around && around->kind == EXPR_TEMPLATE && around->template.parts[count] != text) {
        const Expr *part = around->template.parts[count];
        ARENA_APPEND(arena, parts, count, part);
    }
    Str typed = str_slice(completion->tokens->text, completion->token->start, end);
    if (count == 0 && typed.len == 0)
        typed = STR(".");
    ARENA_APPEND(arena, parts, count, expr_literal(arena, value_string(arena, typed), text->span));

    Expr *start = expr_new(arena, EXPR_TEMPLATE, text->span);
    start->template.parts = parts;
    start->template.count = count;
    return cursor_path(cursor, count == 1 ? parts[0] : start);
}

static bool is_module_source(const Cursor *cursor)
{
    return cursor->decl && cursor->decl->kind == DECL_CALL && cursor->depth == 1 &&
           str_is(cursor->attribute->name.text, "source");
}

void complete_text(Completion *completion)
{
    const Cursor *cursor = &completion->cursor;
    if (cursor->depth == 0 || cursor->path[cursor->depth - 1]->kind != EXPR_LITERAL)
        return;
    /* Within a string, the word is all that follows the last slash. */
    const char *text = completion->tokens->text.ptr;
    uint32_t start = completion->token->start;
    while (completion->word.start > start && text[completion->word.start - 1] != '/')
        completion->word.start--;

    Expected expected = cursor_expected(cursor, cursor->depth - 1);
    offer_choices(completion, expected, "");
    Str typed = str_slice(completion->tokens->text, start, completion->word.start);
    if (is_module_source(cursor) && str_starts_with(typed, STR(".")) && !cursor->project->only) {
        offer_files(completion,
                    path_absolute(completion->arena, completion->request->document->folder,
                                  str_copy(completion->arena, typed).ptr),
                    true);
    } else if (expected.is_path) {
        const char *folder = folder_typed(completion, completion->word.start);
        if (folder)
            offer_files(completion, folder, false);
    }
}

/* Offers the rest of the name of each earlier step that starts with `prefix`. */
static void offer_steps(Completion *completion, Str prefix)
{
    const Cursor *cursor = &completion->cursor;
    const Body *body = &cursor->blocks[0]->body;
    for (size_t i = 0; i < body->block_count && body->blocks[i].span.end < cursor->offset; i++) {
        Str reference = step_name(completion->arena, &body->blocks[i]).reference;
        if (reference.len && str_starts_with(reference, prefix))
            completion_offer(completion, (Item){str_from(reference, prefix.len), ITEM_REFERENCE,
                                                span_text(body->blocks[i].header)});
    }
}

/* Such as restart_on, whose value is a list of earlier steps. */
static bool takes_steps(const Cursor *cursor)
{
    const Field *field =
        cursor->attribute ? layout_field(&cursor->layout, cursor->attribute->name.text) : NULL;
    return field && cursor->block_count == 2 && g_str_has_suffix(field->name, "_on");
}

bool complete_step_reference(Completion *completion, Str prefix)
{
    if (takes_steps(&completion->cursor))
        offer_steps(completion, prefix);
    return takes_steps(&completion->cursor);
}

bool complete_expected_value(Completion *completion)
{
    const Cursor *cursor = &completion->cursor;
    if (cursor->depth)
        offer_choices(completion, cursor_expected(cursor, cursor->depth - 1), "\"");
    return complete_step_reference(completion, STR(""));
}
