/* Hashes, UUIDs and keys. OpenSSL starts itself on first use. */
#include "base/base64.h"
#include "base/random.h"
#include "base/unicode.h"
#include "funcs/builtin.h"
#include "funcs/path.h"
#include "funcs/scan.h"
#include "keys/private_key.h"

#include <crypt.h>
#include <errno.h>
#include <fcntl.h>
#include <openssl/evp.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    UUID_SIZE = 16,
    BCRYPT_MIN_COST = 4,
    BCRYPT_DEFAULT_COST = 10,
    BCRYPT_MAX_COST = 18,   /* each doubles the time, and the algorithm's 31 would take days */
    BCRYPT_MAX_LENGTH = 72, /* the algorithm ignores the rest */
};

/* A piece at a time, so a file of any size will do. Returns 0 or an errno value. */
static int digest_descriptor(Call *call, EVP_MD_CTX *context, int fd)
{
    struct stat info;
    if (fstat(fd, &info) != 0)
        return errno;
    if (S_ISCHR(info.st_mode) || S_ISBLK(info.st_mode))
        return ENODEV;
    call->is_hashing = true;
    char buffer[1 << 16];
    for (ssize_t got; (got = read(fd, buffer, sizeof buffer));) {
        if (got < 0 && errno != EINTR)
            return errno;
        EVP_DigestUpdate(context, buffer, (size_t)MAX(got, 0));
    }
    return 0;
}

static bool digest_file(Call *call, EVP_MD_CTX *context)
{
    const char *path = arg_path(call, 0);
    if (!path)
        return false;
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    int error = fd < 0 ? errno : digest_descriptor(call, context, fd);
    if (fd >= 0)
        close(fd);
    if (error)
        arg_fail_file(call, 0, error);
    return !error;
}

/* Of `text`, or if that is NULL of the file that the first argument names. */
static bool digest(Call *call, const char *algorithm, const Str *text, Str *hash)
{
    unsigned char *bytes = arena_alloc(call->arena, EVP_MAX_MD_SIZE, 1);
    unsigned size = 0;
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    bool ok = context && EVP_DigestInit(context, EVP_get_digestbyname(algorithm));
    if (!ok)
        call_fail(call, "this system's OpenSSL does not offer %s", algorithm);
    else if (text)
        EVP_DigestUpdate(context, text->ptr, text->len);
    else
        ok = digest_file(call, context);
    if (ok && !(ok = EVP_DigestFinal(context, bytes, &size)))
        call_fail(call, "OpenSSL could not finish the hash");
    EVP_MD_CTX_free(context);
    *hash = (Str){(const char *)bytes, size};
    return ok;
}

/* The function's name says it all: [file][base64]ALGORITHM. */
static const Value *fn_hash(Call *call)
{
    Str name = str_of(call->function->name);
    bool of_file = scan_text(&name, "file");
    bool as_base64 = scan_text(&name, "base64");
    Str text = arg_string(call, 0);
    if (of_file && (call->host->overlay_count || arg_is_pipe(call, 0))) {
        if (!arg_file(call, 0, &text))
            return NULL;
        of_file = false;
    }
    Str hash;
    if (!digest(call, name.ptr, of_file ? NULL : &text, &hash))
        return NULL;
    return as_base64 ? call_base64(call, hash)
                     : value_string(call->arena, hex_encode(call->arena, hash));
}

static const Value *fn_bcrypt(Call *call)
{
    Str password = arg_string(call, 0);
    int64_t cost = BCRYPT_DEFAULT_COST;
    if (call->count > 2)
        return arg_fail(call, 2, "there may be only one cost");
    if (call->count == 2 && !arg_int(call, 1, INT64_MIN, BCRYPT_MAX_COST, &cost))
        return NULL;
    if (password.len > BCRYPT_MAX_LENGTH || str_has_nul(password))
        return arg_fail(call, 0, "must be at most %d bytes, with no NUL", BCRYPT_MAX_LENGTH);

    call->is_hashing = true;
    char salt[CRYPT_GENSALT_OUTPUT_SIZE];
    struct crypt_data *work = ARENA_NEW(call->arena, struct crypt_data);
    const char *hash = NULL;
    if (crypt_gensalt_rn("$2a$", cost < BCRYPT_MIN_COST ? BCRYPT_DEFAULT_COST : (unsigned long)cost,
                         NULL, 0, salt, sizeof salt))
        hash = crypt_rn(str_copy(call->arena, password).ptr, salt, work, sizeof *work);
    if (!hash)
        return call_fail(call, "this system's libcrypt does not offer bcrypt");
    return value_string(call->arena, str_of(hash));
}

static const Value *uuid_value(Call *call, const unsigned char *bytes)
{
    const char *hex = hex_encode(call->arena, (Str){(const char *)bytes, UUID_SIZE}).ptr;
    return value_string(call->arena, str_printf(call->arena, "%.8s-%.4s-%.4s-%.4s-%.12s", hex,
                                                hex + 8, hex + 12, hex + 16, hex + 20));
}

