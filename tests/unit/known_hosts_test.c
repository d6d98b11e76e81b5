#include "tests/unit/scratch.h"

#include "comm/ssh/config/ssh_config.h"
#include "comm/ssh/host_keys/known_hosts.h"
#include "keys/public_key.h"

#include <pthread.h>

static const char *const make_keys = "for k in real old ca; do\n"
                                     "  ssh-keygen -q -N '' -C '' -t ed25519 -f $k\n"
                                     "done\n"
                                     "ssh-keygen -q -N '' -C '' -t ecdsa -f curve\n"
                                     "ssh-keygen -q -s ca -I id -h -n web.example.net real.pub\n"
                                     "ssh-keygen -q -s ca -I id -h old.pub curve.pub\n";

static Str blob_of(Arena *arena, const char *path)
{
    PublicKey key = {0};
    assert_true(public_key_read(arena, scratch_read(arena, path), &key, &(KeyError){0}));
    return key.blob;
}

static Hop hop_to(const char *host, uint16_t port, HostKeyCheck check)
{
    static const char *const ssh_files[] = {"user", NULL};

    return (Hop){.host = host,
                 .port = port,
                 .host_key_check = check,
                 .known_hosts = "project",
                 .ssh_known_hosts = ssh_files};
}

/* In both, $real, $old, $ca and $curve stand for those keys. */
static void write_files(Arena *arena, const char *project, const char *user)
{
    scratch_run(arena,
                str_printf(arena,
                           "for k in real old ca curve; do eval \"$k='$(cat $k.pub)'\"; done\n"
                           "printf \"%s\" > project; printf \"%s\" > user",
                           project, user)
                    .ptr);
}

/* Why the key "real" is refused, or NULL. */
static const char *refusal(Arena *arena, const Hop *hop, const char *certificate)
{
    KnownHosts *hosts = known_hosts_new();
    CommError error = {0};
    Str offered = certificate ? blob_of(arena, certificate) : STR("");
    bool trusted = known_hosts_check(hosts, hop, blob_of(arena, "real.pub"), offered, &error);
    assert_int_equal(error.kind, trusted ? COMM_OK : COMM_HOST_KEY);
    const char *text = trusted ? NULL : str_copy(arena, str_of(error.text)).ptr;
    comm_error_clear(&error);
    known_hosts_free(hosts);
    return text;
}

static void files_decide_in_order(void **state)
{
    const struct {
        const char *project, *user, *certificate, *refusal;
    } cases[] = {
        {"web.example.net $real", ""},
        {"", "db,WEB.Example.net $real a comment\r\n"},
        {"", "\xef\xbb\xbf*.exampl?.* $real"},
        {"junk\n@new x $old\n* ssh-ed25519 AAAA\n  web.example.net\t$real", ""},
        {"web.example.net $old\nweb.example.net $real", ""},
        {"web.example.net $real", "web.example.net $old"},
        {"web.example.net $old", "web.example.net $real", NULL, "Line 1 of project"},
        {"", "\nweb.example.net $curve", NULL, "ssh-keygen -R 'web.example.net' -f 'user'"},
        {"# web.example.net $real", "", NULL, "not known"},
        {"*,!web.* $real", "", NULL, "not known"},
        {"[web.example.net]:2222,web.example $real", "", NULL, "not known"},
        {"web.example.net $real", "@revoked * $real", NULL, "revoked"},
        {"web.example.net $real", "@revoked * $old"},
        {"", "@cert-authority *.net $ca", "real-cert.pub"},
        {"@cert-authority *.net $ca", "web.example.net $old", "real-cert.pub"},
        {"", "@cert-authority *.net $ca", NULL, "not known"},
        {"", "@cert-authority *.org $ca", "real-cert.pub", "not known"},
        {"", "@cert-authority *.net $old", "real-cert.pub", "not known"},
        {"", "@cert-authority *.net $real", NULL, "not known"},
        {"", "*.net $ca", "real-cert.pub", "has changed"},
        {"", "@cert-authority *.net $ca", "old-cert.pub", "another key"},
        {"@cert-authority * $ca", "@revoked * $ca", "real-cert.pub", "authority of"},
    };
    Hop hop = hop_to("Web.example.net", 22, HOST_KEY_STRICT);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        write_files(*state, cases[i].project, cases[i].user);
        const char *text = refusal(*state, &hop, cases[i].certificate);
        if (cases[i].refusal)
            assert_mentions(text, cases[i].refusal);
        else if (text)
            fail_msg("case %zu: %s", i, text);
    }
}

