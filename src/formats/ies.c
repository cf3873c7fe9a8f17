// A file is some lines of labels, a line that begins with TILT=, and then numbers, laid out in any way.
#include "formats/ies.h"

#include "base/text.h"
#include "formats/bytes.h"
#include "formats/utf16.h"
#include "os/text.h"

#include "shaders/light/photometric_web.h"

#define BLANKS " \t\f\v"
#define SEPARATORS BLANKS ",;\r\n"
#define ANGLE_TOLERANCE 0.01f // Degrees. Converters write such angles as 179.999.

// ---- Numbers ----

typedef struct Scanner {
    const char *text; // It ends with a 0.
    const char *at;   // The start of the latest word,
    size_t size;      // and its length.
} Scanner;

static uint32_t line_of(const Scanner *scanner) {
    uint32_t line = 1;
    for (const char *at = scanner->text; at < scanner->at; at++) line += *at == '\n' || (*at == '\r' && at[1] != '\n');
    return line;
}

#define fail_on_line(cx, scanner, ...) (error_set(cx, __VA_ARGS__), fail_within(cx, "line %u", line_of(scanner)))

// Moves to the next word, and tells whether it is a number.
static bool scan(Scanner *scanner, float *value) {
    scanner->at += scanner->size;
    scanner->at += strspn(scanner->at, SEPARATORS);
    scanner->size = strcspn(scanner->at, SEPARATORS);
    if (!scanner->size || strspn(scanner->at, "0123456789+-.eE") != scanner->size) return false;
    char *end;
    *value = os_parse_float(scanner->at, &end);
    return end == scanner->at + scanner->size;
}

static bool read_number(Context *cx, Scanner *scanner, const char *what, float least, float most, float *value) {
    if (!scan(scanner, value))
        return scanner->size ? fail_on_line(cx, scanner, LX_ERROR_BAD_FILE, "%s is \"%.*s\", which is no number", what,
                                            (int)(scanner->size < 20 ? scanner->size : 20), scanner->at)
                             : fail(cx, LX_ERROR_BAD_FILE, "is cut off: %s is missing", what);
    return (*value >= least && *value <= most) ||
           fail_on_line(cx, scanner, LX_ERROR_BAD_FILE, "%s is %g, and must be from %g to %g", what, *value, least,
                        most);
}

static bool skip_number(Context *cx, Scanner *scanner, const char *what) {
    float unused;
    return read_number(cx, scanner, what, -INFINITY, INFINITY, &unused);
}

static bool read_whole(Context *cx, Scanner *scanner, const char *what, uint32_t least, uint32_t most,
                       uint32_t *whole) {
    float value;
    if (!read_number(cx, scanner, what, (float)least, (float)most, &value)) return false;
    *whole = (uint32_t)value;
    return value == floorf(value) ||
           fail_on_line(cx, scanner, LX_ERROR_BAD_FILE, "%s is %g, and must be whole", what, value);
}

static bool read_list(Context *cx, Scanner *scanner, const char *what, size_t count, float least, float most,
                      FloatList *list) {
    for (float value; list->count < count;)
        if (!read_number(cx, scanner, what, least, most, &value) || !array_push(cx, list, value)) return false;
    return true;
}

static float first_of(const FloatList *list) { return list->at[0]; }
static float last_of(const FloatList *list) { return list->at[list->count - 1]; }

// With `wraps`, they may pass through 0 once, as in 270, 315, 0, 45, 90.
static bool read_angles(Context *cx, Scanner *scanner, const char *what, uint32_t count, float least, float most,
                        bool wraps, FloatList *angles) {
    for (float angle, turn = 0; angles->count < count;) {
        if (!read_number(cx, scanner, what, least - ANGLE_TOLERANCE, most + ANGLE_TOLERANCE, &angle)) return false;
        if (wraps && angles->count && last_of(angles) - angle > 180) turn = 360;
        if (angles->count && angle + turn < last_of(angles))
            return fail_on_line(cx, scanner, LX_ERROR_BAD_FILE, "%s is %g, and must not be below the one before it",
                                what, angle);
        if (!array_push(cx, angles, angle + turn)) return false;
    }
    return true;
}

