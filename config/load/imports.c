/* Gives each import block to the resource that it names. */
#include "config/import.h"
#include "config/load/loader.h"

static bool check_id_or_identity(Loader *loader, const Import *import, const ResourceType *type)
{
    if (import->id && import->identity)
        diag_error(loader->diags, import->identity->span, "Both id and identity are set");
    else if (!import->id && !(import->identity && type->identity))
        diag_detail(diag_error(loader->diags, import->span, "Missing required argument \"id\""),
                    "%s is imported by its id%s.",
                    type->installed ? "This type" : "A built-in type",
                    type->identity ? ", or by its identity" : "");
    else
        return true;
    return false;
}

static void attach_import(Loader *loader, const Block *block, const Expr *written,
                          const Address *to, const ResourceType *type)
{
    Import import = {
        .to = written,
        .id = body_argument(&block->body, "id"),
        .identity = body_argument(&block->body, "identity"),
        .identity_schema = type->identity,
        .for_each = body_argument(&block->body, "for_each"),
        .span = block->header,
    };
    if (!check_id_or_identity(loader, &import, type))
        return;
    const Decl *decl = decl_at(loader->config, to);
    bool is_bare = import_is_bare(loader->arena, loader->config, block, &(Address){0});
    if (decl) {
        ARENA_APPEND(loader->arena, decl->resource->imports, decl->resource->import_count, import);
    } else if (loader->diags->error_count == 0 &&
               !(is_bare && loader->config->options.allows_bare_imports)) {
        Diag *diag = diag_error(loader->diags, import.to->span, "Nothing to import into");
        diag_hint(diag, "Write its block: resource \"%.*s\" \"%.*s\" { ... }%s", STR_ARG(to->type),
                  STR_ARG(to->name),
                  is_bare ? "\nOr have it written: hclrun plan -generate-config-out=imported.tf"
                          : "");
    }
}

/* NULL if it is not hclrun's to manage. */
static const ResourceType *imported_type(Loader *loader, const Module *module, const Block *block,
                                         const Address *to)
{
    const Decl *decl = decl_at(loader->config, to);
    return decl ? decl->resource->descriptor
                : module_find_type(loader->arena, module, TYPES_MANAGED,
                                   (Name){to->type, block->header}, &block->body, loader->diags)
                      .type;
}

static void resolve_import(Loader *loader, const Module *module, const Block *block)
{
    const Expr *written = body_argument(&block->body, "to");
    Address to;
    if (!written || !address_from_expr(loader->arena, import_without_keys(loader->arena, written),
                                       &to, loader->diags))
        return;
    if (to.is_data || to.type.len == 0) {
        diag_error(loader->diags, written->span, "Only a resource can be imported");
        return;
    }
    const ResourceType *type = imported_type(loader, module, block, &to);
    if (!type && !loader->config->options.providers) /* as in init: nobody knows whose it is yet */
        return;
    if (!type)
        diag_detail(diag_warning(loader->diags, block->header, "Import left to Terraform"),
                    "hclrun reads this resource from Terraform's state, once Terraform has "
                    "imported it.");
    else if (module->parent)
        diag_error(loader->diags, block->header, "An import block belongs in the root module");
    else
        attach_import(loader, block, written, &to, type);
}

void imports_resolve(Loader *loader)
{
    for (size_t i = 0; i < loader->config->module_count; i++) {
        const Module *module = loader->config->modules[i];
        for (size_t j = 0; j < module->import_count; j++)
            resolve_import(loader, module, module->imports[j]);
    }
}
