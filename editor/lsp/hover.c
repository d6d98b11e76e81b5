/* Hover and signature help. */
#include "editor/lsp/expected.h"
#include "funcs/function.h"
#include "value/print.h"

enum {
    /* A value longer than this, in bytes, is shown on one line with its middle left out. */
    MAX_PRINTED = 2000,
    BRIEF_WIDTH = 200,
};

/* Fenced with more backticks than it holds in a row, so that no text of the user's is markup. */
static void put_code(GString *out, Str code)
{
    size_t longest = 2;
    for (size_t i = 0, run = 0; i < code.len; i++) {
        run = code.ptr[i] == '`' ? run + 1 : 0;
        longest = MAX(longest, run);
    }
    g_autofree char *fence = g_strnfill(longest + 1, '`');
    g_string_append_printf(out, "%shcl\n", fence);
    str_append(out, code);
    g_string_append_printf(out, "\n%s\n\n", fence);
}

static void put_prose(GString *out, Str text)
{
    for (size_t i = 0; i < text.len; i++) {
        if (text.ptr[i] && strchr("\\`*[]<>", text.ptr[i]))
            g_string_append_c(out, '\\');
        g_string_append_c(out, text.ptr[i]);
    }
    g_string_append(out, text.len ? "\n\n" : "");
}

static void put_heading(GString *out, Arena *arena, Str name, const Type *type)
{
    Str syntax = type_syntax(arena, type);
    if (syntax.len > MAX_PRINTED)
        syntax = type_name(arena, type);
    put_code(out,
             name.len ? str_printf(arena, "%.*s: %.*s", STR_ARG(name), STR_ARG(syntax)) : syntax);
}

static void put_value(GString *out, Arena *arena, const Value *value)
{
    if (value_is_sensitive(value)) {
        put_prose(out, STR("The value is sensitive."));
    } else if (!value_is_known(value)) {
        put_prose(out, STR("The value is not known before a run."));
    } else {
        Str text = value_brief(arena, value, MAX_PRINTED);
        if (text.len >= MAX_PRINTED / 2) {
            text = value_brief(arena, value, BRIEF_WIDTH);
        } else if (text.len > BRIEF_WIDTH / 3) {
            GString *printed = g_string_new(NULL);
            value_print(printed, value, 0);
            text = str_take(arena, printed);
        }
        put_code(out, text);
    }
}

/* The names of a sensitive object's attributes are secret too. */
static void put_typed_value(GString *out, Arena *arena, Str name, const Value *value)
{
    bool hides_type = value_has_sensitive(value) && !type_is_primitive(value->type);
    if (hides_type)
        put_code(out, str_printf(arena, "%.*s%s%.*s", STR_ARG(name), name.len ? ": " : "",
                                 STR_ARG(type_name(arena, value->type))));
    else
        put_heading(out, arena, name, value->type);
    put_value(out, arena, value);
}

static void describe_decl(GString *out, const Cursor *cursor, const Decl *decl)
{
    Arena *arena = cursor->arena;
    Str name = decl_reference(arena, decl);
    if (decl_has_type(decl) || decl->kind == DECL_CHECK) {
        const Schema *schema = decl->kind == DECL_CHECK ? NULL : decl->resource->schema;
        const char *shape = decl->count ? "list of " : decl->for_each ? "map of " : "";
        Str type = decl->kind == DECL_CHECK ? STR("check") : decl->resource->type;
        put_code(out, str_printf(arena, "%.*s: %s%.*s", STR_ARG(name), shape, STR_ARG(type)));
        put_prose(out, str_of(schema && schema->summary ? schema->summary : ""));
        return;
    }
    const Value *value = preview_value(project_preview(cursor->project), decl);
    if (decl->kind == DECL_VARIABLE && decl->variable.type->kind != TYPE_DYNAMIC) {
        put_heading(out, arena, name, decl->variable.type);
        put_value(out, arena, value);
    } else {
        put_typed_value(out, arena, name, value);
    }
    put_prose(out, decl->description);
    if (decl->module->call && value_is_known(value))
        put_prose(out,
                  str_printf(arena, "As called by %.*s.", STR_ARG(decl->module->call->address)));
}