static void hashed_names_match_with_their_port(void **state)
{
    write_files(*state, "", "[::1]:2222 $real\n");
    scratch_run(*state, "ssh-keygen -q -H -f user; grep '^|1|' user");
    Hop hop = hop_to("::1", 2222, HOST_KEY_STRICT);
    assert_null(refusal(*state, &hop, NULL));
    hop.port = 22;
    assert_mentions(refusal(*state, &hop, NULL), "not known");
}

static void host_key_is_a_key_or_an_authority(void **state)
{
    write_files(*state, "* $old", "");
    Hop hop = hop_to("web.example.net", 22, HOST_KEY_ACCEPT_NEW);
    hop.host_key = scratch_read(*state, "real.pub").ptr;
    assert_null(refusal(*state, &hop, NULL));
    hop.host_key = scratch_read(*state, "ca.pub").ptr;
    assert_null(refusal(*state, &hop, "real-cert.pub"));
    assert_mentions(refusal(*state, &hop, NULL), "does not match host_key");
    hop.host = "db.example.net";
    assert_mentions(refusal(*state, &hop, "real-cert.pub"), "other host names");
}

static void known_types_are_asked_for_first(void **state)
{
    write_files(*state, "web $curve\n@cert-authority db $ca", "web $real");
    KnownHosts *hosts = known_hosts_new();
    Hop web = hop_to("web", 22, HOST_KEY_STRICT);
    Hop db = hop_to("db", 22, HOST_KEY_STRICT);
    const char *curve_first = "ecdsa-sha2-nistp256,ssh-ed25519,ecdsa-sha2-nistp384,"
                              "ecdsa-sha2-nistp521,rsa-sha2-512,rsa-sha2-256";
    assert_string_equal(known_hosts_algorithms(hosts, *state, &web, STR("")), curve_first);
    assert_string_equal(
        known_hosts_algorithms(hosts, *state, &db, blob_of(*state, "curve-cert.pub")), curve_first);
    assert_true(known_hosts_wants_certificate(hosts, &db));
    assert_false(known_hosts_wants_certificate(hosts, &web));
    known_hosts_free(hosts);
}

typedef struct {
    KnownHosts *hosts;
    Str key;
    int refused;
} Visitor;

static void *visit_fifty_hosts(void *data)
{
    Visitor *visitor = data;
    for (uint16_t port = 1001; port <= 1050; port++) {
        Hop hop = hop_to("web", port, HOST_KEY_ACCEPT_NEW);
        CommError error = {0};
        visitor->refused += !known_hosts_check(visitor->hosts, &hop, visitor->key, STR(""), &error);
        comm_error_clear(&error);
    }
    return NULL;
}

static void threads_record_each_new_key_once(void **state)
{
    write_files(*state, "unfinished $old", "");
    KnownHosts *hosts = known_hosts_new();
    Visitor visitors[4];
    pthread_t threads[4];
    for (int i = 0; i < 4; i++) {
        visitors[i] = (Visitor){hosts, blob_of(*state, "real.pub")};
        assert_int_equal(pthread_create(&threads[i], NULL, visit_fifty_hosts, &visitors[i]), 0);
    }
    for (int i = 0; i < 4; i++) {
        pthread_join(threads[i], NULL);
        assert_int_equal(visitors[i].refused, 0);
    }
    Visitor impostor = {hosts, blob_of(*state, "old.pub")};
    visit_fifty_hosts(&impostor);
    assert_int_equal(impostor.refused, 50);
    known_hosts_free(hosts);
    assert_str(scratch_run(*state, "ssh-keygen -lf project | wc -l; wc -c < user"), "51\n0");
}

