/* The HTML, CSS and JavaScript of this folder, which the build puts into the program. */
#ifndef HCLRUN_VIEWS_PAGE_FILES_H
#define HCLRUN_VIEWS_PAGE_FILES_H

/* An entry as scripts/embed writes it. A table ends with a zeroed one. */
typedef struct {
    const char *name; /* without its folder */
    const char *text;
} EmbeddedFile;

extern const EmbeddedFile page_files[];

/* NULL if there is none. */
const char *embedded_text(const EmbeddedFile *table, const char *name);

#endif
