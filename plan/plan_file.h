/* A plan saved for a later apply. The format is described in docs/state.md. */
#ifndef HCLRUN_PLAN_PLAN_FILE_H
#define HCLRUN_PLAN_PLAN_FILE_H

#include "plan/plan.h"

/* How the file starts. */
#define PLAN_MAGIC STR("{\"hclrun_plan\":")

typedef struct {
    Plan *plan;
    const Source *const *files; /* Config.files, for LoadOptions.overlay */
    size_t file_count;
    Str state_place; /* Backend.place; or empty */
} SavedPlan;

/* Replaces `path`, wholly or not at all, with a file of mode 0600: it holds secrets. */
bool plan_file_write(const char *path, const SavedPlan *saved, Diags *diags);

/* False for a file that is unreadable, no plan, damaged or of a newer format. */
bool plan_file_read(Arena *arena, const char *path, SavedPlan *saved, Diags *diags);

/* Whether the file starts like a saved plan, ours or Terraform's. */
bool plan_file_detect(const char *path);

#endif
