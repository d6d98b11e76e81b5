#include "views/text/plan_steps.h"

#include "views/masking.h"
#include "views/terminal.h"

static void show_title(DiffView *view, const PlannedStep *step, Str common_host)
{
    g_autoptr(GString) title = g_string_new(NULL);
    g_string_printf(title, step->ensures ? "ensure \"%.*s\"" : "%.*s", STR_ARG(step->type));
    if (step->name.len)
        g_string_append_printf(title, " \"%.*s\"", STR_ARG(step->name));
    str_append(title, masked_text(view->scratch, step->item));
    if (step->host.len && !str_equal(step->host, common_host))
        g_string_append_printf(title, " on %.*s", STR_ARG(step->host));
    if (step->on_destroy)
        g_string_append(title, ", before it is destroyed");

    diff_put(view, "    ");
    diff_put_styled(view, STYLE_CYAN, STR(STEP_SYMBOL " "));
    terminal_append_unmasked(view->out, (Str){title->str, title->len});
    if (step->why.len)
        diff_put_styled(view, STYLE_YELLOW,
                        str_printf(view->scratch, " # %.*s", STR_ARG(step->why)));
    diff_put(view, "\n");
}

/* Of a line in a diff, or in a folder's list of names; or NULL. */
static const char *style_of(Str line)
{
    switch (line.len ? line.ptr[0] : ' ') {
    case '+':
        return STYLE_GREEN;
    case '-':
        return STYLE_RED;
    case '@':
        return STYLE_DIM;
    default:
        return NULL;
    }
}

static void show_line(DiffView *view, const PlannedStep *step, Str line)
{
    const char *style = step->ensures && view->color ? style_of(line) : NULL;

    diff_indent(view, 2, SIGN_SAME);
    diff_put(view, style ? style : "");
    terminal_append(view->out, str_slice(line, 0, line.len - str_ends_with(line, STR("\r"))));
    diff_put(view, style ? STYLE_RESET "\n" : "\n");
}

static bool rechecks_later_steps(const Change *change)
{
    for (size_t i = 0; change->step_count && i < change->standby_count; i++) {
        if (change->standby[i].ensures && change->standby[i].number >= change->steps[0].number)
            return true;
    }
    return false;
}

void plan_steps_show(DiffView *view, const Change *change, Str common_host)
{
    for (size_t i = 0; i < change->step_count; i++) {
        const PlannedStep *step = &change->steps[i];
        show_title(view, step, common_host);
        for (size_t j = 0; j < step->line_count; j++) {
            for (Str rest = step->lines[j], line; str_next(&rest, '\n', &line);)
                show_line(view, step, line);
        }
    }
    if (change->rechecks_after.len)
        g_string_append_printf(view->out,
                               "      # Its ensure steps are checked again after %.*s has changed "
                               "the host.\n",
                               STR_ARG(change->rechecks_after));
    else if (rechecks_later_steps(change))
        diff_put(view, "      # After each change, the later ensure steps are checked again.\n");
}

Str plan_steps_common_host(const Change *change)
{
    Str host = STR("");

    for (size_t i = 0; i < change->step_count; i++) {
        Str own = change->steps[i].host;
        if (own.len && host.len && !str_equal(own, host))
            return STR("");
        host = own.len ? own : host;
    }
    return host;
}
