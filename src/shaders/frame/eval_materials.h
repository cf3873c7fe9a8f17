// Kernel: evaluates the materials of each visibility sample's surface and of the transparent ones in front of it, and
// fills the G-buffer. It sums the light that needs no ray: emission, lightmaps, fog and the background.
#ifndef SHADERS_FRAME_EVAL_MATERIALS_H
#define SHADERS_FRAME_EVAL_MATERIALS_H

#include "shaders/frame/gbuffer.h"
#include "shaders/frame/light_halos.h"
#include "shaders/geometry/shadow_terminator.h"
#include "shaders/light/procedural_background.h"
#include "shaders/material/material.h"
#include "shaders/material/plugin.h"
#include "shaders/material/voxel_shading.h"

FN vec3 texel_checker(SceneAddress scene, SurfaceInteraction surface) {
    if (INSTANCE(scene, surface.at.instance).bake == NONE || page_of(scene, surface) == NONE)
        return vec3(0.3f, 0.02f, 0.02f);
    vec2 at = page_position(scene, surface.at, surface.back);
    uint x = to_uint(maxf(at[0], 0.0f)), y = to_uint(maxf(at[1], 0.0f));
    vec3 tint = xyz(unpack_bytes(hash32(x >> 3 | y >> 3 << 16))) * 0.4f + 0.5f;
    return tint * (((x ^ y) & 1u) == 0u ? 1.0f : 0.4f);
}

// Whether any light that is sampled could add to what the point's bake has.
FN bool needs_direct_light(SceneAddress scene, View view, GBufferSample point) {
    bool glossy = point.bsdf.f90 > 0.0f;
    bool lights_baked = point.baked.bake != NONE && point.baked.bake == THE(scene).lights_bake;
    bool has_area_lights = !is_null(THE(scene).emitter_tree) || !is_null(THE(scene).environment.cdf);
    return (THE(scene).light_count > 0u && (glossy || !lights_baked)) ||
           (has_area_lights && (!point.baked.known || (glossy && !reflects_baked_light(view, point))));
}

STRUCT(ShadedSurface) {
    vec3 radiance;   // All that needs no ray.
    vec3 throughput; // From the camera to what lies behind it.
    GBufferSample point;
    uint needs; // A bit for each kind of light.
};

// `throughput` is the transmittance of the surfaces in front.
HOT_FN ShadedSurface shade_surface(SceneAddress scene, View view, Ray ray, Hit hit, Transparency transparency,
                                   vec3 throughput) {
    vec3 wo = -ray.direction;
    SurfaceInteraction surface = surface_hit(scene, hit, ray.direction);
    float width = view.pixel_size * (view.orthographic != 0u ? 1.0f : hit.distance) / sqrtf(to_float(view.samples));
    MaterialInputs inputs = material_inputs_at(scene, surface, footprint_on(surface, wo, width));
    if (view.runs_plugins != 0u) inputs = apply_material_plugin(scene, surface, wo, unpack3(view.origin), inputs);
    Bsdf bsdf = bsdf_from_inputs(inputs, surface.geometric_normal, view.dfg_table, wo,
                                 transparency.opacity / transparency.alpha);

    BakedLight baked = no_baked_light();
    if (view.reference_bounces == 0u && view.show != SHOW_PROBES) baked.bake = INSTANCE(scene, hit.instance).bake;
    bool by_probes = view.reference_bounces == 0u && baked.bake == NONE && !is_null(THE(scene).probe_volume.probes);
    baked.known = baked.bake != NONE || by_probes || view.traces_sky == 0u;
    if (baked.bake != NONE)
        baked.light = lightmap_irradiance(scene, surface, bsdf.normal);
    else if (baked.known && !by_probes)
        baked.light = constant_environment_irradiance(THE(scene).environment, bsdf.normal);

    if (is_volume(scene, hit.instance)) {
        GpuPaletteEntry voxel = palette_entry_at(scene, surface.at);
        if (voxel.attenuation > 0.0f) {
            float bed = water_transmittance(voxel, surface, ray.far - hit.distance);
            bsdf.normal = rippled_normal(scene, surface);
            bsdf.diffuse_albedo = unpack3(voxel.color) * lerp(1.0f, transparency.opacity, bed);
            transparency.transmittance *= bed;
        } else if (baked.known && view.occludes_voxels != 0u) {
            inputs.occlusion = voxel_occlusion(scene, surface.at);
        }
    }

    GBufferSample point = {shading_point_on(surface), 0.0f, bsdf, inputs.occlusion, baked};
    point.sp.origin += wo * surface.offset;
    point.sp.normal = bsdf.normal;
    vec3 radiance = inputs.base_color;
    uint needs = by_probes ? 1u << NEEDS_PROBES : 0u;
    float weight = transparency.opacity;
    if (view.show == SHOW_LIGHTMAP || view.show == SHOW_PROBES) {
        point.bsdf = white_bsdf(point.sp);
        point.occlusion = 1.0f;
        radiance = baked.light;
    } else if (view.show != SHOW_LIT || has(MATERIAL_AT(scene, surface.at).flags, MATERIAL_UNLIT)) {
        if (view.show == SHOW_NORMAL) radiance = bsdf.normal * 0.5f + 0.5f;
        if (view.show == SHOW_TEXELS) radiance = texel_checker(scene, surface);
        needs = 0u;
    } else {
        radiance = inputs.emission + baked.light * baked_albedo(view, point);
        if (needs_direct_light(scene, view, point)) needs |= 1u << NEEDS_DIRECT;
        if (!baked.known || (bsdf.f90 > 0.0f && !reflects_baked_light(view, point))) needs |= 1u << NEEDS_PATHS;
    }

    vec3 fog_nits = splat3(0.0f);
    if (view.show == SHOW_LIT) {
        float fog = fog_along(view.fog, view.origin.y + ray.origin[1], ray.direction[1], hit.distance);
        // What glass reflects, it does not transmit.
        transparency.transmittance =
            lerp3(transparency.transmittance, splat3(1.0f - transparency.alpha), bsdf.dielectric_albedo);
        fog_nits = unpack3(view.fog.nits) * (1.0f - transparency.transmittance) * fog;
        weight = transparency.alpha * (1.0f - fog);
    }
    if (has(needs, 1u << NEEDS_DIRECT)) point.terminator_offset = terminator_offset_at(scene, surface);
    point.bsdf.diffuse_albedo *= throughput * weight;
    point.bsdf.specular_albedo *= throughput * weight;
    point.bsdf.energy_compensation *= throughput * weight;
    ShadedSurface shaded = {throughput * (radiance * weight + fog_nits), throughput * transparency.transmittance, point,
                            needs};
    return shaded;
}

