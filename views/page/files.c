#include "views/page/files.h"

#include <string.h>

const EmbeddedFile page_files[] = {
#include "views/page/files.inc"
    {0},
};

const char *embedded_text(const EmbeddedFile *table, const char *name)
{
    while (table->name && strcmp(table->name, name) != 0)
        table++;
    return table->text;
}
