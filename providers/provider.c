#include "providers/provider.h"

static ProviderFunction *function_for(const Provider *provider, ProviderOperation operation)
{
    switch (operation) {
    case PROVIDER_UPGRADE:
        return provider->upgrade;
    case PROVIDER_READ:
        return provider->read;
    case PROVIDER_PLAN:
        return provider->plan;
    case PROVIDER_APPLY:
        return provider->apply;
    case PROVIDER_READ_DATA:
        return provider->read_data;
    case PROVIDER_IMPORT:
        return provider->import;
    case PROVIDER_MOVE:
        return provider->move;
    case PROVIDER_OPEN:
        return provider->open;
    case PROVIDER_RENEW:
        return provider->renew;
    case PROVIDER_CLOSE:
        return provider->close;
    }
    g_assert_not_reached();
}

void provider_perform(ProviderCall *call, int cancel_fd)
{
    function_for(call->type->provider, call->operation)(call, cancel_fd);
}

const ProviderRecord *provider_record_copy(Arena *arena, const ProviderRecord *record)
{
    if (!record)
        return NULL;
    ProviderRecord *copy = arena_copy(arena, record, sizeof *record);
    copy->private_bytes = str_copy(arena, record->private_bytes);
    copy->identity = str_copy(arena, record->identity);
    copy->raw_attributes = str_copy(arena, record->raw_attributes);
    return copy;
}
