// Kernel: follows each visibility sample's ray through the transparent surfaces in front of it, and on from there where
// glass bends it. It fills the G-buffer, and sums the light that needs no ray: emission, lightmaps, fog and the
// background.
#ifndef SHADERS_FRAME_EVAL_MATERIALS_H
#define SHADERS_FRAME_EVAL_MATERIALS_H

#include "shaders/frame/fog_in_view.h"
#include "shaders/frame/light_halos.h"
#include "shaders/frame/shade_surface.h"
#include "shaders/light/weathered_ground.h"

#define MAX_BENDS 16u           // After so many, a ray goes straight on.
#define CLEAR_ALPHA 0.02f       // At one sample a pixel, glass that is smoother than this is not frosted.
#define DIM_REFRACTION 0x10000u // And up, two for each bend. They are clear of those that light a surface.

#define SKY_METERS 1e5f // The distance of the background, for height fog.

FN vec3 background_along(SceneAddress scene, View view, Ray ray) {
    vec3 sky = sky_for_camera(scene, ray);
    if (view.fog.falloff <= 0.0f) return sky;
    return lerp3(sky, unpack3(view.fog.nits),
                 fog_along(view.fog, view.origin.y + ray.origin[1], ray.direction[1], SKY_METERS));
}

// The end of a visibility sample's chain of G-buffer slots.
STRUCT(Chain) {
    uint slot, word;   // NONE before the first.
    uint needs, paths; // Of all its slots.
};

// A surface for which there is no slot is dropped. The host sees that from the count, and shades fewer samples at once.
HOT_FN Chain chain_append(FrameArgs args, uint index, Chain chain, ShadedSurface shaded, vec3 wo, bool refracted) {
    uint slot = chain.slot == NONE ? index : args.samples_shaded + atomic_add(AT(args.counts, COUNT_OF_CHAINED), 1u);
    if (slot >= args.slots) return chain;
    if (chain.slot != NONE) AT(args.links, chain.slot) = chain.word | slot << LINK_SHIFT;
    Chain longer = {slot, shaded.needs | write_gbuffer(args, slot, shaded.point, wo, refracted),
                    chain.needs | shaded.needs, chain.paths | shaded.paths};
    AT(args.links, slot) = longer.word;
    return longer;
}

FN void request_light(FrameArgs args, uint index, Chain chain) {
    for (uint kind = 0u; kind < NEEDS_PATHS; kind++)
        if (has(chain.needs, 1u << kind)) raise_flag(AT(args.counts, FIRST_NEEDED_COUNT + kind));
    if (reuses_paths(args))
        PATH_KINDS(args, index) = chain.paths;
    else
        list_for_paths(args, index, chain.paths);
}

// Shades a surface, and its far side if light comes through from there. Returns the light that needs no ray.
HOT_FN vec3 shade_sides(FrameArgs args, View view, uint index, INOUT(Chain) chain, SeenSurface seen, vec3 wo,
                        vec3 weight, bool refracted, bool frosted) {
    bool two_sides = frosted || (seen.lit && has(bsdf_lobes(seen.bsdf), LOBE_DIFFUSE_TRANSMISSION));
    vec3 radiance = splat3(0.0f);
    for (vec3 away = wo;; away = mirrored(away, seen.surface.geometric_normal)) {
        ShadedSurface shaded = shade_surface(args.scene, view, seen, away, weight);
        if (shaded.needs != 0u) DEREF(chain) = chain_append(args, index, DEREF(chain), shaded, wo, refracted);
        radiance += shaded.radiance;
        if (!two_sides || seen.far_side) break;
        seen = far_side_of(args.scene, seen, frosted, REF(wo));
        refracted = refracted || frosted;
    }
    return radiance;
}

