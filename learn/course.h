/* Lessons in their order: those of the tutorial, or of a folder. */
#ifndef HCLRUN_LEARN_COURSE_H
#define HCLRUN_LEARN_COURSE_H

#include "learn/lesson.h"

typedef struct {
    const char *id; /* fit for a file's name, and the same each time */
    const char *title;
    Lesson *lessons;
    size_t lesson_count;
} Course;

/* `folder` is NULL for the tutorial. NULL after an error. */
const Course *course_load(Arena *arena, const char *folder, Diags *diags);

#endif
