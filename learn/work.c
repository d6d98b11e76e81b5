#include "learn/work.h"

#include "base/path.h"

bool work_name_is_valid(Arena *arena, Str name)
{
    return name.len > 0 && name.len <= MAX_WORK_NAME && !str_has_nul(name) && name.ptr[0] != '/' &&
           name.ptr[0] != '.' && str_equal(path_join(arena, STR("."), name), name);
}

static size_t position_of(const Work *work, const char *name)
{
    size_t i = 0;
    while (i < work->count && strcmp(work->files[i]->name, name) != 0)
        i++;
    return i;
}

const Source *work_find(const Work *work, const char *name)
{
    size_t position = position_of(work, name);
    return position < work->count ? work->files[position] : NULL;
}

void work_put(Arena *arena, Work *work, const Source *file)
{
    size_t position = position_of(work, file->name);
    if (position < work->count)
        work->files[position] = file;
    else
        ARENA_APPEND(arena, work->files, work->count, file);
}

void work_merge(Arena *arena, Work *work, const Work *other)
{
    for (size_t i = 0; i < other->count; i++)
        work_put(arena, work, other->files[i]);
}

bool work_from_json(Arena *arena, const Json *json, Work *work)
{
    *work = (Work){0};
    if (!json || json->kind != JSON_OBJECT || json->count > MAX_WORK_FILES)
        return false;
    for (size_t i = 0; i < json->count; i++) {
        const Json *file = json->items[i];
        if (file->kind != JSON_STRING || !work_name_is_valid(arena, file->key->text))
            return false;
        work_put(arena, work, source_new(arena, file->key->text.ptr, file->text));
    }
    return true;
}

void work_json_field(JsonWriter *json, const char *name, const Work *work)
{
    json_field_open(json, name, '{');
    for (size_t i = 0; i < work->count; i++)
        json_field(json, work->files[i]->name, work->files[i]->text);
    json_close(json, '}');
}
