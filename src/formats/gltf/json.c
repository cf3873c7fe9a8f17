#include "formats/gltf/json.h"

#include "base/text.h"
#include "formats/utf16.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

// Jansson recurses, and spends some hundreds of bytes on a value, so both are bounded before it starts.
static bool check_shape(Context *cx, Span text) {
    size_t depth = 0, values = 0;
    for (size_t i = 0; i < text.size; i++) {
        uint8_t c = text.at[i];
        if (c == '"')
            for (i++; i < text.size && text.at[i] != '"'; i++) i += text.at[i] == '\\';
        if ((c == '[' || c == '{') && ++depth > MAX_JSON_DEPTH)
            return fail(cx, LX_ERROR_LIMIT, "JSON, byte %zu: is nested more than %d deep", i, MAX_JSON_DEPTH);
        if ((c == ']' || c == '}') && depth) depth--;
        if ((c == ',' || c == '[' || c == '{') && ++values > MAX_JSON_VALUES)
            return fail(cx, LX_ERROR_LIMIT, "JSON, byte %zu: has more than %u values", i, MAX_JSON_VALUES);
    }
    return true;
}

// What people most often get wrong in JSON that they type, or "". Jansson's position is just past the bad token.
static const char *hint_for(Span text, const json_error_t *error) {
    if (json_error_code(error) == json_error_invalid_utf8) return "; save the file as UTF-8";
    size_t at = error->position > 0 ? (size_t)error->position - 1 : text.size;
    if (at >= text.size) return "";
    if (text.at[at] == '/' || text.at[at] == '#') return "; JSON has no comments";
    if (text.at[at] != '}' && text.at[at] != ']') return "";
    while (at && strchr(" \t\r\n", text.at[at - 1])) at--;
    return at && text.at[at - 1] == ',' ? "; JSON has no comma after the last item" : "";
}

json_t *parse_json_object(Context *cx, Span text, size_t flags) {
    OWNED Bytes utf8 = {0};
    if (is_utf16(text)) {
        if (!utf16_decode(cx, text, &utf8)) return NULL;
        text = span_of(&utf8);
    }
    if (text.size >= 3 && !memcmp(text.at, "\xef\xbb\xbf", 3)) text = (Span){text.at + 3, text.size - 3};
    while (text.size && !text.at[text.size - 1]) text.size--; // Some exporters pad a chunk with zeros.
    if (!check_shape(cx, text)) return NULL;

    json_error_t error;
    json_t *root = json_loadb((const char *)text.at, text.size, flags, &error);
    if (!root && json_error_code(&error) == json_error_numeric_overflow) // JavaScript writes 1e20 with all its digits.
        root = json_loadb((const char *)text.at, text.size, flags | JSON_DECODE_INT_AS_REAL, &error);
    if (json_is_object(root)) return root;

    if (root)
        error_set(cx, LX_ERROR_BAD_FILE, "JSON: is a list, and must be an object");
    else if (!error.text[0] || json_error_code(&error) == json_error_out_of_memory)
        error_set(cx, LX_ERROR_OUT_OF_MEMORY, "out of memory, parsing JSON");
    else
        error_set(cx, LX_ERROR_BAD_FILE, "JSON, line %d, column %d: %s%s%s", error.line, error.column,
                  json_error_code(&error) == json_error_premature_end_of_input ? "is cut off: " : "", error.text,
                  hint_for(text, &error));
    json_decref(root);
    return NULL;
}

typedef struct Place {
    char text[240];
} Place;

// Writes the path from `from` down to `target`. Searching when an error happens keeps every other read free of paths.
static bool find_place(json_t *from, const json_t *target, Place *place) {
    if (from == target) return true;
    const char *key;
    json_t *value;
    json_object_foreach(from, key, value) {
        if (!find_place(value, target, place)) continue;
        Place rest = *place;
        snprintf(place->text, sizeof place->text, ".%.48s%.190s", key, rest.text);
        return true;
    }
    for (uint32_t i = 0; i < json_array_size(from); i++) {
        if (!find_place(json_array_get(from, i), target, place)) continue;
        Place rest = *place;
        snprintf(place->text, sizeof place->text, "[%u]%.190s", i, rest.text);
        return true;
    }
    return false;
}

