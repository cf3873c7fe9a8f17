// CIE S 011, "Spatial Distribution of Daylight: CIE Standard General Sky", 2003, for the overcast sky.
#include "sky/daylight.h"

#include "base/transform.h"
#include "sky/atmosphere.h"
#include "sky/solar_position.h"

#include "shaders/layout/math.h"

#define WIDTH 512
#define HEIGHT (2 * SKY_ROWS)

#define SOLAR_LUX 133300.0f // Above the atmosphere, at one astronomical unit.
#define NIGHT_NITS 2e-4f    // Of starlight and airglow.

// The land below the horizon fades into the sky's colour, as it would from a roof of this height.
#define VIEWPOINT_KILOMETERS 0.01f

static Float4 *row_of(const Image *image, uint32_t row) { return (Float4 *)image->pixels + (size_t)row * WIDTH; }

// As the environment light has it.
static vec3 direction_of(uint32_t column, uint32_t row) {
    float around = 2 * PI * (((float)column + 0.5f) / WIDTH - 0.5f), elevation = sky_row_elevation(row);
    return vec3(cosf(around) * cosf(elevation), sinf(elevation), sinf(around) * cosf(elevation));
}

static bool paint_clear_sky(Context *cx, const Atmosphere *atmosphere, float solar_lux, Sun *sun, Image *image) {
    OWNED SkyView *view = sky_view_create(cx, atmosphere);
    if (!view) return false;
    for (uint32_t row = 0; row < SKY_ROWS; row++)
        for (uint32_t column = 0; column < WIDTH; column++)
            row_of(image, row)[column] =
                pack4(sky_view_radiance(view, row, direction_of(column, row), sun->toward) * solar_lux + NIGHT_NITS);
    // It sets over its own diameter.
    float risen = smooth_step(-1, 1, sun->toward[1] / sinf(radians_from(SUN_RADIUS_DEGREES)));
    sun->lux = sky_view_sunlight(view) * (solar_lux * risen);
    return true;
}

// By day, the mean illuminance that the IES gives for a cloudy sky. In twilight it falls as a clear sky's does, to a
// 170th in 6 degrees.
static float overcast_lux(float elevation_degrees) {
    return elevation_degrees > 0 ? 300 + 21000 * sinf(radians_from(elevation_degrees))
                                 : 300 * powf(170, elevation_degrees / 6);
}

// The zenith is three times as bright as the horizon.
static void paint_overcast_sky(float elevation_degrees, Image *image) {
    float zenith = overcast_lux(elevation_degrees) * 9 / (7 * PI) + NIGHT_NITS;
    for (uint32_t row = 0; row < SKY_ROWS; row++)
        for (uint32_t column = 0; column < WIDTH; column++)
            row_of(image, row)[column] = pack4(splat3(zenith * (1 + 2 * sinf(sky_row_elevation(row))) / 3));
}

static vec3 horizontal_illuminance(const Image *image, const Sun *sun) {
    vec3 lux = sun->lux * maxf(sun->toward[1], 0);
    for (uint32_t row = 0; row < SKY_ROWS; row++) {
        vec3 sum = splat3(0);
        for (uint32_t column = 0; column < WIDTH; column++) sum += xyz(unpack4(row_of(image, row)[column]));
        lux += sum * (sinf(2 * sky_row_elevation(row)) * PI * PI / (WIDTH * HEIGHT));
    }
    return lux;
}

static void paint_ground(const Atmosphere *atmosphere, const Sun *sun, Image *image) {
    vec3 ground = horizontal_illuminance(image, sun) * (atmosphere->ground_albedo / PI);
    for (uint32_t row = SKY_ROWS; row < HEIGHT; row++) {
        float seen = ground_transmittance(atmosphere, VIEWPOINT_KILOMETERS / -sinf(sky_row_elevation(row)));
        for (uint32_t column = 0; column < WIDTH; column++)
            row_of(image, row)[column] = pack4(lerp3(unpack4(row_of(image, SKY_ROWS - 1)[column]), ground, seen));
    }
}

// Eleven significant bits are more than the model has, and let a file hold the image in a fraction of the bytes.
static float rounded(float value) { return bits_float((float_bits(value) + 0x1000u) & ~0x1fffu); }

static void round_pixels(Image *image) {
    for (Float4 *pixel = image->pixels; pixel < row_of(image, HEIGHT); pixel++)
        *pixel = (Float4){rounded(pixel->x), rounded(pixel->y), rounded(pixel->z), 1};
}

// North is -Z, and east +X, until they are turned.
static vec3 toward_sun(const lx_daylight *daylight) {
    double bearing = ((double)daylight->sun_azimuth_degrees + daylight->north_degrees) * M_PI / 180;
    double elevation = daylight->sun_elevation_degrees * M_PI / 180;
    return vec3((float)(sin(bearing) * cos(elevation)), (float)sin(elevation), (float)(-cos(bearing) * cos(elevation)));
}

Image *daylight_create(Context *cx, const lx_daylight *given, Sun *sun) {
    HELD Image *image = image_create(cx, "physical sky", WIDTH, HEIGHT, LX_PIXELS_RGBA32F);
    lx_daylight *daylight = image ? image->daylight = COPY(cx, given, 1) : NULL;
    if (!daylight) return NULL;
    float solar_lux = SOLAR_LUX;
    if (daylight->has_place) {
        SolarPosition position = solar_position(daylight);
        daylight->sun_azimuth_degrees = (float)position.azimuth_degrees;
        daylight->sun_elevation_degrees = (float)position.elevation_degrees;
        solar_lux /= square((float)position.distance);
    }
    *sun = (Sun){.toward = toward_sun(daylight)};
    Atmosphere atmosphere = {daylight->turbidity, daylight->ground_albedo, .sun_cosine = sun->toward[1]};
    if (daylight->weather == LX_WEATHER_OVERCAST)
        paint_overcast_sky(daylight->sun_elevation_degrees, image);
    else if (!paint_clear_sky(cx, &atmosphere, solar_lux, sun, image))
        return NULL;
    paint_ground(&atmosphere, sun, image);
    round_pixels(image);
    return TAKE(image);
}
