#include "base/json.h"
#include "cli/command.h"
#include "state/store/pg_connection.h"
#include "state/tfstate/tfstate.h"
#include "views/terminal.h"

#define PCRE2_CODE_UNIT_WIDTH 8

#include <libssh2.h>
#include <mpfr.h>
#include <openssl/crypto.h>
#include <pcre2.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <utf8proc.h>
#include <yajl/yajl_version.h>
#include <yaml.h>
#include <zlib.h>

static const char *dotted(Arena *arena, unsigned major, unsigned minor, unsigned patch)
{
    return str_printf(arena, "%u.%u.%u", major, minor, patch).ptr;
}

static const char *pcre2_version(Arena *arena)
{
    char *text = arena_alloc(arena, (size_t)pcre2_config(PCRE2_CONFIG_VERSION, NULL), 1);
    pcre2_config(PCRE2_CONFIG_VERSION, text);
    text[strcspn(text, " ")] = '\0'; /* a date follows */
    return text;
}

static int run_version(Invocation *call)
{
    Arena *arena = call->arena;
    unsigned yajl = (unsigned)yajl_version();
    int pq = pg_library_version();
    /* Those from libedit on cannot be asked, so theirs are the versions that were built with. */
    const char *const libraries[][2] = {
        {"libssh2", libssh2_version(0)},
        {"OpenSSL", OpenSSL_version(OPENSSL_VERSION_STRING)},
        {"SQLite", sqlite3_libversion()},
        {"libpq", pq ? str_printf(arena, "%d.%d", pq / 10000, pq % 10000).ptr : "not installed"},
        {"GLib", dotted(arena, glib_major_version, glib_minor_version, glib_micro_version)},
        {"yajl", dotted(arena, yajl / 10000, yajl / 100 % 100, yajl % 100)},
        {"libyaml", yaml_get_version_string()},
        {"PCRE2", pcre2_version(arena)},
        {"utf8proc", utf8proc_version()},
        {"MPFR", mpfr_get_version()},
        {"GMP", gmp_version},
        {"zlib", zlibVersion()},
        {"libedit", LIBEDIT_VERSION},
        {"libcrypt", LIBCRYPT_VERSION},
#ifdef LIBARGON2_VERSION
        {"libargon2", LIBARGON2_VERSION},
#endif
    };

    g_autoptr(GString) text = g_string_new(NULL);
    if (flag_on(call, "json", false)) {
        JsonWriter json = {.out = text, .pretty = true};
        json_open(&json, '{');
        json_field(&json, "version", STR(PACKAGE_VERSION));
        json_field(&json, "terraform_version", STR(TERRAFORM_VERSION));
        json_field_open(&json, "libraries", '{');
        for (size_t i = 0; i < G_N_ELEMENTS(libraries); i++)
            json_field(&json, libraries[i][0], str_of(libraries[i][1]));
        json_close(&json, '}');
        json_close(&json, '}');
        g_string_append_c(text, '\n');
    } else {
        g_string_append(text, PACKAGE_STRING "\n");
        for (size_t i = 0; i < G_N_ELEMENTS(libraries); i++)
            g_string_append_printf(text, "  %-10s %s\n", libraries[i][0], libraries[i][1]);
    }
    terminal_write(stdout, text);
    return EXIT_SUCCESS;
}

static const Option options[] = {
    {"json", NULL, "Print JSON."},
    {0},
};

const Command command_version = {
    .name = "version",
    .summary = "Print the versions of hclrun and of its libraries.",
    .example = "hclrun version -json",
    .options = {options},
    .run = run_version,
};
