/* A provider's address: HOST/NAMESPACE/TYPE. */
#ifndef HCLRUN_INSTALL_PROVIDER_SOURCE_H
#define HCLRUN_INSTALL_PROVIDER_SOURCE_H

#include "base/str.h"

#define OPENTOFU_REGISTRY "registry.opentofu.org"
#define TERRAFORM_REGISTRY "registry.terraform.io"

/* Each is in lower case, is followed by a NUL, and is safe as a part of a path or a URL. */
typedef struct {
    Str host; /* with any port; empty if the address leaves it to the default */
    Str namespace;
    Str type;
} ProviderSource;

/* An address may leave out the host, and the namespace hashicorp too. */
bool provider_source_parse(Arena *arena, Str text, ProviderSource *source);

/* With the host only if it has one. */
Str provider_source_text(Arena *arena, const ProviderSource *source);

/* The two public registries list the same providers, and a configuration rarely says which it
 * means. So they count as one here, along with no host at all. */
bool provider_source_same(const ProviderSource *a, const ProviderSource *b);
bool registry_is_public(Str host);

/* Letters and digits, with dashes and underscores between them. */
bool registry_name_is_valid(Str name);

/* A DNS name or IPv4 address, with an optional port. */
bool registry_host_is_valid(Str host);

#endif
