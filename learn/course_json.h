/* A course as the page gets it: without its checks and answers. */
#ifndef HCLRUN_LEARN_COURSE_JSON_H
#define HCLRUN_LEARN_COURSE_JSON_H

#include "learn/course.h"

Str course_json(Arena *arena, const Course *course);

#endif
