// Rayleigh scattering by air, Mie scattering by haze and absorption by ozone, round a spherical Earth.
//
// Single scattering is marched with its true phase functions. Light that has scattered before is taken as isotropic, so
// that it is a table over altitude and the sun's angle, which is found by successive orders of scattering. The forward
// peak of haze is far from isotropic, so light in it counts as not scattered, and the aureole is put back at the end.
//
// Hillaire, "A Scalable and Production Ready Sky and Atmosphere Rendering Technique", 2020.
// Nakajima and Tanaka, "Algorithms for Radiative Intensity Calculations in Moderately Thick Atmospheres Using a
// Truncation Approximation", 1988.
#include "sky/atmosphere.h"

#include "base/memory.h"
#include "base/pool.h"
#include "sky/spectrum.h"

#include "shaders/layout/math.h"

// ---- The medium. Lengths are in kilometres. ----

#define EARTH_RADIUS 6371.0f
#define TOP_ALTITUDE 100.0f

#define AIR_DEPTH 0.0973f // Its optical depth straight up, at 550 nm.
#define AIR_SCALE_HEIGHT 7.5f

#define HAZE_SCALE_HEIGHT 1.5f
#define HAZE_ANGSTROM_EXPONENT 1.3f
#define HAZE_ALBEDO 0.92f
// Its phase function is two Henyey-Greenstein lobes, whose mean cosine is that of continental aerosol.
#define HAZE_PEAK_SHARE 0.6f
#define HAZE_PEAK_ASYMMETRY 0.85f
#define HAZE_BROAD_ASYMMETRY 0.35f

// 300 Dobson units, in a layer whose density is a triangle. Its Chappuis band is close to a Gaussian.
#define OZONE_DEPTH 0.0387f
#define OZONE_ALTITUDE 25.0f
#define OZONE_HALF_THICKNESS 15.0f
#define OZONE_WAVELENGTH 590.0f
#define OZONE_BAND_DEVIATION 55.0f

// Coefficients for each kilometre; or, times a length, optical depths.
typedef struct Medium {
    Spectrum air, broad, peak; // Scattering by air, and by haze in each lobe.
    Spectrum extinction;       // Without `peak`.
} Medium;

// The coefficients of each constituent, where it is densest.
typedef struct Constituents {
    Spectrum air, haze, ozone;
} Constituents;

static Constituents constituents_of(const Atmosphere *atmosphere) {
    Constituents densest;
    for (int i = 0; i < 4; i++) {
        float relative = WAVELENGTHS[i] / 550, off_band = (WAVELENGTHS[i] - OZONE_WAVELENGTH) / OZONE_BAND_DEVIATION;
        densest.air[i] = AIR_DEPTH * powf(relative, -4.05f) / AIR_SCALE_HEIGHT;
        densest.haze[i] =
            (atmosphere->turbidity - 1) * AIR_DEPTH * powf(relative, -HAZE_ANGSTROM_EXPONENT) / HAZE_SCALE_HEIGHT;
        densest.ozone[i] = OZONE_DEPTH * expf(-0.5f * square(off_band)) / OZONE_HALF_THICKNESS;
    }
    return densest;
}

static Medium medium_along(const Constituents *densest, float altitude, float length) {
    Spectrum air = densest->air * (length * expf(-altitude / AIR_SCALE_HEIGHT));
    Spectrum haze = densest->haze * (length * expf(-altitude / HAZE_SCALE_HEIGHT));
    Spectrum ozone = densest->ozone * (length * saturate(1 - fabsf(altitude - OZONE_ALTITUDE) / OZONE_HALF_THICKNESS));
    Spectrum peak = haze * (HAZE_ALBEDO * HAZE_PEAK_SHARE);
    return (Medium){air, haze * HAZE_ALBEDO - peak, peak, air + haze + ozone - peak};
}

static float rayleigh_phase(float cosine) { return 3 / (16 * PI) * (1 + square(cosine)); }