static void describe_field(GString *out, Arena *arena, const Field *field)
{
    if (field->block || (field->flags & FIELD_KEYWORD))
        put_code(out, str_of(field->name));
    else
        put_heading(out, arena, str_of(field->name), field->type);
    put_prose(out, str_of(field->summary ? field->summary : ""));
    if (field->flags & FIELD_REQUIRED)
        put_prose(out, STR("Required."));
    if (field->flags & FIELD_WRITE_ONLY)
        put_prose(out, STR("Write-only: it is in no plan or state."));
    if (field->flags & FIELD_DEPRECATED)
        put_prose(out, STR("Deprecated."));
    if (field->fallback)
        put_prose(out, str_printf(arena, "By default %s.", field->fallback));
}

static void describe_function(GString *out, Arena *arena, const Function *function)
{
    put_code(out, function_signature(arena, function));
    put_prose(out, str_of(function->summary));
    if (function->example.call && function->example.result)
        put_code(out,
                 str_printf(arena, "> %s\n%s", function->example.call, function->example.result));
}

static void describe_header(GString *out, const Cursor *cursor, Span *range)
{
    const Block *block = cursor->header;
    const Field *field = layout_field(&cursor->layout, block->type.text);
    const Schema *type = layout_of_block(&cursor->layout, block).own;
    if (field && span_touches(block->type.span, cursor->offset)) {
        *range = block->type.span;
        describe_field(out, cursor->arena, field);
    } else if (type && type->name && block->label_count) {
        *range = block->labels[0].span;
        put_code(out, str_of(type->name));
        put_prose(out, str_of(type->summary ? type->summary : ""));
    }
}

static void describe_expr(GString *out, const Cursor *cursor, Span *range)
{
    const Expr *expr = cursor->path[cursor->depth - 1];
    if (expr->kind == EXPR_LITERAL || expr->kind == EXPR_ERROR || cursor_in_constant(cursor))
        return;
    if (expr->kind == EXPR_SPLAT_ITEM) {
        size_t i = cursor->depth - 1;
        while (cursor->path[i]->kind != EXPR_SPLAT)
            i--;
        expr = cursor->path[i];
    }
    /* `each` and `path` mean nothing without their attribute. */
    Evaluation evaluation = cursor_evaluate(cursor, expr);
    if (!evaluation.value && expr->kind == EXPR_NAME && cursor->depth > 1 &&
        cursor->path[cursor->depth - 2]->kind == EXPR_ATTRIBUTE) {
        expr = cursor->path[cursor->depth - 2];
        evaluation = cursor_evaluate(cursor, expr);
    }

    *range = expr->span;
    const Function *function =
        expr->kind == EXPR_CALL ? cursor_function(cursor, expr->call.name.text) : NULL;
    if (function)
        describe_function(out, cursor->arena, function);
    if (!evaluation.value ||
        (!value_is_known(evaluation.value) && !value_is_sensitive(evaluation.value))) {
        const Type *type = cursor_type(cursor, expr);
        if (type->kind != TYPE_DYNAMIC)
            evaluation.value = value_unknown(cursor->arena, type);
    }
    if (!evaluation.value)
        return;
    if (value_is_known(evaluation.value) && cursor_in_secret(cursor))
        evaluation.value = value_add_marks(cursor->arena, evaluation.value, VALUE_SENSITIVE);
    if (function)
        put_prose(out, STR("Here:"));
    Str text = span_text(expr->span);
    bool is_short =
        text.len < BRIEF_WIDTH / 3 && (expr->kind == EXPR_NAME || expr->kind == EXPR_ATTRIBUTE);
    put_typed_value(out, cursor->arena, is_short ? text : STR(""), evaluation.value);
    if (evaluation.count > 1 && !value_is_sensitive(evaluation.value))
        put_prose(out, str_printf(cursor->arena, "In the first of %zu rounds.", evaluation.count));
    const TemplateCall *call =
        cursor->template ? project_rendering(cursor->project, cursor->template->path, &(size_t){0})
                         : NULL;
    if (call && value_is_known(evaluation.value))
        put_prose(out,
                  str_printf(cursor->arena, "As rendered by %.*s.", STR_ARG(call->decl->address)));
}