void error_place(Context *cx, Json object, const char *key) {
    Place place = {""};
    if (find_place(object.root, object.value, &place) && place.text[0])
        error_prefix(cx, "%s%s%s", place.text + 1, key ? "." : "", key ? key : "");
    else if (key)
        error_prefix(cx, "%s", key);
}

static json_t *lookup(Json object, const char *key) {
    json_t *value = json_object_get(object.value, key);
    return json_is_null(value) ? NULL : value;
}

static bool mismatch(Context *cx, Json object, const char *key, const char *wanted) {
    json_t *value = lookup(object, key);
    if (json_is_number(value))
        error_set(cx, LX_ERROR_BAD_FILE, "is %.15g, and must be %s", json_number_value(value), wanted);
    else if (json_is_string(value))
        error_set(cx, LX_ERROR_BAD_FILE, "is the text \"%.60s\", and must be %s", json_string_value(value), wanted);
    else
        error_set(cx, LX_ERROR_BAD_FILE, "must be %s", wanted);
    return fail_within_field(cx, object, key);
}

// glTF lets 3 be written 3.0.
static bool is_whole(const json_t *value) {
    double number = json_number_value(value);
    return json_is_number(value) && number >= 0 && number == floor(number);
}

bool field_present(Context *cx, Json object, const char *key) {
    return lookup(object, key) || fail_field(cx, object, key, LX_ERROR_BAD_FILE, "is missing");
}

bool field_object(Context *cx, Json object, const char *key, Json *result) {
    *result = (Json){lookup(object, key), object.root};
    return !result->value || json_is_object(result->value) || mismatch(cx, object, key, "an object");
}

bool field_objects(Context *cx, Json object, const char *key, Json *list) {
    *list = (Json){lookup(object, key), object.root};
    if (list->value && !json_is_array(list->value)) return mismatch(cx, object, key, "a list of objects");
    for (uint32_t i = 0; i < length_of(*list); i++)
        if (!json_is_object(item_of(*list, i).value))
            return fail_field(cx, object, key, LX_ERROR_BAD_FILE, "item %u must be an object", i);
    return true;
}

bool field_indices(Context *cx, Json object, const char *key, uint32_t count, Json *list) {
    *list = (Json){lookup(object, key), object.root};
    if (list->value && !json_is_array(list->value)) return mismatch(cx, object, key, "a list of indices");
    for (uint32_t i = 0; i < length_of(*list); i++) {
        json_t *item = item_of(*list, i).value;
        if (!is_whole(item) || json_number_value(item) >= count)
            return fail_field(cx, object, key, LX_ERROR_BAD_FILE, "item %u must be an index below %u", i, count);
    }
    return true;
}

bool field_extension(Context *cx, Json object, const char *name, Json *extension) {
    Json extensions;
    return field_object(cx, object, "extensions", &extensions) && field_object(cx, extensions, name, extension);
}

bool field_bool(Context *cx, Json object, const char *key, bool *result) {
    json_t *value = lookup(object, key);
    if (!value) return true;
    if (!json_is_boolean(value) && !(is_whole(value) && json_number_value(value) <= 1))
        return mismatch(cx, object, key, "true or false");
    *result = json_is_true(value) || json_number_value(value) == 1;
    return true;
}

bool field_string(Context *cx, Json object, const char *key, const char **result) {
    json_t *value = lookup(object, key);
    if (!value) return true;
    if (!json_is_string(value)) return mismatch(cx, object, key, "a string");
    *result = json_string_value(value);
    return true;
}