static float henyey_greenstein(float asymmetry, float cosine) {
    float base = 1 + square(asymmetry) - 2 * asymmetry * cosine;
    return (1 - square(asymmetry)) / (4 * PI * base * sqrtf(base));
}

// The mean transmittance along a uniform stretch of this optical depth.
static Spectrum mean_transmittance(Spectrum depth) {
    Spectrum mean;
    for (int i = 0; i < 4; i++) mean[i] = depth[i] < 0.01f ? 1 - depth[i] / 2 : (1 - expf(-depth[i])) / depth[i];
    return mean;
}

// ---- Rays ----

#define MAX_STEPS 48

typedef struct Step {
    float distance, altitude;  // Of its middle.
    Spectrum air, broad, peak; // The fractions of light that each scatters here, times the transmittance to the start.
    Spectrum peak_depth;       // From the start.
} Step;

// A ray's way to the ground or to space, which is the same wherever the sun is.
typedef struct March {
    float radius, cosine; // Of its start, and of its angle from the zenith there.
    bool meets_ground;
    float length;
    Spectrum depth, peak_depth; // The first is without the second.
    int step_count;
    Step steps[MAX_STEPS];
} March;

static float horizon_cosine(float altitude) {
    return -sqrtf(altitude * (2 * EARTH_RADIUS + altitude)) / (EARTH_RADIUS + altitude);
}

// Steps grow with their distance from the ray's lowest point, where the air is densest.
static void march(const Constituents *densest, float altitude, float cosine, int step_count, March *ray) {
    double radius = (double)EARTH_RADIUS + altitude, nearest = -radius * cosine;
    bool meets_ground = cosine < horizon_cosine(altitude);
    double sphere = (double)EARTH_RADIUS + (meets_ground ? 0 : TOP_ALTITUDE);
    double half_chord = sqrt(fmax(nearest * nearest + (sphere - radius) * (sphere + radius), 0));
    float length = maxf((float)(nearest + (meets_ground ? -half_chord : half_chord)), 0);
    ray->radius = (float)radius, ray->cosine = cosine, ray->meets_ground = meets_ground, ray->length = length;
    ray->depth = ray->peak_depth = flat_spectrum(0);
    ray->step_count = step_count;

    float lowest = clampf((float)nearest, 0, length);
    float first = -sqrtf(lowest), stride = (sqrtf(length - lowest) - first) / (float)step_count;
    for (int i = 0; i < step_count; i++) {
        float from = first + stride * (float)i, to = from + stride, middle = from + stride / 2;
        float distance = lowest + middle * fabsf(middle);
        float height = maxf((float)(sqrt(radius * radius + distance * (distance - 2 * nearest)) - EARTH_RADIUS), 0);
        Medium medium = medium_along(densest, height, to * fabsf(to) - from * fabsf(from));
        Spectrum seen = spectrum_exp(-ray->depth) * mean_transmittance(medium.extinction);
        ray->steps[i] = (Step){distance,           height,
                               medium.air * seen,  medium.broad * seen,
                               medium.peak * seen, ray->peak_depth + medium.peak / 2};
        ray->depth += medium.extinction;
        ray->peak_depth += medium.peak;
    }
}

// A ray, and the sun.
typedef struct Lit {
    const March *ray;
    float sun_cosine;        // From the zenith, at its start.
    float scattering_cosine; // Between the two.
} Lit;

static Lit lit_from(const March *ray, float sun_cosine, float azimuth_cosine) {
    return (Lit){ray, sun_cosine,
                 ray->cosine * sun_cosine + sine_from(ray->cosine) * sine_from(sun_cosine) * azimuth_cosine};
}

static float sun_cosine_at(Lit lit, float distance, float altitude) {
    return (lit.ray->radius * lit.sun_cosine + distance * lit.scattering_cosine) / (EARTH_RADIUS + altitude);
}

// ---- Tables ----

#define DEPTH_ALTITUDES 32
#define DEPTH_ANGLES 64

