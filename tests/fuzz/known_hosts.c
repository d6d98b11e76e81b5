/* known_hosts files, and matching a host against each of their lines. */
#include "comm/ssh/host_keys/known_hosts_file.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Arena *arena = arena_new();
    KnownHostsFile file = {.path = "known_hosts"};
    known_hosts_parse(arena, &file, (Str){(const char *)data, size});
    for (size_t i = 0; i < file.count; i++) {
        known_key_matches(arena, &file.keys[i], STR("[web.example.net]:2222"));
        public_key_fingerprint(arena, &file.keys[i].key);
    }
    arena_free(arena);
    return 0;
}
