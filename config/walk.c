#include "config/walk.h"

#include "config/evaluate.h"
#include "config/layout.h"

static void walk_body(const Body *body, const Binding *bound, ReferenceVisitor *visit,
                      void *context);

static void walk_dynamic(const Block *block, const Binding *bound, ReferenceVisitor *visit,
                         void *context)
{
    const Binding iterator = {bound, block_iterator(block)};
    const Attribute *for_each = body_attribute(&block->body, "for_each");
    const Attribute *labels = body_attribute(&block->body, "labels");
    const Block *content = body_block(&block->body, "content");
    if (for_each)
        references_walk(for_each->value, bound, visit, context);
    if (labels)
        references_walk(labels->value, &iterator, visit, context);
    if (content)
        walk_body(&content->body, &iterator, visit, context);
}

static void walk_body(const Body *body, const Binding *bound, ReferenceVisitor *visit,
                      void *context)
{
    for (size_t i = 0; i < body->attribute_count; i++)
        references_walk(body->attributes[i].value, bound, visit, context);
    for (size_t i = 0; i < body->block_count; i++) {
        const Block *block = &body->blocks[i];
        if (str_is(block->type.text, "dynamic"))
            walk_dynamic(block, bound, visit, context);
        else
            walk_body(&block->body, bound, visit, context);
    }
}

void body_references_walk(const Body *body, ReferenceVisitor *visit, void *context)
{
    walk_body(body, NULL, visit, context);
}

void step_references_walk(const Provisioner *step, ReferenceVisitor *visit, void *context)
{
    const Body *body = &step->block->body;
    const Binding item = {.name = STR(ITEM_NAME)};
    const Binding *bound = step->for_each ? &item : NULL;

    if (step->for_each)
        references_walk(step->for_each, NULL, visit, context);
    if (step->condition)
        references_walk(step->condition, bound, visit, context);
    for (size_t i = 0; i < body->attribute_count; i++) {
        Str name = body->attributes[i].name.text;
        const Field *field = schema_field(step->schema, name);
        if (field && !(field->flags & FIELD_KEYWORD))
            references_walk(body->attributes[i].value, str_is(name, "rerun") ? NULL : bound, visit,
                            context);
    }
    if (step->connection)
        walk_body(&step->connection->body, bound, visit, context);
}
