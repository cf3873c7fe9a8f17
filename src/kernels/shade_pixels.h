// Kernel: shades what the visibility buffer holds, and the veils in front of it, into a frame's running mean.
#ifndef KERNELS_SHADE_PIXELS_H
#define KERNELS_SHADE_PIXELS_H

#include "kernels/halos.h"
#include "kernels/plugin.h"
#include "kernels/shade.h"
#include "kernels/view.h"
#include "kernels/voxel_shading.h"

FN vec3 texel_chequer(SceneAddress scene, Surface surface) {
    if (PART(scene, surface.at.part).bake == NONE || page_of(scene, surface) == NONE) return vec3(0.3f, 0.02f, 0.02f);
    vec2 at = page_position(scene, surface.at, surface.back);
    uint x = to_uint(maxf(at[0], 0.0f)), y = to_uint(maxf(at[1], 0.0f));
    vec3 tint = xyz(unpack_bytes(hash32(x >> 3 | y >> 3 << 16))) * 0.4f + 0.5f;
    return tint * (((x ^ y) & 1u) == 0u ? 1.0f : 0.4f);
}

FN vec3 debug_view(SceneAddress scene, uint show, Viewed point) {
    if (show == SHOW_ALBEDO) return point.shading.base_color;
    if (show == SHOW_NORMAL) return point.shading.normal * 0.5f + 0.5f;
    if (show == SHOW_TEXELS) return texel_chequer(scene, point.surface);
    return point.baked.light;
}

STRUCT(Layer) {
    vec3 radiance;
    vec3 passed; // Of what lies behind.
};

FN Layer shade_layer(SceneAddress scene, View view, Ray ray, Hit hit, Veil veil, Dice dice, INOUT(uint) rays) {
    Viewed point;
    point.view = -ray.direction;
    point.surface = surface_hit(scene, hit, ray.direction);
    float width = view.pixel_size * (view.orthographic != 0u ? 1.0f : hit.distance) / sqrtf(to_float(view.samples));
    Substance substance = substance_at(scene, point.surface, footprint_on(point.surface, point.view, width));
    if (view.runs_plugins != 0u)
        substance = after_plugin(scene, point.surface, point.view, unpack3(view.origin), substance);
    point.shading = shading_of(substance, view.brdf_table, point.view, veil.opaque / veil.alpha);
    point.hurried = view.samples == 1u;
    point.samples = view.asked_samples;
    point.baked = no_baked_light();
    if (view.reference_bounces == 0u)
        point.baked = baked_light(scene, point.surface, point.shading.normal, view.show == SHOW_PROBES);

    if (view.traces_sky == 0u && !point.baked.known) {
        point.baked.known = true;
        point.baked.light = open_sky_light(THE(scene).sky, point.shading.normal);
    }
    if (is_volume(scene, hit.part)) {
        Swatch swatch = swatch_at(scene, point.surface.at);
        if (swatch.attenuation > 0.0f) {
            float bed = seen_through(swatch, point.surface, ray.far - hit.distance);
            point.shading.normal = rippled_normal(scene, point.surface);
            point.shading.diffuse = unpack3(swatch.color) * lerp(1.0f, veil.opaque, bed);
            veil.passed *= bed;
        } else if (point.baked.known && view.occludes_voxels != 0u) {
            point.shading.occlusion = voxel_occlusion(scene, point.surface.at);
        }
    }

    Layer layer = {point.shading.base_color, veil.passed};
    if (view.show != SHOW_LIT) {
        layer.radiance = debug_view(scene, view.show, point) * veil.opaque;
        return layer;
    }
    if (!has(FINISH_AT(scene, point.surface.at).flags, FINISH_UNLIT))
        layer.radiance = substance.emission + shade(scene, point, dice, view.reference_bounces, rays);
    layer.radiance *= veil.alpha;

    // What glass reflects, it does not pass.
    layer.passed = lerp3(veil.passed, splat3(1.0f - veil.alpha), point.shading.coat);
    if (view.fog.mode != FOG_NONE)
        layer.radiance = lerp3(layer.radiance, unpack3(view.fog.nits) * (1.0f - layer.passed),
                               fog_along(view.fog, view.origin.y + ray.origin[1], ray.direction[1], hit.distance));
    return layer;
}

#define SKY_METERS 1e5f // As far as height fog takes the sky to be.

FN vec3 backdrop(SceneAddress scene, View view, Ray ray) {
    vec3 sky = THE(scene).painting.shown != 0u ? painted_sky(THE(scene).painting, ray.direction)
                                               : sky_backdrop(THE(scene).sky, ray.direction);
    if (view.fog.falloff <= 0.0f) return sky;
    return lerp3(sky, unpack3(view.fog.nits),
                 fog_along(view.fog, view.origin.y + ray.origin[1], ray.direction[1], SKY_METERS));
}

FN void shade_pixels(FrameArgs args, uint index) {
    SceneAddress scene = args.scene;
    View view = AT(args.view, 0);
    Sight sight;
    if (args.layer == 0u) {
        uint at = pixel_of(view, args.first_index + index);
        if (at == NONE) return;
        sight = AT(args.sights, at);
    } else {
        if (index >= AT(args.edge_counts, args.layer)) return;
        sight = AT(args.edges, (args.layer - 1u) * args.edge_room + index);
    }
    uint pixel = sight.place >> 4, rays = args.layer == 0u ? view.coverage : 0u;
    Dice dice = pixel_dice(view, pixel, args.sample_index);
    Ray ray = camera_ray(view, pixel, sight.place, dice);
    Hit opaque = {sight.part, sight.element, sight.distance, unpack2(sight.where)};
    if (opaque.part != NONE) ray.far = opaque.distance;

    vec3 radiance = splat3(0.0f), tint = splat3(1.0f);
    float alpha = 1.0f;
    for (int depth = 0; largest(tint) > 1e-3f; depth++) {
        Hit hit = opaque;
        Veil veil = {1.0f, 1.0f, splat3(0.0f)};
        if (sight.veiled != 0u && depth < MAX_LAYERS) {
            Hit nearer = cast_ray(scene, LAYER_CLEAR, ray);
            if (nearer.part != NONE) {
                hit = nearer;
                veil = veil_at(scene, corners_of(scene, hit.part, hit.element, hit.where));
                ray.near = hit.distance * 1.000001f;
            }
        }
        if (hit.part == NONE) {
            if (view.shows_sky != 0u)
                radiance += tint * backdrop(scene, view, ray);
            else
                alpha = saturate(1.0f - dot(tint, splat3(1.0f / 3.0f)));
            break;
        }
        if (veil.alpha <= 0.0f) continue;
        Layer layer = shade_layer(scene, view, ray, hit, veil, dice, REF(rays));
        radiance += tint * layer.radiance;
        tint *= layer.passed;
    }

    if (view.show == SHOW_LIT) radiance += halos_along(scene, ray, view.fog, view.origin.y + ray.origin[1]);

    vec4 sum = with_w(radiance, alpha) * (point_count(sight.place) * args.weight / to_float(COVERAGE_POINTS));
    float kept = args.layer != 0u ? 1.0f : args.kept;
    if (kept > 0.0f) sum += unpack4(AT(args.radiance, pixel)) * kept;
    AT(args.radiance, pixel) = pack4(sum);
    count_rays(scene, index, rays);
}

#endif
