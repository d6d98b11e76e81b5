/* Every key here is made by ssh-keygen, openssl or puttygen, which also say what is right. */
#include "tests/unit/scratch.h"

#include "keys/armor.h"
#include "keys/certificate.h"
#include "keys/private_key.h"
#include "keys/wire.h"

#include <time.h>

#define PASSPHRASE "plum 4 \xc3\xa9"

static const char *const make_keys =
    "printf %s '" PASSPHRASE "' > phrase\n"
    "ssh-keygen -q -N '' -C 'me: at work' -t rsa -b 2048 -m PEM -f rsa\n"
    "for n in 256 384 521; do ssh-keygen -q -N '' -t ecdsa -b $n -m PEM -f p$n; done\n"
    "ssh-keygen -q -N '' -t ed25519 -f ed\n";

/* Each prints the key $k in another form. Those that read "phrase" are encrypted. */
#define OPENSSH(options) "cp $k copy; ssh-keygen -q -p " options " -f copy >log; cat copy"
#define SEALED(cipher) OPENSSH("-a 1 -N \"$(cat phrase)\" -Z " cipher)
#define PUTTY(options) "puttygen $k -o copy " options "; cat copy"
#define SEALED_PUTTY(params) PUTTY("-P --new-passphrase phrase --ppk-param " params)
#define PKCS8(options) "openssl pkcs8 -topk8 -in $k -passout file:phrase " options

static Str make(Arena *arena, const char *name, const char *recipe)
{
    return scratch_run(arena, str_printf(arena, "k=%s; %s", name, recipe).ptr);
}

static void assert_is_key(Arena *arena, const PublicKey *key, const char *name)
{
    assert_str(public_key_text(arena, key), make(arena, name, "cut -d' ' -f1,2 $k.pub").ptr);
}

static void assert_refused(Arena *arena, Str text, Str passphrase, KeyFault fault, const char *why)
{
    PrivateKey key;
    KeyError error;
    assert_false(private_key_read(arena, text, passphrase, &key, &error));
    assert_mentions(error.message, why);
    assert_int_equal(error.fault, fault);
}

static PrivateKey assert_reads(Arena *arena, const char *name, const char *recipe)
{
    Str text = make(arena, name, recipe);
    PrivateKey key;
    KeyError error;
    if (strstr(recipe, "phrase")) {
        assert_refused(arena, text, STR(""), KEY_NEEDS_PASSPHRASE, "passphrase");
        assert_refused(arena, text, STR("pear"), KEY_WRONG_PASSPHRASE, "passphrase");
    }
    if (!private_key_read(arena, text, STR(PASSPHRASE), &key, &error))
        fail_msg("%s, %s: %s", name, recipe, error.message);
    assert_is_key(arena, &key.public_key, name);
    return key;
}

static void every_kind_reads_in_every_format(void **state)
{
    const char *names[] = {"rsa", "p256", "p384", "p521", "ed"};
    const char *recipes[] = {"cat $k", OPENSSH("-N ''"), PUTTY("--ppk-param version=2"),
                             PUTTY("--ppk-param version=3")};
    for (size_t n = 0; n < G_N_ELEMENTS(names); n++)
        for (size_t r = 0; r < G_N_ELEMENTS(recipes); r++)
            assert_reads(*state, names[n], recipes[r]);
    assert_reads(*state, "rsa", "openssl pkcs8 -topk8 -nocrypt -in $k");
    assert_reads(*state, "p256", "openssl ec -in $k -conv_form compressed");
    assert_reads(*state, "p256", "openssl ecparam -name prime256v1; cat $k");
}

