// Kernel: finds what each sight's surface and the veils in front of it are made of. It sums the light that takes no
// ray, and leaves the rest to the kernels of viewed.h.
#ifndef KERNELS_SHADE_PIXELS_H
#define KERNELS_SHADE_PIXELS_H

#include "kernels/halos.h"
#include "kernels/painted_sky.h"
#include "kernels/plugin.h"
#include "kernels/viewed.h"
#include "kernels/voxel_shading.h"

FN vec3 texel_chequer(SceneAddress scene, Surface surface) {
    if (PART(scene, surface.at.part).bake == NONE || page_of(scene, surface) == NONE) return vec3(0.3f, 0.02f, 0.02f);
    vec2 at = page_position(scene, surface.at, surface.back);
    uint x = to_uint(maxf(at[0], 0.0f)), y = to_uint(maxf(at[1], 0.0f));
    vec3 tint = xyz(unpack_bytes(hash32(x >> 3 | y >> 3 << 16))) * 0.4f + 0.5f;
    return tint * (((x ^ y) & 1u) == 0u ? 1.0f : 0.4f);
}

// Whether any light that is sampled could add to what the point's bake has.
FN bool wants_direct_light(SceneAddress scene, View view, Viewed point) {
    bool glossy = point.shading.grazing > 0.0f;
    bool lamps_baked = point.baked.bake != NONE && point.baked.bake == THE(scene).lamps_bake;
    bool has_others = !is_null(THE(scene).emitter_tree) || !is_null(THE(scene).sky.cdf);
    return (THE(scene).lamp_count > 0u && (glossy || !lamps_baked)) ||
           (has_others && (!point.baked.known || (glossy && !is_blurred(view, point))));
}

STRUCT(Layer) {
    vec3 radiance; // All that takes no ray.
    vec3 tint;     // Of what lies behind.
    Viewed point;
    uint wants; // A bit for each kind of light.
};

