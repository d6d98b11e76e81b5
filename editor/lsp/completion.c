/* Completion. The word being typed may still be empty, so a letter is put in its place and that
 * copy is parsed: `var.` then reads as `var._`. */
#include "editor/lsp/completion.h"

#include "editor/lsp/test_files.h"
#include "funcs/function.h"
#include "parser/parse.h"

void completion_offer(Completion *completion, Item item)
{
    if (!g_hash_table_add(completion->offered,
                          arena_copy(completion->arena, &item.label, sizeof(Str))))
        return;
    JsonWriter *json = completion->request->json;
    bool is_snippet = item.snippet_after && completion->request->snippets;
    const char *after = is_snippet ? item.snippet_after : item.after;
    json_open(json, '{');
    json_field(json, "label", item.label);
    json_field_int(json, "kind", item.kind);
    if (item.detail.len)
        json_field(json, "detail", item.detail);
    if (item.documentation.len)
        json_field(json, "documentation", item.documentation);
    if (is_snippet)
        json_field_int(json, "insertTextFormat", SNIPPET_FORMAT);
    json_key(json, STR("textEdit"));
    text_edit_write(
        json, completion->word,
        str_printf(completion->arena, "%.*s%s", STR_ARG(item.label), after ? after : ""));
    json_close(json, '}');
}

/* `words` has a space between each two. */
static void offer_words(Completion *completion, const char *words, ItemKind kind)
{
    Str word;
    for (Str rest = str_of(words); str_next(&rest, ' ', &word);)
        completion_offer(completion, (Item){word, kind});
}

Str completion_type_name(const Completion *completion, const Type *type)
{
    return type->kind == TYPE_DYNAMIC ? STR("any") : type_name(completion->arena, type);
}

/* For each reference that starts with `prefix`, offers the name that comes next. Returns whether
 * there is one. */
static bool offer_declarations(Completion *completion, Str prefix)
{
    if (completion->request->document->is_test && !completion->cursor.in_test)
        return false;
    const Module *module = completion->cursor.module;
    bool found = false;
    for (size_t i = 0; i < module->decl_count; i++) {
        const Decl *decl = module->decls[i];
        if ((decl->kind == DECL_OUTPUT && !completion->cursor.in_test) || decl->kind == DECL_END ||
            decl->kind == DECL_CHECK || decl->kind == DECL_PROVIDER)
            continue;
        Str reference = decl_reference(completion->arena, decl);
        if (!str_starts_with(reference, prefix))
            continue;
        found = true;
        Str rest = str_from(reference, prefix.len);
        Str next = rest;
        bool is_last = str_find(rest, STR(".")) == STR_NOT_FOUND;
        str_next(&(Str){rest.ptr, rest.len}, '.', &next);
        if (!is_last)
            completion_offer(completion, (Item){next, ITEM_MODULE});
        if ((is_last || prefix.len == 0) &&
            (decl != completion->cursor.decl || decl->kind == DECL_VARIABLE))
            completion_offer(completion,
                             (Item){rest, ITEM_VARIABLE,
                                    decl->kind == DECL_VARIABLE
                                        ? completion_type_name(completion, decl->variable.type)
                                        : str_of(decl_kind_name(decl->kind)),
                                    decl->description});
    }
    return found;
}

/* In a test file: `run`, an earlier run's name, or an output of such a run. */
static void offer_runs(Completion *completion, Str prefix)
{
    const Cursor *cursor = &completion->cursor;
    const Body *file = document_parse(completion->request, completion->request->source);
    for (size_t i = 0; i < file->block_count && file->blocks[i].span.end < cursor->offset; i++) {
        const Block *run = &file->blocks[i];
        if (!str_is(run->type.text, "run") || run->label_count != 1)
            continue;
        Str name = run->labels[0].text;
        if (prefix.len == 0 || str_is(prefix, "run."))
            completion_offer(completion, (Item){prefix.len ? name : STR("run"), ITEM_MODULE});
        if (str_equal(prefix, str_printf(completion->arena, "run.%.*s.", STR_ARG(name))) &&
            str_is(test_run_source(run), "."))
            offer_declarations(completion, STR("output."));
    }
}

/* The keys of a sensitive value are secret too. Those that its variable declares are not. */
static const Value *public_shape(const Completion *completion, const Expr *expr)
{
    const Cursor *cursor = &completion->cursor;
    const Value *value = cursor_evaluate(cursor, expr).value;
    if (!value || !value_is_sensitive(value))
        return value;
    Reference reference;
    if (!reference_of(expr, NULL, &reference) || reference.kind != REFERENCE_VARIABLE)
        return NULL;
    const Decl *decl = module_find(cursor->module, DECL_VARIABLE, STR(""), reference.name);
    return decl ? value_unknown(completion->arena, decl->variable.type) : NULL;
}