// ---- Symmetry ----

// Adds the mirror image of the web, beyond its first or its last angle of one kind.
static bool mirror(Context *cx, Photometry *web, bool vertically, bool at_start) {
    FloatList *angles = vertically ? &web->vertical : &web->horizontal;
    size_t count = angles->count, verticals = web->vertical.count, added = count - 1;
    size_t new_verticals = verticals + (vertically ? added : 0);
    size_t new_horizontals = web->horizontal.count + (vertically ? 0 : added);
    OWNED FloatList candela = {0};
    OWNED size_t *sources = NEW(cx, size_t, count + added);
    OWNED float *former = COPY(cx, angles->at, count);
    if (!sources || !former || !array_reserve(cx, angles, count + added) ||
        !array_reserve(cx, &candela, new_verticals * new_horizontals))
        return false;

    for (size_t i = 0; i < count + added; i++) {
        size_t distance = i < added ? added - i : i - added; // From the mirror.
        sources[i] = at_start ? distance : added - distance;
        bool is_image = at_start == (i < added);
        angles->at[i] = is_image ? 2 * former[at_start ? 0 : added] - former[sources[i]] : former[sources[i]];
    }
    angles->count += added;
    for (size_t h = 0; h < new_horizontals; h++)
        for (size_t v = 0; v < new_verticals; v++)
            candela.at[candela.count++] =
                web->candela.at[vertically ? h * verticals + sources[v] : sources[h] * verticals + v];
    array_free(&web->candela);
    web->candela = candela;
    candela.at = NULL;
    return true;
}

static bool spans(const FloatList *angles, float degrees) {
    return fabsf(last_of(angles) - first_of(angles) - degrees) <= ANGLE_TOLERANCE;
}

// One plane stands for all, a quadrant for four, and a half for two. More than a half lacks only its last plane.
static bool complete_turn(Context *cx, Photometry *web) {
    FloatList *angles = &web->horizontal;
    if (angles->count == 1) return true;
    if ((spans(angles, 90) && !mirror(cx, web, false, false)) ||
        (fabsf(last_of(angles) - first_of(angles) - 180) <= 3 * ANGLE_TOLERANCE && !mirror(cx, web, false, false)))
        return false;
    float span = last_of(angles) - first_of(angles);
    if (span < 180 || span > 361)
        return fail(cx, LX_ERROR_BAD_FILE, "its horizontal angles span %g degrees, and must span 90, or 180 to 360",
                    span);
    if (span >= 360) return true;
    for (size_t v = 0; v < web->vertical.count; v++)
        if (!array_push(cx, &web->candela, web->candela.at[v])) return false;
    return array_push(cx, angles, first_of(angles) + 360);
}

// In types A and B, angles that start at 0 stand for both sides of it.
static bool unfold(Context *cx, Photometry *web) {
    if (spans(&web->vertical, 0)) return fail(cx, LX_ERROR_BAD_FILE, "its vertical angles are all the same");
    if (web->type == PHOTOMETRY_C) return complete_turn(cx, web);
    if (spans(&web->horizontal, 0))
        return fail(cx, LX_ERROR_BAD_FILE, "has one horizontal angle, which only type C photometry may");
    return (first_of(&web->vertical) != 0 || mirror(cx, web, true, true)) &&
           (first_of(&web->horizontal) != 0 || mirror(cx, web, false, true));
}

// ---- The parts of a file ----

typedef struct Reader {
    Scanner scanner;
    bool has_lamp_factor; // From 1995 on, its place holds something else.
    Photometry web;
    FloatList tilt_angles, tilt_factors;
} Reader;

static void reader_free(Reader *reader) {
    photometry_free(&reader->web);
    array_free(&reader->tilt_angles);
    array_free(&reader->tilt_factors);
}

// What follows "TILT=", or null.
static const char *find_tilt(const char *text) {
    for (const char *line = text; *line; line += strcspn(line, "\r\n")) {
        line += strspn(line, BLANKS "\r\n");
        if (!prefix_equal_ignoring_case(line, "TILT", 4)) continue;
        const char *sign = line + 4 + strspn(line + 4, BLANKS);
        if (*sign == '=') return sign + 1;
    }
    return NULL;
}

