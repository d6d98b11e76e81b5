/* Syntax errors in the shell text of steps. */
#include "analysis/shell_parser.h"

#include "base/unicode.h"
#include "config/names.h"
#include "parser/calls.h"
#include "value/convert.h"

/* What stands for the parts that are not known yet. A script is wrong only if it is wrong with
 * each of these. */
typedef enum {
    FILLING_WORD,    /* and %{if} holds */
    FILLING_NOTHING, /* and it does not */
    FILLING_LINE,
    FILLING_THEN, /* a word, but for `? :`, which gives its first result */
    FILLING_ELSE, /* or its second */
} Filling;

typedef struct {
    Analysis *analysis;
    const Decl *decl;
    Filling filling;
    GString *text;
    GArray *lines;         /* of Span: where each line of `text` is written */
    bool has_unknown_line; /* which may open or close any construct */
} Script;

static bool at_line_start(const Script *script)
{
    const GString *text = script->text;
    return text->len == 0 || text->str[text->len - 1] == '\n';
}

/* In a heredoc, the line that is `count` lines after the start of `span`. */
static Span line_within(Span span, uint32_t count)
{
    const Source *source = span.source;
    bool is_whole = str_starts_with(span_text(span), STR("<<"));
    uint32_t line = source_line_at(source, span.start) + count + is_whole;
    uint32_t last = source_line_at(source, span.end);
    if (line > last || source_line_at(source, span.start) == last)
        return span;
    Str text = str_trim(source_line(source, line));
    uint32_t start = (uint32_t)(text.ptr - source->text.ptr);
    return (Span){source, start, start + (uint32_t)text.len};
}

/* `written` is where the text stands, line for line if it `is_literal`. */
static void add_text(Script *script, Str text, Span written, bool is_literal)
{
    uint32_t count = 0;
    for (size_t i = 0; i < text.len; i++) {
        if (text.ptr[i] == '\r' && (i + 1 == text.len || text.ptr[i + 1] == '\n'))
            continue;
        if (at_line_start(script)) {
            Span span = is_literal ? line_within(written, count) : written;
            g_array_append_val(script->lines, span);
        }
        g_string_append_c(script->text, text.ptr[i]);
        count += text.ptr[i] == '\n';
    }
}

static const Value *fixed_value(const Script *script, const Expr *expr)
{
    Analysis *analysis = script->analysis;
    return analysis_evaluate(analysis, analysis->validated, script->decl, NULL, expr);
}

static bool ends_its_line(Span span)
{
    const char *rest = span.source->text.ptr + span.end;
    rest += strspn(rest, "~}> \t\r");
    return strchr("\n\",)]", *rest) || g_str_has_prefix(rest, "\\n");
}

static bool is_line_blank(const GString *text)
{
    size_t end = text->len;
    while (end > 0 && strchr(" \t", text->str[end - 1]))
        end--;
    return end == 0 || text->str[end - 1] == '\n';
}

static void add_value(Script *script, const Value *value, Span span)
{
    const char *filling = script->filling == FILLING_NOTHING ? ""
                          : script->filling == FILLING_LINE  ? "x\n"
                                                             : "x";
    const Value *string = value_is_present(value) && !value_has_sensitive(value)
                              ? value_convert(script->analysis->arena, value, &type_string, NULL)
                              : NULL;
    script->has_unknown_line |= !string && is_line_blank(script->text) && ends_its_line(span);
    add_text(script, string ? value_text(string) : str_of(filling), span, false);
}

/* Of %{if a} and %{if !a}, only one is taken to hold. */
static bool is_negation(const Expr *condition)
{
    return (condition->kind == EXPR_UNARY && condition->unary.op == OP_NOT) ||
           (condition->kind == EXPR_BINARY && condition->binary.op == OP_NOT_EQUAL);
}

static const Expr *chosen_branch(const Script *script, const Expr *expr)
{
    bool holds = script->filling != FILLING_NOTHING && script->filling != FILLING_ELSE;
    return holds != is_negation(expr->conditional.condition) ? expr->conditional.then
                                                             : expr->conditional.otherwise;
}