// A camera ray, as far as it has been followed.
STRUCT(CameraPath) {
    Ray ray;           // Its latest straight part.
    Hit opaque;        // Where that ends.
    bool needs_opaque; // It has just been bent, so that is not known yet.
    uint bends;
    float travelled; // Before that part.
    Medium medium;
    vec3 throughput;
};

// Takes the path past a surface, whose transmission lobe and holes may lead different ways. It follows one of the two,
// with the light of both.
HOT_FN CameraPath pass_surface(SceneAddress scene, View view, CameraPath path, SeenSurface seen, float distance,
                               float coverage, bool refracts, Sampler rng) {
    vec3 transmitted = lobe_albedo(seen.bsdf, LOBE_TRANSMISSION) * coverage, direction = path.ray.direction;
    if (refracts) {
        if (is_single_sample(view) && seen.bsdf.transmission.alpha < CLEAR_ALPHA) seen.bsdf.transmission.alpha = 0.0f;
        BsdfSample bent = transmission_sample(seen.bsdf, -direction, sample_2d(rng, DIM_REFRACTION + 2u * path.bends));
        transmitted = bent.weight * coverage;
        float u = is_single_sample(view) ? 0.5f : sample_2d(rng, DIM_REFRACTION + 2u * path.bends + 1u)[0];
        refracts = u * (luminance(transmitted) + 1.0f - coverage) < luminance(transmitted);
        if (refracts) direction = bent.direction;
    }
    path.throughput *= transmitted + (1.0f - coverage);
    if (dot(direction, seen.surface.geometric_normal) < 0.0f) medium_cross(scene, REF(path.medium), seen.surface);
    if (!refracts) return path;
    path.ray.origin = origin_toward(seen.surface, direction);
    path.ray.direction = direction;
    path.ray.near = path.medium.start = 0.0f;
    path.ray.far = FAR_AWAY;
    path.needs_opaque = true;
    path.bends += 1u;
    path.travelled += distance;
    return path;
}

// The next surface along the path, or a miss. Both layers are traced from one call, so that the shader holds one copy
// of the traversal. `transparency` is left as it is if the surface is the opaque one.
HOT_FN Hit next_surface(SceneAddress scene, INOUT(CameraPath) path, bool behind_transparency,
                        INOUT(Transparency) transparency) {
    for (;;) {
        bool needs_opaque = WITH_REFRACTION && DEREF(path).needs_opaque;
        if (!needs_opaque && !behind_transparency) break;
        Hit hit = trace_scene(scene, needs_opaque ? GEOMETRY_OPAQUE : GEOMETRY_NON_OPAQUE, DEREF(path).ray);
        if (!needs_opaque) {
            if (hit.instance == NONE) break;
            DEREF(transparency) =
                transparency_at(scene, surface_point(scene, hit.instance, hit.element, hit.barycentrics));
            DEREF(path).ray.near = next_distance(hit.distance);
            return hit;
        }
        DEREF(path).opaque = hit;
        DEREF(path).needs_opaque = false;
        if (hit.instance != NONE) DEREF(path).ray.far = hit.distance;
    }
    return DEREF(path).opaque;
}

