/* Names and nesting, checked against a Layout. Values are checked when they are evaluated. */
#include "config/layout.h"

#include "base/suggest.h"
#include "config/warnings.h"

enum {
    /* A provider's type may have hundreds of arguments, and a list of them is no help. */
    MAX_LISTED_BYTES = 600
};

/* One body being checked. */
typedef struct {
    const Layout *layout;
    const Body *body;
    Diags *diags;
    Str meant; /* a field that a misspelt name stands for, and so is not reported as missing */
} Check;

static const char *layout_name(const Layout *layout)
{
    return layout->own ? layout->own->name : layout->meta->name;
}

static bool is_top_level(const Layout *layout)
{
    return layout->meta == layout_of_file(layout->catalog).meta;
}

static bool is_settable(const Field *field)
{
    return !(field->flags & FIELD_COMPUTED) || (field->flags & FIELD_OPTIONAL);
}

static void offer_fields(Suggestion *suggestion, const Schema *schema, bool blocks)
{
    for (const Field *field = schema ? schema->fields : NULL; field && field->name; field++) {
        if ((field->block != NULL) == blocks && is_settable(field) && !field->renamed)
            suggest_offer(suggestion, str_of(field->name));
    }
}

static void list_fields(GString *out, const Schema *schema, bool blocks)
{
    for (const Field *field = schema ? schema->fields : NULL; field && field->name; field++) {
        if ((field->block != NULL) == blocks && is_settable(field) && !field->renamed)
            g_string_append_printf(out, "%s%s", out->len ? ", " : "", field->name);
    }
}

/* Hints at the nearest name, or else lists them all. */
static void hint_fields(Check *check, Diag *diag, Name name, bool blocks)
{
    const Layout *layout = check->layout;
    Suggestion suggestion = suggest_for(name.text);
    offer_fields(&suggestion, layout->own, blocks);
    offer_fields(&suggestion, layout->meta, blocks);
    if (suggest_hint(&suggestion, diag, name_inner_span(name))) {
        check->meant = suggestion.best;
        return;
    }
    g_autoptr(GString) names = g_string_new(NULL);
    list_fields(names, layout->own, blocks);
    list_fields(names, layout->meta, blocks);
    if (names->len && names->len <= MAX_LISTED_BYTES)
        diag_hint(diag, "The %s here are: %s.", blocks ? "blocks" : "arguments", names->str);
}

/* The path in file(path), or NULL. */
static const Expr *file_argument(const Expr *expr)
{
    if (expr->kind == EXPR_TEMPLATE && expr->template.unwrap)
        expr = expr->template.parts[0]->interpolation.value;
    if (expr->kind == EXPR_CALL && str_is(expr->call.name.text, "file") && expr->call.count == 1)
        return expr->call.arguments[0];
    return NULL;
}

/* The old names took a path or the contents, and each new one takes only one of the two. */
static void warn_renamed(const Field *field, const Attribute *attribute, Diags *diags)
{
    Diag *diag =
        diag_warning(diags, attribute->name.span, "Deprecated argument \"%s\"", field->name);
    bool takes_path = g_str_has_suffix(field->renamed, "_file");
    diag_hint(diag, "Write %s, which takes %s.", field->renamed,
              takes_path ? "a path" : "the contents, as file(PATH) gives them");

    const Expr *path = file_argument(attribute->value);
    if (takes_path == (path == NULL) || !g_str_has_suffix(field->name, "_file")) {
        diag_fix(diag, name_inner_span(attribute->name), str_of(field->renamed));
        return;
    }
    Str written = span_text((path ? path : attribute->value)->span);
    g_autofree char *fixed = g_strdup_printf(path ? "%s = %.*s" : "%s = file(pathexpand(%.*s))",
                                             field->renamed, STR_ARG(written));
    diag_fix(diag, attribute->span, str_of(fixed));
}

/* Modules pass such values on, and leave it to the provider to refuse one that is not null. */
static bool may_be_null(const Layout *layout, const Expr *expr)
{
    if (expr->kind == EXPR_LITERAL)
        return value_is_null(expr->literal);
    return layout->own && layout->own->is_provided && !expr_is_string(expr, &(Str){0});
}

static void check_argument(Check *check, const Attribute *attribute)
{
    const Layout *layout = check->layout;
    Name name = attribute->name;
    const Field *field = layout_field(layout, name.text);

    if (field && !field->block) {
        if (field->renamed)
            warn_renamed(field, attribute, check->diags);
        if (!is_settable(field) && !may_be_null(layout, attribute->value)) {
            Diag *diag = diag_error(check->diags, attribute->span, "Read-only attribute");
            diag_detail(diag, "\"%s\" is a result of %s, so it can be read but not set.",
                        field->name, layout_name(layout));
        }
        return;
    }
    /* An external type may have an argument that is called, say, "connection". */
    if (layout->any_argument)
        return;

    Diag *diag = diag_error(check->diags, name.span, "Unsupported argument");
    if (field) {
        diag_detail(diag, "\"%s\" is a block, not an argument.", field->name);
        diag_hint(diag, "Write it with no equals sign: %s { ... }", field->name);
        if (attribute->value->kind == EXPR_OBJECT && schema_label_count(field->block) == 0)
            diag_fix(diag, (Span){name.span.source, name.span.end, attribute->value->span.start},
                     STR(" "));
        check->meant = name.text;
    } else if (is_top_level(layout)) {
        diag_detail(diag, "Only blocks may stand at the top of a configuration file.");
        diag_hint(diag,
                  "To name a value, write locals { %.*s = ... }. To set a variable, move "
                  "the line to terraform.tfvars.",
                  STR_ARG(name.text));
    } else {
        diag_detail(diag, "This %s block has no argument \"%.*s\".", layout_name(layout),
                    STR_ARG(name.text));
        hint_fields(check, diag, name, false);
    }
}

