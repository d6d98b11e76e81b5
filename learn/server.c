#include "learn/server.h"

#include "learn/course_json.h"
#include "learn/files.h"
#include "learn/progress.h"

enum {
    MAX_WORKERS = 2,
    WORKER_WAIT_SECONDS = 15,
    MAX_TYPED_FILES = MAX_WORK_FILES / 4,
};

/* No lesson's id has a slash. */
#define PLAYGROUND_ID "/playground"

typedef struct {
    const Course *course;
    Str course_json;
    const char *progress_path;
    GMutex progress_lock;
    GAsyncQueue *free_workers; /* holds an item for each that may start */
} Server;

static HttpResponse json_response(Str body)
{
    return (HttpResponse){.status = HTTP_OK, .type = "application/json", .body = body};
}

static HttpResponse get_file(const char *name)
{
    static const char *const types[][2] = {
        {".html", "text/html; charset=utf-8"},
        {".css", "text/css; charset=utf-8"},
        {".js", "text/javascript; charset=utf-8"},
        {".svg", "image/svg+xml"},
    };
    const char *text = embedded_text(learn_page_files, name);
    text = text ? text : embedded_text(page_files, name);
    for (size_t i = 0; text && i < G_N_ELEMENTS(types); i++) {
        if (g_str_has_suffix(name, types[i][0]))
            return (HttpResponse){.status = HTTP_OK, .type = types[i][1], .body = str_of(text)};
    }
    return http_error(HTTP_NOT_FOUND, "There is no such page.\n");
}

/* Clears the list, which holds one error. */
static Str take_error(Arena *arena, Diags *diags)
{
    const Diag *diag = diags->items[0];
    Str text = str_printf(arena, "%s%s%s", diag->summary, diag->detail ? ". " : "",
                          diag->detail ? diag->detail : "");
    diags_clear(diags);
    return text;
}

static HttpResponse get_progress(const Server *server, Arena *arena)
{
    Diags diags = {0};
    Str text = progress_read(arena, server->progress_path, &diags);
    return text.len ? json_response(text)
                    : http_error(HTTP_SERVER_ERROR, take_error(arena, &diags).ptr);
}

/* Where a student is at work. The playground has neither. */
typedef struct {
    const Lesson *lesson;
    const Exercise *exercise;
} Place;

static bool find_place(const Course *course, Str id, Place *place)
{
    for (size_t j = 0; j < course->lesson_count; j++) {
        const Lesson *lesson = &course->lessons[j];
        *place = (Place){.lesson = lesson};
        for (size_t i = 0; i < lesson->exercise_count; i++) {
            if (str_is(id, lesson->exercises[i].id))
                place->exercise = &lesson->exercises[i];
        }
        if (place->exercise || str_is(id, lesson->id))
            return true;
    }
    *place = (Place){0};
    return str_is(id, PLAYGROUND_ID);
}

Question server_question(Arena *arena, const Lesson *lesson, const Exercise *exercise,
                         const Work *work)
{
    Question question = {0};
    if (lesson)
        work_merge(arena, &question.work, &lesson->data);
    if (exercise)
        work_merge(arena, &question.work, &exercise->start);
    work_merge(arena, &question.work, work);
    if (exercise)
        work_merge(arena, &question.work, &exercise->given);
    return question;
}

static void save(Server *server, JsonWriter *json, Arena *arena, const char *id, const Work *work,
                 bool is_solved)
{
    Diags diags = {0};
    g_mutex_lock(&server->progress_lock);
    if (!progress_save(arena, server->progress_path, id, work, is_solved, &diags))
        json_field(json, "warning", take_error(arena, &diags));
    g_mutex_unlock(&server->progress_lock);
}

static HttpResponse post_run(Server *server, Arena *arena, Str body)
{
    JsonError error;
    const Json *request = json_parse(arena, body, &error);
    Str id = json_get_text(request, "id");
    Place place;
    Work work;
    if (!find_place(server->course, id, &place))
        return http_error(HTTP_BAD_REQUEST, "There is no such lesson or exercise.\n");
    if (!work_from_json(arena, json_get(request, "files"), &work) || work.count > MAX_TYPED_FILES)
        return http_error(HTTP_BAD_REQUEST,
                          "There may be 50 files, each with a plain relative path as its name.\n");

    Question question = server_question(arena, place.lesson, place.exercise, &work);
    question.focus = str_copy(arena, json_get_text(request, "focus")).ptr;
    question.all = json_get_as(request, "all", JSON_TRUE);
    if (place.exercise && json_get_as(request, "check", JSON_TRUE))
        question.checks = place.exercise->checks;

    if (!g_async_queue_timeout_pop(server->free_workers,
                                   (guint64)WORKER_WAIT_SECONDS * G_USEC_PER_SEC))
        return http_error(HTTP_UNAVAILABLE, "The server is busy. Try again.\n");
    Diags diags = {0};
    Str answer = worker_ask(arena, &question, &diags);
    g_async_queue_push(server->free_workers, server);

    JsonWriter json = {.out = g_string_new(NULL)};
    bool is_solved = question.checks && worker_has_passed(arena, answer, NULL);
    json_open(&json, '{');
    json_key(&json, answer.len ? STR("answer") : STR("failure"));
    if (answer.len)
        json_raw(&json, answer);
    else
        json_string(&json, take_error(arena, &diags));
    if (is_solved)
        work_json_field(&json, "model", &place.exercise->answer);
    if (is_solved || json_get_as(request, "save", JSON_TRUE))
        save(server, &json, arena, id.ptr, &work, is_solved);
    json_close(&json, '}');
    return json_response(str_take(arena, json.out));
}

static HttpResponse handle(void *context, const HttpRequest *request)
{
    Server *server = context;
    const char *path = request->path;
    if (request->is_post)
        return strcmp(path, "run") == 0 ? post_run(server, request->arena, request->body)
                                        : http_error(HTTP_NOT_FOUND, "There is no such page.\n");
    if (strcmp(path, "course") == 0)
        return json_response(server->course_json);
    if (strcmp(path, "progress") == 0)
        return get_progress(server, request->arena);
    return get_file(*path ? path : "index.html");
}

static void release_server(void *data)
{
    Server *server = data;
    g_mutex_clear(&server->progress_lock);
    g_async_queue_unref(server->free_workers);
}

HttpServer *server_start(Arena *arena, const Course *course, const char *progress_path,
                         uint16_t port, Diags *diags)
{
    Server *server = ARENA_NEW(arena, Server);
    *server = (Server){
        .course = course,
        .course_json = course_json(arena, course),
        .progress_path = progress_path,
        .free_workers = g_async_queue_new(),
    };
    g_mutex_init(&server->progress_lock);
    arena_defer(arena, release_server, server);
    for (int i = 0; i < MAX_WORKERS; i++)
        g_async_queue_push(server->free_workers, server);

    /* What would fail every request is better found now. */
    if (!progress_read(arena, progress_path, diags).len ||
        !worker_ask(arena, &(Question){0}, diags).len)
        return NULL;
    return http_start(arena, port, handle, server, diags);
}
