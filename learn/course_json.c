#include "learn/course_json.h"

#include "learn/files.h"

static void write_exercise(JsonWriter *json, const Exercise *exercise)
{
    json_open(json, '{');
    json_field(json, "id", str_of(exercise->id));
    json_field(json, "title", exercise->title);
    json_field(json, "text", exercise->text);
    json_field_strings(json, "hints", exercise->hints, exercise->hint_count);
    work_json_field(json, "start", &exercise->start);
    work_json_field(json, "given", &exercise->given);
    json_close(json, '}');
}

static void write_lesson(JsonWriter *json, const Lesson *lesson)
{
    json_open(json, '{');
    json_field(json, "id", str_of(lesson->id));
    json_field(json, "title", lesson->title);
    json_field(json, "text", lesson->text);
    work_json_field(json, "examples", &lesson->examples);
    work_json_field(json, "data", &lesson->data);
    json_field_open(json, "exercises", '[');
    for (size_t i = 0; i < lesson->exercise_count; i++)
        write_exercise(json, &lesson->exercises[i]);
    json_close(json, ']');
    json_close(json, '}');
}

Str course_json(Arena *arena, const Course *course)
{
    JsonWriter json = {.out = g_string_new(NULL)};
    json_open(&json, '{');
    json_field(&json, "title", str_of(course->title));
    json_field(&json, "rules", str_of(embedded_text(learn_manual_files, "semantics.md")));
    json_field_open(&json, "lessons", '[');
    for (size_t i = 0; i < course->lesson_count; i++)
        write_lesson(&json, &course->lessons[i]);
    json_close(&json, ']');
    json_close(&json, '}');
    return str_take(arena, json.out);
}
