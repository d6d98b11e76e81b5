/* The values that the checks go by. */
#include "analysis/analysis.h"

#include "base/path.h"

Preview *analysis_preview(Analysis *analysis)
{
    if (!analysis->preview) {
        const Value *inputs = analysis->collect_inputs
                                  ? analysis->collect_inputs(analysis->arena, analysis->config)
                                  : NULL;
        analysis->preview = config_preview(analysis->arena, analysis->config, inputs);
    }
    return analysis->preview;
}

const Value *analysis_evaluate(Analysis *analysis, Preview *values, const Decl *decl,
                               const Binding *bindings, const Expr *expr)
{
    if (expr->kind == EXPR_LITERAL)
        return expr->literal;
    ModuleScope scope = preview_scope(values, decl);
    Evaluator ev = {.arena = analysis->arena,
                    .host = &analysis->host,
                    .scope = &scope.base,
                    .bindings = bindings};
    const Value *value = eval_quietly(&ev, expr);
    return value ? value : value_unknown(analysis->arena, &type_dynamic);
}

const char *value_as_path(Arena *arena, const Value *value)
{
    if (!value_is_present(value) || value->type->kind != TYPE_STRING || value->length == 0 ||
        value_is_sensitive(value) || str_has_nul(value_text(value)))
        return NULL;
    return path_expand_home(arena, value_text(value));
}

bool module_is_downloaded(const Module *module)
{
    return str_starts_with(module->path, STR(".terraform/")) ||
           str_starts_with(module->path, STR(".hclrun/"));
}
