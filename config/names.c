#include "config/names.h"

#include "base/suggest.h"
#include "schema/facts.h"

/* The words that start a reference, what may follow each, and an example. */
static const struct {
    const char *word;
    const char *example;
    const char *members[4];
} roots[] = {
    [REFERENCE_VARIABLE] = {"var", "var.NAME"},
    [REFERENCE_LOCAL] = {"local", "local.NAME"},
    [REFERENCE_RESOURCE] = {"resource", "resource.TYPE.NAME"},
    [REFERENCE_DATA] = {"data", "data.TYPE.NAME"},
    [REFERENCE_EPHEMERAL] = {"ephemeral", "ephemeral.TYPE.NAME"},
    [REFERENCE_MODULE] = {"module", "module.NAME"},
    [REFERENCE_PATH] = {"path", "path.module, path.root or path.cwd", {"module", "root", "cwd"}},
    [REFERENCE_TERRAFORM] = {"terraform", "terraform.workspace", {"workspace", "applying"}},
    [REFERENCE_COUNT] = {"count", "count.index", {"index"}},
    [REFERENCE_EACH] = {"each", "each.key or each.value", {"key", "value"}},
    [REFERENCE_SELF] = {"self", "self.NAME"},
};

static const DeclKind declared_kinds[] = {
    [REFERENCE_VARIABLE] = DECL_VARIABLE, [REFERENCE_LOCAL] = DECL_LOCAL,
    [REFERENCE_RESOURCE] = DECL_RESOURCE, [REFERENCE_DATA] = DECL_DATA,
    [REFERENCE_MODULE] = DECL_CALL,       [REFERENCE_EPHEMERAL] = DECL_EPHEMERAL,
};

/* Searching every declaration for each of thousands of mistakes would be quadratic. */
enum {
    MAX_ERRORS_WITH_HINTS = 200
};

static bool names_declaration(ReferenceKind kind)
{
    return kind < G_N_ELEMENTS(declared_kinds);
}

const Decl *names_find(const Module *module, const Reference *reference)
{
    if (!names_declaration(reference->kind))
        return NULL;
    return module_find(module, declared_kinds[reference->kind], reference->type, reference->name);
}

static Str type_of(const Decl *decl)
{
    return decl_has_type(decl) ? decl->resource->type : STR("");
}

/* How a declaration is referred to within its module. Empty if it cannot be. */
static Str reference_to(const Decl *decl)
{
    if (decl->kind == DECL_OUTPUT || decl->kind == DECL_END || decl->kind == DECL_CHECK ||
        decl->kind == DECL_PROVIDER)
        return STR("");
    return str_from(decl->address, decl->module->call ? decl->module->call->address.len + 1 : 0);
}

/* The nearest name of the same kind and type. */
static bool hint_name(const Module *module, const Reference *reference, Diag *diag)
{
    Suggestion suggestion = suggest_for(reference->name);
    for (size_t i = 0; i < module->decl_count; i++) {
        const Decl *decl = module->decls[i];
        if (decl->kind == declared_kinds[reference->kind] &&
            str_equal(type_of(decl), reference->type))
            suggest_offer(&suggestion, decl->name);
    }
    return suggest_hint(&suggestion, diag, reference->name_span);
}

/* The same name under another prefix: hosts, vars.hosts or local.hosts for var.hosts. */
static bool hint_prefix(const Module *module, const Reference *reference, Diag *diag)
{
    Suggestion suggestion = suggest_for(span_text(reference->span));
    Str namesake = STR("");
    for (size_t i = 0; i < module->decl_count; i++) {
        const Decl *decl = module->decls[i];
        if (!str_equal(decl->name, reference->name) || reference_to(decl).len == 0)
            continue;
        suggest_offer(&suggestion, reference_to(decl));
        namesake = namesake.len ? namesake : reference_to(decl);
    }
    if (suggestion.best.len == 0)
        suggestion.best = namesake;
    return suggest_hint(&suggestion, diag, reference->span);
}

static bool hint_root(Name root, Diag *diag)
{
    Suggestion suggestion = suggest_for(root.text);
    for (size_t i = 0; i < G_N_ELEMENTS(roots); i++)
        suggest_offer(&suggestion, str_of(roots[i].word));
    return suggest_hint(&suggestion, diag, root.span);
}

/* A dash is part of a name, so count.index-1 subtracts nothing. */
static bool hint_subtraction(const Module *module, const Reference *reference, Diag *diag)
{
    Str name = reference->name;
    size_t digits = name.len;
    while (digits > 0 && g_ascii_isdigit(name.ptr[digits - 1]))
        digits--;
    if (digits < 2 || digits == name.len || name.ptr[digits - 1] != '-')
        return false;

    Reference operand = *reference;
    operand.name.len = digits - 1;
    if (names_declaration(operand.kind) && !names_find(module, &operand))
        return false;

    Span dash = reference->name_span;
    dash.start += (uint32_t)digits - 1;
    dash.end = dash.start + 1;
    diag_hint(diag, "A name may hold a dash. To subtract, write %.*s - %.*s",
              STR_ARG(str_slice(name, 0, digits - 1)), STR_ARG(str_from(name, digits)));
    if (str_is(span_text(dash), "-"))
        diag_fix(diag, dash, STR(" - "));
    return true;
}