// `tint` is that of the veils in front.
HOT_FN Layer shade_layer(SceneAddress scene, View view, Ray ray, Hit hit, Veil veil, vec3 tint) {
    vec3 to_viewer = -ray.direction;
    Surface surface = surface_hit(scene, hit, ray.direction);
    float width = view.pixel_size * (view.orthographic != 0u ? 1.0f : hit.distance) / sqrtf(to_float(view.samples));
    Substance substance = substance_at(scene, surface, footprint_on(surface, to_viewer, width));
    if (view.runs_plugins != 0u) substance = after_plugin(scene, surface, to_viewer, unpack3(view.origin), substance);
    Shading shading = shading_of(substance, view.brdf_table, to_viewer, veil.opaque / veil.alpha);

    BakedLight baked = no_baked_light();
    if (view.reference_bounces == 0u && view.show != SHOW_PROBES) baked.bake = PART(scene, hit.part).bake;
    bool by_probes = view.reference_bounces == 0u && baked.bake == NONE && !is_null(THE(scene).field.probes);
    baked.known = baked.bake != NONE || by_probes || view.traces_sky == 0u;
    if (baked.bake != NONE)
        baked.light = lightmap_light(scene, surface, shading.normal);
    else if (baked.known && !by_probes)
        baked.light = open_sky_light(THE(scene).sky, shading.normal);

    if (is_volume(scene, hit.part)) {
        Swatch swatch = swatch_at(scene, surface.at);
        if (swatch.attenuation > 0.0f) {
            float bed = seen_through(swatch, surface, ray.far - hit.distance);
            shading.normal = rippled_normal(scene, surface);
            shading.diffuse = unpack3(swatch.color) * lerp(1.0f, veil.opaque, bed);
            veil.passed *= bed;
        } else if (baked.known && view.occludes_voxels != 0u) {
            shading.occlusion = voxel_occlusion(scene, surface.at);
        }
    }

    Viewed point = {spot_on(surface), 0.0f, shading, baked};
    point.spot.origin += to_viewer * surface.offset;
    point.spot.normal = shading.normal;
    vec3 radiance = shading.base_color;
    uint wants = by_probes ? 1u << WANTS_PROBES : 0u;
    float share = veil.opaque;
    if (view.show == SHOW_LIGHTMAP || view.show == SHOW_PROBES) {
        point.shading = matt_shading(shading.normal, splat3(1.0f));
        radiance = baked.light;
    } else if (view.show != SHOW_LIT || has(FINISH_AT(scene, surface.at).flags, FINISH_UNLIT)) {
        if (view.show == SHOW_NORMAL) radiance = shading.normal * 0.5f + 0.5f;
        if (view.show == SHOW_TEXELS) radiance = texel_chequer(scene, surface);
        wants = 0u;
    } else {
        radiance = substance.emission + baked.light * baked_response(view, point);
        if (wants_direct_light(scene, view, point)) wants |= 1u << WANTS_DIRECT;
        if (!baked.known || (shading.grazing > 0.0f && !is_blurred(view, point))) wants |= 1u << WANTS_PATHS;
    }

    vec3 fog_nits = splat3(0.0f);
    if (view.show == SHOW_LIT) {
        float fog = fog_along(view.fog, view.origin.y + ray.origin[1], ray.direction[1], hit.distance);
        veil.passed =
            lerp3(veil.passed, splat3(1.0f - veil.alpha), shading.coat); // What glass reflects, it does not pass.
        fog_nits = unpack3(view.fog.nits) * (1.0f - veil.passed) * fog;
        share = veil.alpha * (1.0f - fog);
    }
    if (has(wants, 1u << WANTS_DIRECT)) point.bulge = bulge_of(scene, surface);
    point.shading.diffuse *= tint * share;
    point.shading.reflected *= tint * share;
    point.shading.boost *= tint * share;
    Layer layer = {tint * (radiance * share + fog_nits), tint * veil.passed, point, wants};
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

// The last of a sight's points so far.
STRUCT(Chain) {
    uint slot, word; // NONE before the first.
    uint wants;      // What any of them does.
};

// A point for which there is no slot is dropped. The host sees that from the count, and shades fewer sights at once.
HOT_FN Chain chain_point(FrameArgs args, uint index, Chain chain, Layer layer) {
    uint slot = chain.slot == NONE ? index : args.sights_shaded + atomic_add(AT(args.counts, COUNT_OF_CHAINED), 1u);
    if (slot >= args.slots) return chain;
    if (chain.slot != NONE) AT(args.links, chain.slot) = chain.word | slot << LINK_SHIFT;
    Chain longer = {slot, layer.wants | write_viewed(args, slot, layer.point), chain.wants | layer.wants};
    AT(args.links, slot) = longer.word;
    return longer;
}

FN void ask_for_light(FrameArgs args, uint index, uint wants) {
    for (uint kind = 0u; kind < WANTS_PATHS; kind++)
        if (has(wants, 1u << kind)) raise_flag(AT(args.counts, FIRST_WANTED_COUNT + kind));
    if (!has(wants, 1u << WANTS_PATHS)) return;
    uint entry = atomic_add(AT(args.counts, FIRST_WANTED_COUNT + WANTS_PATHS), 1u);
    AT(args.links, args.slots + entry) = index;
}

#define KERNEL_IS_HOT
FN void shade_pixels(FrameArgs args, uint index) {
    SceneAddress scene = args.scene;
    View view = AT(args.view, 0);
    Sights sights = args.layer == 0u ? args.sights : args.edges;
    uint entry = args.layer == 0u ? pixel_of(view, args.first_index + index) : index;
    AT(args.links, index) = 0u;
    write_plane(args, PLANE_PATHS, index, splat3(0.0f), NO_PLACE);
    if (entry == NONE) return;
    Sight sight = AT(sights, entry);
    AT(args.planes, PLANE_PATHS * args.slots + index).word = sight.place;
    Ray ray = camera_ray(view, sight.place >> 4, sight.place, pixel_dice(view, sight.place >> 4, args.sample_index));
    Hit opaque = {sight.part, sight.element, sight.distance, unpack2(sight.where)};
    if (opaque.part != NONE) ray.far = opaque.distance;

    vec3 radiance = splat3(0.0f), tint = splat3(1.0f);
    float alpha = 1.0f;
    Chain chain = {NONE, 0u, 0u};
    for (int depth = 0; largest(tint) > 1e-3f; depth++) {
        Hit hit = opaque;
        Veil veil = {1.0f, 1.0f, splat3(0.0f)};
        if (sight.veiled != 0u && depth < MAX_LAYERS) {
            Hit nearer = cast_ray(scene, LAYER_CLEAR, ray);
            if (nearer.part != NONE) {
                hit = nearer;
                veil = veil_at(scene, corners_of(scene, hit.part, hit.element, hit.where));
                ray.near = just_past(hit.distance);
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
        Layer layer = shade_layer(scene, view, ray, hit, veil, tint);
        if (layer.wants != 0u) chain = chain_point(args, index, chain, layer);
        radiance += layer.radiance;
        tint = layer.tint;
    }
    if (view.show == SHOW_LIT) radiance += halos_along(scene, ray, view.fog, view.origin.y + ray.origin[1]);
    write_plane(args, PLANE_SUM, index, radiance, float_bits(alpha));
    ask_for_light(args, index, chain.wants);
}

#endif
