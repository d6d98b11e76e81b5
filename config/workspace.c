#include "config/workspace.h"

#include "config/files.h"

#include <stdlib.h>

/* With the longest suffix of a state's side files, it is still a file's name. */
enum {
    MAX_WORKSPACE_NAME = 200
};

const char *workspace_file(Arena *arena)
{
    return files_in_data_folder(arena, "environment");
}

const char *workspace_override(void)
{
    const char *name = getenv("TF_WORKSPACE");
    return name && *name ? name : NULL;
}

const char *workspace_selected(Arena *arena, const LoadOptions *options)
{
    Str text = STR("");
    if (workspace_override())
        text = str_of(workspace_override());
    else if (file_read(arena, files_on_disk(arena, options, workspace_file(arena)), &text))
        text = str_trim(text);
    if (text.len == 0)
        return DEFAULT_WORKSPACE;
    g_autofree char *name = g_utf8_make_valid(text.ptr, (gssize)text.len);
    return str_copy(arena, str_of(name)).ptr;
}

bool workspace_check_name(const char *name, Diags *diags)
{
    /* As in Terraform, those that need no escape in a URL's path. */
    size_t length = strspn(name, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "-_.~$&+:=@");
    if (length > 0 && length <= MAX_WORKSPACE_NAME && name[length] == '\0')
        return true;
    diag_detail(diag_error(diags, NO_SPAN, "Invalid workspace name \"%s\"", name),
                "A name has 1 to %d characters: ASCII letters, digits and -_.~$&+:=@",
                MAX_WORKSPACE_NAME);
    return false;
}