static void add_expr(Script *script, const Expr *expr)
{
    const Expr *inner =
        expr_unparenthesized(expr->kind == EXPR_INTERPOLATION ? expr->interpolation.value : expr);
    Str text;
    if (expr_is_string(expr, &text)) {
        add_text(script, text, expr->span, true);
    } else if (expr->kind == EXPR_TEMPLATE) {
        for (size_t i = 0; i < expr->template.count; i++)
            add_expr(script, expr->template.parts[i]);
    } else if (expr->kind == EXPR_TEMPLATE_IF ||
               (inner->kind == EXPR_CONDITIONAL && script->filling >= FILLING_THEN)) {
        add_expr(script, chosen_branch(script, inner));
    } else if (expr->kind == EXPR_TEMPLATE_FOR) {
        add_expr(script, expr->loop->value);
    } else {
        add_value(script, fixed_value(script, inner), expr->span);
    }
}

static void end_entry(Script *script, Span span)
{
    if (!at_line_start(script))
        add_text(script, STR("\n"), span, false);
}

/* Whether the call's result is the entries of its arguments, in their order. */
static bool gathers_entries(const Expr *expr)
{
    return (expr_calls(expr, "concat") || expr_calls(expr, "compact") ||
            expr_calls(expr, "flatten")) &&
           !expr->call.expand;
}

/* `list` may be one entry too, and may hold lists, as it does within flatten. */
static void add_entries(Script *script, const Expr *list)
{
    list = expr_unparenthesized(list);
    if (list->kind == EXPR_TUPLE) {
        for (size_t i = 0; i < list->tuple.count; i++)
            add_entries(script, list->tuple.items[i]);
    } else if (gathers_entries(list)) {
        for (size_t i = 0; i < list->call.count; i++)
            add_entries(script, list->call.arguments[i]);
    } else if (list->kind == EXPR_FOR && list->loop->value->kind == EXPR_TEMPLATE) {
        add_expr(script, list->loop->value);
        end_entry(script, list->span);
    } else {
        const Value *value = list->kind == EXPR_TEMPLATE ? NULL : fixed_value(script, list);
        if (value && value_has_items(value) && !value_is_sensitive(value)) {
            for (size_t i = 0; i < value->length; i++) {
                add_value(script, value->items[i], list->span);
                end_entry(script, list->span);
            }
        } else {
            add_expr(script, list);
            end_entry(script, list->span);
        }
    }
}

/* The local that the whole argument refers to, or NULL. */
static const Decl *local_named(const FlaggedArgument *argument)
{
    Reference reference;
    const Decl *decl = reference_of(argument->value, NULL, &reference)
                           ? names_find(argument->decl->module, &reference)
                           : NULL;
    return decl && decl->kind == DECL_LOCAL ? decl : NULL;
}

static Str script_fill(Script *script, const FlaggedArgument *argument, Filling filling)
{
    const Decl *local = local_named(argument);
    const Expr *written = local ? local->local : argument->value;
    script->decl = local ? local : argument->decl;
    script->filling = filling;
    script->has_unknown_line = false;
    g_string_truncate(script->text, 0);
    g_array_set_size(script->lines, 0);
    if (type_is_sequence(argument->field->type))
        add_entries(script, written);
    else
        add_expr(script, written);
    end_entry(script, written->span);
    return (Str){script->text->str, script->text->len};
}

/* `command` is such as "/usr/bin/env bash -e". False if it is no shell that can be asked. */
static bool read_dialect(Str command, Dialect *dialect)
{
    for (Str word; str_next(&command, ' ', &word);) {
        Str name = word;
        while (str_next(&word, '/', &name))
            continue;
        if (name.len == 0 || str_is(name, "env") || name.ptr[0] == '-')
            continue;
        *dialect = str_is(name, "bash") ? DIALECT_BASH : DIALECT_SH;
        return str_is(name, "bash") || str_is(name, "sh") || str_is(name, "dash");
    }
    return false;
}

/* A command is the shell's script only as the argument of -c. */
static bool read_interpreter(const Value *words, Dialect *dialect)
{
    if (value_is_null(words) || (value_has_items(words) && words->length == 0))
        return true;
    if (!value_has_items(words) || !value_is_wholly_known(words))
        return false;
    g_autoptr(GString) command = g_string_new(NULL);
    for (size_t i = 0; i < words->length; i++) {
        if (value_is_present(words->items[i]) && words->items[i]->type->kind == TYPE_STRING)
            g_string_append_printf(command, " %.*s", STR_ARG(value_text(words->items[i])));
    }
    const char *last = strrchr(command->str, ' ');
    return last && last[1] == '-' && g_str_has_suffix(last, "c") &&
           read_dialect(str_of(command->str), dialect);
}

