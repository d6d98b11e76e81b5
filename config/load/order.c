/* Puts each declaration after those it needs, and otherwise in the order written. The search keeps
 * its own stack, since a chain may be as long as the configuration. */
#include "config/load/loader.h"

/* A longer cycle is shown by its start. */
enum {
    MAX_SHOWN_LINKS = 20
};

typedef enum {
    UNSEEN,
    ON_STACK,
    PLACED,
} Progress;

typedef struct {
    Decl *decl;
    size_t next; /* the need to follow next */
} Frame;

typedef struct {
    Loader *loader;
    struct {
        Progress progress;
        uint32_t frame;
    } * marks; /* by Decl.order as loading left it */
    Frame *stack;
    size_t depth;
    size_t reported; /* the frames below this one lead into a cycle that has been reported */
} Search;

static const Need *followed(const Frame *frame)
{
    return &frame->decl->needs[frame->next - 1];
}

/* A module's end has the address of its call. */
static const char *label(Arena *arena, const Decl *decl)
{
    return str_printf(arena, "%s%s", decl->kind == DECL_END ? "all of " : "", decl->address.ptr)
        .ptr;
}

static void report_self_reference(Diags *diags, const Frame *frame)
{
    Diag *diag = diag_error(diags, followed(frame)->why, "Cycle: %s refers to itself",
                            frame->decl->address.ptr);
    diag_detail(diag, "Its value would be needed before it could be computed.");
    if (frame->decl->kind == DECL_RESOURCE)
        diag_hint(diag, "Provisioners and postconditions can use the instance's own attributes, "
                        "through self.");
}

/* The frames from `first` to the top each need the next, and the last needs the first. */
static void report_cycle(Loader *loader, const Frame *first, size_t length)
{
    Arena *arena = loader->arena;
    Diags *diags = loader->diags;
    if (length == 1) {
        report_self_reference(diags, first);
        return;
    }
    size_t shown = MIN(length, MAX_SHOWN_LINKS);
    g_autoptr(GString) path = g_string_new(NULL);
    for (size_t i = 0; i < shown; i++)
        g_string_append_printf(path, "%s -> ", label(arena, first[i].decl));
    if (shown < length)
        g_string_append_printf(path, "(%zu more) -> ", length - shown);
    g_string_append(path, label(arena, first->decl));

    Diag *diag = diag_error(diags, followed(first)->why, "Cycle: %s", path->str);
    diag_detail(diag, "Each of these waits for the next, so none can go first.");
    diag_hint(diag, "Remove one of the references, or move what they share into a local value.");
    for (size_t i = 1; i < shown; i++) {
        const Need *need = followed(&first[i]);
        diag_related(diag, need->why, "%s needs %s", label(arena, first[i].decl),
                     label(arena, need->decl));
    }
}

static void push(Search *search, Decl *decl)
{
    search->marks[decl->order].progress = ON_STACK;
    search->marks[decl->order].frame = (uint32_t)search->depth;
    search->stack[search->depth++] = (Frame){decl};
}

static void place(Search *search, Decl *start)
{
    Loader *loader = search->loader;
    Config *config = loader->config;

    push(search, start);
    while (search->depth) {
        Frame *top = &search->stack[search->depth - 1];
        if (top->next == top->decl->need_count) {
            search->marks[top->decl->order].progress = PLACED;
            config->decls[config->decl_count++] = top->decl;
            search->depth--;
            search->reported = MIN(search->reported, search->depth);
            continue;
        }

        uint32_t needed = top->decl->needs[top->next++].decl->order;
        size_t frame = search->marks[needed].frame;
        if (search->marks[needed].progress == UNSEEN) {
            push(search, loader->decls[needed]);
        } else if (search->marks[needed].progress == ON_STACK && frame >= search->reported) {
            report_cycle(loader, &search->stack[frame], search->depth - frame);
            search->reported = search->depth;
        }
    }
}

void order_declarations(Loader *loader)
{
    size_t count = loader->decl_count;
    Config *config = loader->config;
    config->decls = ARENA_ARRAY(loader->arena, const Decl *, count);

    Search search = {loader, .stack = ARENA_ARRAY(loader->arena, Frame, count)};
    search.marks = arena_alloc(loader->arena, count, sizeof *search.marks);
    for (size_t i = 0; i < count; i++) {
        if (search.marks[i].progress == UNSEEN)
            place(&search, loader->decls[i]);
    }
    for (size_t i = 0; i < config->decl_count; i++)
        loader->decls[config->decls[i]->order]->order = (uint32_t)i;
}
