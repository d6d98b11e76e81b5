/* What scenarios cannot reach: hosts that lie, limits, and the runner's own promises. */
#include "tests/unit/unit.h"

#include "comm/dispatch.h"
#include "comm/local/download_writer.h"
#include "comm/local/process.h"
#include "comm/local/upload_tree.h"
#include "comm/ssh/mux/pacing.h"

static const char *shell(Arena *arena, const char *folder, const char *command)
{
    Process process = {.argv = (const char *[]){"sh", "-c", command, NULL}, .working_dir = folder};
    ProcessResult result;
    CommError error = {0};

    assert_true(process_capture(arena, &process, &result, &error));
    assert_int_equal(result.exit_code, 0);
    return result.out.ptr;
}

static void remove_folder(void *path)
{
    Arena *arena = arena_new();

    shell(arena, path, "rm -r \"$PWD\"");
    arena_free(arena);
    g_free(path);
}

static const char *scratch_folder(Arena *arena)
{
    char *path = g_dir_make_tmp("comm-test-XXXXXX", NULL);

    assert_non_null(path);
    arena_defer(arena, remove_folder, path);
    return path;
}

static void assert_failed(CommError *error, CommErrorKind kind, const char *words)
{
    assert_int_equal(error->kind, kind);
    if (!strstr(error->text, words))
        fail_msg("\"%s\" lacks \"%s\"", error->text, words);
    comm_error_clear(error);
}

/* A download of the contents of a folder, to `folder`/to. */
static DownloadWriter *open_writer(Arena *arena, const char *folder, CommError *error)
{
    Transfer *transfer = ARENA_NEW(arena, Transfer);

    *transfer = (Transfer){"from/", .destination = str_printf(arena, "%s/to", folder).ptr};
    DownloadWriter *writer = download_writer_new(transfer, NULL, error);
    assert_true(download_writer_begin_folder(writer, STR(""), 0755));
    return writer;
}

static void names_from_a_host_stay_in_the_destination(void **state)
{
    static const Str names[] = {STR_INIT(""),     STR_INIT("."),   STR_INIT(".."),
                                STR_INIT("../x"), STR_INIT("a/b"), STR_INIT("..\0x")};
    const char *folder = scratch_folder(*state);
    CommError error = {0};

    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        for (EntryKind kind = ENTRY_FILE; kind <= ENTRY_LINK; kind++) {
            DownloadWriter *writer = open_writer(*state, folder, &error);
            assert_false(kind == ENTRY_FILE ? download_writer_begin_file(writer, names[i], 0644)
                         : kind == ENTRY_FOLDER
                             ? download_writer_begin_folder(writer, names[i], 0755)
                             : download_writer_link(writer, names[i], STR("x")));
            assert_failed(&error, COMM_REMOTE, "unsafe name");
            download_writer_free(writer);
        }
    }

    DownloadWriter *writer = open_writer(*state, folder, &error);
    assert_true(download_writer_end(writer));
    assert_false(download_writer_begin_file(writer, STR("beside"), 0644));
    assert_failed(&error, COMM_REMOTE, "unsafe name");
    download_writer_free(writer);
    assert_string_equal(shell(*state, folder, "find ."), ".\n./to\n");
}

static void nothing_is_written_through_a_link_from_a_host(void **state)
{
    const char *folder = scratch_folder(*state);
    CommError error = {0};

    shell(*state, folder, "mkdir outside; echo mine >outside/file");
    DownloadWriter *writer = open_writer(*state, folder, &error);
    assert_true(download_writer_link(writer, STR("a"), STR("../outside")));
    assert_true(download_writer_link(writer, STR("b"), STR("../outside/file")));
    assert_true(download_writer_begin_folder(writer, STR("a"), 0755));
    assert_true(download_writer_begin_file(writer, STR("file"), 0644) &&
                download_writer_end(writer) && download_writer_end(writer));
    assert_true(download_writer_begin_file(writer, STR("b"), 06755) && download_writer_end(writer));
    assert_true(download_writer_begin_file(writer, STR("cut"), 0644) &&
                download_writer_write(writer, STR("half")));
    download_writer_free(writer);

    assert_string_equal(shell(*state, folder, "cat outside/*; find to -type f | sort"),
                        "mine\nto/a/file\nto/b\n");
    assert_string_equal(shell(*state, folder, "find to -perm -4000 -o -perm -2000"), "");
}

static void folders_nest_only_so_deep(void **state)
{
    const char *folder = scratch_folder(*state);
    Transfer upload = {.source = str_printf(*state, "%s/to", folder).ptr};
    CommError error = {0};

    DownloadWriter *writer = open_writer(*state, folder, &error);
    for (int depth = 1; depth < TRANSFER_MAX_DEPTH; depth++)
        assert_true(download_writer_begin_folder(writer, STR("d"), 0755));
    assert_false(download_writer_begin_folder(writer, STR("d"), 0755));
    assert_failed(&error, COMM_REMOTE, "limit of 128 folders");
    download_writer_free(writer);

    assert_non_null(local_tree_read(*state, &upload, &error));
    upload.source = folder;
    assert_null(local_tree_read(*state, &upload, &error));
    assert_failed(&error, COMM_LOCAL, "limit of 128 folders");
}

