/* The documents that are open, and the configurations that they belong to. */
#ifndef HCLRUN_EDITOR_LSP_SESSION_H
#define HCLRUN_EDITOR_LSP_SESSION_H

#include "config/validate.h"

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
    Preview *preview; /* see project_preview */
} Project;

struct Document {
    char *uri;
    char *path; /* made up if `is_loose` */
    char *folder;
    bool is_loose; /* no file of a configuration, such as a buffer that was never saved */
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

/* Visits `project`, and every other configuration in the workspace that reads `folder`. */
typedef void ProjectVisitor(void *context, const Project *project);
void session_each_reader(Session *session, const Project *project, const char *folder,
                         ProjectVisitor *visit, void *context);

/* The URI that the client knows a file of `project` by. */
const char *session_uri(const Session *session, Arena *arena, const Project *project,
                        const Source *file);

/* The first module from number `*next` on that is read from `folder`; NULL if there is none. */
const Module *project_module(const Project *project, const char *folder, size_t *next);

/* The document's text as its project has read it. */
const Source *document_source(const Document *document);

Preview *project_preview(Project *project);

#endif