#define KERNEL_IS_HOT
FN void eval_materials(FrameArgs args, uint index) {
    SceneAddress scene = args.scene;
    View view = AT(args.view, 0);
    VisibilityBuffer visibility = args.layer == 0u ? args.visibility : args.edges;
    uint entry = args.layer == 0u ? pixel_of(view, args.first_index + index) : index;
    AT(args.links, index) = 0u;
    write_channel(args, CHANNEL_INDIRECT, index, splat3(0.0f), NO_PIXEL);
    if (reuses_paths(args)) PATH_KINDS(args, index) = 0u;
    if (entry == NONE) return;
    VisibilitySample visible = AT(visibility, entry);
    AT(args.channels, CHANNEL_INDIRECT * args.slots + index).word = visible.pixel_coverage;
    Sampler rng = pixel_sampler(view, visible.pixel_coverage >> 4, args.sample_index);
    Ray first_ray = camera_ray(view, visible.pixel_coverage >> 4, visible.pixel_coverage, rng);
    Hit opaque = {visible.instance, visible.element, visible.distance, unpack2(visible.barycentrics)};
    if (opaque.instance != NONE) first_ray.far = opaque.distance;

    CameraPath path = {first_ray, opaque, false, 0u, 0.0f, in_air(), splat3(1.0f)};
    vec3 radiance = splat3(0.0f);
    float alpha = 1.0f;
    bool glows = false;
    Chain chain = {NONE, 0u, 0u, 0u};
    for (int layer = 0; largest(path.throughput) > 1e-3f; layer++) {
        Transparency transparency = {1.0f, 1.0f, splat3(0.0f), 0.0f, 0.0f};
        Hit hit = next_surface(scene, REF(path),
                               has(visible.flags, SEEN_THROUGH_TRANSPARENCY) && layer < MAX_TRANSPARENT_LAYERS,
                               REF(transparency));
        if (hit.instance == NONE) {
            if (view.shows_sky != 0u)
                radiance += path.throughput * background_along(scene, view, path.ray);
            else
                alpha = saturate(1.0f - dot(path.throughput, splat3(1.0f / 3.0f)));
            break;
        }
        if (transparency.alpha <= 0.0f) continue;

        vec3 wo = -path.ray.direction;
        SurfaceInteraction surface = surface_hit(scene, hit, path.ray.direction);
        float distance = path.travelled + hit.distance, depth = path.ray.far - hit.distance;
        vec4 fog = vec4(0.0f, 0.0f, 0.0f, 0.0f);
        if (view.show == SHOW_LIT) {
            path.throughput *= medium_reach(scene, REF(path.medium), surface, hit.distance);
            fog = fog_in_view(scene, view, first_ray, distance);
        }
        bool is_glass = transparency.opacity < transparency.alpha, rests = rests_on_next(surface, -wo, depth);
        if (is_glass && rests && surface.back && is_thick(scene, hit.instance))
            continue; // No air lies between the two.
        bool refracts = is_glass && !rests && bends_light(scene, hit.instance) && path.bends < MAX_BENDS;
        float width = view.pixel_size * (view.orthographic != 0u ? 1.0f : distance) / sqrtf(to_float(view.samples));
        SeenSurface seen = see_surface(scene, view, surface, wo, width, depth, transparency, refracts);
        if (has_weather(scene) && seen.lit) {
            if (transparency.opacity < 1.0f)
                seen.bsdf.normal = rained_on(scene, surface, seen.bsdf.normal, width);
            else if (has(visible.flags, SEEN_IN_THE_OPEN))
                seen.bsdf = weathered(scene, surface, seen.bsdf, wo, width);
        }

        vec3 in_front = path.throughput;
        vec3 weight = in_front * ((seen.lit ? transparency.alpha : transparency.opacity) * (1.0f - fog[3]));
        bool refracted = WITH_REFRACTION && path.bends > 0u;
        if (seen.lit)
            path = pass_surface(scene, view, path, seen, hit.distance, transparency.alpha, refracts, rng);
        else
            path.throughput *= transparency.transmittance;
        radiance += xyz(fog) * (in_front - path.throughput) * fog[3];

        // Shadow rays go straight through further glass, so only the first frosted surface samples the lights beyond.
        bool frosted = refracts && seen.lit && !glows && shows_lights_beyond(seen.bsdf, wo);
        glows = glows || frosted;
        radiance += shade_sides(args, view, index, REF(chain), seen, wo, weight, refracted, frosted);
    }
    if (view.show == SHOW_LIT) radiance += halos_along(scene, first_ray, view.fog, view.origin.y + first_ray.origin[1]);
    write_channel(args, CHANNEL_RADIANCE, index, radiance, float_bits(alpha));
    request_light(args, index, chain);
}

#endif
