#include "cli/run_view.h"

#include "views/diagnostics.h"
#include "views/json/stream.h"
#include "views/terminal.h"
#include "views/text/outputs.h"
#include "views/text/plan.h"

const Option run_options[] = {
    {"parallelism", "N", "Work on at most N instances at once (default 10)."},
    {"json", NULL, "Print one JSON event a line."},
    {"compact-warnings", NULL, "Print each warning on one line."},
    {0},
};

static bool wants_json(const Invocation *call)
{
    return flag_on(call, "json", false);
}

void run_view_begin(const Invocation *call)
{
    if (wants_json(call))
        json_stream_version();
}

void run_view_plan(const Invocation *call, const Plan *plan, const Config *config)
{
    if (wants_json(call))
        json_stream_plan(plan);
    else
        plan_view(stdout, plan, config, call->color);
}

void run_view_saved_plan(const Invocation *call, const Plan *plan)
{
    if (wants_json(call))
        json_stream_changes(plan);
}

void run_view_result(const Invocation *call, bool destroyed, Tally done, const Value *outputs)
{
    Str message =
        destroyed
            ? str_printf(call->arena, "Destroy complete! Resources: %zu destroyed.", done.destroy)
            : str_printf(call->arena,
                         "Apply complete! Resources: %s%zu added, %zu changed, %zu destroyed.",
                         done.import ? str_printf(call->arena, "%zu imported, ", done.import).ptr
                                     : "",
                         done.add, done.change, done.destroy);
    if (wants_json(call)) {
        json_stream_summary(destroyed ? "destroy" : "apply", done, message.ptr);
        json_stream_outputs(outputs);
        return;
    }
    printf("\n%s%s%s\n", styled(call->color, STYLE_GREEN), message.ptr,
           styled(call->color, STYLE_RESET));
    if (outputs->length) {
        printf("\n%sOutputs:%s\n\n", styled(call->color, STYLE_GREEN),
               styled(call->color, STYLE_RESET));
        outputs_view(stdout, outputs);
    }
}

bool run_view_diagnostics(Invocation *call)
{
    Diags *diags = &call->diags;
    if (wants_json(call))
        return json_stream_diagnostics(diags);
    if (diags->count)
        putchar('\n');
    if (diags->error_count || !flag_on(call, "compact-warnings", false))
        return diagnostics_flush(diags, call->color);

    g_autoptr(GString) out = g_string_new(NULL);
    for (size_t i = 0; i < diags->count; i++)
        diagnostic_short(out, diags->items[i]);
    fflush(stdout);
    terminal_write(stderr, out);
    diags_clear(diags);
    return true;
}