static bool is_word(const Scanner *scanner, const char *word) {
    return scanner->size == strlen(word) && prefix_equal_ignoring_case(scanner->at, word, scanner->size);
}

static bool read_tilt(Context *cx, Reader *reader) {
    Scanner *scanner = &reader->scanner;
    scanner->at = find_tilt(scanner->text);
    if (!scanner->at) return fail(cx, LX_ERROR_BAD_FILE, "is not an IES LM-63 file: no line begins with TILT=");
    const char *edition = strstr(scanner->text, "LM-63-");
    reader->has_lamp_factor = !edition || edition > scanner->at || strncmp(edition + 6, "1995", 4) < 0;

    scanner->at += strspn(scanner->at, BLANKS);
    scanner->size = strcspn(scanner->at, SEPARATORS);
    if (is_word(scanner, "NONE")) return true;
    if (!is_word(scanner, "INCLUDE")) {
        scanner->size = strcspn(scanner->at, "\r\n");
        log_warning(cx, "An IES file has its tilt factors in \"%.*s\", which is not read; TILT=INCLUDE would be",
                    (int)(scanner->size < 60 ? scanner->size : 60), scanner->at);
        return true;
    }
    uint32_t count;
    return skip_number(cx, scanner, "the lamp-to-luminaire geometry") &&
           read_whole(cx, scanner, "the number of tilt angles", 0, MAX_IES_ANGLES, &count) &&
           read_angles(cx, scanner, "a tilt angle", count, -360, 360, false, &reader->tilt_angles) &&
           read_list(cx, scanner, "a tilt factor", count, 0, 1000, &reader->tilt_factors);
}

// The values are candela whether the lamps' lumens are given or are -1, for absolute photometry.
static bool read_header(Context *cx, Reader *reader, uint32_t *verticals, uint32_t *horizontals, float *factor) {
    Scanner *scanner = &reader->scanner;
    float ballast, lamp;
    uint32_t units;
    if (!skip_number(cx, scanner, "the number of lamps") || !skip_number(cx, scanner, "the lumens per lamp") ||
        !read_number(cx, scanner, "the candela multiplier", 0, MAX_IES_CANDELA, factor) ||
        !read_whole(cx, scanner, "the number of vertical angles", 2, MAX_IES_ANGLES, verticals) ||
        !read_whole(cx, scanner, "the number of horizontal angles", 1, MAX_IES_ANGLES, horizontals) ||
        !read_whole(cx, scanner, "the photometric type", PHOTOMETRY_C, PHOTOMETRY_A, &reader->web.type) ||
        !read_whole(cx, scanner, "the units type", 0, 2, &units) || !skip_number(cx, scanner, "the width") ||
        !skip_number(cx, scanner, "the length") || !skip_number(cx, scanner, "the height") ||
        !read_number(cx, scanner, "the ballast factor", 0, 1000, &ballast) ||
        !read_number(cx, scanner, "the number after the ballast factor", -1e6f, 1e6f, &lamp) ||
        !skip_number(cx, scanner, "the input watts"))
        return false;
    *factor *= ballast * (reader->has_lamp_factor && lamp > 0 ? lamp : 1);
    return *verticals * *horizontals <= MAX_IES_VALUES ||
           fail(cx, LX_ERROR_LIMIT, "has %u x %u angles, and the limit is %d values", *verticals, *horizontals,
                MAX_IES_VALUES);
}

// Photometers leave small negative values where there is no light.
static bool scale_candela(Context *cx, FloatList *candela, float factor) {
    float peak = 0;
    for (size_t i = 0; i < candela->count; i++) peak = maxf(peak, candela->at[i] = maxf(candela->at[i], 0) * factor);
    if (peak > MAX_IES_CANDELA)
        return fail(cx, LX_ERROR_LIMIT, "reaches %g candela, and the limit is %g", peak, MAX_IES_CANDELA);
    return peak > 0 ||
           fail(cx, LX_ERROR_BAD_FILE, "gives no light: its multiplier, its ballast factor or every value is 0");
}

