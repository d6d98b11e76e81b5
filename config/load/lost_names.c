/* The names that a mistake may have kept from being declared: the words of the text that could not
 * be understood. A reference to any other name that is missing is a mistake of its own. */
#include "config/load/loader.h"

typedef struct {
    Arena *arena;
    GHashTable *names;
    Layout file;
    Str text;
    uint32_t reached;
} Reader;

static bool is_name_byte(char byte)
{
    return g_ascii_isalnum(byte) || byte == '_' || byte == '-' || (byte & 0x80);
}

/* Takes the words before `understood`, but for those after a dot, which declare nothing. */
static void pass_over(Reader *reader, Span understood)
{
    const char *text = reader->text.ptr;
    for (uint32_t end = reader->reached; end < understood.start; end++) {
        uint32_t start = end;
        while (is_name_byte(text[end]))
            end++;
        Str word = str_slice(reader->text, start, end);
        if (word.len && (start == 0 || text[start - 1] != '.'))
            g_hash_table_add(reader->names, arena_copy(reader->arena, &word, sizeof word));
    }
    reader->reached = MAX(reader->reached, understood.end);
}

static void read_body(Reader *reader, const Layout *layout, const Body *body);

static void read_block(Reader *reader, const Layout *outer, const Block *block)
{
    const Field *field = layout_field(outer, block->type.text);
    bool is_top = outer == &reader->file;
    if (field ? !field->block || (is_top && block->label_count != schema_label_count(field->block))
              : !outer->any_block || layout_field(&reader->file, block->type.text))
        return;
    Layout layout = layout_of_block(outer, block);
    /* A resource whose type is misspelt is declared under the wrong type. */
    if (block->label_count < 2 || layout.own)
        pass_over(reader, block->header);
    read_body(reader, &layout, &block->body);
}

static void read_body(Reader *reader, const Layout *layout, const Body *body)
{
    for (size_t a = 0, b = 0; a < body->attribute_count || b < body->block_count;) {
        if (a == body->attribute_count ||
            (b < body->block_count &&
             body->blocks[b].span.start < body->attributes[a].span.start)) {
            read_block(reader, layout, &body->blocks[b++]);
            continue;
        }
        const Attribute *attribute = &body->attributes[a++];
        if (layout->any_argument || layout_field(layout, attribute->name.text))
            pass_over(reader, attribute->value->kind == EXPR_ERROR ? attribute->name.span
                                                                   : attribute->span);
    }
}

GHashTable *folder_lost_names(Loader *loader, const Folder *folder)
{
    Reader reader = {.arena = loader->arena,
                     .names = str_table_new(loader->arena),
                     .file = layout_of_file(loader->config->catalog)};
    for (size_t i = 0; i < folder->file_count; i++) {
        const Body *file = folder->files[i];
        const Source *source = file->span.source;
        /* No words can be made out in a file that is unreadable, or in UTF-16. */
        if (!source || str_has_nul(source->text))
            return NULL;
        reader.text = source->text;
        reader.reached = 0;
        if (!g_str_has_suffix(source->name, ".json"))
            read_body(&reader, &reader.file, file);
        uint32_t end = (uint32_t)source->text.len;
        pass_over(&reader, (Span){source, end, end});
    }
    return folder->file_count ? reader.names : NULL;
}