static bool take_all(void *context, Str bytes)
{
    (void)context, (void)bytes;
    return true;
}

static void a_source_that_changes_size_is_not_sent(void **state)
{
    const char *folder = scratch_folder(*state);
    Transfer upload = {.source = str_printf(*state, "%s/file", folder).ptr};
    CommError error = {0};

    shell(*state, folder, "echo four >file");
    const LocalEntry *file = local_tree_read(*state, &upload, &error);
    assert_true(local_file_read(file, take_all, NULL, &error));
    for (const char *const *change = (const char *[]){"echo more >>file", ": >file", NULL}; *change;
         change++) {
        shell(*state, folder, *change);
        assert_false(local_file_read(file, take_all, NULL, &error));
        assert_failed(&error, COMM_LOCAL, "changed while");
    }
}

static void a_process_is_fed_and_drained_at_once(void **state)
{
    enum {
        SIZE = 3 << 20
    };
    Process process = {.argv = (const char *[]){"sh", "-c", "cat; echo end >&2; exit 3", NULL},
                       .input = {arena_alloc(*state, SIZE, 1), SIZE}};
    ProcessResult result;
    CommError error = {0};

    assert_true(process_capture(*state, &process, &result, &error));
    assert_true(str_equal(result.out, process.input));
    assert_str(result.err, "end\n");
    assert_int_equal(result.exit_code, 3);

    /* Input that is never read raises no SIGPIPE here. */
    process.argv = (const char *[]){"true", NULL};
    assert_true(process_capture(*state, &process, &result, &error));
}

static void a_process_that_fails_says_how(void **state)
{
    static const struct {
        const char *argv[4];
        CommErrorKind kind;
        const char *words;
    } cases[] = {
        {{"/no/such/program"}, COMM_LOCAL, "cannot run /no/such/program: No such file"},
        {{"sh", "-c", "kill -KILL $$"}, COMM_EXIT, "signal 9"},
        {{"cat", "/dev/zero"}, COMM_LOCAL, "limit of 64 MiB"},
    };
    ProcessResult result;
    CommError error = {0};

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_false(process_capture(*state, &(Process){cases[i].argv}, &result, &error));
        assert_failed(&error, cases[i].kind, cases[i].words);
    }
}

typedef struct {
    Runner *runner;
    int finished;
    CommErrorKind kinds[2];
} Watch;

static void cancel_on_output(Job *job, Stream stream, Str bytes)
{
    (void)stream, (void)bytes;
    runner_cancel(((Watch *)job->context)->runner);
}

static void note_result(Job *job, const JobResult *result)
{
    Watch *watch = job->context;

    watch->kinds[watch->finished++] = result->error.kind;
}

static void a_cancel_gives_every_job_its_last_callback(void **state)
{
    static const JobCallbacks callbacks = {.output = cancel_on_output, .done = note_result};
    const char *argv[] = {"sh", "-c", "echo began; sleep 600", NULL};
    Watch watch = {runner_new()};
    Job first = {JOB_LOCAL, .command.argv = argv, .callbacks = &callbacks, .context = &watch};
    Job second = first;

    (void)state;
    jobs_start(watch.runner, (Job *[]){&first, &second}, 2);
    while (watch.finished < 2)
        runner_dispatch(watch.runner, -1, -1);
    assert_int_equal(watch.kinds[0], COMM_CANCELLED);
    assert_int_equal(watch.kinds[1], COMM_SKIPPED);
    runner_free(watch.runner);
}

enum {
    WINDOW = 2 << 20
};

static void a_near_server_is_not_sent_a_whole_window(void **state)
{
    Pacing pacing = PACING_UNKNOWN;

    (void)state;
    pacing.allowance = WINDOW / 4;
    assert_true(pacing_allows(&pacing, WINDOW));
    assert_false(pacing_allows(&pacing, WINDOW / 2));
    assert_int_not_equal(pacing.held_until, NEVER);
    assert_true(pacing_allows(&pacing, WINDOW - 1));
    assert_int_equal(pacing.held_until, NEVER);
}

static void a_distant_server_is_sent_a_whole_window(void **state)
{
    Pacing pacing = PACING_UNKNOWN;

    (void)state;
    pacing_ask(&pacing);
    pacing.asked_us -= 5000;
    pacing_hear_answer(&pacing);
    assert_true(pacing_allows(&pacing, WINDOW));
    assert_true(pacing_allows(&pacing, 1));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(names_from_a_host_stay_in_the_destination),
        ARENA_TEST(nothing_is_written_through_a_link_from_a_host),
        ARENA_TEST(folders_nest_only_so_deep),
        ARENA_TEST(a_source_that_changes_size_is_not_sent),
        ARENA_TEST(a_process_is_fed_and_drained_at_once),
        ARENA_TEST(a_process_that_fails_says_how),
        cmocka_unit_test(a_cancel_gives_every_job_its_last_callback),
        cmocka_unit_test(a_near_server_is_not_sent_a_whole_window),
        cmocka_unit_test(a_distant_server_is_sent_a_whole_window),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
