#include "config/reachable.h"

NeedSearch needs_prepare(Arena *arena, const Config *config)
{
    return (NeedSearch){
        .reached = ARENA_ARRAY(arena, Reach, config->decl_count),
        .stamps = ARENA_ARRAY(arena, uint32_t, config->decl_count),
    };
}

bool needs_reached(const NeedSearch *search, const Decl *decl)
{
    return search->stamps[decl->order] == search->stamp;
}

static void follow(NeedSearch *search, const Need *needs, size_t count, const Reach *from)
{
    for (size_t i = 0; i < count; i++) {
        if (!needs_reached(search, needs[i].decl)) {
            search->stamps[needs[i].decl->order] = search->stamp;
            search->reached[search->count++] =
                (Reach){&needs[i], from, needs[i].explicit || (from && from->explicit)};
        }
    }
}

void needs_search(NeedSearch *search, const Need *needs, size_t count, bool past_resources)
{
    search->stamp++;
    search->count = 0;
    follow(search, needs, count, NULL);
    for (size_t i = 0; i < search->count; i++) {
        const Decl *decl = search->reached[i].need->decl;
        if (past_resources || !decl_is_resource(decl))
            follow(search, decl->needs, decl->need_count, &search->reached[i]);
    }
}

Str decl_label(Arena *arena, const Decl *decl)
{
    if (decl->kind != DECL_END)
        return decl->address;
    return str_printf(arena, "%.*s (all of it)", STR_ARG(decl->module->call->address));
}