/* The two characters just before a reference, if they are `opener`. */
static Span opener_before(Span span, const char *opener)
{
    Span before = {span.source, span.start - 2, span.start};
    return span.start >= 2 && str_is(span_text(before), opener) ? before : NO_SPAN;
}

/* Shell and make text looks like an interpolation of a name that nothing declares. */
static void hint_escape(const Reference *reference, Diag *diag)
{
    Span opener = opener_before(reference->span, reference->in_angle ? "$<" : "${");
    if (!reference->in_angle && !opener.source)
        return;

    const char *advice = reference->in_angle
                             ? "If \"$<\" is meant as text, write \"$$<\"."
                             : "If \"${\" is meant as text, for a shell say, write \"$${\".";
    diag_hint(diag, "%s%s%s", diag->hint ? diag->hint : "", diag->hint ? " " : "", advice);
    if (!diag->fix.text && opener.source)
        diag_fix(diag, opener, str_of(reference->in_angle ? "$$<" : "$${"));
}

static void report_undeclared(const Module *module, const Reference *reference, Diags *diags)
{
    ReferenceKind kind = reference->kind;
    Str name = reference->name;
    Diag *diag = diag_error(diags, reference->span, "Undeclared %s \"%.*s%s%.*s\"",
                            decl_kind_name(declared_kinds[kind]), STR_ARG(reference->type),
                            reference->type.len ? "." : "", STR_ARG(name));
    diag_detail(diag, "%s declares no %s of that name.",
                module->parent ? "This module sees only its own names, and" : "The configuration",
                decl_kind_name(declared_kinds[kind]));

    if (kind == REFERENCE_RESOURCE && str_is(reference->type, "item")) {
        diag->summary = "No \"item\" here";
        diag_detail(diag, "It exists in a step that sets for_each, though not in that argument "
                          "itself, nor in rerun.");
        return;
    }
    bool hinted = diags->count > MAX_ERRORS_WITH_HINTS ||
                  hint_subtraction(module, reference, diag) || hint_name(module, reference, diag) ||
                  hint_prefix(module, reference, diag) ||
                  (kind == REFERENCE_RESOURCE && hint_root(reference->root, diag));
    if (!hinted && kind == REFERENCE_VARIABLE)
        diag_hint(diag, "Declare it: variable \"%.*s\" {}", STR_ARG(name));
    if (reference->in_angle)
        hint_escape(reference, diag);
}

static bool hint_literal(const Reference *reference, Diag *diag)
{
    static const char *const words[] = {"true", "false", "null"};
    Suggestion suggestion = suggest_for(reference->name);
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        suggest_offer(&suggestion, str_of(words[i]));
    return suggest_hint(&suggestion, diag, reference->span);
}

static void report_bare(const Module *module, const Reference *reference, Diags *diags)
{
    Str name = reference->name;
    for (size_t i = 0; i < G_N_ELEMENTS(roots); i++) {
        if (str_is(name, roots[i].word)) {
            Diag *diag = diag_error(diags, reference->span, "Incomplete reference");
            diag_detail(diag, "\"%s\" is not a value by itself, and cannot be indexed.",
                        roots[i].word);
            diag_hint(diag, "Write %s.", roots[i].example);
            return;
        }
    }

    Diag *diag = diag_error(diags, reference->span, "Unknown name \"%.*s\"", STR_ARG(name));
    diag_detail(diag,
                "A reference has at least two parts, as in var.NAME, local.NAME or TYPE.NAME.");
    if (diags->count <= MAX_ERRORS_WITH_HINTS && !hint_prefix(module, reference, diag) &&
        !hint_subtraction(module, reference, diag))
        hint_literal(reference, diag);
    hint_escape(reference, diag);
    if (!diag->hint)
        diag_hint(diag, "If it is meant as text, put it in quotes: \"%.*s\"", STR_ARG(name));
}

static bool check_member(const Module *module, const Reference *reference, Diags *diags)
{
    const char *const *members = roots[reference->kind].members;
    Suggestion suggestion = suggest_for(reference->name);
    for (; *members; members++) {
        if (str_is(reference->name, *members))
            return true;
        suggest_offer(&suggestion, str_of(*members));
    }
    Diag *diag = diag_error(diags, reference->span, "Unknown name \"%s.%.*s\"",
                            roots[reference->kind].word, STR_ARG(reference->name));
    if (!hint_subtraction(module, reference, diag) &&
        !suggest_hint(&suggestion, diag, reference->name_span))
        diag_hint(diag, "Write %s.", roots[reference->kind].example);
    return false;
}

