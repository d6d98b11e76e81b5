#include "views/text/ensure_types.h"

#include "steps/ensure/types/types.h"

static const char introduction[] =
    "# Types of `ensure` steps\n"
    "\n"
    "<!-- Written by `hclrun ensure-types -markdown` from steps/ensure/types/. -->\n"
    "\n"
    "[Keeping hosts as described](ensure.md) explains how these steps work. `hclrun ensure-types`\n"
    "lists the types, and `hclrun ensure-types TYPE` describes one.\n"
    "\n"
    "Every type takes [`if`, `for_each`](steps.md) and its own `connection` block, and these:\n";

static const Field common_fields[] = {ENSURE_FIELDS, {0}};
static const Schema common = {.fields = common_fields};

static const char *kind_of(Arena *arena, const Field *field)
{
    if (field->flags & FIELD_KEYWORD)
        return "list of steps";
    return str_printf(arena, "%s%s", type_name(arena, field->type).ptr,
                      field->flags & FIELD_REQUIRED ? ", required" : "")
        .ptr;
}

static bool is_own(const Schema *type, const Field *field)
{
    return type == &common || !schema_field(&common, str_of(field->name));
}

static void print_table(FILE *out, Arena *arena, const Schema *type)
{
    fputs("\n| Argument | Type | Default | Meaning |\n|---|---|---|---|\n", out);
    for (const Field *field = type->fields; field->name; field++) {
        const char *fallback =
            field->fallback ? str_printf(arena, "`%s` ", field->fallback).ptr : "";
        if (is_own(type, field))
            fprintf(out, "| `%s` | %s | %s| %s |\n", field->name, kind_of(arena, field), fallback,
                    field->summary);
    }
}

void ensure_types_markdown_view(FILE *out, Arena *arena)
{
    fputs(introduction, out);
    print_table(out, arena, &common);
    for (const Schema *const *each = ensure_schemas; *each; each++) {
        const EnsureType *type = ensure_type_of(step_type_of(*each));
        fprintf(out, "\n## %s\n\n%s\n", (*each)->name, (*each)->summary);
        if (type->example)
            fprintf(out, "\n```hcl\n%s```\n", type->example);
        print_table(out, arena, *each);
        if (type->notes)
            fprintf(out, "\n%s", type->notes);
    }
}

void ensure_types_view(FILE *out)
{
    for (const Schema *const *each = ensure_schemas; *each; each++)
        fprintf(out, "%-10s %s\n", (*each)->name, (*each)->summary);
}

void ensure_type_view(FILE *out, Arena *arena, const Schema *type)
{
    const char *example = ensure_type_of(step_type_of(type))->example;

    fprintf(out, "%s\n\n%s%s", type->summary, example ? example : "", example ? "\n" : "");
    for (const Field *field = type->fields; field->name; field++)
        fprintf(out, "  %s (%s%s%s)\n      %s\n", field->name, kind_of(arena, field),
                field->fallback ? ", by default " : "", field->fallback ? field->fallback : "",
                field->summary);
}