// The field of scattered light is needed only as far as one can see, which is about 10 degrees round the Earth.
#define FIELD_ALTITUDES 16
#define FIELD_ANGLES 25
#define FIELD_REACH 0.2f // In the sun's cosine, to each side.
#define FIELD_RAYS_UP 8
#define FIELD_RAYS (FIELD_RAYS_UP + 4)
#define FIELD_AZIMUTHS 3 // In half a turn.
#define FIELD_STEPS 16
#define ORDERS 7

#define VIEW_AZIMUTHS 33 // Likewise.

typedef struct Field {
    Spectrum radiance[FIELD_ALTITUDES][FIELD_ANGLES]; // The mean over all directions.
    Spectrum irradiance[FIELD_ANGLES];                // Of the ground.
} Field;

// What a ray gathers. The first three are yet to be multiplied by their phase functions.
typedef struct Gathered {
    Spectrum air, broad, peak, multiple;
} Gathered;

struct SkyView {
    Atmosphere atmosphere;
    Constituents densest;
    SpectrumColors colors;
    Spectrum depth[DEPTH_ALTITUDES][DEPTH_ANGLES], peak_depth[DEPTH_ALTITUDES][DEPTH_ANGLES]; // Out to space.
    March field_rays[FIELD_ALTITUDES][FIELD_RAYS];
    float field_ray_shares[FIELD_ALTITUDES][FIELD_RAYS]; // Of the sphere.
    Field first, previous, next; // The light that has scattered once; and that, with some more orders.
    Gathered gathered[SKY_ROWS][VIEW_AZIMUTHS];
};

typedef struct Between {
    int index;
    float t;
} Between;

// The first and last of `count` entries lie at 0 and 1.
static Between between(float coordinate, int count) {
    float at = saturate(coordinate) * (float)(count - 1);
    int index = mini((int)at, count - 2);
    return (Between){index, at - (float)index};
}

static Spectrum linear(const Spectrum *row, Between at) { return lerp3(row[at.index], row[at.index + 1], at.t); }

#define BILINEAR(table, row, column) \
    lerp3(linear((table)[(row).index], column), linear((table)[(row).index + 1], column), (row).t)

// Tables are finest near the ground, and near the horizon.
static float altitude_of(size_t row, int rows) { return TOP_ALTITUDE * square((float)row / (float)(rows - 1)); }
static Between altitude_row(float altitude, int rows) { return between(sqrtf(altitude / TOP_ALTITUDE), rows); }

static bool fill_depth_row(Context *cx, void *user, size_t row) {
    (void)cx;
    SkyView *view = user;
    float altitude = altitude_of(row, DEPTH_ALTITUDES), horizon = horizon_cosine(altitude);
    for (int column = 0; column < DEPTH_ANGLES; column++) {
        March ray;
        march(&view->densest, altitude, lerp(horizon, 1, square((float)column / (DEPTH_ANGLES - 1))), MAX_STEPS, &ray);
        view->depth[row][column] = ray.depth;
        view->peak_depth[row][column] = ray.peak_depth;
    }
    return true;
}

// Its transmittance, as if haze had no peak. `peak_depth` may be null.
static Spectrum sunlight_at(const SkyView *view, float altitude, float sun_cosine, Spectrum *peak_depth) {
    float horizon = horizon_cosine(altitude);
    if (sun_cosine < horizon) return flat_spectrum(0);
    Between row = altitude_row(altitude, DEPTH_ALTITUDES);
    Between column = between(sqrtf((sun_cosine - horizon) / (1 - horizon)), DEPTH_ANGLES);
    if (peak_depth) *peak_depth = BILINEAR(view->peak_depth, row, column);
    return spectrum_exp(-BILINEAR(view->depth, row, column));
}

// ---- Multiple scattering ----

static float field_sun_cosine(const SkyView *view, int column) {
    return clampf(view->atmosphere.sun_cosine + FIELD_REACH * (2 * (float)column / (FIELD_ANGLES - 1) - 1), -1, 1);
}