static void a_key_that_cannot_be_recorded_is_not_trusted(void **state)
{
    write_files(*state, "", "");
    Hop hop = hop_to("*", 22, HOST_KEY_ACCEPT_NEW);
    assert_mentions(refusal(*state, &hop, NULL), "cannot hold the host name");
    hop.host = "web";
    hop.known_hosts = "missing/project";
    assert_mentions(refusal(*state, &hop, NULL), "cannot record");
}

static const SshHostConfig *look_up(SshConfig *config, const char *host)
{
    const char *problem = NULL;
    const SshHostConfig *found = ssh_config_lookup(config, host, NULL, 0, &problem);
    if (!found)
        fail_msg("%s", problem);
    return found;
}

static void ssh_config_gives_only_what_the_file_sets(void **state)
{
    scratch_run(*state, "mkdir -p .ssh; cat > .ssh/config <<END\n"
                        "Host app\n HostName %h.example.net\n User deploy\n Port 2200\n"
                        " IdentityFile \"~/my keys/%r@%h\"\n IdentityFile %d/second\n"
                        " ProxyJump a@edge:22,ssh://inner\n"
                        "Host mine\n User $(id -un)\n"
                        "Match exec \"touch asked-%n\"\n"
                        "END");
    const char *home = g_getenv("HOME");
    SshConfig *config = ssh_config_new(home, NULL);
    const SshHostConfig *app = look_up(config, "app");
    assert_string_equal(app->host_name, "app.example.net");
    assert_string_equal(app->user, "deploy");
    assert_int_equal(app->port, 2200);
    assert_int_equal(app->identity_file_count, 2);
    assert_str(str_printf(*state, "%s/my keys/deploy@app.example.net", home),
               app->identity_files[0]);
    assert_str(str_printf(*state, "%s/second", home), app->identity_files[1]);
    assert_int_equal(app->jump_count, 2);
    assert_string_equal(app->jumps[1], "inner");

    assert_null(look_up(config, "other")->user);
    assert_int_equal(look_up(config, "other")->identity_file_count, 0);
    assert_str(scratch_run(*state, "id -un"), look_up(config, "mine")->user);

    assert_string_equal(look_up(config, "-V")->host_name, "-V");
    assert_string_equal(look_up(config, "a;touch b")->host_name, "a;touch b");
    assert_str(scratch_run(*state, "echo asked-*"), "asked-app asked-mine asked-other");
    ssh_config_free(config);
}

static void a_broken_ssh_config_is_reported_and_a_missing_one_is_not(void **state)
{
    scratch_run(*state, "mkdir -p .ssh; echo 'Prot 22' > .ssh/config");
    SshConfig *config = ssh_config_new(g_getenv("HOME"), NULL);
    const char *problem = NULL;
    assert_null(ssh_config_lookup(config, "app", NULL, 0, &problem));
    assert_mentions(problem, "line 1");
    ssh_config_free(config);

    config = ssh_config_new("nowhere", NULL);
    assert_string_equal(look_up(config, "App")->host_name, "App"); /* ssh would lower its case */
    ssh_config_free(config);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(files_decide_in_order),
        ARENA_TEST(hashed_names_match_with_their_port),
        ARENA_TEST(host_key_is_a_key_or_an_authority),
        ARENA_TEST(known_types_are_asked_for_first),
        ARENA_TEST(threads_record_each_new_key_once),
        ARENA_TEST(a_key_that_cannot_be_recorded_is_not_trusted),
        ARENA_TEST(ssh_config_gives_only_what_the_file_sets),
        ARENA_TEST(a_broken_ssh_config_is_reported_and_a_missing_one_is_not),
    };
    scratch_enter(make_keys);
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    scratch_leave();
    return failed;
}
