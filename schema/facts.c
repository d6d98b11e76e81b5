#include "schema/facts.h"

/* By name, as any object's are. */
static const TypeMember members[] = {
    {STR_INIT("addresses"), &type_string_list},
    {STR_INIT("arch"), &type_string},
    {STR_INIT("cpus"), &type_number},
    {STR_INIT("hostname"), &type_string},
    {STR_INIT("init"), &type_string},
    {STR_INIT("kernel"), &type_string},
    {STR_INIT("memory_mb"), &type_number},
    {STR_INIT("os"), &type_string},
    {STR_INIT("os_family"), &type_string},
    {STR_INIT("os_version"), &type_string},
    {STR_INIT("package_manager"), &type_string},
};

const Type facts_type = {.kind = TYPE_OBJECT, .count = G_N_ELEMENTS(members), .members = members};

const Value *facts_attach(Arena *arena, const Value *instance, const Value *facts)
{
    if (!value_is_present(instance))
        return instance;
    return value_with(arena, instance, STR(FACTS_NAME),
                      facts ? facts : value_unknown_not_null(arena, &facts_type));
}
