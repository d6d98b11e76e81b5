#include "steps/plan/privacy.h"

#include "comm/local/upload_tree.h"
#include "steps/ensure/files.h"

#include <inttypes.h>

/* Stands for the home folder in a path. */
#define HOME "/~"
#define ANY_HOST ""
#define ANY_PATH ""

/* What a step says of a file, or with a source folder, of the files below a folder. */
typedef struct Claim Claim;
struct Claim {
    const char *source; /* or NULL */
    bool source_affects_mode;
    bool has_mode;
    unsigned mode;
    bool is_secret;
    const Claim *next; /* on the same path */
};

struct ShownFile {
    const char *machine, *endpoint;
    const char **names; /* each way in which a step may name it */
    size_t name_count;
    unsigned mode; /* 0 if it is missing */
};

struct Privacy {
    Arena *arena;
    GHashTable *claims; /* by claim_key */
    GHashTable *diffs;  /* ShownFile, by diff_key */
};

static Privacy *privacy_of(Steps *steps)
{
    Arena *arena = steps->options.arena;

    if (!steps->privacy) {
        steps->privacy = ARENA_NEW(arena, Privacy);
        *steps->privacy = (Privacy){
            .arena = arena,
            .claims = table_new(arena, g_str_hash, g_str_equal),
            .diffs = table_new(arena, g_str_hash, g_str_equal),
        };
    }
    return steps->privacy;
}

static char *claim_key(const char *host, Str name)
{
    return g_strdup_printf("%s\n%.*s", host, STR_ARG(name));
}

static char *diff_key(Str address, const PlannedStep *step)
{
    return g_strdup_printf("%.*s %" PRIu32 "%.*s", STR_ARG(address), step->number,
                           STR_ARG(step->item));
}

/* What a path comes to if no link is on its way. */
static const char *plain_name(Arena *arena, const char *path)
{
    if (strcmp(path, "~") == 0 || g_str_has_prefix(path, "~/"))
        path += 1 + strspn(path + 1, "/");
    g_autofree char *name = g_canonicalize_filename(path, HOME);
    return str_copy(arena, str_of(name + g_str_has_prefix(name, "//"))).ptr;
}

/* NULL for a file that has no hard link. */
static const char *inode_name(Arena *arena, const RemoteFile *file)
{
    return S_ISREG(file->mode) && file->link_count > 1
               ? str_printf(arena, "inode %" PRIu64, file->inode).ptr
               : NULL;
}

static bool claims_equal(const Claim *a, const Claim *b)
{
    return g_strcmp0(a->source, b->source) == 0 &&
           a->source_affects_mode == b->source_affects_mode && a->has_mode == b->has_mode &&
           a->mode == b->mode && a->is_secret == b->is_secret;
}

static void add_claim(Privacy *privacy, const char *host, const char *name, Claim claim)
{
    g_autofree char *key = claim_key(host, str_of(name));

    claim.next = g_hash_table_lookup(privacy->claims, key);
    if (claim.next && claims_equal(&claim, claim.next))
        return;
    claim.source = claim.source ? str_copy(privacy->arena, str_of(claim.source)).ptr : NULL;
    g_hash_table_insert(privacy->claims, (char *)str_copy(privacy->arena, str_of(key)).ptr,
                        arena_copy(privacy->arena, &claim, sizeof claim));
}

/* A mode that is not known yet counts as 0000. */
static Claim claim_of(const Step *step)
{
    const Arguments *arguments = &step->arguments;
    const char *mode = schema_field(arguments->schema, STR("file_mode")) ? "file_mode" : "mode";
    Claim claim = {
        .source = step->source_count ? step->sources[0].path : NULL,
        .source_affects_mode = arguments->body->in_prov,
        .has_mode = !value_is_null(arguments_get(arguments, mode)),
        .is_secret = files_text_is_secret(arguments),
    };

    mode_parse(arguments_text(arguments, mode), &claim.mode);
    return claim;
}

static bool is_private_by_itself(const Claim *claim)
{
    return claim->is_secret || (claim->has_mode && !files_all_may_read(claim->mode));
}

static void claim_unseen(Privacy *privacy, const Step *step, const Value *path, Claim claim)
{
    Arena *arena = step->arena;

    if (!value_is_known(path)) {
        Str endpoint = step_endpoint(arena, step);
        claim.source = NULL;
        if (endpoint.len && is_private_by_itself(&claim))
            add_claim(privacy, endpoint.ptr, ANY_PATH, claim);
        return;
    }
    const char *name = plain_name(arena, str_copy(arena, value_text(path)).ptr);
    add_claim(privacy, ANY_HOST, name, claim);
    /* An upload goes into its destination, if that is a folder. */
    if (claim.source && !step->type->converges) {
        g_autofree char *base = g_path_get_basename(claim.source);
        g_autofree char *inside = g_build_filename(name, base, NULL);
        add_claim(privacy, ANY_HOST, inside, claim);
    }
}

void privacy_note_step(Steps *steps, const Step *step, const Ensure *seen)
{
    if (!step->evaluated || step->type->writes_local)
        return;
    const Value *written =
        arguments_get(&step->arguments, step->type->converges ? "path" : "destination");
    const HostPath *path = seen ? seen->path : NULL;
    Claim claim = claim_of(step);

    if (value_is_null(written) || (!claim.source && !is_private_by_itself(&claim)))
        return;
    Privacy *privacy = privacy_of(steps);
    if (!path || !path->place.len) {
        claim_unseen(privacy, step, written, claim);
        return;
    }
    const char *machine = seen->probe->host.machine.ptr;
    const char *inode = inode_name(step->arena, &path->file);
    add_claim(privacy, machine, path->place.ptr, claim);
    add_claim(privacy, machine, path->final_place.ptr, claim);
    if (inode)
        add_claim(privacy, machine, inode, claim);
}

