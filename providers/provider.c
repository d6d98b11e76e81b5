#include "providers/provider.h"

static ProviderFunction *function_for(const Provider *provider, ProviderOperation operation)
{
    switch (operation) {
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
    }
    g_assert_not_reached();
}

void provider_perform(ProviderCall *call, int cancel_fd)
{
    function_for(call->type->provider, call->operation)(call, cancel_fd);
}
