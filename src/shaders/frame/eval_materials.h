// Kernel: finds what each sight's surface and the veils in front of it are made of. It sums the light that takes no
// ray, and leaves the rest to the kernels of gbuffer.h.
#ifndef SHADERS_FRAME_EVAL_MATERIALS_H
#define SHADERS_FRAME_EVAL_MATERIALS_H

#include "shaders/frame/gbuffer.h"
#include "shaders/frame/light_halos.h"
#include "shaders/light/procedural_background.h"
#include "shaders/material/material.h"
#include "shaders/material/plugin.h"
#include "shaders/material/voxel_shading.h"

FN vec3 texel_chequer(SceneAddress scene, SurfaceInteraction surface) {
    if (INSTANCE(scene, surface.at.instance).bake == NONE || page_of(scene, surface) == NONE)
        return vec3(0.3f, 0.02f, 0.02f);
    vec2 at = page_position(scene, surface.at, surface.back);
    uint x = to_uint(maxf(at[0], 0.0f)), y = to_uint(maxf(at[1], 0.0f));
    vec3 tint = xyz(unpack_bytes(hash32(x >> 3 | y >> 3 << 16))) * 0.4f + 0.5f;
    return tint * (((x ^ y) & 1u) == 0u ? 1.0f : 0.4f);
}

// Whether any light that is sampled could add to what the point's bake has.
FN bool wants_direct_light(SceneAddress scene, View view, GBufferSample point) {
    bool glossy = point.bsdf.f90 > 0.0f;
    bool lights_baked = point.baked.bake != NONE && point.baked.bake == THE(scene).lights_bake;
    bool has_others = !is_null(THE(scene).emitter_tree) || !is_null(THE(scene).sky.cdf);
    return (THE(scene).light_count > 0u && (glossy || !lights_baked)) ||
           (has_others && (!point.baked.known || (glossy && !is_blurred(view, point))));
}

STRUCT(Layer) {
    vec3 radiance; // All that takes no ray.
    vec3 tint;     // Of what lies behind.
    GBufferSample point;
    uint wants; // A bit for each kind of light.
};

// `tint` is that of the veils in front.
HOT_FN Layer shade_layer(SceneAddress scene, View view, Ray ray, Hit hit, Transparency transparency, vec3 tint) {
    vec3 to_viewer = -ray.direction;
    SurfaceInteraction surface = surface_hit(scene, hit, ray.direction);
    float width = view.pixel_size * (view.orthographic != 0u ? 1.0f : hit.distance) / sqrtf(to_float(view.samples));
    MaterialInputs inputs = material_inputs_at(scene, surface, footprint_on(surface, to_viewer, width));
    if (view.runs_plugins != 0u) inputs = after_plugin(scene, surface, to_viewer, unpack3(view.origin), inputs);
    Bsdf bsdf = bsdf_from_inputs(inputs, view.brdf_table, to_viewer, transparency.opaque / transparency.alpha);

    BakedLight baked = no_baked_light();
    if (view.reference_bounces == 0u && view.show != SHOW_PROBES) baked.bake = INSTANCE(scene, hit.instance).bake;
    bool by_probes = view.reference_bounces == 0u && baked.bake == NONE && !is_null(THE(scene).probe_volume.probes);
    baked.known = baked.bake != NONE || by_probes || view.traces_sky == 0u;
    if (baked.bake != NONE)
        baked.light = lightmap_light(scene, surface, bsdf.normal);
    else if (baked.known && !by_probes)
        baked.light = open_sky_light(THE(scene).sky, bsdf.normal);

    if (is_volume(scene, hit.instance)) {
        GpuPaletteEntry voxel = palette_entry_at(scene, surface.at);
        if (voxel.attenuation > 0.0f) {
            float bed = seen_through(voxel, surface, ray.far - hit.distance);
            bsdf.normal = rippled_normal(scene, surface);
            bsdf.diffuse = unpack3(voxel.color) * lerp(1.0f, transparency.opaque, bed);
            transparency.passed *= bed;
        } else if (baked.known && view.occludes_voxels != 0u) {
            bsdf.occlusion = voxel_occlusion(scene, surface.at);
        }
    }

    GBufferSample point = {shading_point_on(surface), 0.0f, bsdf, baked};
    point.sp.origin += to_viewer * surface.offset;
    point.sp.normal = bsdf.normal;
    vec3 radiance = bsdf.base_color;
    uint wants = by_probes ? 1u << WANTS_PROBES : 0u;
    float share = transparency.opaque;
    if (view.show == SHOW_LIGHTMAP || view.show == SHOW_PROBES) {
        point.bsdf = diffuse_bsdf(bsdf.normal, splat3(1.0f));
        radiance = baked.light;
    } else if (view.show != SHOW_LIT || has(MATERIAL_AT(scene, surface.at).flags, MATERIAL_UNLIT)) {
        if (view.show == SHOW_NORMAL) radiance = bsdf.normal * 0.5f + 0.5f;
        if (view.show == SHOW_TEXELS) radiance = texel_chequer(scene, surface);
        wants = 0u;
    } else {
        radiance = inputs.emission + baked.light * baked_response(view, point);
        if (wants_direct_light(scene, view, point)) wants |= 1u << WANTS_DIRECT;
        if (!baked.known || (bsdf.f90 > 0.0f && !is_blurred(view, point))) wants |= 1u << WANTS_PATHS;
    }

    vec3 fog_nits = splat3(0.0f);
    if (view.show == SHOW_LIT) {
        float fog = fog_along(view.fog, view.origin.y + ray.origin[1], ray.direction[1], hit.distance);
        transparency.passed = lerp3(transparency.passed, splat3(1.0f - transparency.alpha),
                                    bsdf.coat); // What glass reflects, it does not pass.
        fog_nits = unpack3(view.fog.nits) * (1.0f - transparency.passed) * fog;
        share = transparency.alpha * (1.0f - fog);
    }
    if (has(wants, 1u << WANTS_DIRECT)) point.terminator_offset = terminator_offset_at(scene, surface);
    point.bsdf.diffuse *= tint * share;
    point.bsdf.reflected *= tint * share;
    point.bsdf.energy_compensation *= tint * share;
    Layer layer = {tint * (radiance * share + fog_nits), tint * transparency.passed, point, wants};
    return layer;
}