static void encrypted_keys_tell_missing_from_wrong_passphrases(void **state)
{
    const char *recipes[] = {
        SEALED("aes128-ctr"),
        SEALED("aes192-ctr"),
        OPENSSH("-a 3 -N \"$(cat phrase)\""),
        SEALED("aes128-cbc"),
        SEALED("aes192-cbc"),
        SEALED("aes256-cbc"),
        SEALED("3des-cbc"),
        SEALED("aes128-gcm@openssh.com"),
        SEALED("aes256-gcm@openssh.com"),
        SEALED("chacha20-poly1305@openssh.com"),
        SEALED_PUTTY("version=2"),
        SEALED_PUTTY("kdf=argon2id,memory=64,passes=2"),
        SEALED_PUTTY("kdf=argon2i,memory=64,passes=2,parallelism=2"),
        SEALED_PUTTY("kdf=argon2d,memory=64,passes=1"),
        PKCS8("-v2 aes-256-cbc"),
        PKCS8("-v1 PBE-SHA1-3DES"),
        PKCS8("-scrypt -scrypt_N 64"),
        "openssl ec -in $k -aes128 -passout file:phrase",
        "openssl ec -in $k -des3 -passout file:phrase | sed 's/^/  /; s/$/\r/'",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(recipes); i++)
        assert_reads(*state, "p256", recipes[i]);
}

static void keys_read_as_people_paste_them(void **state)
{
    const char *damage[] = {
        "sed 's/^/\t  /'",          "sed 's/$/\r/'",   "sed 's/$/  /'",   "tr '\\n' '\\r'", "sed G",
        "sed '1s/^/\xef\xbb\xbf/'", "sed '1i My key'", "sed '$a Thanks'",
    };
    const char *forms[] = {"cat $k", "puttygen $k -o copy; cat copy"};
    for (size_t d = 0; d < G_N_ELEMENTS(damage); d++)
        for (size_t f = 0; f < G_N_ELEMENTS(forms); f++)
            assert_reads(*state, "ed", str_printf(*state, "%s | %s", forms[f], damage[d]).ptr);
    assert_reads(*state, "rsa", "tr '\\n' ' ' < $k");
    assert_reads(*state, "rsa", "awk '{ printf \"%s\\\\n\", $0 }' $k");
}

