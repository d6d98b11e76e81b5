#include "cli/console/console.h"

#include "parser/parse.h"
#include "value/print.h"
#include "views/diagnostics.h"
#include "views/explain/subject.h"
#include "views/masking.h"
#include "views/terminal.h"

static const char help[] =
    "Type an expression to see its value, such as upper(\"a\") or var.hosts.\n"
    "An open bracket or heredoc carries on to the next line. Tab completes a name.\n"
    "\n"
    "  :type EXPR      show its type, as type(EXPR) does\n"
    "  :explain EXPR   show each step of its evaluation\n"
    "  :help           show this\n"
    "  exit            leave, as Ctrl-D does";

bool console_open(Console *console, Invocation *call, Workdir *workdir)
{
    ModuleInstance *root = !flag_on(call, "plan", false)            ? workdir_recall(workdir)
                           : flags_plan(call, workdir, PLAN_NORMAL) ? workdir->planned
                                                                    : NULL;
    if (!root)
        return false;
    workdir->host.phase = PHASE_CONSOLE;
    /* What one input marks as sensitive must not alter the answer to the next. */
    workdir->host.saw_sensitive = NULL;
    ModuleScope *scope = ARENA_NEW(call->arena, ModuleScope);
    *scope = module_tree_scope(root);
    *console = (Console){
        .host = &workdir->host,
        .scope = &scope->base,
        .config = workdir->config,
        .workdir = workdir,
        .root = root,
        .color = call->color,
    };
    for (size_t i = 0; i < console->config->file_count; i++)
        console->prov |= path_is_prov(console->config->files[i]->name);
    return true;
}

Explanation workdir_explanation(Arena *arena, const Workdir *workdir, ModuleInstance *root)
{
    return (Explanation){
        .arena = arena,
        .config = workdir->config,
        .root = root,
        .given_at = workdir->given_at,
        .as_given = workdir->as_given,
    };
}

const Expr *console_parse(const Console *console, Evaluator *ev, Str text)
{
    return subject_parse(ev, console->config->root, source_new(ev->arena, "<console>", text),
                         console->prov);
}

static const Value *evaluate(Evaluator *ev, const Expr *expr)
{
    const Value *value = eval_expr(ev, expr);
    if (value_is_error(value) && ev->diags->error_count == 0)
        diag_detail(diag_error(ev->diags, expr->span, "No value"),
                    "This rests on a declaration that has an error.");
    return value_is_error(value) ? NULL : value;
}

static void show_type(Evaluator *ev, const Expr *expr, GString *out)
{
    const Value *value = evaluate(ev, expr);
    if (!value)
        return;
    /* An object's type has its keys. */
    g_autoptr(GString) type = g_string_new(NULL);
    type_print(type, value->type, 0);
    str_append(out, masked_text(ev->arena, (Str){type->str, type->len}));
}

static void show_value(const Console *console, Evaluator *ev, const Expr *expr, GString *out)
{
    const Expr *call = expr_unparenthesized(expr);
    if (call->kind == EXPR_CALL && str_is(call->call.name.text, "type") && call->call.count == 1 &&
        !call->call.expand) {
        show_type(ev, call->call.arguments[0], out);
        return;
    }
    const Value *value = evaluate(ev, expr);
    if (!value)
        return;
    Str text = masked_value_text(ev->arena, value);
    (console->at_terminal ? terminal_append_unmasked : str_append)(out, text);
}

static void show_steps(const Console *console, Evaluator *ev, const Expr *expr, GString *out)
{
    Explanation explanation = workdir_explanation(ev->arena, console->workdir, console->root);
    explain_expression(&explanation, ev, expr);
    explanation_text(out, &explanation, console->color);
    /* The steps go before the error that they lead up to. */
    if (!explanation.result) {
        terminal_write(stdout, g_string_append_c(out, '\n'));
        fflush(stdout);
    } else {
        g_string_truncate(out, out->len - 1);
    }
}

/* Takes `word` off the start of `input`, if it stands there whole. */
static bool take_word(Str *input, const char *word)
{
    size_t length = strlen(word);
    if (!str_starts_with(*input, str_of(word)) ||
        (input->len > length && g_ascii_isalnum(input->ptr[length])))
        return false;
    for (*input = str_from(*input, length); input->len && input->ptr[0] == ' ';)
        *input = str_from(*input, 1);
    return true;
}

static void answer(const Console *console, Evaluator *ev, Str input, GString *out)
{
    bool typing = take_word(&input, ":type");
    bool explaining = !typing && take_word(&input, ":explain");
    if (str_starts_with(input, STR(":"))) {
        diag_hint(diag_error(ev->diags, NO_SPAN, "There is no such console command"),
                  "There are :type, :explain and :help.");
        return;
    }
    if (explaining)
        ev->scope = subject_scope(ev->arena, console->root);
    const Expr *expr = console_parse(console, ev, input);
    if (expr && typing)
        show_type(ev, expr, out);
    else if (expr)
        (explaining ? show_steps : show_value)(console, ev, expr, out);
}

ConsoleOutcome console_answer(const Console *console, Str input, GString *out)
{
    Str trimmed = str_trim(input);
    if (str_is(trimmed, "exit") || str_is(trimmed, ":quit"))
        return CONSOLE_EXIT;
    if (str_is(trimmed, "help") || str_is(trimmed, ":help"))
        g_string_append(out, help);
    else if (trimmed.len) {
        Diags diags = {0};
        Evaluator ev = {arena_new(), &diags, console->host, console->scope};
        /* A heredoc needs the newline after its last line. */
        answer(console, &ev, str_from(input, (size_t)(trimmed.ptr - input.ptr)), out);
        bool succeeded = diagnostics_flush(&diags, console->color);
        arena_free(ev.arena);
        return succeeded ? CONSOLE_ANSWERED : CONSOLE_FAILED;
    }
    return CONSOLE_ANSWERED;
}