static void add_name(Arena *arena, ShownFile *file, const char *name)
{
    for (size_t i = 0; i < file->name_count; i++) {
        if (strcmp(file->names[i], name) == 0)
            return;
    }
    ARENA_APPEND(arena, file->names, file->name_count, str_copy(arena, str_of(name)).ptr);
}

const ShownFile *privacy_shown_file(Steps *steps, const Step *step, const Ensure *seen)
{
    if (!seen->shows_content)
        return NULL;
    Arena *arena = steps->options.arena;
    const HostPath *path = seen->path;
    const HostBasics *host = &seen->probe->host;
    const char *inode = inode_name(step->arena, &path->file);
    ShownFile *file = ARENA_NEW(arena, ShownFile);

    *file = (ShownFile){
        .machine = str_copy(arena, host->machine).ptr,
        .endpoint = step_endpoint(arena, step).ptr,
        .mode = path->file.exists ? path->file.mode : 0,
    };
    add_name(arena, file, path->final_place.ptr);
    add_name(arena, file, path->place.ptr);
    add_name(arena, file, plain_name(step->arena, path->written));
    if (inode)
        add_name(arena, file, inode);
    for (size_t i = 0; i < G_N_ELEMENTS(host->real_homes); i++) {
        Str home = host->real_homes[i], place = path->final_place;
        if (home.len && str_starts_with(place, home) && place.ptr[home.len] == '/')
            add_name(arena, file, str_printf(step->arena, HOME "%s", place.ptr + home.len).ptr);
    }
    return file;
}

void privacy_note_diff(Steps *steps, Str address, const PlannedStep *planned, const ShownFile *file)
{
    Privacy *privacy = privacy_of(steps);
    g_autofree char *key = diff_key(address, planned);

    g_hash_table_insert(privacy->diffs, (char *)str_copy(privacy->arena, str_of(key)).ptr,
                        (ShownFile *)file);
}

/* Why the claim makes the file private, or NULL. `below` is the file's path from the claim's. */
static const char *judge_claim(const Claim *claim, const ShownFile *file, const char *below)
{
    g_autofree char *source = claim->source ? g_strconcat(claim->source, below, NULL) : NULL;
    struct stat status;
    bool is_sent = source && stat(source, &status) == 0 && S_ISREG(status.st_mode);

    if (*below && !is_sent)
        return NULL;
    if (is_private_by_itself(claim))
        return claim->is_secret ? LINES_ARE_SENSITIVE : LINES_ARE_PRIVATE;
    if (!is_sent || claim->has_mode)
        return NULL;
    Transfer transfer = {.source = source, .source_affects_mode = claim->source_affects_mode};
    ModeRule rule = transfer_mode_rule(&transfer, status.st_mode);
    return files_all_may_read(file->mode ? mode_of_replaced_file(&rule, file->mode) : rule.mode)
               ? NULL
               : LINES_ARE_PRIVATE;
}

static const Claim *find_claims(const Privacy *privacy, const char *host, Str name)
{
    g_autofree char *key = claim_key(host, name);

    return g_hash_table_lookup(privacy->claims, key);
}

/* Asks the claims on the file, and on each folder above it. */
static const char *judge_name(const Privacy *privacy, const ShownFile *file, const char *host,
                              const char *name)
{
    for (size_t end = strlen(name) + 1; end-- > 0;) {
        if (name[end] && name[end] != '/')
            continue;
        for (const Claim *claim = find_claims(privacy, host, (Str){name, MAX(end, 1)}); claim;
             claim = claim->next) {
            const char *reason = judge_claim(claim, file, name + end);
            if (reason)
                return reason;
        }
    }
    return NULL;
}

/* The line to show in place of the file's; or NULL. */
static const char *judge(const Privacy *privacy, const ShownFile *file)
{
    const char *hosts[] = {file->machine, ANY_HOST};

    for (size_t i = 0; i < file->name_count; i++) {
        for (size_t j = 0; j < G_N_ELEMENTS(hosts); j++) {
            const char *reason = judge_name(privacy, file, hosts[j], file->names[i]);
            if (reason)
                return reason;
        }
    }
    return find_claims(privacy, file->endpoint, STR(ANY_PATH))
               ? "(lines not shown: a private file of this host has no known path yet)"
               : NULL;
}

void steps_hide_private_diffs(Steps *steps, Plan *plan)
{
    const Privacy *privacy = steps->privacy;

    if (!privacy || !g_hash_table_size(privacy->claims))
        return;
    for (size_t i = 0; i < plan->change_count; i++) {
        const Change *change = &plan->changes[i];
        for (size_t j = 0; j < change->step_count; j++) {
            PlannedStep *step = (PlannedStep *)&change->steps[j];
            g_autofree char *key = diff_key(change->text, step);
            const ShownFile *file = g_hash_table_lookup(privacy->diffs, key);
            const char *reason = file ? judge(privacy, file) : NULL;
            if (!reason)
                continue;
            Str lines[] = {step->lines[0], str_of(reason)};
            step->lines = arena_copy(privacy->arena, lines, sizeof lines);
            step->line_count = G_N_ELEMENTS(lines);
        }
    }
}
