#include "config/ephemeral.h"

#include "config/layout.h"
#include "schema/objects.h"

bool ephemeral_refuse(Diags *diags, Marks marks, Span span, const char *place)
{
    if (!(marks & VALUE_EPHEMERAL))
        return true;
    Diag *diag = diag_error(diags, span, "Ephemeral value where it would be kept");
    diag_detail(diag, "%s cannot take one, since it could end up in a saved plan or the state.",
                place);
    diag_hint(diag,
              "Use it in a provisioner, a connection, a provider block or a write-only argument, "
              "or pass it on through variables and module outputs that say ephemeral = true.");
    return false;
}

static Span argument_span(const Arguments *arguments, Str name)
{
    const Body *body = arguments->body;
    for (size_t i = 0; i < body->attribute_count; i++) {
        if (str_equal(body->attributes[i].name.text, name))
            return body->attributes[i].value->span;
    }
    for (size_t i = 0; i < body->block_count; i++) {
        if (str_equal(block_made_type(&body->blocks[i]), name))
            return body->blocks[i].header;
    }
    return arguments->span;
}

bool ephemeral_refuse_arguments(Arena *arena, Diags *diags, const Arguments *arguments)
{
    const Value *all = arguments->value;
    if (value_has_ephemeral(all))
        all = object_without_write_only(arena, arguments->schema, all);
    if (!value_has_ephemeral(all))
        return true;
    for (size_t i = 0; i < all->length; i++)
        ephemeral_refuse(diags, value_marks_deep(all->items[i]),
                         argument_span(arguments, all->keys[i]), "A resource's argument");
    return false;
}
