/* Attributes of a step's captured output (see steps/capture.h) that its object does not hold.
 *
 * stdout_base64 is made when it is asked for, unless the text differs from the bytes. That keeps
 * the state small, and an object that is used whole, as in a trigger, equal to what was recorded.
 */
#include "eval/pass.h"

#include "base/base64.h"

static const TypeMember *member_of(const Value *object, Str name, const char *suffix)
{
    g_autofree char *whole = g_strdup_printf("%.*s%s", STR_ARG(name), suffix);
    return type_member(object->type, str_of(whole));
}

/* "stdout" for `name` stdout or stdout_base64 of a capture. Empty for any other. */
static Str stream_of(const Value *object, Str name)
{
    if (str_ends_with(name, STR("_base64")))
        name.len -= strlen("_base64");
    bool is_capture = object->type->kind == TYPE_OBJECT &&
                      (str_is(name, "stdout") || str_is(name, "stderr")) &&
                      type_member(object->type, STR("exit_code"));
    return is_capture ? name : STR("");
}

const Value *capture_base64(Pass *pass, const Value *object, Str name)
{
    Str stream = stream_of(object, name);
    const TypeMember *member = stream.len ? type_member(object->type, stream) : NULL;
    if (!member || member->type->kind != TYPE_STRING)
        return NULL;
    if (!value_is_known(object))
        return value_unknown(pass->arena, &type_string);
    const Value *text = value_get(object, stream);
    if (!value_is_present(text))
        return text;
    /* In a record with no base64 of its own, U+FFFD may stand for bytes that were lost. */
    if (str_find(value_text(text), STR("\ufffd")) != STR_NOT_FOUND)
        return NULL;
    const Value *coded = value_string(pass->arena, base64_encode(pass->arena, value_text(text)));
    return value_add_marks(pass->arena, coded, value_marks(text));
}

bool advise_capture(Diag *diag, const Value *object, Str name)
{
    Str stream = stream_of(object, name);
    if (stream.len == 0)
        return false;
    if (member_of(object, stream, "_base64")) {
        diag->summary = "Captured output is not text";
        diag_detail(diag, "What the step wrote to %.*s is not UTF-8, so no string can hold it.",
                    STR_ARG(stream));
        diag_hint(diag, "%.*s_base64 holds the exact bytes.", STR_ARG(stream));
    } else if (member_of(object, stream, "_ephemeral")) {
        diag->summary = "Captured output was not kept";
        diag_detail(diag,
                    "What the step wrote to %.*s holds an ephemeral value, which may not reach "
                    "the state.",
                    STR_ARG(stream));
        diag_hint(diag, "Leave that value out of what the step prints.");
    } else if (member_of(object, stream, "")) {
        diag_detail(diag, "The exact bytes of this output were not recorded.");
        diag_hint(diag, "Run the step again to capture them.");
    } else {
        return false;
    }
    return true;
}
