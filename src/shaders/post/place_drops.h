// Kernel: finds where on the screen each drop is, whether anything has stopped it on its way, and its light.
#ifndef SHADERS_POST_PLACE_DROPS_H
#define SHADERS_POST_PLACE_DROPS_H

#include "shaders/light/light_sampling.h"
#include "shaders/light/weathered_sky.h"
#include "shaders/post/drops.h"
#include "shaders/temporal/motion.h"

#define RAINDROP_RADIUS 0.001f // In metres.
#define SNOWFLAKE_RADIUS 0.0025f
#define FLUTTER_RADIUS 0.06f // Of the spiral in which a flake falls.
#define SHUTTER_SECONDS 0.02f
#define DROP_SKY_RAYS 2u
#define SKY_OVERHEAD 0.1f // The share of the sky's light that a drop is taken to have, since it fell from there.
#define DROP_LIGHTS 2u

// A drop in the scene. `fade` falls to 0 toward the sides of its box, and where the next smaller box takes over.
STRUCT(FallingDrop) {
    vec3 position, velocity;
    float radius, fade;
};

FN FallingDrop falling_drop(DropArgs args, View view, uint index, bool is_snow) {
    Fall fall = args.rain;
    if (is_snow) fall = args.snow;
    uint level = view.orthographic != 0u ? 0u : index % DROP_LEVELS, bits = hash32(index), more = hash32(bits);
    float scale = to_float(1u << level), box = args.box * scale;
    float speed = to_float(SPEED_STEPS - 2u + more % 5u) / to_float(SPEED_STEPS);
    vec3 place = vec3(to_float(bits & 1023u), to_float(bits >> 10 & 2047u) * 0.5f, to_float(bits >> 21) * 0.5f);
    vec3 eye = unpack3(view.eye), forward = unpack3(view.forward);
    vec3 centre = eye + forward * (view.orthographic != 0u ? args.depth : 0.4f * box);
    vec3 within = place * (1.0f / 1024.0f) + unpack3(fall.travel) * (speed / scale) - centre * (1.0f / box);
    within -= to_floats(floor_to_ints(within)) + 0.5f;

    vec4 random = unpack_bytes(hash32(more));
    float size = sqrtf(box / SMALLEST_BOX) * (view.orthographic != 0u ? 2.0f : 1.0f); // There, none comes near.
    FallingDrop drop = {centre + within * box, unpack3(fall.velocity) * (speed * sqrtf(size)),
                        (is_snow ? SNOWFLAKE_RADIUS : RAINDROP_RADIUS) * size * (0.7f + square(random[0])),
                        smooth_step(0.5f, 0.4f, largest(abs3(within)))};
    if (view.orthographic == 0u) drop.fade *= smooth_step(0.12f, 0.25f, dot(drop.position - eye, forward) / box);
    if (is_snow) {
        float turns = WEATHER(args.scene).seconds * floorf(10.0f + 30.0f * random[1]) / 60.0f + random[2];
        vec2 flutter = on_circle(turns - floorf(turns)) * (FLUTTER_RADIUS * size);
        drop.position += vec3(flutter[0], 0.0f, flutter[1]);
    }
    return drop;
}

// A drop's rays take turns, so that the shader holds one copy of the traversal.
#define TURN_CAMERA 0u // Glass on the way tints it. Behind a wall, not even the end of its streak may show.
#define TURN_UP 1u     // It can have come this way,
#define TURN_UPWIND 2u // or else this.
#define TURN_SKY 3u
#define TURN_LIGHTS (TURN_SKY + DROP_SKY_RAYS)

// Lights are chosen for a surface, so half of the drops look up for them, and half down.
FN LightSample sample_light_for_drop(SceneAddress scene, vec3 position, uint number, uint index, Sampler rng) {
    bool is_chosen =
        number >= THE(scene).light_count || THE(scene).light_count > THE(scene).directional_count + DROP_LIGHTS;
    vec3 normal =
        vec3(0.0f, number >= THE(scene).directional_count && is_chosen && has(index, 8u) ? -1.0f : 1.0f, 0.0f);
    ShadingPoint sp = {position, normal, normal, NONE};
    return sample_light(scene, sp, number, DROP_LIGHTS, rng);
}

