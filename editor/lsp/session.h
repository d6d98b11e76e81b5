/* The documents that are open, and the configurations that they belong to. */
#ifndef HCLRUN_EDITOR_LSP_SESSION_H
#define HCLRUN_EDITOR_LSP_SESSION_H

#include "analysis/analysis.h"

enum {
    /* How many folders up to look for the configuration that calls a module. */
    MAX_CALLER_DISTANCE = 4,
    /* References and rename look this far through a workspace, which may be a home folder. */
    MAX_SEARCHED_FOLDERS = 5000,
};

typedef struct Document Document;

/* A root module, loaded with the open documents in place of their files. */
typedef struct {
    char *folder;
    const Document *only; /* if set, this document alone is read */
    bool stale;
    Arena *arena; /* for the rest, which is made again after each change */
    const Config *config;
    Diags diags;
    Diags unused; /* hints too, whose text an editor may fade */
    Diags hints;
    Analysis *analysis; /* see project_analysis */
    ShellCache *shell_cache;
} Project;

struct Document {
    char *uri;
    char *path; /* made up if `is_loose` */
    char *folder;
    bool is_loose; /* no file of a configuration, such as a buffer that was never saved */
    bool is_template;
    bool is_test;
    int64_t version;
    GString *text;
    Project *project;
};

typedef struct {
    const Catalog *catalog;
    GPtrArray *roots; /* the workspace's folders */
    GPtrArray *documents;
    GPtrArray *projects;
} Session;

void session_init(Session *session, const Catalog *catalog);
void session_clear(Session *session);

void session_add_root(Session *session, const char *uri);

/* NULL if it is not open. */
Document *session_document(const Session *session, const char *uri);

/* The document starts out empty. */
Document *session_open(Session *session, const char *uri, Str language);
void session_close(Session *session, Document *document);

/* Marks as stale whatever has read `document`, or with NULL everything. */
void session_touch(Session *session, const Document *document);

/* Gives each document its project, and checks those that are stale. */
void session_refresh(Session *session);

/* Visits `project`, and every other configuration in the workspace that reads `folder`, or with
 * NULL any folder. */
typedef void ProjectVisitor(void *context, Project *project);
void session_each_reader(Session *session, Project *project, const char *folder,
                         ProjectVisitor *visit, void *context);

/* workspace.c. Paths are absolute, and the caller frees each array. */

/* The folders that hold configuration, in the workspace or open. */
GPtrArray *session_folders(const Session *session);

/* Those among `folder` and the few above it, nearest first. */
GPtrArray *session_folders_upwards(const Session *session, const char *folder);

/* The variable files, encrypted ones too, whose nearest configuration is the one in `root`. */
GPtrArray *session_variable_files(const Session *session, Arena *arena, const char *root);

/* The files in `folder` that are `wanted`, saved or not. */
GPtrArray *session_files(const Session *session, Arena *arena, const char *folder,
                         bool (*wanted)(const char *path));

/* The text of an open document, or else of a regular file; or NULL. */
const Source *session_read(const Session *session, Arena *arena, const char *path);

/* The URI that the client knows a file by: one with an absolute path, or one of `project`. */
const char *session_path_uri(const Session *session, Arena *arena, const char *path);
const char *session_uri(const Session *session, Arena *arena, const Project *project,
                        const Source *file);

/* project.c */

/* Loads it. `only` may be NULL. */
Project *project_new(const Session *session, const char *folder, const Document *only);
void project_load(Project *project, const Session *session);
void project_free(void *data);

/* Completes its diagnostics and hints, if it is stale. False if no document belongs to it. */
bool project_check(Project *project, const Session *session);

bool project_reads(const Project *project, const char *folder);
bool project_renders(Project *project, const Document *template);

/* Whether the name has one of the endings that are usual for templates. */
bool path_is_template(const char *path);

/* The first module from number `*next` on that is read from `folder`; NULL if there is none. */
const Module *project_module(const Project *project, const char *folder, size_t *next);

/* The document's text as its project has read it. */
const Source *document_source(const Document *document);

/* Whether the document has $<...>. A template follows the file that renders it. */
bool document_is_prov(const Document *document);

/* Validates the project, unless that has been done since it was loaded. */
Analysis *project_analysis(Project *project);

static inline Preview *project_preview(Project *project)
{
    return analysis_preview(project_analysis(project));
}

/* The first call from number `*next` on that renders the file at `path`; NULL if there is none. */
const TemplateCall *project_rendering(Project *project, const char *path, size_t *next);

#endif