#define SKY_METERS 1e5f // The distance of the background, for height fog.

FN vec3 background_along(SceneAddress scene, View view, Ray ray) {
    vec3 sky = THE(scene).background.shown != 0u ? background_radiance(THE(scene).background, ray.direction)
                                                 : environment_bilinear(THE(scene).environment, ray.direction);
    if (view.fog.falloff <= 0.0f) return sky;
    return lerp3(sky, unpack3(view.fog.nits),
                 fog_along(view.fog, view.origin.y + ray.origin[1], ray.direction[1], SKY_METERS));
}

// The end of a visibility sample's chain of G-buffer slots.
STRUCT(Chain) {
    uint slot, word; // NONE before the first.
    uint needs;      // Of all its slots.
};

// A surface for which there is no slot is dropped. The host sees that from the count, and shades fewer samples at once.
HOT_FN Chain chain_append(FrameArgs args, uint index, Chain chain, ShadedSurface shaded) {
    uint slot = chain.slot == NONE ? index : args.samples_shaded + atomic_add(AT(args.counts, COUNT_OF_CHAINED), 1u);
    if (slot >= args.slots) return chain;
    if (chain.slot != NONE) AT(args.links, chain.slot) = chain.word | slot << LINK_SHIFT;
    Chain longer = {slot, shaded.needs | write_gbuffer(args, slot, shaded.point), chain.needs | shaded.needs};
    AT(args.links, slot) = longer.word;
    return longer;
}

FN void request_light(FrameArgs args, uint index, uint needs) {
    for (uint kind = 0u; kind < NEEDS_PATHS; kind++)
        if (has(needs, 1u << kind)) raise_flag(AT(args.counts, FIRST_NEEDED_COUNT + kind));
    if (!has(needs, 1u << NEEDS_PATHS)) return;
    uint entry = atomic_add(AT(args.counts, FIRST_NEEDED_COUNT + NEEDS_PATHS), 1u);
    AT(args.links, args.slots + entry) = index;
}

#define KERNEL_IS_HOT
FN void eval_materials(FrameArgs args, uint index) {
    SceneAddress scene = args.scene;
    View view = AT(args.view, 0);
    VisibilityBuffer visibility = args.layer == 0u ? args.visibility : args.edges;
    uint entry = args.layer == 0u ? pixel_of(view, args.first_index + index) : index;
    AT(args.links, index) = 0u;
    write_channel(args, CHANNEL_INDIRECT, index, splat3(0.0f), NO_PIXEL);
    if (entry == NONE) return;
    VisibilitySample visible = AT(visibility, entry);
    AT(args.channels, CHANNEL_INDIRECT * args.slots + index).word = visible.pixel_coverage;
    Ray ray = camera_ray(view, visible.pixel_coverage >> 4, visible.pixel_coverage,
                         pixel_sampler(view, visible.pixel_coverage >> 4, args.sample_index));
    Hit opaque = {visible.instance, visible.element, visible.distance, unpack2(visible.barycentrics)};
    if (opaque.instance != NONE) ray.far = opaque.distance;

    vec3 radiance = splat3(0.0f), throughput = splat3(1.0f);
    float alpha = 1.0f;
    Chain chain = {NONE, 0u, 0u};
    for (int depth = 0; largest(throughput) > 1e-3f; depth++) {
        Hit hit = opaque;
        Transparency transparency = {1.0f, 1.0f, splat3(0.0f)};
        if (visible.behind_transparency != 0u && depth < MAX_TRANSPARENT_LAYERS) {
            Hit nearer = trace_scene(scene, GEOMETRY_NON_OPAQUE, ray);
            if (nearer.instance != NONE) {
                hit = nearer;
                transparency =
                    transparency_at(scene, surface_point(scene, hit.instance, hit.element, hit.barycentrics));
                ray.near = next_distance(hit.distance);
            }
        }
        if (hit.instance == NONE) {
            if (view.shows_sky != 0u)
                radiance += throughput * background_along(scene, view, ray);
            else
                alpha = saturate(1.0f - dot(throughput, splat3(1.0f / 3.0f)));
            break;
        }
        if (transparency.alpha <= 0.0f) continue;
        ShadedSurface shaded = shade_surface(scene, view, ray, hit, transparency, throughput);
        if (shaded.needs != 0u) chain = chain_append(args, index, chain, shaded);
        radiance += shaded.radiance;
        throughput = shaded.throughput;
    }
    if (view.show == SHOW_LIT) radiance += halos_along(scene, ray, view.fog, view.origin.y + ray.origin[1]);
    write_channel(args, CHANNEL_RADIANCE, index, radiance, float_bits(alpha));
    request_light(args, index, chain.needs);
}

#endif
