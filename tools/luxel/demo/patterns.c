#include "demo/patterns.h"

float random_at(int x, int y) {
    uint32_t bits = (uint32_t)x * 0x9e3779b1u + (uint32_t)y * 0x85ebca77u + 1;
    for (int round = 0; round < 2; round++) bits = (bits ^ bits >> 15) * 0x2c1b3c6du;
    return (float)(bits >> 8) * 0x1p-24f;
}

static float fraction_of(float x) { return x - floorf(x); }
static float zigzag(float x) { return fabsf(2 * fraction_of(x) - 1); }

// Smooth, from 0 to 1, with features about 1 apart.
static float noise(float x, float y) {
    int column = (int)floorf(x), row = (int)floorf(y);
    float across = smoothstep(0, 1, fraction_of(x)), down = smoothstep(0, 1, fraction_of(y));
    float above = random_at(column, row) * (1 - across) + random_at(column + 1, row) * across;
    float below = random_at(column, row + 1) * (1 - across) + random_at(column + 1, row + 1) * across;
    return above * (1 - down) + below * down;
}

// About 1, in streaks along x.
static float grain(float x, float y) {
    return 0.72f + 0.2f * zigzag(9 * y + 3 * noise(1.3f * x, 3 * y)) + 0.22f * noise(5 * x, 70 * y) +
           0.14f * noise(x, 8 * y);
}

vec3 floorboards(float u, float v) {
    const float boards = 32, lengths = 3;
    int row = (int)(v * boards);
    float along = u * lengths + random_at(row, 0), tone = random_at(row, 1 + (int)along);
    float gap = fminf((1 - zigzag(v * boards)) * 12, (1 - zigzag(along)) * 160);
    vec3 oak = mix(V(0.44, 0.27, 0.13), V(0.58, 0.39, 0.21), tone);
    return oak * (grain(6 * u + 40 * tone, 7 * v) * (0.45f + 0.55f * smoothstep(0, 1, gap)));
}

vec3 wood_grain(float u, float v) { return V(0.24, 0.11, 0.048) * grain(2 * u, v); }

vec3 kilim(float u, float v) {
    const vec3 madder = {0.58f, 0.085f, 0.04f}, wool = {0.8f, 0.7f, 0.54f}, indigo = {0.035f, 0.07f, 0.15f};
    const vec3 ochre = {0.75f, 0.36f, 0.07f};
    float from_edge = fminf((1 - zigzag(u)) * 1.5f, 1 - zigzag(v));
    vec3 color;
    if (from_edge < 0.2f) {
        float teeth = 0.075f + 0.05f * zigzag((1 - zigzag(u)) * 1.5f < 1 - zigzag(v) ? 20 * v : 30 * u);
        color = from_edge < 0.03f ? madder : from_edge < teeth ? wool : from_edge < 0.17f ? indigo : wool;
    } else {
        float diamond = floorf(10 * zigzag(7 * u)) + floorf(10 * zigzag(5 * v));
        color = diamond < 2 ? wool : diamond < 4 ? indigo : diamond == 9 ? ochre : diamond > 16 ? wool : madder;
    }
    return color * (0.84f + 0.16f * noise(500 * u, 250 * v) + 0.1f * noise(3 * u, 90 * v));
}

// Brightest beside the bulb, and dim at the hems.
vec3 shade_emission(float u, float v) {
    float near_bulb = 1 / (1 + 9 * (v - 0.5f) * (v - 0.5f)), hem = zigzag(v) > 0.9f ? 0.55f : 1;
    return mix(V(0.3, 0.09, 0.015), V(1, 0.66, 0.3), near_bulb * near_bulb) * (hem * (0.92f + 0.08f * zigzag(48 * u)));
}

vec3 garden(float u, float v) {
    const vec3 haze = {0.62f, 0.74f, 0.86f};
    float clouds = 0.6f * noise(6 * u, 12 * v) + 0.3f * noise(17 * u, 30 * v) + 0.1f * noise(50 * u, 70 * v);
    vec3 color = mix(V(0.17, 0.36, 0.8), haze, smoothstep(0, 0.55f, v));
    color = mix(color, V(1, 0.98, 0.95), 0.8f * smoothstep(0.52f, 0.75f, clouds));
    for (int rank = 0; rank < 3; rank++) {
        float nearness = (float)rank / 2,
              leaves = 0.5f * (noise(40 * u, 25 * v + 9 * nearness) + noise(130 * u, 90 * v));
        float treetops =
            0.44f + 0.13f * nearness + 0.1f * noise((5 + 9 * nearness) * u, 5 * nearness) - 0.04f * nearness * leaves;
        vec3 green = mix(V(0.05, 0.14, 0.04), V(0.34, 0.46, 0.1), leaves);
        color = mix(color, mix(haze, green, 0.35f + 0.6f * nearness), smoothstep(-0.003f, 0.003f, v - treetops));
    }
    return color;
}

// Lays paint over a colour where `inside` is positive.
static vec3 paint(vec3 under, vec3 over, float inside) { return mix(under, over, smoothstep(-0.002f, 0.002f, inside)); }

static vec3 mount(vec3 picture, float u, float v) {
    return paint(V(0.86, 0.84, 0.78), picture, 0.42f - fmaxf(fabsf(u - 0.5f), fabsf(v - 0.5f)));
}

vec3 painted_hills(float u, float v) {
    vec3 color = mix(V(0.88, 0.72, 0.5), V(0.85, 0.42, 0.22), smoothstep(0.1f, 0.6f, v));
    color = paint(color, V(0.78, 0.16, 0.05), 0.14f - hypotf(1.4f * (u - 0.66f), v - 0.38f));
    for (int ridge = 0; ridge < 4; ridge++) {
        float nearness = (float)ridge / 3,
              skyline = 0.36f + 0.33f * nearness + 0.2f * noise(4 * u, 7.3f * (float)ridge);
        color = paint(color, mix(V(0.36, 0.3, 0.3), V(0.015, 0.06, 0.09), sqrtf(nearness)), v - skyline);
    }
    return mount(color, u, v);
}

vec3 painted_arches(float u, float v) {
    const vec3 bands[] = {{0.03f, 0.08f, 0.15f}, {0.8f, 0.45f, 0.08f}, {0.82f, 0.55f, 0.42f}, {0.55f, 0.12f, 0.05f}};
    vec3 color = {0.8f, 0.72f, 0.58f};
    float radius = hypotf(u - 0.5f, 1.35f * fminf(v - 0.48f, 0));
    for (int band = 0; band < 4; band++)
        color = paint(color, bands[band], fminf(0.32f - 0.08f * (float)band - radius, 0.82f - v));
    return mount(color, u, v);
}