bool layout_check_argument(const Layout *layout, const Attribute *attribute, Diags *diags)
{
    size_t errors = diags->error_count;
    check_argument(&(Check){layout, .diags = diags}, attribute);
    return diags->error_count == errors;
}

static bool is_terraform_only(Str type)
{
    return str_is(type, "action") || str_is(type, "action_trigger") || str_is(type, "list") ||
           str_is(type, "state_store");
}

bool layout_is_reserved_in_module(Str name)
{
    static const char *const reserved[] = {"source",   "version",    "providers", "count",
                                           "for_each", "depends_on", "lifecycle", "locals",
                                           "provider", "_"};

    for (size_t i = 0; i < G_N_ELEMENTS(reserved); i++) {
        if (str_is(name, reserved[i]))
            return true;
    }
    return false;
}

/* Whether it is one of the language's own blocks, and so was not meant as an input variable. */
static bool belongs_inside_module(const Layout *layout, Str type)
{
    return g_str_equal(layout_name(layout), "module") &&
           (layout_is_reserved_in_module(type) || str_is(type, "provisioner") ||
            str_is(type, "ensure"));
}

static void report_block(Check *check, const Block *block, Name name)
{
    const Layout *layout = check->layout;
    const Field *field = layout_field(layout, name.text);
    Diag *diag = diag_error(check->diags, name.span, "Unsupported block type");

    if (field && field->block) {
        diag_detail(diag,
                    "A %s block cannot be made by \"dynamic\": it shapes the plan, so it "
                    "must be written out.",
                    field->name);
    } else if (!field && belongs_inside_module(layout, name.text)) {
        diag_detail(diag, "A module block cannot hold any \"%.*s\" block.", STR_ARG(name.text));
        diag_hint(diag, "Move it into the module's own files.");
    } else if (field || (layout->any_argument && block->label_count == 0)) {
        diag_detail(diag, "\"%.*s\" must be an argument here, not a block.", STR_ARG(name.text));
        diag_hint(diag, "Write it with an equals sign: %.*s = { ... }", STR_ARG(name.text));
        if (block->label_count == 0)
            diag_fix(diag, (Span){name.span.source, name.span.end, block->body.span.start},
                     STR(" = "));
        check->meant = name.text;
    } else if (is_terraform_only(name.text)) {
        diag_detail(diag, "hclrun does not have Terraform's \"%.*s\" blocks.", STR_ARG(name.text));
    } else {
        if (is_top_level(layout))
            diag_detail(diag, "There is no top-level block \"%.*s\".", STR_ARG(name.text));
        else
            diag_detail(diag, "This %s block cannot hold any \"%.*s\" block.", layout_name(layout),
                        STR_ARG(name.text));
        hint_fields(check, diag, name, true);
    }
}

static bool check_labels(const Field *field, const Block *block, Diags *diags)
{
    const Schema *schema = field_block(field);
    size_t wanted = schema_label_count(schema);
    if (block->label_count == wanted)
        return true;

    Diag *diag = block->label_count < wanted
                     ? diag_error(diags, block->header, "Missing block label")
                     : diag_error(diags, block->labels[wanted].span, "Extra block label");
    diag_detail(diag, "Each %s block takes %s.", field->name,
                wanted == 2 ? "two labels" : (wanted == 1 ? "one label" : "no label"));
    g_autoptr(GString) form = g_string_new(field->name);
    for (size_t i = 0; i < wanted; i++) {
        g_autofree char *label = g_ascii_strup(schema->labels[i], -1);
        g_string_append_printf(form, " \"%s\"", label);
    }
    diag_hint(diag, "Write %s { ... }", form->str);
    return false;
}

static void report_step_type(const Schema *const *types, const char *called, Name type,
                             Diags *diags)
{
    Diag *diag = diag_error(diags, type.span, "Unknown %s \"%.*s\"", called, STR_ARG(type.text));
    Suggestion suggestion = suggest_for(type.text);
    g_autoptr(GString) names = g_string_new(NULL);
    for (const Schema *const *schema = types; *schema; schema++) {
        suggest_offer(&suggestion, str_of((*schema)->name));
        g_string_append_printf(names, "%s%s", names->len ? ", " : "", (*schema)->name);
    }
    diag_detail(diag, "The %ss are: %s.", called, names->str);
    suggest_hint(&suggestion, diag, name_inner_span(type));
}

