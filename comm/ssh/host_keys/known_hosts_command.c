#include "comm/ssh/host_keys/known_hosts_command.h"

#include "comm/local/process.h"
#include "comm/ssh/config/tokens.h"
#include "comm/ssh/host_keys/known_hosts.h"
#include "keys/public_key.h"

enum {
    COMMAND_TIMEOUT_MS = 30000
};

static SshTokens tokens_for(Arena *arena, const Hop *hop, Str blob)
{
    SshTokens tokens = {
        .home = g_get_home_dir(),
        .user = hop->user,
        .alias = hop->alias,
        .host_name = hop->host,
        .host_key_alias = hop->host_key_alias,
        .port = hop->port,
        .listed_name = known_hosts_name(arena, hop).ptr,
        .reason = "ORDER",
        .key_type = "NONE",
        .fingerprint = "NONE",
        .key_base64 = "NONE",
    };
    PublicKey key;

    if (public_key_from_blob(arena, blob, &key, &(KeyError){0})) {
        tokens.reason = "HOSTNAME";
        tokens.key_type = key.type.ptr;
        tokens.fingerprint = public_key_fingerprint(arena, &key).ptr;
        tokens.key_base64 = public_key_text(arena, &key).ptr + key.type.len + 1;
    }
    return tokens;
}

static bool fail_to_ask(CommError *error, const SshTokens *tokens, const char *problem)
{
    return comm_fail(error, COMM_HOST_KEY, "the KnownHostsCommand for %s has failed: %s",
                     tokens->listed_name, problem);
}

/* No shell is involved: the command is split into words first, and then tokens are expanded. */
static bool run_command(Arena *arena, Hop *hop, const SshTokens *tokens, int cancel_fd,
                        CommError *error)
{
    int count = 0;
    g_auto(GStrv) words = NULL;
    if (!g_shell_parse_argv(hop->known_hosts_command, &count, &words, NULL))
        return fail_to_ask(error, tokens, "its quotes do not match");
    if (strstr(hop->known_hosts_command, "%r") && !ssh_user_is_plain(hop->user))
        return fail_to_ask(error, tokens,
                           "the name for %r has a character that it could take for syntax");
    for (const char *c = hop->known_hosts_command; (c = strchr(c, '%')); c += 2) {
        if (!ssh_token_text(arena, tokens, c[1]))
            return fail_to_ask(error, tokens,
                               str_printf(arena, "hclrun does not know its token %.2s", c).ptr);
    }

    const char **argv = ARENA_ARRAY(arena, const char *, (size_t)count + 1);
    for (int i = 0; i < count; i++)
        argv[i] = i ? ssh_tokens_expand(arena, tokens, words[i]) : words[i];
    argv[count] = NULL;

    Process process = {.argv = argv, .timeout_ms = COMMAND_TIMEOUT_MS, .cancel_fd = &cancel_fd};
    ProcessResult result;
    CommError failure = {0};
    if (!process_capture(arena, &process, &result, &failure)) {
        if (failure.kind == COMM_CANCELLED)
            comm_fail(error, COMM_CANCELLED, "%s", failure.text);
        else
            fail_to_ask(error, tokens, failure.text);
        comm_error_clear(&failure);
        return false;
    }
    if (result.exit_code != 0) {
        Str problem = str_printf(arena, "%s exited with status %d\n%s", argv[0], result.exit_code,
                                 result.err.ptr);
        return fail_to_ask(error, tokens, str_copy(arena, str_trim(problem)).ptr);
    }
    hop->printed_keys = result.out;
    return true;
}

bool known_hosts_command_run(Arena *arena, Hop *hop, Str blob, int cancel_fd, CommError *error)
{
    if (!hop->known_hosts_command || hop->host_key_check == HOST_KEY_OFF)
        return true;

    SshTokens tokens = tokens_for(arena, hop, blob);
    if (!run_command(arena, hop, &tokens, cancel_fd, error))
        return false;

    /* A host that is not listed with its port may be listed by its bare name. */
    if (hop->printed_keys.len || tokens.listed_name[0] != '[')
        return true;
    tokens.listed_name = hop->host;
    return run_command(arena, hop, &tokens, cancel_fd, error);
}
