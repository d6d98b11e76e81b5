#include "editor/lsp/expected.h"

#include "funcs/function.h"
#include "parser/calls.h"

static Expected of_field(const Cursor *cursor, const Field *field)
{
    const Schema *connection = cursor->layout.catalog->connection;
    if (!field)
        return (Expected){0};
    return (Expected){
        .type = field->type,
        .field = field,
        .keys = field == schema_field(connection, STR("defaults")) ? connection : field->nested,
        .is_path = field->flags & FIELD_LOCAL_PATH,
    };
}

static Expected of_variable(const Module *module, Str name)
{
    const Decl *variable = module_find(module, DECL_VARIABLE, STR(""), name);
    return (Expected){.type = variable ? variable->variable.type : NULL};
}

static Expected of_argument(const Cursor *cursor)
{
    if (!cursor->attribute)
        return (Expected){0};
    Str name = cursor->attribute->name.text;
    const Field *field = layout_field(&cursor->layout, name);
    const Decl *decl = cursor->block_count == 1 ? cursor->decl : NULL;
    if (cursor_in_inputs(cursor))
        return of_variable(cursor->module, name);
    if (decl && decl->kind == DECL_CALL && !field)
        return of_variable(decl->called, name);
    if (decl && decl->kind == DECL_VARIABLE && str_is(name, "default"))
        return (Expected){.type = decl->variable.type};
    if (decl && decl->kind == DECL_OUTPUT && str_is(name, "value"))
        return (Expected){.type = decl->output.type};
    return of_field(cursor, field);
}

static Expected of_item(const Cursor *cursor, Expected outer, const Expr *object, const Expr *value)
{
    for (size_t i = 0; i < object->object.count; i++) {
        Str name = STR("");
        if (object->object.items[i].value != value)
            continue;
        expr_is_string(object->object.items[i].key, &name);
        if (outer.type && outer.type->kind == TYPE_MAP)
            return (Expected){.type = outer.type->element, .keys = outer.keys};
        if (outer.keys)
            return of_field(cursor, schema_field(outer.keys, name));
        const TypeMember *member =
            outer.type && outer.type->kind == TYPE_OBJECT ? type_member(outer.type, name) : NULL;
        return (Expected){.type = member ? member->type : NULL};
    }
    return (Expected){0};
}

static Expected of_element(Expected outer, size_t index)
{
    const Type *type = outer.type;
    outer.type = NULL;
    if (type && type_is_collection(type))
        outer.type = type->element;
    else if (type && type->kind == TYPE_TUPLE && index < type->count)
        outer.type = type->members[index].type;
    return outer;
}

static size_t index_of(const Expr *const *items, const Expr *item)
{
    size_t index = 0;
    while (items[index] != item)
        index++;
    return index;
}

/* These make their result of their arguments, which therefore have its shape. */
static bool passes_shape(const Function *function)
{
    return g_strv_contains((const char *[]){"coalesce", "concat", "distinct", "merge", "sensitive",
                                            "tolist", "tomap", "toset", "try", NULL},
                           function->name);
}

static Expected of_parameter(const Cursor *cursor, Expected outer, const Expr *call,
                             const Expr *argument)
{
    const Function *function = cursor_function(cursor, call->call.name.text);
    size_t index = index_of(call->call.arguments, argument);
    if (!function)
        return (Expected){0};
    if (passes_shape(function))
        return outer;
    if (function->form == FORM_TEMPLATEFILE && index == 1)
        return (Expected){.renders = call->call.arguments[0]};
    const Param *param = function_param(function, index);
    return (Expected){.type = param ? param->type : NULL,
                      .is_path = function->purity == READS_FILES && index == 0};
}

static Expected of_child(const Cursor *cursor, Expected outer, const Expr *parent,
                         const Expr *child)
{
    if (parent->kind == EXPR_OBJECT)
        return of_item(cursor, outer, parent, child);
    if (parent->kind == EXPR_TUPLE)
        return of_element(outer, index_of(parent->tuple.items, child));
    if (parent->kind == EXPR_CALL)
        return of_parameter(cursor, outer, parent, child);
    if (parent->kind == EXPR_FOR && child == parent->loop->value && !parent->loop->grouped)
        return of_element(outer, SIZE_MAX);
    if (parent->kind == EXPR_CONDITIONAL && child == parent->conditional.condition)
        return (Expected){.type = &type_bool};
    bool is_same = parent->kind == EXPR_PARENS || parent->kind == EXPR_CONDITIONAL ||
                   (parent->kind == EXPR_TEMPLATE && child->kind == EXPR_LITERAL);
    return is_same ? outer : (Expected){0};
}

Expected cursor_expected(const Cursor *cursor, size_t depth)
{
    Expected expected = of_argument(cursor);
    for (size_t i = 0; i < depth; i++)
        expected = of_child(cursor, expected, cursor->path[i], cursor->path[i + 1]);
    return expected;
}

static bool takes_secret(const Field *field)
{
    return field && (field->flags & FIELD_SENSITIVE);
}

static bool argument_is_secret(const Cursor *cursor)
{
    Expected expected = of_argument(cursor);
    bool is_secret = takes_secret(expected.field);
    for (const Field *key = expected.keys ? expected.keys->fields : NULL; key && key->name; key++)
        is_secret |= takes_secret(key);

    const Decl *decl = cursor->decl;
    if (decl && decl->kind == DECL_CALL)
        decl = module_find(decl->called, DECL_VARIABLE, STR(""), cursor->attribute->name.text);
    return is_secret ||
           (decl && (decl->kind == DECL_VARIABLE || decl->kind == DECL_OUTPUT) && decl_marks(decl));
}

static bool is_file_call(const void *cursor, const Expr *expr)
{
    const Function *function =
        expr->kind == EXPR_CALL ? cursor_function(cursor, expr->call.name.text) : NULL;
    return function && function->purity == READS_FILES;
}

/* Whatever else a template is given can be seen where it is declared, so it is no secret. */
static bool renders_file_as_secret(const Cursor *cursor)
{
    size_t next = 0;
    for (const TemplateCall *call;
         (call = project_rendering(cursor->project, cursor->template->path, &next));) {
        if (!expr_holds(cursor->path[0], is_file_call, cursor) &&
            !expr_holds(call->call->call.arguments[1], is_file_call, cursor))
            continue;
        Cursor caller = cursor_at_caller(cursor, call);
        if (cursor_in_secret(&caller))
            return true;
    }
    return false;
}

bool cursor_in_secret(const Cursor *cursor)
{
    if (cursor->template && cursor->depth && renders_file_as_secret(cursor))
        return true;
    for (size_t i = 0; i < cursor->depth; i++) {
        if (expr_calls(cursor->path[i], "sensitive"))
            return true;
    }
    return cursor->attribute && argument_is_secret(cursor);
}
