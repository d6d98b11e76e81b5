#include "engine/import.h"

#include "engine/proposal.h"
#include "engine/provider_settings.h"

const Object *import_record(Arena *arena, const Address *address, const ProviderCall *call)
{
    const Value *value =
        proposal_mark(call->arena, &call->type->schema, call->result, call->result);
    Object object = {
        .address = *address,
        .value = arena == call->arena ? value : value_keep(arena, call->arena, value),
        .provider = provider_record_copy(arena, call->result_record),
        .steps_adopted = true,
    };
    return arena_copy(arena, &object, sizeof object);
}

const Object *import_object(const ModuleTree *recorded, const ImportRequest *request)
{
    const Address *address = &request->to;
    const Run *run = recorded->run;
    const Resource *resource = decl_at(run->config, address)->resource;
    if (resource->external) {
        diag_detail(
            diag_error(run->diags, NO_SPAN, "%.*s cannot be imported", STR_ARG(address->type)),
            "hclrun reads it from Terraform's state, so import it with Terraform.");
        return NULL;
    }
    ProviderCall call = {
        .operation = PROVIDER_IMPORT,
        .type = resource->descriptor,
        .id = request->id,
        .identity = request->identity,
        .config.span = request->block ? import_subject(request->block)->span : NO_SPAN,
        .arena = run->arena,
        .diags = run->diags,
    };
    FreshScope scope =
        fresh_scope((RecordedScope){.run = run, .inputs = recorded->inputs}, FOR_PROVIDERS);
    if (resource->provider)
        call.settings =
            recorded_settings_of(&scope, NULL, resource->provider, run->arena, run->diags);
    if (call.settings || !resource->provider)
        provider_perform(&call, -1);
    fresh_scope_close(&scope);
    return call.result ? import_record(run->arena, address, &call) : NULL;
}
