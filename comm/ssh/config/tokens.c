#include "comm/ssh/config/tokens.h"

#include <unistd.h>

enum {
    SSH_PORT = 22,
    PASSWD_ENTRY_SIZE = 16384,
};

struct passwd ssh_local_user(Arena *arena)
{
    struct passwd entry;
    struct passwd *found = NULL;
    getpwuid_r(getuid(), &entry, arena_alloc(arena, PASSWD_ENTRY_SIZE, 1), PASSWD_ENTRY_SIZE,
               &found);
    return found ? entry : (struct passwd){.pw_name = (char *)"", .pw_dir = (char *)""};
}

static bool is_plain(const char *name, const char *punctuation)
{
    for (const char *c = name; *c; c++)
        if (!g_ascii_isalnum(*c) && (unsigned char)*c < 0x80 && !strchr(punctuation, *c))
            return false;
    return name[0] != '-' && name[0] != '\0';
}

bool ssh_host_is_plain(const char *name)
{
    return is_plain(name, "-_.:%+/");
}

bool ssh_user_is_plain(const char *name)
{
    return is_plain(name, "-_.@+");
}

const char *ssh_token_text(Arena *arena, const SshTokens *tokens, char letter)
{
    switch (letter) {
    case '%':
        return "%";
    case 'd':
        return tokens->home;
    case 'f':
        return tokens->fingerprint;
    case 'h':
        return tokens->host_name;
    case 'H':
        return tokens->listed_name;
    case 'i':
        return str_printf(arena, "%u", (unsigned)getuid()).ptr;
    case 'I':
        return tokens->reason;
    case 'k':
        return tokens->host_key_alias ? tokens->host_key_alias : tokens->alias;
    case 'K':
        return tokens->key_base64;
    case 'l':
        return g_get_host_name();
    case 'L':
        return str_printf(arena, "%.*s", (int)strcspn(g_get_host_name(), "."), g_get_host_name())
            .ptr;
    case 'n':
        return tokens->alias;
    case 'p':
        return str_printf(arena, "%d", tokens->port ? tokens->port : SSH_PORT).ptr;
    case 'r':
        return tokens->user;
    case 't':
        return tokens->key_type;
    case 'u':
        return ssh_local_user(arena).pw_name;
    default:
        return NULL;
    }
}

const char *ssh_tokens_expand(Arena *arena, const SshTokens *tokens, const char *text)
{
    GString *out = g_string_new(NULL);
    if (g_str_has_prefix(text, "~/")) {
        g_string_append(out, tokens->home);
        text++;
    }
    while (*text) {
        const char *close = g_str_has_prefix(text, "${") ? strchr(text, '}') : NULL;
        const char *meaning = NULL;
        if (close)
            meaning = g_getenv(str_copy(arena, (Str){text + 2, (size_t)(close - text - 2)}).ptr);
        else if (*text == '%')
            meaning = ssh_token_text(arena, tokens, text[1]);

        if (meaning) {
            g_string_append(out, meaning);
            text = close ? close + 1 : text + 2;
        } else {
            g_string_append_c(out, *text++);
        }
    }
    return str_take(arena, out).ptr;
}
