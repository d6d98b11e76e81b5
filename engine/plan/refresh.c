/* The stages that find out what a recorded object is now. An installed provider first brings it up
 * to today's schema, even if it is not to be read. */
#include "engine/plan/internal.h"

#include "engine/catalog.h"
#include "engine/proposal.h"

static void report_lost_provider(Candidate *candidate)
{
    const Config *config = candidate->planner->run->config;
    Str address = candidate->prior->provider->config, module, source = address, alias;
    provider_address_parse(address, &module, &source, &alias);
    ProviderFinder *finder = config->options.providers;
    if (!finder || !finder->find(finder, source, STR(""), NO_SPAN, &candidate->diags)) {
        provider_report_missing(&candidate->diags, NO_SPAN, source);
        return;
    }
    bool has_block = provider_at(config, address);
    Diag *diag =
        has_block
            ? diag_error(&candidate->diags, NO_SPAN, "%.*s has no type %.*s any more",
                         STR_ARG(source), STR_ARG(candidate->prior->address.type))
            : diag_error(&candidate->diags, NO_SPAN, "The block of %.*s is gone", STR_ARG(address));
    diag_detail(diag, "That provider made %.*s, and is needed to destroy it.",
                STR_ARG(candidate->change.text));
    diag_hint(diag, "%s until the object is destroyed, or forget it with \"hclrun state rm\".",
              has_block ? "Keep the earlier version" : "Put the provider block back");
}

/* An object that no instance claims goes back to the provider that made it. */
static bool choose_recorded_provider(Candidate *candidate)
{
    Planner *planner = candidate->planner;
    const Config *config = planner->run->config;
    const Object *prior = candidate->prior;
    ProviderCall *call = &candidate->call;
    call->type = engine_recorded_type(config, &prior->address, prior->provider);
    if (!prior->provider)
        return true;
    if (!call->type) {
        report_lost_provider(candidate);
        return false;
    }
    call->settings = recorded_settings_of(&planner->provider_scope, planner->tree,
                                          provider_at(config, prior->provider->config),
                                          candidate->arena, &candidate->diags);
    return call->settings;
}

static const Value *marked_result(const Candidate *candidate)
{
    const ProviderCall *call = &candidate->call;
    return call->type && !value_is_null(call->result)
               ? proposal_mark(candidate->arena, &call->type->schema, call->result, call->prior)
               : call->result;
}

static bool read_upgraded(Candidate *candidate)
{
    ProviderCall *call = &candidate->call;
    if (!call->result)
        return false;
    if (!candidate->planner->options->refresh)
        return candidate->after_refresh(candidate);
    *call = (ProviderCall){
        .operation = PROVIDER_READ,
        .type = call->type,
        .settings = call->settings,
        .config = call->config,
        .prior = marked_result(candidate),
        .record = call->result_record,
    };
    return candidate_call(candidate, candidate->after_refresh);
}

bool plan_refresh(Candidate *candidate, Stage *next)
{
    const Object *prior = candidate->prior;
    const Decl *decl = candidate->decl;
    ProviderCall *call = &candidate->call;
    *call = (ProviderCall){
        .operation = PROVIDER_READ,
        .type = decl ? decl->resource->descriptor : NULL,
        .settings = candidate->settings,
        .config.span = decl ? decl->span : NO_SPAN,
        .prior = prior->value,
        .record = prior->provider,
    };
    if (!candidate->block && !choose_recorded_provider(candidate))
        return false;

    /* An installed provider's import has just read it. */
    bool is_installed = call->type && call->type->installed;
    if (is_installed && !candidate->change.import_id.len) {
        call->operation = PROVIDER_UPGRADE;
        candidate->after_refresh = next;
        return candidate_call(candidate, read_upgraded);
    }
    if (call->type && !is_installed && candidate->planner->options->refresh)
        return candidate_call(candidate, next);
    call->result = prior->value;
    call->result_record = is_installed ? prior->provider : NULL;
    return next(candidate);
}

const Value *plan_refreshed(Candidate *candidate)
{
    Arena *arena = candidate->planner->run->arena;
    const ProviderCall *call = &candidate->call;
    if (!call->result)
        return NULL;
    const Value *value = value_keep_like(arena, candidate->arena, marked_result(candidate),
                                         call->result_record ? candidate->prior->value : NULL);
    candidate->change.provider = provider_record_copy(arena, call->result_record);
    if (call->result_record && call->operation == PROVIDER_READ &&
        !value_identical(value, call->prior))
        candidate->change.drifted_from = value_keep(arena, candidate->arena, call->prior);
    return value;
}
