/* What the server of `learn` answers. It parses and evaluates no HCL itself; see learn/worker.h.
 *
 *     GET  (a file of the page)
 *     GET  course      as course_json gives it
 *     GET  progress    as learn/progress.h describes it
 *     POST run         takes "id", "files", "focus", "all", "check" and "save"; gives "answer",
 *                      as answer_write does, or "failure"; and perhaps "model" and "warning" */
#ifndef HCLRUN_LEARN_SERVER_H
#define HCLRUN_LEARN_SERVER_H

#include "learn/course.h"
#include "learn/http.h"
#include "learn/worker.h"

/* The course must last as long as the server. NULL after an error. */
HttpServer *server_start(Arena *arena, const Course *course, const char *progress_path,
                         uint16_t port, Diags *diags);

/* `work` together with the files that the lesson and the exercise give. Either may be NULL. */
Question server_question(Arena *arena, const Lesson *lesson, const Exercise *exercise,
                         const Work *work);

#endif