bool field_size(Context *cx, Json object, const char *key, size_t most, size_t *result) {
    json_t *value = lookup(object, key);
    if (!value) return true;
    if (most > 1ull << 53) most = 1ull << 53; // Past which a double skips whole numbers.
    if (!is_whole(value) || json_number_value(value) > (double)most) {
        char wanted[64];
        snprintf(wanted, sizeof wanted, "a whole number from 0 to %zu", most);
        return mismatch(cx, object, key, wanted);
    }
    *result = (size_t)json_number_value(value);
    return true;
}

bool field_uint(Context *cx, Json object, const char *key, uint32_t most, uint32_t *result) {
    size_t size = SIZE_MAX;
    if (!field_size(cx, object, key, most, &size)) return false;
    if (size != SIZE_MAX) *result = (uint32_t)size;
    return true;
}

bool field_index(Context *cx, Json object, const char *key, uint32_t count, uint32_t *result) {
    json_t *value = lookup(object, key);
    if (!value) return true;
    if (!is_whole(value) || json_number_value(value) >= count) {
        char wanted[64];
        snprintf(wanted, sizeof wanted, "an index into a list of %u", count);
        return mismatch(cx, object, key, wanted);
    }
    *result = (uint32_t)json_number_value(value);
    return true;
}

bool field_float(Context *cx, Json object, const char *key, float least, float most, float *result) {
    json_t *value = lookup(object, key);
    if (!value) return true;
    double number = json_number_value(value);
    if (!json_is_number(value) || fabs(number) > FLT_MAX || (float)number < least || (float)number > most) {
        char wanted[64];
        snprintf(wanted, sizeof wanted, "a number from %g to %g", least, most);
        return mismatch(cx, object, key, wanted);
    }
    *result = (float)number;
    return true;
}

static bool check_numbers(Context *cx, Json object, const char *key, size_t count) {
    json_t *list = lookup(object, key);
    if (!json_is_array(list) || json_array_size(list) != count)
        return fail_field(cx, object, key, LX_ERROR_BAD_FILE, "must be a list of %zu numbers", count);
    for (size_t i = 0; i < count; i++)
        if (!json_is_number(json_array_get(list, i)) || fabs(json_number_value(json_array_get(list, i))) > FLT_MAX)
            return fail_field(cx, object, key, LX_ERROR_BAD_FILE, "item %zu must be a finite number", i);
    return true;
}

bool field_floats(Context *cx, Json object, const char *key, size_t count, float *result) {
    json_t *list = lookup(object, key);
    if (list && !check_numbers(cx, object, key, count)) return false;
    for (size_t i = 0; list && i < count; i++) result[i] = (float)json_number_value(json_array_get(list, i));
    return true;
}

bool field_doubles(Context *cx, Json object, const char *key, size_t count, double *result) {
    json_t *list = lookup(object, key);
    if (list && !check_numbers(cx, object, key, count)) return false;
    for (size_t i = 0; list && i < count; i++) result[i] = json_number_value(json_array_get(list, i));
    return true;
}

static bool choose(Context *cx, Json object, const char *key, const char *choices, bool exact, uint32_t *result) {
    json_t *value = lookup(object, key);
    if (!value) return true;
    const char *choice = choices, *text = json_string_value(value);
    size_t text_size = json_string_length(value);
    while (!exact && text_size && text[0] == ' ') text++, text_size--;
    while (!exact && text_size && text[text_size - 1] == ' ') text_size--;
    for (uint32_t position = 0; text && *choice; position++) {
        size_t size = strcspn(choice, ",");
        if (size == text_size &&
            (exact ? !strncmp(choice, text, size) : prefix_equal_ignoring_case(choice, text, size))) {
            *result = position;
            return true;
        }
        choice += size + strspn(choice + size, ", ");
    }
    char wanted[160];
    snprintf(wanted, sizeof wanted, "one of %s", choices);
    return mismatch(cx, object, key, wanted);
}

bool field_choice(Context *cx, Json object, const char *key, const char *choices, uint32_t *result) {
    return choose(cx, object, key, choices, true, result);
}

bool field_word(Context *cx, Json object, const char *key, const char *choices, uint32_t *result) {
    return choose(cx, object, key, choices, false, result);
}