static void offer_members(Completion *completion, const Value *value)
{
    if (!value)
        return;
    const Type *type = value->type;
    for (size_t i = 0; type->kind == TYPE_OBJECT && i < type->count; i++) {
        if (is_identifier(type->members[i].name))
            completion_offer(completion,
                             (Item){type->members[i].name, ITEM_FIELD,
                                    completion_type_name(completion, type->members[i].type)});
    }
    for (size_t i = 0; type->kind == TYPE_MAP && value_is_present(value) && i < value->length;
         i++) {
        if (is_identifier(value->keys[i]))
            completion_offer(completion, (Item){value->keys[i], ITEM_FIELD,
                                                completion_type_name(completion, type->element)});
    }
}

/* The first token of the traversal that ends at `last`. */
static const Token *traversal_start(const Tokens *tokens, const Token *last)
{
    for (const Token *token = last;; token--) {
        bool is_bracketed = token_closes(token->kind);
        if (is_bracketed)
            token = token_enclosing(tokens, token);
        TokenKind before = token[-1].kind;
        if (before == TOKEN_DOT && token - 1 > tokens->items + 1)
            token--;
        else if (!is_bracketed || !(before == TOKEN_NAME || token_closes(before)))
            return token;
        if (token[-1].kind == TOKEN_ASSIGN)
            return token;
    }
}

/* The : after a for expression's collection, or else the end of its bracket or directive. */
static const Token *header_end(const Token *keyword)
{
    const Token *token = keyword;
    for (size_t conditionals = 0; !token_closes(token->kind); token++) {
        if (token_opens(token->kind))
            token = token_closer(token);
        else if (token->kind == TOKEN_QUESTION)
            conditionals++;
        else if (token->kind == TOKEN_COLON && conditionals-- == 0)
            break;
    }
    return token;
}

typedef struct {
    Str text;     /* for NAME in COLLECTION */
    size_t depth; /* of the brackets that its body is in */
} LoopHeader;

/* Those of the loops whose bodies hold the word, outermost first. The caller frees the array. */
static GArray *headers_around(const Completion *completion)
{
    const Tokens *tokens = completion->tokens;
    GArray *headers = g_array_new(false, false, sizeof(LoopHeader));
    size_t depth = 0;
    const Token *token = &tokens->items[completion->token->statement];
    for (; token + 1 < completion->token; token++) {
        depth += token_opens(token->kind);
        depth -= depth && token_closes(token->kind);
        while (headers->len && g_array_index(headers, LoopHeader, headers->len - 1).depth > depth)
            g_array_set_size(headers, headers->len - 1);

        bool is_directive = token->kind == TOKEN_OPEN_DIRECTIVE;
        if (is_directive && headers->len && str_is(token_text(tokens, token + 1), "endfor"))
            g_array_set_size(headers, headers->len - 1);
        const Token *end =
            token_opens(token->kind) && token[1].kind == TOKEN_FOR ? header_end(token + 1) : NULL;
        if (end && end < completion->token) {
            LoopHeader header = {.text = str_slice(tokens->text, token[1].start, end->start),
                                 .depth = depth - is_directive};
            g_array_append_val(headers, header);
        }
    }
    return headers;
}

/* For an expression that does not parse: moves the cursor into one that has only its loops, and in
 * them `prefix` and the word. */
static void read_alone(Completion *completion, Str prefix)
{
    g_autoptr(GArray) headers = headers_around(completion);
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < headers->len; i++)
        g_string_append_printf(text,
                               "[%.*s : ", STR_ARG(g_array_index(headers, LoopHeader, i).text));
    g_string_append_printf(text, "%.*s_", STR_ARG(prefix));
    for (guint i = 0; i < headers->len; i++)
        g_string_append_c(text, ']');

    Arena *arena = completion->arena;
    Diags ignored = {0};
    const Expr *expr = parse_expression(arena, source_new(arena, "", str_take(arena, text)),
                                        completion->tokens->prov, &ignored);
    diags_clear(&ignored);
    Cursor *cursor = &completion->cursor;
    cursor->path = NULL;
    cursor->depth = 0;
    for (; expr->kind == EXPR_FOR; expr = expr->loop->value)
        ARENA_APPEND(arena, cursor->path, cursor->depth, expr);
    ARENA_APPEND(arena, cursor->path, cursor->depth, expr);
}