// The radiance of a drop, or a negative one if it is sheltered or hidden.
FN vec3 light_of_drop(SceneAddress scene, FallingDrop drop, Ray from_camera, bool is_snow, uint index) {
    Sampler rng = sampler_for(0u, 0u, 0u, index, DROP_BITS);
    vec3 nits = splat3(0.0f), tint = splat3(1.0f);
    float sky = 0.0f;
    uint lights = analytic_sample_count(scene, DROP_LIGHTS) + (is_null(THE(scene).emitter_tree) ? 0u : 1u);
    for (uint turn = TURN_CAMERA; turn < TURN_LIGHTS + lights; turn++) {
        Ray ray = {drop.position, vec3(0.0f, 1.0f, 0.0f), 0.0f, FAR_AWAY, MASK_SHADOW, RAY_ANY_HIT};
        vec3 light = splat3(0.0f);
        if (turn == TURN_CAMERA) {
            ray = from_camera;
        } else if (turn == TURN_UPWIND) {
            vec3 wind = vec3(drop.velocity[0], 0.0f, drop.velocity[2]);
            ray.direction = normalize(ray.direction - wind * (SHELTERED_WIND / maxf(-drop.velocity[1], length(wind))));
        } else if (turn >= TURN_LIGHTS) {
            LightSample sampled = sample_light_for_drop(scene, drop.position, turn - TURN_LIGHTS, index, rng);
            light =
                sampled.lux *
                (relative_phase(is_snow ? 0.1f : 0.4f, dot(from_camera.direction, sampled.direction)) * (0.25f / PI));
            if (!(largest(light) > 0.0f)) continue;
            ray.direction = sampled.direction;
            ray.far = maxf(sampled.distance - sampled.bulb_radius, 0.0f);
            ray.mask = MASK_SHADOW_RAY;
        } else if (turn >= TURN_SKY) {
            vec3 local = sample_cosine_hemisphere(sample_2d(rng, DIM_DIRECTION + turn - TURN_SKY));
            ray.direction = vec3(local[0], local[2], local[1]);
        }
        TransparentHit traced = trace_transparent(scene, ray, STOP_AT_OPAQUE);
        bool is_clear = traced.hit.instance == NONE, is_open = is_clear && !traced.behind_transparency;
        if (turn == TURN_CAMERA ? !is_clear : turn == TURN_UPWIND && !is_open) return splat3(-1.0f);
        if (turn == TURN_CAMERA) tint = traced.transmittance;
        if (turn >= TURN_LIGHTS && is_clear) nits += light * traced.transmittance;
        if (turn >= TURN_SKY && turn < TURN_LIGHTS && is_clear) sky += 1.0f / to_float(DROP_SKY_RAYS);
        if (turn == TURN_UP && is_open) turn = TURN_UPWIND;
    }
    // One lucky ray must not make a drop shine in a dark courtyard, nor an unlucky one turn a flake grey.
    sky = lerp(SKY_OVERHEAD, 1.0f, is_snow ? sqrtf(sky) : square(sky));
    return (nits + unpack3(WEATHER(scene).sky_nits) * sky) * tint;
}

FN void place_drops(DropArgs args, uint index) {
    AT(args.drops, index).opacity = 0.0f;
    float rank = (to_float(index) + 0.5f) / to_float(DROP_COUNT);
    bool is_snow = rank > 1.0f - args.snow.share;
    if (!is_snow && rank > args.rain.share) return;
    View view = AT(args.view, 0);
    FallingDrop drop = falling_drop(args, view, index, is_snow);
    vec3 offset = drop.position - unpack3(view.eye), forward = unpack3(view.forward);
    vec3 before = drop.position - drop.velocity * (is_snow ? 0.2f * SHUTTER_SECONDS : SHUTTER_SECONDS);
    float depth = dot(offset, forward), distance = view.orthographic != 0u ? depth : length(offset);
    if (drop.fade <= 0.0f || depth < view.near || depth > view.far) return;

    vec2 head = project(args.view, 0u, drop.position), tail = project(args.view, 0u, before);
    float radius = drop.radius / (view.pixel_size * (view.orthographic != 0u ? 1.0f : depth));
    float streak = length(vec3(head[0] - tail[0], head[1] - tail[1], 0.0f)), reach = streak + radius + 1.0f;
    vec2 half_size = vec2(to_float(view.width), to_float(view.height)) * 0.5f;
    vec2 off_centre = head - vec2(to_float(view.left), to_float(view.top)) - half_size;
    if (!(reach < to_float(view.width + view.height)) || fabsf(off_centre[0]) > half_size[0] + reach ||
        fabsf(off_centre[1]) > half_size[1] + reach)
        return;

    vec3 direction = view.orthographic != 0u ? forward : offset * (1.0f / distance);
    Ray from_camera = {drop.position - direction * distance, direction, view.near, distance, MASK_VISIBLE,
                       RAY_CULL_BACKS | RAY_ANY_HIT};
    vec3 nits = light_of_drop(args.scene, drop, from_camera, is_snow, index);
    if (nits[0] < 0.0f) return;
    // A streak is as faint as it is long, and one that is finer than a pixel is drawn wider and fainter.
    float drawn_radius = maxf(radius, 0.5f), stretch = 1.0f + streak / (2.0f * radius);
    float opacity = drop.fade * (is_snow ? 1.0f / sqrtf(stretch) : 0.3f) * (radius / drawn_radius) *
                    (2.0f * radius + streak) / (2.0f * drawn_radius + streak);
    if (view.orthographic == 0u) opacity *= 1.0f - weather_fog_opacity(args.scene, distance);
    Drop placed = {opacity, pack2(head), pack2(tail), drawn_radius, distance, pack3(nits)};
    AT(args.drops, index) = placed;
}

#endif