static Between field_column(const SkyView *view, float sun_cosine) {
    return between(0.5f + (sun_cosine - view->atmosphere.sun_cosine) / (2 * FIELD_REACH), FIELD_ANGLES);
}

static Spectrum reflected_by_ground(const SkyView *view, const March *ray, Spectrum irradiance) {
    return irradiance * spectrum_exp(-ray->depth) * (view->atmosphere.ground_albedo / PI);
}

// The radiance of sunlight that has scattered once, or come from the ground.
static Spectrum scatter_sunlight(const SkyView *view, Lit lit) {
    Spectrum sum = flat_spectrum(0);
    float air = rayleigh_phase(lit.scattering_cosine);
    float broad = henyey_greenstein(HAZE_BROAD_ASYMMETRY, lit.scattering_cosine);
    for (const Step *step = lit.ray->steps; step < lit.ray->steps + lit.ray->step_count; step++)
        sum += (step->air * air + step->broad * broad) *
               sunlight_at(view, step->altitude, sun_cosine_at(lit, step->distance, step->altitude), NULL);
    if (!lit.ray->meets_ground) return sum;
    float cosine = sun_cosine_at(lit, lit.ray->length, 0);
    return sum + reflected_by_ground(view, lit.ray, sunlight_at(view, 0, cosine, NULL) * maxf(cosine, 0));
}

// The same for the light of the previous field.
static Spectrum scatter_field(const SkyView *view, Lit lit) {
    Spectrum sum = flat_spectrum(0);
    for (const Step *step = lit.ray->steps; step < lit.ray->steps + lit.ray->step_count; step++) {
        Between row = altitude_row(step->altitude, FIELD_ALTITUDES);
        Between column = field_column(view, sun_cosine_at(lit, step->distance, step->altitude));
        sum += (step->air + step->broad) * BILINEAR(view->previous.radiance, row, column);
    }
    if (!lit.ray->meets_ground) return sum;
    Between column = field_column(view, sun_cosine_at(lit, lit.ray->length, 0));
    return sum + reflected_by_ground(view, lit.ray, linear(view->previous.irradiance, column));
}

static void fill_field_row(const SkyView *view, size_t row, Spectrum (*scatter)(const SkyView *, Lit), Field *field) {
    for (int azimuth = 0; azimuth < FIELD_AZIMUTHS; azimuth++) {
        float azimuth_cosine = cosf(PI * ((float)azimuth + 0.5f) / FIELD_AZIMUTHS);
        for (int i = 0; i < FIELD_RAYS; i++) {
            const March *ray = &view->field_rays[row][i];
            float share = view->field_ray_shares[row][i] / FIELD_AZIMUTHS;
            for (int column = 0; column < FIELD_ANGLES; column++) {
                Spectrum light = scatter(view, lit_from(ray, field_sun_cosine(view, column), azimuth_cosine)) * share;
                field->radiance[row][column] += light;
                if (row == 0) field->irradiance[column] += light * (4 * PI * maxf(ray->cosine, 0));
            }
        }
    }
}

static bool fill_first_order_row(Context *cx, void *user, size_t row) {
    (void)cx;
    SkyView *view = user;
    float altitude = altitude_of(row, FIELD_ALTITUDES), horizon = horizon_cosine(altitude);
    for (int i = 0; i < FIELD_RAYS; i++) {
        bool up = i < FIELD_RAYS_UP;
        float count = up ? FIELD_RAYS_UP : FIELD_RAYS - FIELD_RAYS_UP, pole = up ? 1 : -1;
        float u = ((float)(up ? i : i - FIELD_RAYS_UP) + 0.5f) / count;
        march(&view->densest, altitude, lerp(horizon, pole, square(u)), FIELD_STEPS, &view->field_rays[row][i]);
        view->field_ray_shares[row][i] = fabsf(pole - horizon) * u / count;
    }
    fill_field_row(view, row, scatter_sunlight, &view->first);
    return true;
}