static bool find_dialect(Analysis *analysis, const FlaggedArgument *argument, Str text,
                         Dialect *dialect)
{
    *dialect = DIALECT_SH;
    const Expr *interpreter = body_argument(&argument->block->body, "interpreter");
    if (interpreter)
        return read_interpreter(
            analysis_evaluate(analysis, analysis->validated, argument->decl, NULL, interpreter),
            dialect);
    Str line;
    text = unicode_skip_bom(text);
    if (!str_starts_with(text, STR("#!")) || !argument->schema->needs_connection)
        return true;
    return str_next(&text, '\n', &line) && read_dialect(str_trim(str_from(line, 2)), dialect);
}

/* What a connection block sets `name` to, by itself or in its defaults; or NULL. */
static const Value *connection_setting(Analysis *analysis, const Decl *decl, const Block *block,
                                       const char *name)
{
    const Expr *own = block ? body_argument(&block->body, name) : NULL;
    const Expr *defaults = block ? body_argument(&block->body, "defaults") : NULL;
    Preview *preview = analysis_preview(analysis);
    const Value *value = own ? analysis_evaluate(analysis, preview, decl, NULL, own) : NULL;
    if ((!value || value_is_null(value)) && defaults) {
        const Value *all = analysis_evaluate(analysis, preview, decl, NULL, defaults);
        if (value_is_known(all))
            value = value_has_items(all) && type_is_mapping(all->type)
                        ? value_get(all, str_of(name))
                        : NULL;
        else if (all->type->kind != TYPE_OBJECT || type_member(all->type, str_of(name)))
            value = all;
    }
    return value && !value_is_null(value) ? value : NULL;
}

static bool is_for_unix(Analysis *analysis, const FlaggedArgument *argument)
{
    const Decl *decl = argument->decl;
    if (!schema_field(argument->schema, STR("interpreter"))) {
        const Block *levels[] = {body_block(&argument->block->body, "connection"),
                                 body_block(&decl->block->body, "connection")};
        for (size_t i = 0; i < G_N_ELEMENTS(levels); i++) {
            const Value *platform =
                connection_setting(analysis, decl, levels[i], "target_platform");
            if (platform)
                return value_is_known(platform) && platform->type->kind == TYPE_STRING &&
                       !str_is(value_text(platform), "windows");
        }
    }
    return true;
}

static void warn(const ShellVerdict *verdict, Span span, Diags *diags)
{
    const char *cause = verdict->kind == SHELL_UNCLOSED_QUOTE ? "A quote is never closed. "
                        : verdict->kind == SHELL_UNFINISHED   ? "This command is never finished. "
                                                              : "";
    diag_detail(diag_warning(diags, span, "Shell syntax error"), "%sThe shell says: %s.", cause,
                verdict->message);
}

static void check_argument(Script *script, const FlaggedArgument *argument, ShellCache *cache,
                           Diags *diags)
{
    Dialect dialect;
    Str text = script_fill(script, argument, FILLING_WORD);
    find_dialect(script->analysis, argument, text, &dialect);
    ShellVerdict verdict = shell_parse(cache, dialect, text);
    if (verdict.kind == SHELL_ACCEPTS ||
        (script->has_unknown_line && verdict.kind != SHELL_UNCLOSED_QUOTE) ||
        !is_for_unix(script->analysis, argument))
        return;

    Span span = g_array_index(script->lines, Span, shell_blame(cache, dialect, text, &verdict) - 1);
    for (Filling filling = FILLING_NOTHING; filling <= FILLING_ELSE; filling++) {
        if (shell_parse(cache, dialect, script_fill(script, argument, filling)).kind ==
            SHELL_ACCEPTS)
            return;
    }
    warn(&verdict, span, diags);
}

void analysis_check_shell(Analysis *analysis, ShellCache *cache, Diags *diags)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GArray) lines = g_array_new(false, false, sizeof(Span));
    Script script = {.analysis = analysis, .text = text, .lines = lines};
    g_autoptr(GPtrArray) doubtful = g_ptr_array_new();
    for (size_t i = 0; i < analysis->flagged_count; i++) {
        FlaggedArgument *argument = &analysis->flagged[i];
        if (!(argument->field->flags & FIELD_SHELL))
            continue;
        Dialect dialect;
        Str filled = script_fill(&script, argument, FILLING_WORD);
        if (find_dialect(analysis, argument, filled, &dialect) &&
            !shell_accepts_or_waits(cache, dialect, filled))
            g_ptr_array_add(doubtful, argument);
    }
    shell_parse_waiting(cache);
    for (guint i = 0; i < doubtful->len; i++)
        check_argument(&script, doubtful->pdata[i], cache, diags);
    shell_cache_sweep(cache);
}
