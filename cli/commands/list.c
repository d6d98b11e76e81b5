#include "cli/command.h"

// clang-format off

extern const Command command_init;
extern const Command command_get;
extern const Command command_providers;
extern const Command command_validate;
extern const Command command_test;
extern const Command command_fmt;
extern const Command command_tokens;
extern const Command command_ast;
extern const Command command_lsp;
extern const Command command_plan;
extern const Command command_apply;
extern const Command command_destroy;
extern const Command command_refresh;
extern const Command command_run;
extern const Command command_log;
extern const Command command_output;
extern const Command command_show;
extern const Command command_state_list;
extern const Command command_state_show;
extern const Command command_state_rm;
extern const Command command_state_mv;
extern const Command command_state_pull;
extern const Command command_state_push;
extern const Command command_state_step;
extern const Command command_state_same_machine;
extern const Command command_import;
extern const Command command_taint;
extern const Command command_untaint;
extern const Command command_workspace_list;
extern const Command command_workspace_show;
extern const Command command_workspace_new;
extern const Command command_workspace_select;
extern const Command command_workspace_delete;
extern const Command command_console;
extern const Command command_explain;
extern const Command command_graph;
extern const Command command_learn;
extern const Command command_functions;
extern const Command command_ensure_types;
extern const Command command_version;

const Command *const commands[] = {
    &command_init,
    &command_get,
    &command_providers,
    &command_validate,
    &command_test,
    &command_fmt,
    &command_plan,
    &command_apply,
    &command_destroy,
    &command_refresh,
    &command_run,
    &command_log,
    &command_output,
    &command_show,
    &command_state_list,
    &command_state_show,
    &command_state_rm,
    &command_state_mv,
    &command_state_pull,
    &command_state_push,
    &command_state_step,
    &command_state_same_machine,
    &command_import,
    &command_taint,
    &command_untaint,
    &command_workspace_list,
    &command_workspace_show,
    &command_workspace_new,
    &command_workspace_select,
    &command_workspace_delete,
    &command_learn,
    &command_console,
    &command_explain,
    &command_graph,
    &command_tokens,
    &command_ast,
    &command_lsp,
    &command_functions,
    &command_ensure_types,
    &command_version,
    NULL,
};
