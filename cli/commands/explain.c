#include "cli/console/console.h"
#include "cli/workdir_flags.h"
#include "views/explain/subject.h"
#include "views/terminal.h"

#include <stdlib.h>

static Explanation start(Invocation *call, const Workdir *workdir, ModuleInstance *root)
{
    Explanation explanation = workdir_explanation(call->arena, workdir, root);
    explanation.subject = call->operands[0];
    explanation.all = flag_on(call, "all", false);
    return explanation;
}

/* It must be known before the run loads the configuration, as only a plan needs every variable. */
static bool is_output(const Workdir *workdir, const Address *address)
{
    if (address->depth == 0)
        return false;
    LoadOptions options = workdir->options.load;
    options.providers = NULL;
    Diags ignored = {0};
    const Config *config = config_load(workdir->arena, &options, &ignored);
    diags_clear(&ignored);
    return address_leads_to_output(config, address);
}

static void explain(Explanation *explanation, Invocation *call, Workdir *workdir)
{
    Str subject = str_of(explanation->subject);
    Address address;
    if (subject_is_address(call->arena, subject, &address) && !is_output(workdir, &address)) {
        const Plan *plan = flags_plan(call, workdir, PLAN_NORMAL);
        if (!plan)
            return;
        *explanation = start(call, workdir, workdir->planned);
        explain_address(explanation, plan, workdir->state, &address, &call->diags);
        return;
    }
    Console console;
    if (!console_open(&console, call, workdir))
        return;
    *explanation = start(call, workdir, console.root);
    Evaluator ev = {.arena = call->arena,
                    .diags = &call->diags,
                    .host = console.host,
                    .scope = subject_scope(call->arena, console.root)};
    const Expr *expr = console_parse(&console, &ev, subject);
    if (expr)
        explain_expression(explanation, &ev, expr);
    /* What is wrong with other declarations has not kept this from having a value. */
    if (explanation->result)
        diags_soften(&call->diags);
}

static int run_explain(Invocation *call)
{
    bool json = flag_on(call, "json", false);
    bool html = flag_on(call, "html", false);
    if (json && html) {
        diag_error(&call->diags, NO_SPAN, "Only one of -json and -html can be given");
        return EXIT_FAILURE;
    }
    Workdir workdir;
    Explanation explanation = {.arena = call->arena, .subject = call->operands[0]};
    if (flags_workdir(call, NULL, &workdir))
        explain(&explanation, call, &workdir);
    bool failed = call->diags.error_count > 0;

    g_autoptr(GString) out = g_string_new(NULL);
    if (html) {
        explanation_html(out, &explanation, &call->diags);
    } else if (json) {
        explanation_json(&(JsonWriter){out, true}, &explanation, &call->diags, false);
        g_string_append_c(out, '\n');
        diags_clear(&call->diags);
    } else {
        explanation_text(out, &explanation, call->color);
        g_string_append(out, failed && out->len ? "\n" : "");
    }
    terminal_write(stdout, out);
    workdir_close(&workdir);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

static const Option own_options[] = {
    {"all", NULL, "Show every level, round and instance, and the rule of each step."},
    {"plan", NULL, "For an expression, see resources as a plan would leave them."},
    {"json", NULL, "Write the steps as JSON."},
    {"html", NULL, "Write a page on which to step through them."},
    {0},
};

const Command command_explain = {
    .name = "explain",
    .operands = "EXPRESSION|ADDRESS",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Show how an expression is evaluated, or why an instance is in the plan.\n"
               "For the value of a resource, put its address in parentheses.",
    .example = "hclrun explain '[for n in [1, \"2\"] : n * 10]'",
    .options = {own_options, variable_options, plan_options, external_options, state_options,
                lock_options},
    .run = run_explain,
};
