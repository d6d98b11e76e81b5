#include "comm/local/transfer.h"

#include <sys/stat.h>

const char *transfer_source_name(Arena *arena, const char *source)
{
    const char *slash = strrchr(source, '/'), *name = slash ? slash + 1 : source;

    if (!*name || strcmp(name, ".") == 0 || strcmp(name, "..") == 0 || strcmp(source, "~") == 0)
        return NULL;
    return str_copy(arena, str_of(name)).ptr;
}

ModeRule transfer_mode_rule(const Transfer *transfer, unsigned source_mode)
{
    const mode_t all_but_owner = S_IRWXG | S_IRWXO;
    ModeRule rule = {.kind = MODE_KEPT, .mode = source_mode & ACCESSPERMS};

    if (transfer->has_mode)
        return (ModeRule){.kind = MODE_EXACT, .mode = transfer->mode};
    if (transfer->is_sensitive)
        return (ModeRule){.kind = MODE_KEPT, .mode = 0600, .revoked = S_IRWXO};
    if (transfer->source && transfer->source_affects_mode) {
        rule.revoked = source_mode & all_but_owner ? 0 : all_but_owner;
        rule.adds_execute = source_mode & S_IXUSR;
    }
    return rule;
}