static void report_out_of_place(const Reference *reference, Surroundings around, Diags *diags)
{
    Diag *diag = diag_error(diags, reference->span, "No \"%s\" here", roots[reference->kind].word);
    if (reference->kind == REFERENCE_SELF) {
        diag_detail(diag, "self is a resource's own instance. It exists in provisioner, connection "
                          "and postcondition blocks.");
        return;
    }
    bool is_count = reference->kind == REFERENCE_COUNT;
    diag_detail(diag, "It exists in a block that sets %s, though not in that argument itself.",
                is_count ? "count" : "for_each");
    if (around.count || around.each)
        diag_hint(diag, "This block sets %s, so write %s.", is_count ? "for_each" : "count",
                  roots[is_count ? REFERENCE_EACH : REFERENCE_COUNT].example);
}

bool names_check(const Module *module, const Reference *reference, Surroundings around,
                 Diags *diags)
{
    ReferenceKind kind = reference->kind;
    /* The parser has reported such as `var.` */
    if (reference->name.len == 0)
        return false;

    if (kind == REFERENCE_BARE) {
        report_bare(module, reference, diags);
    } else if (names_declaration(kind)) {
        if (!module_may_have_lost(module, reference->name))
            report_undeclared(module, reference, diags);
    } else if ((kind == REFERENCE_COUNT && !around.count) ||
               (kind == REFERENCE_EACH && !around.each) ||
               (kind == REFERENCE_SELF && !around.self)) {
        report_out_of_place(reference, around, diags);
    } else {
        return kind == REFERENCE_SELF || check_member(module, reference, diags);
    }
    return false;
}

static void report_missing_key(const Decl *decl, const Reference *reference, Diags *diags)
{
    Str name = span_text(reference->span);
    Str attribute = reference->attribute;
    Diag *diag = diag_error(diags, span_join(reference->span, reference->attribute_span),
                            "Missing instance key");
    diag_detail(diag, "%.*s sets %s, so it stands for all its instances.", STR_ARG(name),
                decl->count ? "count" : "for_each");
    if (decl->count)
        diag_hint(diag, "Write %.*s[0].%.*s for one, or %.*s[*].%.*s for all.", STR_ARG(name),
                  STR_ARG(attribute), STR_ARG(name), STR_ARG(attribute));
    else
        diag_hint(diag, "Write %.*s[\"KEY\"].%.*s for one, or values(%.*s)[*].%.*s for all.",
                  STR_ARG(name), STR_ARG(attribute), STR_ARG(name), STR_ARG(attribute));
}

static bool captures(const Resource *resource)
{
    for (size_t i = 0; i < resource->provisioner_count; i++) {
        if (resource->provisioners[i].captures)
            return true;
    }
    return false;
}

static void check_attribute(const Resource *resource, const Reference *reference, Diags *diags)
{
    Str name = reference->attribute;
    const Schema *schema = resource->schema;
    if (!schema || schema_field(schema, name) || (str_is(name, "steps") && captures(resource)) ||
        (str_is(name, FACTS_NAME) && resource->connection))
        return;

    Diag *diag = diag_error(diags, reference->attribute_span, "Unsupported attribute");
    diag_detail(diag, "%s has no attribute \"%.*s\".", schema->name, STR_ARG(name));
    Suggestion suggestion = suggest_for(name);
    if (captures(resource))
        suggest_offer(&suggestion, STR("steps"));
    for (const Field *field = schema->fields; field->name; field++)
        suggest_offer(&suggestion, str_of(field->name));
    if (resource->connection)
        suggest_offer(&suggestion, STR(FACTS_NAME));
    if (str_is(name, FACTS_NAME))
        diag_hint(diag, "A resource has facts once it has a connection block.");
    else if (str_is(name, "steps"))
        diag_hint(diag, "A resource has steps once one of its provisioners sets capture = true.");
    else
        suggest_hint(&suggestion, diag, reference->attribute_span);
}

/* As in Terraform, whatever follows a computed key or a splat is left to evaluation, where try()
 * can catch it and where there may be no instance at all. */
void names_check_instance(const Decl *resource, const Reference *reference, Diags *diags)
{
    bool repeats = resource->count || resource->for_each;
    bool literal_key = reference->key && reference->key->kind == EXPR_LITERAL;
    if (resource->broken || (reference->indexed && !literal_key))
        return;

    if (literal_key && !repeats) {
        Diag *diag = diag_error(diags, reference->key->span, "Unexpected instance key");
        diag_detail(diag, "%.*s sets neither count nor for_each, so it is a single instance.",
                    STR_ARG(span_text(reference->span)));
        diag_hint(diag, "Leave the brackets out.");
    } else if (reference->attribute.len && repeats && !literal_key) {
        report_missing_key(resource, reference, diags);
    } else if (reference->attribute.len) {
        check_attribute(resource->resource, reference, diags);
    }
}
