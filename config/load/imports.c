/* Gives each import block to the resource that it names. */
#include "config/import.h"
#include "config/load/loader.h"

static void attach_import(Loader *loader, const Block *block, const Expr *written,
                          const Address *to)
{
    Import import = {written, body_argument(&block->body, "id"),
                     body_argument(&block->body, "for_each"), block->header};
    const Decl *decl = decl_at(loader->config, to);
    if (!import.id) {
        diag_detail(diag_error(loader->diags, block->header, "Missing required argument \"id\""),
                    "A built-in type is imported by its id.");
    } else if (decl) {
        ARENA_APPEND(loader->arena, decl->resource->imports, decl->resource->import_count, import);
    } else if (loader->diags->error_count == 0) {
        Diag *diag = diag_error(loader->diags, import.to->span, "Nothing to import into");
        diag_hint(diag, "Write its block: resource \"%.*s\" \"%.*s\" { ... }", STR_ARG(to->type),
                  STR_ARG(to->name));
    }
}

static void resolve_import(Loader *loader, const Module *module, const Block *block)
{
    const Expr *written = body_argument(&block->body, "to");
    Address to;
    if (!written || !address_from_expr(loader->arena, import_without_keys(loader->arena, written),
                                       &to, loader->diags))
        return;
    if (to.is_data || to.type.len == 0)
        diag_error(loader->diags, written->span, "Only a resource can be imported");
    else if (!catalog_find(loader->config->catalog, to.type, false))
        diag_detail(diag_warning(loader->diags, block->header, "Import left to Terraform"),
                    "hclrun reads this resource from Terraform's state, once Terraform has "
                    "imported it.");
    else if (module->parent)
        diag_error(loader->diags, block->header, "An import block belongs in the root module");
    else
        attach_import(loader, block, written, &to);
}

void imports_resolve(Loader *loader)
{
    for (size_t i = 0; i < loader->config->module_count; i++) {
        const Module *module = loader->config->modules[i];
        for (size_t j = 0; j < module->import_count; j++)
            resolve_import(loader, module, module->imports[j]);
    }
}
