#include "learn/files.h"

const EmbeddedFile learn_page_files[] = {
#include "learn/page.inc"
    {0},
};

const EmbeddedFile learn_exercise_files[] = {
#include "learn/exercises.inc"
    {0},
};

const EmbeddedFile learn_manual_files[] = {
#include "learn/manual.inc"
    {0},
};
