/* The files of this folder, and the pages of the manual, that the build puts into the program. */
#ifndef HCLRUN_LEARN_FILES_H
#define HCLRUN_LEARN_FILES_H

#include "views/page/files.h"

extern const EmbeddedFile learn_page_files[];
extern const EmbeddedFile learn_exercise_files[]; /* in the order of the tutorial's lessons */
extern const EmbeddedFile learn_manual_files[];

#endif