static bool fill_next_order_row(Context *cx, void *user, size_t row) {
    (void)cx;
    SkyView *view = user;
    fill_field_row(view, row, scatter_field, &view->next);
    return true;
}

static bool find_field(Context *cx, SkyView *view) {
    if (!parallel_for(cx, FIELD_ALTITUDES, fill_first_order_row, view)) return false;
    view->previous = view->first;
    for (int order = 2; order <= ORDERS; order++) {
        view->next = view->first;
        if (!parallel_for(cx, FIELD_ALTITUDES, fill_next_order_row, view)) return false;
        view->previous = view->next;
    }
    return true;
}

// ---- The view from the ground ----

// Light that meets the peak several times on its way is in the aureole only once.
static Gathered gather(const SkyView *view, Lit lit) {
    Gathered sum = {.multiple = scatter_field(view, lit)};
    for (const Step *step = lit.ray->steps; step < lit.ray->steps + lit.ray->step_count; step++) {
        Spectrum peak_depth = flat_spectrum(0);
        Spectrum sun =
            sunlight_at(view, step->altitude, sun_cosine_at(lit, step->distance, step->altitude), &peak_depth);
        sum.air += step->air * sun;
        sum.broad += step->broad * sun;
        sum.peak += step->peak * sun * mean_transmittance(step->peak_depth + peak_depth);
    }
    return sum;
}

static bool fill_view_row(Context *cx, void *user, size_t row) {
    (void)cx;
    SkyView *view = user;
    March ray;
    march(&view->densest, 0, sinf(sky_row_elevation((uint32_t)row)), MAX_STEPS, &ray);
    for (int column = 0; column < VIEW_AZIMUTHS; column++) {
        float azimuth = PI * (float)column / (VIEW_AZIMUTHS - 1);
        view->gathered[row][column] = gather(view, lit_from(&ray, view->atmosphere.sun_cosine, cosf(azimuth)));
    }
    return true;
}

SkyView *sky_view_create(Context *cx, const Atmosphere *atmosphere) {
    OWNED SkyView *view = NEW(cx, SkyView, 1);
    if (!view) return NULL;
    view->atmosphere = *atmosphere;
    view->densest = constituents_of(atmosphere);
    view->colors = spectrum_colors();
    bool done = parallel_for(cx, DEPTH_ALTITUDES, fill_depth_row, view) && find_field(cx, view) &&
                parallel_for(cx, SKY_ROWS, fill_view_row, view);
    return done ? TAKE(view) : NULL;
}

vec3 sky_view_radiance(const SkyView *view, uint32_t row, vec3 direction, vec3 toward_sun) {
    float along = direction[0] * toward_sun[0] + direction[2] * toward_sun[2], cosine = dot(direction, toward_sun);
    Between at = between(atan2f(fabsf(cross(direction, toward_sun)[1]), along) / PI, VIEW_AZIMUTHS);
    const Gathered *a = &view->gathered[row][at.index], *b = a + 1;
    Spectrum sum = lerp3(a->air, b->air, at.t) * rayleigh_phase(cosine) +
                   lerp3(a->broad, b->broad, at.t) * henyey_greenstein(HAZE_BROAD_ASYMMETRY, cosine) +
                   lerp3(a->peak, b->peak, at.t) * henyey_greenstein(HAZE_PEAK_ASYMMETRY, cosine) +
                   lerp3(a->multiple, b->multiple, at.t);
    return rgb_from_spectrum(&view->colors, sum);
}

vec3 sky_view_sunlight(const SkyView *view) {
    March ray;
    march(&view->densest, 0, maxf(view->atmosphere.sun_cosine, 0), MAX_STEPS, &ray);
    return rgb_from_spectrum(&view->colors, spectrum_exp(-ray.depth - ray.peak_depth));
}

float ground_transmittance(const Atmosphere *atmosphere, float kilometers) {
    Constituents densest = constituents_of(atmosphere);
    return expf(-medium_along(&densest, 0, kilometers).extinction[2]);
}