#define SKY_METERS 1e5f // As far as height fog takes the sky to be.

FN vec3 backdrop(SceneAddress scene, View view, Ray ray) {
    vec3 sky = THE(scene).background.shown != 0u ? background_radiance(THE(scene).background, ray.direction)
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
    uint slot = chain.slot == NONE ? index : args.samples_shaded + atomic_add(AT(args.counts, COUNT_OF_CHAINED), 1u);
    if (slot >= args.slots) return chain;
    if (chain.slot != NONE) AT(args.links, chain.slot) = chain.word | slot << LINK_SHIFT;
    Chain longer = {slot, layer.wants | write_gbuffer(args, slot, layer.point), chain.wants | layer.wants};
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
FN void eval_materials(FrameArgs args, uint index) {
    SceneAddress scene = args.scene;
    View view = AT(args.view, 0);
    VisibilityBuffer visibility = args.layer == 0u ? args.visibility : args.edges;
    uint entry = args.layer == 0u ? pixel_of(view, args.first_index + index) : index;
    AT(args.links, index) = 0u;
    write_channel(args, CHANNEL_INDIRECT, index, splat3(0.0f), NO_PLACE);
    if (entry == NONE) return;
    VisibilitySample visible = AT(visibility, entry);
    AT(args.channels, CHANNEL_INDIRECT * args.slots + index).word = visible.place;
    Ray ray =
        camera_ray(view, visible.place >> 4, visible.place, pixel_sampler(view, visible.place >> 4, args.sample_index));
    Hit opaque = {visible.instance, visible.element, visible.distance, unpack2(visible.barycentrics)};
    if (opaque.instance != NONE) ray.far = opaque.distance;

    vec3 radiance = splat3(0.0f), tint = splat3(1.0f);
    float alpha = 1.0f;
    Chain chain = {NONE, 0u, 0u};
    for (int depth = 0; largest(tint) > 1e-3f; depth++) {
        Hit hit = opaque;
        Transparency transparency = {1.0f, 1.0f, splat3(0.0f)};
        if (visible.behind_transparency != 0u && depth < MAX_TRANSPARENT_LAYERS) {
            Hit nearer = trace_scene(scene, GEOMETRY_NON_OPAQUE, ray);
            if (nearer.instance != NONE) {
                hit = nearer;
                transparency =
                    transparency_at(scene, surface_point(scene, hit.instance, hit.element, hit.barycentrics));
                ray.near = just_past(hit.distance);
            }
        }
        if (hit.instance == NONE) {
            if (view.shows_sky != 0u)
                radiance += tint * backdrop(scene, view, ray);
            else
                alpha = saturate(1.0f - dot(tint, splat3(1.0f / 3.0f)));
            break;
        }
        if (transparency.alpha <= 0.0f) continue;
        Layer layer = shade_layer(scene, view, ray, hit, transparency, tint);
        if (layer.wants != 0u) chain = chain_point(args, index, chain, layer);
        radiance += layer.radiance;
        tint = layer.tint;
    }
    if (view.show == SHOW_LIT) radiance += halos_along(scene, ray, view.fog, view.origin.y + ray.origin[1]);
    write_channel(args, CHANNEL_RADIANCE, index, radiance, float_bits(alpha));
    ask_for_light(args, index, chain.wants);
}

#endif