static bool read_web(Context *cx, Reader *reader) {
    Scanner *scanner = &reader->scanner;
    Photometry *web = &reader->web;
    uint32_t verticals, horizontals;
    float factor, surplus;
    if (!read_header(cx, reader, &verticals, &horizontals, &factor)) return false;
    bool is_c = web->type == PHOTOMETRY_C;
    float most_vertical = web->type == PHOTOMETRY_A ? 90 : 180;
    float most_horizontal = is_c ? 360 : web->type == PHOTOMETRY_B ? 90 : 180;
    if (!read_angles(cx, scanner, "a vertical angle", verticals, is_c ? 0 : -most_vertical, most_vertical, false,
                     &web->vertical) ||
        !read_angles(cx, scanner, "a horizontal angle", horizontals, -most_horizontal, most_horizontal, is_c,
                     &web->horizontal) ||
        !read_list(cx, scanner, "a candela value", (size_t)verticals * horizontals, -1e15f, 1e15f, &web->candela))
        return false;
    if (scan(scanner, &surplus))
        return fail_on_line(cx, scanner, LX_ERROR_BAD_FILE, "has more numbers than its %u x %u angles call for",
                            verticals, horizontals);
    return scale_candela(cx, &web->candela, factor) && unfold(cx, web);
}

// As ASCII that ends with a 0. Labels may be in any encoding, since they are not read.
static bool plain_text(Context *cx, Span file, Bytes *text) {
    if (span_has_at(file, 0, "\xef\xbb\xbf")) span_take(&file, 3);
    if (!(is_utf16(file) ? utf16_decode(cx, file, text) : bytes_append(cx, text, file.at, file.size))) return false;
    for (size_t i = 0; i < text->count; i++)
        if (text->at[i] == '\0' || text->at[i] == '\x1a' || text->at[i] >= 0x80)
            text->at[i] = ' '; // Ctrl-Z ends DOS files.
    return array_push(cx, text, 0);
}

// The standard has commas between numbers, so a file with decimal commas fails in some way that would puzzle.
static bool has_decimal_commas(const char *numbers) {
    if (!numbers || strchr(numbers, '.')) return false;
    for (const char *comma = strchr(numbers, ','); comma; comma = strchr(comma + 1, ','))
        if (strspn(comma + 1, "0123456789") && comma[1 + strspn(comma + 1, "0123456789")] == ' ') return true;
    return false;
}

LightProfile *ies_decode(Context *cx, Span file) {
    if (!file.size || file.size > MAX_IES_FILE_BYTES) {
        if (file.size)
            error_set(cx, LX_ERROR_LIMIT, "has %zu bytes, and the limit is %zu", file.size, MAX_IES_FILE_BYTES);
        else
            error_set(cx, LX_ERROR_BAD_FILE, "is empty");
        return NULL;
    }
    OWNED Bytes text = {0};
    if (!plain_text(cx, file, &text)) return NULL;
    SCOPED(reader_free) Reader reader = {.scanner = {.text = (const char *)text.at}};
    if (!read_tilt(cx, &reader) || !read_web(cx, &reader)) {
        if (cx->error.status == LX_ERROR_BAD_FILE && has_decimal_commas(find_tilt(reader.scanner.text)))
            error_prefix(cx, "seems to have decimal commas, where it needs points");
        return NULL;
    }
    LightProfile *profile = light_profile_create(cx, file.at, file.size, &reader.web);
    if (!profile) return NULL;
    profile->tilt_angles = reader.tilt_angles;
    profile->tilt_factors = reader.tilt_factors;
    reader.tilt_angles.at = reader.tilt_factors.at = NULL;
    return profile;
}

LightProfile *ies_read(Context *cx, const char *path) {
    OWNED Bytes file = {0};
    if (!file_read(cx, path, MAX_IES_FILE_BYTES, &file)) return NULL;
    LightProfile *profile = ies_decode(cx, span_of(&file));
    if (!profile) error_prefix(cx, "%s", path);
    return profile;
}