static void mistakes_are_named(void **state)
{
    const struct {
        const char *recipe;
        KeyFault fault;
        const char *why;
    } cases[] = {
        {"echo '~/.ssh/id_rsa'", KEY_IS_PATH, "path"},
        {"printf %s 'C:\\my keys\\deploy.pem'", KEY_IS_PATH, "path"},
        {"cat $k.pub", KEY_IS_PUBLIC, "public key"},
        {"ssh-keygen -e -f $k.pub", KEY_IS_PUBLIC, "public key"},
        {"openssl pkey -in $k -pubout", KEY_IS_PUBLIC, "public key"},
        {"openssl req -x509 -key $k -subj /CN=a", KEY_IS_PUBLIC, "X.509"},
        {"true", KEY_MALFORMED, "empty"},
        {"sed '$d' $k", KEY_MALFORMED, "END line"},
        {"sed 5d $k", KEY_MALFORMED, "damaged"},
        {"sed '5s/./*/' $k", KEY_MALFORMED, "base64"},
        {"sed '1d;$d' $k | tr -d '\\n'", KEY_MALFORMED, "not a private key"},
        {"base64 -w0 $k", KEY_MALFORMED, "base64decode"},
        {PUTTY("") " | sed s/^Comment:.*/Comment:x/", KEY_MALFORMED, "edited"},
        {PUTTY("") " | sed s/File-3/File-4/", KEY_UNSUPPORTED, "version"},
        {"openssl genpkey -algorithm x25519", KEY_UNSUPPORTED, "not an RSA"},
        {"head -c 262145 /dev/zero | tr '\\0' a", KEY_MALFORMED, "limit of 256 KiB"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_refused(*state, make(*state, "rsa", cases[i].recipe), STR(""), cases[i].fault,
                       cases[i].why);
    assert_refused(*state, STR("\xff\xfe-\0-\0"), STR(""), KEY_MALFORMED, "UTF-16");
}

/* The key's bytes, with `from` replaced by `to`, which is as long. */
static Str patch(Arena *arena, Str text, Str from, const char *to)
{
    PemBlock block;
    Str bytes = STR("");
    assert_true(pem_find(text, "PRIVATE KEY", &block) && armor_decode(arena, block.body, &bytes));
    size_t at = str_find(bytes, from);
    assert_true(at != STR_NOT_FOUND);
    memcpy((char *)bytes.ptr + at, to, from.len);
    return pem_encode(arena, str_copy(arena, block.label).ptr, bytes);
}

static void costly_keys_are_refused_unopened(void **state)
{
    Str keys[] = {
        patch(*state, make(*state, "ed", SEALED("aes256-ctr")), STR("\0\0\0\1\0\0\0\1"),
              "\0\0\x07\xd1\0\0\0\1"),
        patch(*state, make(*state, "p256", PKCS8("-scrypt -scrypt_N 256 -scrypt_r 128")),
              STR("\2\2\1\0\2\2\0\x80"), "\2\2\x40\0\2\2\x40\0"),
        make(*state, "ed", SEALED_PUTTY("passes=1") " | sed 's/Memory: .*/Memory: 1048577/'"),
        make(*state, "ed", SEALED_PUTTY("passes=1") " | sed 's/Passes: .*/Passes: 2049/'"),
        make(*state, "ed", SEALED_PUTTY("passes=1") " | sed 's/Parallelism: 1/Parallelism: 65/'"),
        /* Making one for real would take as long as opening it. */
        pem_encode(*state, "ENCRYPTED PRIVATE KEY",
                   STR("\x30\x1d\x30\x18\x06\x0a\x2a\x86\x48\x86\xf7\x0d\x01\x0c\x01\x03\x30\x0a"
                       "\x04\x02xx\x02\x04\x00\x98\x96\x81\x04\x01x")),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        assert_refused(*state, keys[i], STR(PASSPHRASE), KEY_UNSUPPORTED, "limit");
}

static void no_prefix_of_a_key_is_one(void **state)
{
    Str text = make(*state, "p256", OPENSSH("-N ''"));
    PemBlock block;
    Str bytes = STR("");
    assert_true(pem_find(text, "PRIVATE KEY", &block) && armor_decode(*state, block.body, &bytes));
    for (size_t end = 1; end < bytes.len; end++)
        assert_refused(*state, pem_encode(*state, "OPENSSH PRIVATE KEY", str_slice(bytes, 0, end)),
                       STR(""), KEY_MALFORMED, "damaged");
}

static void written_keys_satisfy_the_real_tools(void **state)
{
    const char *names[] = {"rsa", "p521", "ed"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        PrivateKey key = assert_reads(*state, names[i], PUTTY(""));
        const PublicKey *half = &key.public_key;
        g_file_set_contents("written", private_key_openssh(*state, &key).ptr, -1, NULL);
        assert_str(make(*state, names[i],
                        "chmod 600 written; ssh-keygen -q -Y sign -n t -f written < phrase > sig;"
                        "ssh-keygen -q -Y check-novalidate -n t -s sig < phrase;"
                        "ssh-keygen -yf written"),
                   public_key_text(*state, half).ptr);
        g_file_set_contents("written", private_key_pem(*state, &key).ptr, -1, NULL);
        assert_str(scratch_run(*state, "openssl pkey -in written -check -noout"), "Key is valid");
        assert_str(public_key_fingerprint(*state, half),
                   make(*state, names[i], "ssh-keygen -lf $k.pub | cut -d' ' -f2").ptr);
        assert_str(
            public_key_fingerprint_md5(*state, half),
            make(*state, names[i], "ssh-keygen -E md5 -lf $k.pub | grep -o '..\\(:..\\)\\{15\\} '")
                .ptr);
    }
}

static void rsa_decrypts_only_with_the_right_key(void **state)
{
    scratch_run(*state, "printf secret | openssl pkeyutl -encrypt -inkey rsa > sealed");
    Str sealed = scratch_read(*state, "sealed");
    PrivateKey key = assert_reads(*state, "rsa", OPENSSH("-N ''"));
    Str plain;
    assert_true(private_key_decrypt(*state, &key, sealed, &plain));
    assert_str(plain, "secret");
    assert_false(private_key_decrypt(*state, &key, str_from(sealed, 128), &plain));
    key = assert_reads(*state, "ed", "cat $k");
    assert_false(private_key_decrypt(*state, &key, sealed, &plain));
}

static void every_spelling_of_a_public_key_is_the_same(void **state)
{
    const char *recipes[] = {
        "cat $k.pub",
        "printf 'command=\"echo ssh-dss \\\\\" x\",no-pty '; cat $k.pub",
        "echo '# ssh-dss is gone'; cat $k.pub",
        "cut -d' ' -f2 $k.pub",
        "fold -w 70 $k.pub",
        "ssh-keygen -e -m PKCS8 -f $k.pub",
        "ssh-keygen -e -m PEM -f $k.pub",
        "ssh-keygen -e -f $k.pub | sed 's/^/  /; s/$/\r/'",
        "ssh-keygen -e -f $k.pub | sed '$s/----$/-/'",
        "ssh-keygen -e -f $k.pub | sed '$d'",
        "ssh-keygen -e -f $k.pub | sed 2d",
        "ssh-keygen -e -f $k.pub | sed '2s/$/\\\\\\nand more/'",
        "ssh-keygen -e -f $k.pub | sed -e \"2a $(cat $k.pub)\" -e '3,${/END/!d}'",
        "puttygen $k -O public",
    };
    PublicKey key;
    KeyError error;
    for (size_t i = 0; i < G_N_ELEMENTS(recipes); i++) {
        if (!public_key_read(*state, make(*state, "rsa", recipes[i]), &key, &error))
            fail_msg("%s: %s", recipes[i], error.message);
        assert_is_key(*state, &key, "rsa");
    }
    assert_true(public_key_read(*state, scratch_read(*state, "rsa.pub"), &key, &error));
    assert_str(key.comment, "me: at work");

    assert_false(public_key_read(*state, scratch_read(*state, "rsa"), &key, &error));
    assert_int_equal(error.fault, KEY_IS_PRIVATE);
    assert_false(public_key_read(*state, make(*state, "rsa", "cut -c-200 $k.pub"), &key, &error));
    assert_mentions(error.message, "cut short");
    assert_false(
        public_key_read(*state, make(*state, "ed", "sed s/ed25519/rsa/ $k.pub"), &key, &error));
    assert_mentions(error.message, "ssh-ed25519");
}

static Certificate certify(Arena *arena, const char *authority, const char *options)
{
    Str text = make(
        arena, authority,
        str_printf(arena, "ssh-keygen -q -s $k -I id %s p384.pub; cat p384-cert.pub", options).ptr);
    PublicKey key;
    KeyError error;
    Certificate certificate = {0};
    assert_true(public_key_read(arena, text, &key, &error) &&
                certificate_read(arena, &key, &certificate, &error));
    assert_is_key(arena, &certificate.key, "p384");
    assert_is_key(arena, &certificate.authority, authority);
    return certificate;
}

static void host_certificates_are_verified(void **state)
{
    const char *authorities[] = {"rsa", "p256", "p384", "p521", "ed"};
    for (size_t i = 0; i < G_N_ELEMENTS(authorities); i++) {
        Certificate good = certify(*state, authorities[i], "-h -n db,*.example.net -V -1h:+1h");
        assert_null(certificate_check_host(*state, &good, "Web.example.net", time(NULL)));
        good.signed_part.len--;
        assert_mentions(certificate_check_host(*state, &good, "db", time(NULL)), "signature");
    }

    const char *refused[][2] = {
        {"-n db", "for a user"},           {"-h -n db2,web", "other host"},
        {"-h -V -2h:-1h", "expired"},      {"-h -V +1h:+2h", "not valid yet"},
        {"-h -O critical:x=y", "options"}, {"-h -t ssh-rsa", "SHA-1"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(refused); i++) {
        Certificate bad = certify(*state, "rsa", refused[i][0]);
        assert_mentions(certificate_check_host(*state, &bad, "db", time(NULL)), refused[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(every_kind_reads_in_every_format),
        ARENA_TEST(encrypted_keys_tell_missing_from_wrong_passphrases),
        ARENA_TEST(keys_read_as_people_paste_them),
        ARENA_TEST(mistakes_are_named),
        ARENA_TEST(costly_keys_are_refused_unopened),
        ARENA_TEST(no_prefix_of_a_key_is_one),
        ARENA_TEST(written_keys_satisfy_the_real_tools),
        ARENA_TEST(rsa_decrypts_only_with_the_right_key),
        ARENA_TEST(every_spelling_of_a_public_key_is_the_same),
        ARENA_TEST(host_certificates_are_verified),
    };
    scratch_enter(make_keys);
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    scratch_leave();
    return failed;
}