static void set_uuid_version(unsigned char *bytes, int version)
{
    bytes[6] = (unsigned char)((bytes[6] & 0x0f) | version << 4);
    bytes[8] = (bytes[8] & 0x3f) | 0x80;
}

static const Value *fn_uuid(Call *call)
{
    return value_string(call->arena, random_uuid(call->arena));
}

/* With dashes or without; with them also in braces, or after "urn:uuid:". */
static bool append_uuid(GString *out, Str text)
{
    if (text.len == 45 && g_ascii_strncasecmp(text.ptr, "urn:uuid:", 9) == 0)
        text = str_from(text, 9);
    else if (text.len == 38 && text.ptr[0] == '{' && text.ptr[37] == '}')
        text = str_slice(text, 1, 37);

    bool dashed = text.len == 36;
    for (int i = 0; i < UUID_SIZE; i++) {
        if (dashed && (i == 4 || i == 6 || i == 8 || i == 10) && !scan_char(&text, '-'))
            return false;
        if (text.len < 2 || !g_ascii_isxdigit(text.ptr[0]) || !g_ascii_isxdigit(text.ptr[1]))
            return false;
        const char *pair = scan_bytes(&text, 2).ptr;
        g_string_append_c(
            out, (char)(g_ascii_xdigit_value(pair[0]) << 4 | g_ascii_xdigit_value(pair[1])));
    }
    return text.len == 0;
}

/* RFC 4122, appendix C. */
static Str namespace_uuid(Str name)
{
    return str_is(name, "dns")    ? STR("6ba7b810-9dad-11d1-80b4-00c04fd430c8")
           : str_is(name, "url")  ? STR("6ba7b811-9dad-11d1-80b4-00c04fd430c8")
           : str_is(name, "oid")  ? STR("6ba7b812-9dad-11d1-80b4-00c04fd430c8")
           : str_is(name, "x500") ? STR("6ba7b814-9dad-11d1-80b4-00c04fd430c8")
                                  : name;
}

static const Value *fn_uuidv5(Call *call)
{
    GString *buffer = g_string_new(NULL);
    bool ok = append_uuid(buffer, namespace_uuid(arg_string(call, 0)));
    str_append(buffer, arg_string(call, 1));
    Str input = str_take(call->arena, buffer);
    if (!ok)
        return arg_fail(call, 0, "must be \"dns\", \"url\", \"oid\", \"x500\" or a UUID");

    Str hash;
    if (!digest(call, "sha1", &input, &hash))
        return NULL;
    unsigned char bytes[UUID_SIZE];
    memcpy(bytes, hash.ptr, sizeof bytes);
    set_uuid_version(bytes, 5);
    return uuid_value(call, bytes);
}

static void *fail_key(Call *call, size_t index, const KeyError *error)
{
    arg_fail(call, index, "cannot read the key: %s", error->message);
    if (error->fault == KEY_IS_PATH)
        call->failure.hint = "Wrap the path in file().";
    return NULL;
}

static const Value *fn_rsadecrypt(Call *call)
{
    Str ciphertext;
    if (!arg_base64(call, 0, &ciphertext))
        return NULL;
    if (ciphertext.len == 0)
        return arg_fail(call, 0, "is empty, so there is nothing to decrypt");

    PrivateKey key;
    KeyError error;
    if (!private_key_read(call->arena, arg_string(call, 1), STR(""), &key, &error))
        return fail_key(call, 1, &error);
    if (!private_key_is_rsa(&key))
        return arg_fail(call, 1, "must be an RSA key");

    Str text;
    if (!private_key_decrypt(call->arena, &key, ciphertext, &text) || !unicode_is_valid(text))
        return call_fail(call, "this key does not decrypt it to text; it may have been encrypted "
                               "for another key, or with other padding than PKCS #1 v1.5");
    return value_string(call->arena, text);
}

static const Value *fn_sshpublickey(Call *call)
{
    PublicKey key;
    KeyError error;
    if (!public_key_read(call->arena, arg_string(call, 0), &key, &error))
        return fail_key(call, 0, &error);
    return value_string(call->arena, public_key_text(call->arena, &key));
}

