#include "asset/light_profile.h"

#include "base/map.h"
#include "base/transform.h"

#include "shaders/light/photometric_web.h"

void photometry_free(Photometry *photometry) {
    array_free(&photometry->vertical);
    array_free(&photometry->horizontal);
    array_free(&photometry->candela);
}

static void light_profile_clear(void *object) {
    LightProfile *profile = object;
    array_free(&profile->file);
    array_free(&profile->web);
    array_free(&profile->tilt_angles);
    array_free(&profile->tilt_factors);
}

// What an angle of the web measures, which decides the solid angle that a step of it sweeps.
typedef enum AngleKind { LONGITUDE, LATITUDE, COLATITUDE } AngleKind;

// The integral of the hat function that interpolates the value at `index`.
static double angle_weight(const FloatList *angles, size_t index, AngleKind kind) {
    if (angles->count == 1) return 2 * M_PI;
    double from = (angles->at[index] + (kind == LATITUDE ? 90.0 : 0)) * M_PI / 180, weight = 0;
    for (size_t other = index ? index - 1 : 1; other <= index + 1 && other < angles->count; other += 2) {
        double step = ((double)angles->at[other] - angles->at[index]) * M_PI / 180;
        if (kind == LONGITUDE)
            weight += fabs(step) / 2;
        else if (fabs(step) > 1e-7)
            weight += fabs(cos(from) - (sin(from + step) - sin(from)) / step);
    }
    return weight;
}

static float lumens_of(const Photometry *photometry) {
    const FloatList *vertical = &photometry->vertical, *horizontal = &photometry->horizontal;
    uint32_t type = photometry->type;
    AngleKind vertical_kind = type == PHOTOMETRY_C ? COLATITUDE : type == PHOTOMETRY_B ? LONGITUDE : LATITUDE;
    double lumens = 0;
    for (size_t h = 0; h < horizontal->count; h++) {
        double sum = 0;
        for (size_t v = 0; v < vertical->count; v++)
            sum += photometry->candela.at[h * vertical->count + v] * angle_weight(vertical, v, vertical_kind);
        lumens += sum * angle_weight(horizontal, h, type == PHOTOMETRY_B ? LATITUDE : LONGITUDE);
    }
    return (float)lumens;
}

// How far from 0 the value at `index` has any weight.
static float reach_of(const FloatList *angles, size_t index) {
    float before = angles->at[index - (index > 0)], after = angles->at[index + (index + 1 < angles->count)];
    return radians_from(maxf(fabsf(before), fabsf(after)));
}

static float spread_of(const Photometry *photometry, float peak) {
    float spread = 0;
    for (size_t i = 0; i < photometry->candela.count; i++) {
        if (photometry->candela.at[i] == 0) continue;
        float vertical = reach_of(&photometry->vertical, i % photometry->vertical.count);
        float horizontal = reach_of(&photometry->horizontal, i / photometry->vertical.count);
        float off_axis = photometry->type == PHOTOMETRY_C      ? vertical
                         : maxf(vertical, horizontal) > PI / 2 ? maxf(vertical, horizontal)
                                                               : acosf(cosf(vertical) * cosf(horizontal));
        spread = maxf(spread, off_axis - acosf(photometry->candela.at[i] / peak));
    }
    return spread;
}

LightProfile *light_profile_create(Context *cx, const void *file, size_t file_size, const Photometry *photometry) {
    const FloatList *vertical = &photometry->vertical, *horizontal = &photometry->horizontal;
    const FloatList *candela = &photometry->candela;
    size_t size = WEB_ANGLES + vertical->count + horizontal->count + candela->count;
    HELD LightProfile *profile = ref_counted_create(cx, sizeof(LightProfile), light_profile_clear);
    if (!profile || !bytes_append(cx, &profile->file, file, file_size) || !array_reserve(cx, &profile->web, size))
        return NULL;
    profile->hash = hash_bytes(0, file, file_size);
    for (size_t i = 0; i < candela->count; i++) profile->peak_candela = maxf(profile->peak_candela, candela->at[i]);
    profile->lumens = lumens_of(photometry);
    profile->spread_radians = spread_of(photometry, profile->peak_candela);

    FloatList *web = &profile->web;
    web->at[WEB_PHOTOMETRY] = (float)photometry->type;
    web->at[WEB_VERTICAL_COUNT] = (float)vertical->count;
    web->at[WEB_HORIZONTAL_COUNT] = (float)horizontal->count;
    web->count = WEB_ANGLES;
    for (size_t i = 0; i < vertical->count; i++) web->at[web->count++] = vertical->at[i];
    for (size_t i = 0; i < horizontal->count; i++) web->at[web->count++] = horizontal->at[i];
    for (size_t i = 0; i < candela->count; i++) web->at[web->count++] = candela->at[i] / profile->peak_candela;
    return TAKE(profile);
}

float light_profile_candela(const LightProfile *profile, vec3 forward) {
    if (!profile->tilt_angles.count) return profile->peak_candela;
    float tilt = degrees_of(sine_from(forward[1]), -forward[1]);
    WebInterval at = find_interval(profile->tilt_angles.at, 0, (uint32_t)profile->tilt_angles.count, tilt);
    return profile->peak_candela * lerp(profile->tilt_factors.at[at.low], profile->tilt_factors.at[at.high], at.t);
}