static bool cursor_is_on(const Cursor *cursor, ExprKind kind)
{
    return cursor->depth && cursor->path[cursor->depth - 1]->kind == kind;
}

static void complete_attribute(Completion *completion)
{
    Cursor *cursor = &completion->cursor;
    const Token *dot = completion->token - 1;
    if (!token_is_name(dot[-1].kind) && !token_closes(dot[-1].kind) &&
        dot[-1].kind != TOKEN_NUMBER && dot[-1].kind != TOKEN_STAR)
        return;
    const Token *first = traversal_start(completion->tokens, dot - 1);
    Str prefix = str_slice(completion->tokens->text, first->start, dot->end);
    if (!cursor_is_on(cursor, EXPR_ATTRIBUTE))
        read_alone(completion, prefix);
    if (!cursor->template &&
        !bindings_have(cursor_bindings(cursor), token_text(completion->tokens, first))) {
        const char *words = str_is(prefix, "path.")        ? "module root cwd"
                            : str_is(prefix, "each.")      ? "key value"
                            : str_is(prefix, "count.")     ? "index"
                            : str_is(prefix, "terraform.") ? "workspace"
                                                           : "";
        offer_words(completion, words, ITEM_FIELD);
        if (completion->request->document->is_test)
            offer_runs(completion, prefix);
        if (*words || complete_step_reference(completion, prefix) ||
            offer_declarations(completion, prefix))
            return;
    }

    const Expr *expr = cursor->path[cursor->depth - 1];
    while (expr->kind == EXPR_SPLAT)
        expr = expr->splat.each;
    if (expr->kind != EXPR_ATTRIBUTE)
        return;
    const Expr *object = expr->attribute.object;
    offer_members(completion, public_shape(completion, object));
    offer_members(completion, value_unknown(completion->arena, cursor_type(cursor, object)));
}

static void offer_functions(Completion *completion)
{
    bool is_called = completion->token[1].kind == TOKEN_OPEN_PAREN;
    for (const FunctionTopic *topic = function_topics; topic->title; topic++) {
        for (const Function *function = topic->functions; function->name; function++) {
            if (function->form != FORM_TYPE)
                completion_offer(completion, (Item){str_of(function->name), ITEM_FUNCTION,
                                                    function_signature(completion->arena, function),
                                                    str_of(function->summary), NULL,
                                                    is_called ? NULL : "($0)"});
        }
    }
}

static bool has_self(const Cursor *cursor)
{
    for (size_t i = 0; i < cursor->block_count; i++) {
        Str type = cursor->blocks[i]->type.text;
        if (str_is(type, "provisioner") || str_is(type, "ensure") || str_is(type, "connection") ||
            str_is(type, "postcondition"))
            return true;
    }
    return false;
}

/* The words that an argument takes in place of an expression, or NULL. */
static const char *keywords_of(const Field *field)
{
    static const struct {
        const char *name, *words;
    } keywords[] = {
        {"type", "string number bool any list set map object tuple optional"},
        {"when", "create destroy"},
        {"on_failure", "fail continue"},
        {"command", "apply plan"},
        {"override_during", "apply plan"},
        {"hosts", "mock real"},
        {"mode", "normal refresh-only"},
    };
    for (size_t i = 0; field && (field->flags & FIELD_KEYWORD) && i < G_N_ELEMENTS(keywords); i++) {
        if (strcmp(field->name, keywords[i].name) == 0)
            return keywords[i].words;
    }
    return NULL;
}

static void offer_bindings(Completion *completion)
{
    if (!cursor_is_on(&completion->cursor, EXPR_NAME))
        read_alone(completion, STR(""));
    for (const Binding *binding = cursor_bindings(&completion->cursor); binding;
         binding = binding->outer) {
        const Type *type = binding->value->type;
        bool is_shown = type->kind != TYPE_DYNAMIC && is_identifier(binding->name);
        completion_offer(completion,
                         (Item){binding->name, ITEM_VARIABLE,
                                is_shown ? completion_type_name(completion, type) : STR("")});
    }
}

static void complete_in_template(Completion *completion)
{
    TokenKind before = completion->token[-1].kind;
    if (before == TOKEN_DOT) {
        complete_attribute(completion);
    } else if (before == TOKEN_OPEN_DIRECTIVE) {
        offer_words(completion, "if else endif for endfor", ITEM_KEYWORD);
    } else {
        offer_bindings(completion);
        offer_words(completion, "true false null", ITEM_KEYWORD);
        offer_functions(completion);
    }
}