const Function crypto_functions[] = {
    {
        .name = "base64sha256",
        .params = {{"str", &type_string}},
        .result = &type_string,
        .summary = "Hashes a string with SHA-256, in base64.",
        .example = {"substr(base64sha256(\"harbour\"), 0, 8)", "\"qnT2/QO/\""},
        .body = fn_hash,
    },
    {
        .name = "base64sha512",
        .params = {{"str", &type_string}},
        .result = &type_string,
        .summary = "Hashes a string with SHA-512, in base64.",
        .example = {"substr(base64sha512(\"harbour\"), 0, 8)", "\"AjYocTkr\""},
        .body = fn_hash,
    },
    {
        .name = "bcrypt",
        .params = {{"str", &type_string}},
        .rest = {"cost", &type_number},
        .result = &type_string,
        .summary = "Hashes a password with a new salt each time. The cost is 10 unless given.",
        .example = {"substr(bcrypt(\"word\", 4), 0, 7)", "\"$2a$04$\""},
        .body = fn_bcrypt,
        .purity = NEVER_THE_SAME,
    },
    {
        .name = "filebase64sha256",
        .params = {{"path", &type_string}},
        .result = &type_string,
        .summary = "Hashes a file with SHA-256, in base64.",
        .example = {"substr(filebase64sha256(\"text/greeting.txt\"), 0, 8)", "\"zi4tDUOb\""},
        .body = fn_hash,
        .purity = READS_FILES,
    },
    {
        .name = "filebase64sha512",
        .params = {{"path", &type_string}},
        .result = &type_string,
        .summary = "Hashes a file with SHA-512, in base64.",
        .example = {"substr(filebase64sha512(\"text/bytes.bin\"), 0, 8)", "\"9T4Ha7N3\""},
        .body = fn_hash,
        .purity = READS_FILES,
    },
    {
        .name = "filemd5",
        .params = {{"path", &type_string}},
        .result = &type_string,
        .summary = "Hashes a file with MD5, in hexadecimal.",
        .example = {"substr(filemd5(\"text/bytes.bin\"), 0, 8)", "\"8d70d0c8\""},
        .body = fn_hash,
        .purity = READS_FILES,
    },
    {
        .name = "filesha1",
        .params = {{"path", &type_string}},
        .result = &type_string,
        .summary = "Hashes a file with SHA-1, in hexadecimal.",
        .example = {"substr(filesha1(\"text/bytes.bin\"), 0, 8)", "\"fab094f4\""},
        .body = fn_hash,
        .purity = READS_FILES,
    },
    {
        .name = "filesha256",
        .params = {{"path", &type_string}},
        .result = &type_string,
        .summary = "Hashes a file with SHA-256, in hexadecimal.",
        .example = {"substr(filesha256(\"text/bytes.bin\"), 0, 8)", "\"97d7ff1a\""},
        .body = fn_hash,
        .purity = READS_FILES,
    },
    {
        .name = "filesha512",
        .params = {{"path", &type_string}},
        .result = &type_string,
        .summary = "Hashes a file with SHA-512, in hexadecimal.",
        .example = {"substr(filesha512(\"text/empty.txt\"), 0, 8)", "\"cf83e135\""},
        .body = fn_hash,
        .purity = READS_FILES,
    },
    {
        .name = "md5",
        .params = {{"str", &type_string}},
        .result = &type_string,
        .summary = "Hashes a string with MD5, in hexadecimal.",
        .example = {"md5(\"\")", "\"d41d8cd98f00b204e9800998ecf8427e\""},
        .body = fn_hash,
    },
    {
        .name = "rsadecrypt",
        .params = {{"ciphertext", &type_string}, {"privatekey", &type_string}},
        .result = &type_string,
        .summary = "Decrypts base64 ciphertext with an RSA key and PKCS #1 v1.5 padding.",
        .example =
            {"rsadecrypt(file(\"keys/password-0.b64\"), file(\"keys/test-only-rsa-pkcs1.pem\"))",
             "\"first-Pa55word\""},
        .body = fn_rsadecrypt,
    },
    {
        .name = "sha1",
        .params = {{"str", &type_string}},
        .result = &type_string,
        .summary = "Hashes a string with SHA-1, in hexadecimal.",
        .example = {"substr(sha1(\"\"), 0, 8)", "\"da39a3ee\""},
        .body = fn_hash,
    },
    {
        .name = "sha256",
        .params = {{"str", &type_string}},
        .result = &type_string,
        .summary = "Hashes a string with SHA-256, in hexadecimal.",
        .example = {"substr(sha256(\"\"), 0, 8)", "\"e3b0c442\""},
        .body = fn_hash,
    },
    {
        .name = "sha512",
        .params = {{"str", &type_string}},
        .result = &type_string,
        .summary = "Hashes a string with SHA-512, in hexadecimal.",
        .example = {"substr(sha512(\"\"), 0, 8)", "\"cf83e135\""},
        .body = fn_hash,
    },
    {
        .name = "sshpublickey",
        .params = {{"text", &type_string}},
        .result = &type_string,
        .summary = "Rewrites an OpenSSH, PEM or RFC 4716 public key as TYPE BASE64, so that "
                   "spellings of one key compare equal. Only hclrun has it.",
        .example = {"substr(sshpublickey(file(\"keys/test-only-rsa-public.pem\")), 0, 16)",
                    "\"ssh-rsa AAAAB3Nz\""},
        .body = fn_sshpublickey,
    },
    {
        .name = "uuid",
        .result = &type_string,
        .summary = "Makes a new random UUID each time.",
        .example = {"length(uuid())", "36"},
        .body = fn_uuid,
        .purity = NEVER_THE_SAME,
    },
    {
        .name = "uuidv5",
        .params = {{"namespace", &type_string}, {"name", &type_string}},
        .result = &type_string,
        .summary = "Derives a UUID from a name. The namespace is dns, url, oid, x500 or a UUID.",
        .example = {"uuidv5(\"dns\", \"harbour.example\")",
                    "\"b27b4530-b22b-536a-b150-1b793f47134e\""},
        .body = fn_uuidv5,
    },
    {0},
};