static void check_single(const Check *check, const Field *field, const Block *block)
{
    const Block *first = body_block(check->body, field->name);
    if (first == block)
        return;
    Diag *diag = diag_error(check->diags, block->header, "Duplicate %s block", field->name);
    diag_related(diag, first->header, "the first one");
    diag_hint(diag, "Merge the two into one.");
}

/* Only a type's own blocks can be generated, and not the language's. */
static void check_dynamic(Check *check, const Block *block)
{
    const Layout *layout = check->layout;
    Name made = block->labels[0];
    const Field *field = layout_field(layout, made.text);
    const Field *own = layout->own ? schema_field(layout->own, made.text) : NULL;
    if (layout->any_block ? field && field->block : !own || !field_block(own))
        report_block(check, block, made);

    const Attribute *iterator = body_attribute(&block->body, "iterator");
    if (iterator && iterator->value->kind != EXPR_NAME && iterator->value->kind != EXPR_ERROR) {
        Diag *diag = diag_error(check->diags, iterator->value->span, "Invalid iterator");
        diag_hint(diag, "Write one name with no quotes: iterator = item");
    }
}

static bool is_written(const Body *body, const Field *field)
{
    for (size_t i = 0; i < body->block_count; i++) {
        if (str_is(block_made_type(&body->blocks[i]), field->name))
            return true;
    }
    return body_attribute(body, field->name) != NULL;
}

static void check_required(const Check *check, const Schema *schema, Span header)
{
    for (const Field *field = schema ? schema->fields : NULL; field && field->name; field++) {
        if (!(field->flags & FIELD_REQUIRED) || is_written(check->body, field) ||
            str_is(check->meant, field->name))
            continue;
        Diag *diag = diag_error(check->diags, header, "Missing required %s \"%s\"",
                                field->block ? "block" : "argument", field->name);
        diag_detail(diag, "This %s block needs \"%s\". %s", layout_name(check->layout), field->name,
                    field->summary ? field->summary : "");
    }
}

static bool check_block(Check *outer, const Block *block);

/* False if a syntax error has cost the body a statement. */
static bool check_body(const Layout *layout, const Block *block, Diags *diags)
{
    const Body *body = &block->body;
    Check check = {layout, body, diags};
    bool whole = !body->damaged;

    for (size_t i = 0; i < body->attribute_count; i++)
        check_argument(&check, &body->attributes[i]);
    for (size_t i = 0; i < body->block_count; i++)
        whole = check_block(&check, &body->blocks[i]) && whole;
    if (!body->damaged) {
        check_required(&check, layout->meta, block->header);
        check_required(&check, layout->may_be_incomplete ? NULL : layout->own, block->header);
    }
    return whole;
}

/* Terraform never reads a connection block that no step uses, so mistakes in one do no harm. */
static bool is_unused_connection(const Check *outer, const Block *block)
{
    const Layout *layout = outer->layout;
    return !block->body.in_prov && str_is(block->type.text, "connection") &&
           layout_field(layout, STR("provisioner")) && !body_block(outer->body, "provisioner") &&
           !body_block(outer->body, "ensure");
}

static bool check_block(Check *outer, const Block *block)
{
    const Layout *layout = outer->layout;
    const Field *field = layout_field(layout, block->type.text);
    Layout inner = layout_of_block(layout, block);
    inner.may_be_incomplete = layout->may_be_incomplete && str_is(block->type.text, "resource");

    if (field ? !field_block(field) : !layout->any_block) {
        /* With a syntax error inside, it may be an argument that has lost its =. */
        if (!block->body.damaged)
            report_block(outer, block, block->type);
        return !block->body.damaged;
    }
    if (field && !check_labels(field, block, outer->diags))
        return true;
    if (field && !field->block && outer->body && body_attribute(outer->body, field->name))
        diag_detail(diag_error(outer->diags, block->header, "Both an argument and a block"),
                    "\"%s\" may be written either way, but not both.", field->name);
    if (field && (field->flags & FIELD_SINGLE) && outer->body)
        check_single(outer, field, block);
    if (field && str_is(block->type.text, "dynamic"))
        check_dynamic(outer, block);
    if (field && str_is(block->type.text, "provisioner") && !inner.own)
        report_step_type(layout->catalog->provisioners, "provisioner", block->labels[0],
                         outer->diags);
    if (field && str_is(block->type.text, "ensure") && !inner.own)
        report_step_type(layout->catalog->ensures, "ensure type", block->labels[0], outer->diags);
    if (!is_unused_connection(outer, block))
        return check_body(&inner, block, outer->diags);

    Diags found = {0};
    bool whole = check_body(&inner, block, &found);
    warn_instead(outer->diags, &found);
    return whole;
}

void layout_check_body(const Layout *layout, const Block *block, Diags *diags)
{
    check_body(layout, block, diags);
}

bool layout_check_block(const Layout *outer, const Block *block, Diags *diags)
{
    size_t errors = diags->error_count;
    return check_block(&(Check){outer, .diags = diags}, block) && diags->error_count == errors;
}