static void complete_value(Completion *completion, Str argument)
{
    const Cursor *cursor = &completion->cursor;
    const Field *field = layout_field(&cursor->layout, argument);
    if (keywords_of(field)) {
        offer_words(completion, keywords_of(field), ITEM_KEYWORD);
        return;
    }
    if (complete_expected_value(completion))
        return;
    offer_words(completion, "true false null", ITEM_KEYWORD);
    if (cursor->in_variable_file || (field && (field->flags & FIELD_CONSTANT)))
        return;

    offer_bindings(completion);
    if (cursor->decl && cursor->decl->count)
        offer_words(completion, "count count.index", ITEM_VARIABLE);
    if (cursor->decl && cursor->decl->for_each)
        offer_words(completion, "each each.key each.value", ITEM_VARIABLE);
    if (has_self(cursor))
        offer_words(completion, "self", ITEM_VARIABLE);
    offer_declarations(completion, STR(""));
    if (completion->request->document->is_test)
        offer_runs(completion, STR(""));
    offer_words(completion, "path terraform", ITEM_MODULE);
    offer_functions(completion);
}

/* Parses the document with `addition` inserted, after the letter that stands for the word. */
static void read_patched(Completion *completion, uint32_t at, const char *addition)
{
    const Request *request = completion->request;
    uint32_t start = completion->word.start;
    Str text = request->source->text;
    Str pieces[] = {str_slice(text, 0, start), STR("_"), str_slice(text, start, at),
                    str_of(addition), str_from(text, at)};
    const Source *source = source_new(request->arena, request->source->name,
                                      str_concat(request->arena, pieces, G_N_ELEMENTS(pieces)));
    completion->cursor = cursor_at(request, source, start + 1);
    completion->tokens = document_tokens(request, source, false);
    completion->token = token_at(completion->tokens, start);
    while (completion->token->kind != TOKEN_END && completion->token->end == start)
        completion->token++;
}

static bool starts_object_item(const Completion *completion)
{
    const Token *token = completion->token;
    const Token *opener = token_enclosing(completion->tokens, token);
    return opener && opener->kind == TOKEN_OPEN_OBJECT && opener[1].kind != TOKEN_FOR &&
           (token - 1 == opener || token[-1].kind == TOKEN_COMMA ||
            token[-1].kind == TOKEN_ITEM_NEWLINE);
}

/* A key that has no value yet is given one, so that its object parses. */
static void complete_object_item(Completion *completion)
{
    TokenKind next = completion->token[1].kind;
    if (next != TOKEN_ASSIGN && next != TOKEN_COLON) {
        read_patched(completion, completion->token->end - 1, " = 0");
        completion->lacks_value = true;
    }
    complete_key(completion);
}

static void complete(Completion *completion)
{
    const Tokens *tokens = completion->tokens;
    const Token *token = completion->token;
    const Token *first = &tokens->items[token->statement];
    if (token->kind == TOKEN_TEXT && completion->cursor.attribute) {
        complete_text(completion);
        return;
    }
    if (token->start != completion->word.start)
        return;
    if (token->kind == TOKEN_TEXT && token == first + 2 && token[-1].kind == TOKEN_OPEN_QUOTE)
        complete_label(completion, token_text(tokens, first));
    if (token->kind != TOKEN_NAME)
        return;
    if (completion->cursor.template)
        complete_in_template(completion);
    else if (token == first)
        complete_statement(completion);
    else if (first[1].kind != TOKEN_ASSIGN)
        return;
    else if (token[-1].kind == TOKEN_DOT)
        complete_attribute(completion);
    else if (starts_object_item(completion))
        complete_object_item(completion);
    else
        complete_value(completion, token_text(tokens, first));
}

static bool is_word_byte(char byte)
{
    return g_ascii_isalnum(byte) || byte == '_' || byte == '-' || (byte & 0x80);
}

void answer_completion(Request *request)
{
    Str text = request->source->text;
    uint32_t start = request->offset;
    while (start > 0 && is_word_byte(text.ptr[start - 1]))
        start--;
    while (start < request->offset && text.ptr[start] == '-')
        start++;

    Completion completion = {
        .request = request,
        .arena = request->arena,
        .word = {request->source, start, request->offset},
        .offered = str_table_new(request->arena),
    };
    read_patched(&completion, start, "");

    json_open(request->json, '{');
    json_field_bool(request->json, "isIncomplete", false);
    json_field_open(request->json, "items", '[');
    if (start == request->offset || !g_ascii_isdigit(text.ptr[start]) ||
        completion.token->kind == TOKEN_TEXT)
        complete(&completion);
    json_close(request->json, ']');
    json_close(request->json, '}');
}
