/* Private and public keys, as text and as the bytes inside their armour. A key that reads must
 * read back as the same key once it is written. */
#include "keys/armor.h"
#include "keys/certificate.h"
#include "keys/private_key.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void try_public(Arena *arena, const PublicKey *key)
{
    PublicKey again;
    KeyError error;
    if (!public_key_read(arena, public_key_text(arena, key), &again, &error) ||
        !public_key_equal(key, &again))
        abort();
    public_key_to_evp(arena, key);
    Certificate certificate;
    if (certificate_read(arena, key, &certificate, &error))
        certificate_check_host(arena, &certificate, "host", 0);
}

static void try_private(Arena *arena, Str text)
{
    /* Only these two ways of unlocking cost the same for every file. */
    bool is_quick = str_starts_with(text, STR("PuTTY-User-Key-File-2")) ||
                    str_starts_with(text, STR("-----BEGIN EC PRIVATE KEY-----\nProc-Type"));
    is_quick = is_quick && str_find(text, STR("File-3")) == STR_NOT_FOUND;
    PrivateKey key;
    PrivateKey again;
    KeyError error;
    if (private_key_read(arena, text, is_quick ? STR("secret") : STR(""), &key, &error) &&
        private_key_read(arena, private_key_openssh(arena, &key), STR(""), &again, &error) &&
        !public_key_equal(&key.public_key, &again.public_key))
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Arena *arena = arena_new();
    Str input = {(const char *)data, size};
    try_private(arena, input);
    try_private(arena, pem_encode(arena, "OPENSSH PRIVATE KEY", input));
    try_private(arena, pem_encode(arena, "ENCRYPTED PRIVATE KEY", input));

    PublicKey key;
    KeyError error;
    if (public_key_read(arena, input, &key, &error))
        try_public(arena, &key);
    if (size < MAX_KEY_TEXT / 2 && public_key_from_blob(arena, input, &key, &error))
        try_public(arena, &key);
    arena_free(arena);
    return 0;
}
