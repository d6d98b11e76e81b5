/* What may be written where. Loading checks against it, JSON is read by it, and editors complete
 * from it. */
#ifndef HCLRUN_CONFIG_LAYOUT_H
#define HCLRUN_CONFIG_LAYOUT_H

#include "config/config.h"

/* What one body may hold: the fields of both schemas, either of which may be NULL. */
typedef struct {
    const Catalog *catalog;
    const Schema *meta;    /* the language's own arguments and blocks, such as count */
    const Schema *own;     /* those of the resource, provisioner or connection type */
    const Schema *content; /* in a dynamic block, the block that it makes */
    bool any_argument;     /* as in locals, a module block or an external resource */
    bool any_block;
    bool may_be_incomplete; /* as in LoadOptions; at the top level, said of its resource blocks */
    /* At the top level, the module whose providers say what types mean; or NULL. */
    const Module *module;
    Arena *arena;
} Layout;

/* The top level of a configuration file. */
Layout layout_of_file(const Catalog *catalog);

/* That of a test file, and of a .tfmock.hcl file. */
Layout layout_of_test_file(const Catalog *catalog);
Layout layout_of_mock_file(const Catalog *catalog);

/* The same in a module, where blocks have the schemas of its installed providers too. */
Layout layout_of_module(Arena *arena, const Module *within);

/* The body of a provider block, whose provider takes the settings in `own`. */
Layout layout_of_provider(const Catalog *catalog, const Schema *own);

/* The body of a block within `outer`. `label` is its first, or empty. A block that does not belong
 * there gets a layout that allows anything. */
Layout layout_enter(const Layout *outer, Str type, Str label);
Layout layout_of_block(const Layout *outer, const Block *block);

/* An argument, or a nested block if its `block` is set. NULL if there is none. */
const Field *layout_field(const Layout *layout, Str name);

size_t schema_label_count(const Schema *schema);

/* Reports what is misplaced in, or missing from, a block within `outer`, at any depth. False if
 * there is an error, also one that the parser has reported. */
bool layout_check_block(const Layout *outer, const Block *block, Diags *diags);

/* The same for just the body of a block, whose own layout is given. */
void layout_check_body(const Layout *layout, const Block *block, Diags *diags);

/* Reports an argument that does not belong. */
bool layout_check_argument(const Layout *layout, const Attribute *attribute, Diags *diags);

/* Without the quotes around a label or a JSON key: the text that a fix or a rename replaces. */
Span name_inner_span(Name name);

/* The type of the blocks that `block` stands for: a dynamic block's label, or its own type. */
Str block_made_type(const Block *block);

/* The name that a dynamic block binds. */
Str block_iterator(const Block *dynamic);

/* Whether `name` has a meaning of its own in a module block, so that no variable may have it. */
bool layout_is_reserved_in_module(Str name);

#endif