void answer_hover(Request *request)
{
    Cursor cursor = cursor_at(request, request->source, request->offset);
    g_autoptr(GString) text = g_string_new(NULL);
    Span range = NO_SPAN;
    const Decl *decl = cursor_named_decl(&cursor, &range);
    if (decl) {
        describe_decl(text, &cursor, decl);
        if (!span_touches(range, request->offset))
            range = (Span){range.source, MIN(range.start, request->offset), range.end};
    } else if (cursor.header) {
        describe_header(text, &cursor, &range);
    } else if (cursor.depth) {
        describe_expr(text, &cursor, &range);
    } else if (cursor.attribute) {
        const Field *field = layout_field(&cursor.layout, cursor.attribute->name.text);
        range = cursor.attribute->name.span;
        if (field)
            describe_field(text, request->arena, field);
    }
    if (text->len == 0)
        return;
    json_open(request->json, '{');
    markdown_write(request->json, "contents", str_trim((Str){text->str, text->len}));
    range_write(request->json, "range", range);
    json_close(request->json, '}');
}

/* The parameters are the parts of the label between its outer commas. */
static size_t parameters_write(JsonWriter *json, Str label)
{
    size_t count = 0;
    size_t start = str_find(label, STR("(")) + 1;
    json_field_open(json, "parameters", '[');
    for (size_t i = start, depth = 1; depth > 0 && i < label.len; i++) {
        depth += (size_t)((label.ptr[i] == '(') - (label.ptr[i] == ')'));
        if ((depth == 0 || (depth == 1 && label.ptr[i] == ',')) && i > start) {
            json_open(json, '{');
            json_field(json, "label", str_trim(str_slice(label, start, i)));
            json_close(json, '}');
            start = i + 1;
            count++;
        }
    }
    json_close(json, ']');
    return count;
}

static size_t commas_between(const Token *opener, const Token *end)
{
    size_t commas = 0;
    for (const Token *token = opener + 1; token < end; token++) {
        if (token_opens(token->kind))
            token = token_closer(token);
        else
            commas += token->kind == TOKEN_COMMA;
    }
    return commas;
}

/* It goes by tokens, since a call that is being typed does not parse. */
void answer_signature_help(Request *request)
{
    const Tokens *tokens = document_tokens(request, request->source, false);
    const Token *here = token_at(tokens, request->offset);
    Cursor cursor = cursor_at(request, request->source, request->offset);
    const Token *opener = here;
    const Function *function = NULL;
    while (!function && (opener = token_enclosing(tokens, opener))) {
        if (opener->kind == TOKEN_OPEN_PAREN && opener > tokens->items)
            function = cursor_function(&cursor, token_text(tokens, opener - 1));
    }
    if (!function)
        return;

    JsonWriter *json = request->json;
    Str label = function_signature(request->arena, function);
    json_open(json, '{');
    json_field_open(json, "signatures", '[');
    json_open(json, '{');
    json_field(json, "label", label);
    json_field(json, "documentation", str_of(function->summary));
    size_t count = parameters_write(json, label);
    json_close(json, '}');
    json_close(json, ']');

    size_t argument = commas_between(opener, here);
    if (function->rest.name && count)
        argument = MIN(argument, count - 1);
    json_field_int(json, "activeSignature", 0);
    json_field_int(json, "activeParameter", (int64_t)argument);
    json_close(json, '}');
}
