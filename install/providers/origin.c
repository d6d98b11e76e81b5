#include "install/providers/origin.h"

#include "config/version.h"

void offers_add(Arena *arena, Offers *offers, const Offer *asked, Str version)
{
    if (!version_is_exact(version))
        return;
    Offer offer = *asked;
    offer.version = str_copy(arena, version);
    ARENA_APPEND(arena, offers->items, offers->count, offer);
}

const Origin *origin_of(const InstallMethod *method)
{
    static const Origin *const origins[] = {
        [METHOD_FOLDER_MIRROR] = &folder_mirror,
        [METHOD_NETWORK_MIRROR] = &network_mirror,
        [METHOD_DIRECT] = &provider_registry,
    };
    return origins[method->kind];
}
