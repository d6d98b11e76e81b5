/* A lesson and its exercises, read from Markdown. docs/learn.md gives the format. */
#ifndef HCLRUN_LEARN_LESSON_H
#define HCLRUN_LEARN_LESSON_H

#include "base/diag.h"
#include "learn/work.h"

/* Its texts are Markdown. */
typedef struct {
    const char *id; /* the lesson's, a slash and the title */
    Str title;
    Str text;
    Str *hints;
    size_t hint_count;
    Work start;
    Work given; /* may be read, and not changed */
    Work answer;
    const Source *checks; /* with the name and the line numbers of the lesson's file */
    Span span;            /* of its heading */
} Exercise;

typedef struct {
    const char *id;
    Str title;
    Str text;
    Work examples; /* the code blocks whose first line is a file's name, in a comment */
    Work data;     /* the files of its folder */
    Exercise *exercises;
    size_t exercise_count;
} Lesson;

/* Adds what `source` holds to `lesson`, which has its id. False after an error. */
bool lesson_read(Arena *arena, Lesson *lesson, const Source *source, Diags *diags);

#endif
