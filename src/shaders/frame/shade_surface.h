// Shading one surface that a camera sees: its BSDF, and the light that needs no ray.
#ifndef SHADERS_FRAME_SHADE_SURFACE_H
#define SHADERS_FRAME_SHADE_SURFACE_H

#include "shaders/frame/path_reuse.h"
#include "shaders/geometry/shadow_terminator.h"
#include "shaders/light/bake_validity.h"
#include "shaders/light/sky.h"
#include "shaders/material/layering.h"
#include "shaders/material/plugin.h"
#include "shaders/material/transmission.h"
#include "shaders/material/voxel_shading.h"

STRUCT(SeenSurface) {
    SurfaceInteraction surface;
    Bsdf bsdf;
    vec3 base_color, emission;
    float occlusion;
    bool lit; // Or else it is unlit, or the view shows data.
    bool far_side;
};

// `width` is the pixel's there, and `depth` how far behind it the next opaque surface lies.
HOT_FN SeenSurface see_surface(SceneAddress scene, View view, SurfaceInteraction surface, vec3 wo, float width,
                               float depth, Transparency transparency, bool refracts) {
    MaterialInputs inputs = filtered_inputs(scene, surface, footprint_on(surface, wo, width));
    inputs.transmission = transparency.opacity < transparency.alpha ? transparency.transmission : 0.0f;
    // The back of thick glass is seen even if it is single-sided, but does not emit.
    if (WITH_REFRACTION && MATERIAL_AT(scene, surface.at).thickness > 0.0f && !is_drawn_side(scene, surface))
        inputs.emission = splat3(0.0f);
    if (view.runs_plugins != 0u) inputs = apply_material_plugin(scene, surface, wo, unpack3(view.origin), inputs);
    SeenSurface seen = {surface,
                        bsdf_from_inputs(scene, surface, inputs, wo, refracts),
                        inputs.base_color,
                        inputs.emission,
                        inputs.occlusion,
                        view.show == SHOW_LIT && !has(MATERIAL_AT(scene, surface.at).flags, MATERIAL_UNLIT),
                        false};
    // A reflection within a solid has to cross the glass again, by chance. One sample would show that as noise.
    if (WITH_REFRACTION && is_single_sample(view) && seen.bsdf.transmission.ior < 1.0f) {
        seen.bsdf.transmission.share +=
            largest(seen.bsdf.specular_albedo) * inputs.transmission * (1.0f - inputs.metallic);
        seen.bsdf.specular_albedo = splat3(0.0f);
    }
    if (is_volume(scene, surface.at.instance) && is_water(scene, surface.at)) {
        GpuPaletteEntry water = palette_entry_at(scene, surface.at);
        float bed = water_transmittance(water, surface, depth);
        seen.bsdf.normal = rippled_normal(scene, surface);
        seen.bsdf.diffuse_albedo = unpack3(water.color) * lerp(1.0f, transparency.opacity, bed);
        seen.bsdf.transmission.share *= bed;
    }
    return seen;
}

// Whether a lamp beyond the surface makes it glow: it is frosted, and the ray is on its way out of the glass.
HOT_FN bool shows_lights_beyond(Bsdf bsdf, vec3 wo) {
    TransmissionLobe lobe = bsdf.transmission;
    return WITH_REFRACTION && lobe.share > 0.0f && lobe.alpha > 0.0f && lobe.ior <= 1.0f &&
           refracted_cosine(lobe.ior, dot(bsdf.normal, wo)) > 0.0f;
}

// The side from which light comes through, as a surface of its own that reflects it. Diffuse transmission is its
// diffuse lobe. If `frosted`, its specular lobe is the transmission lobe, seen from the mirror image of the transmitted
// ray.
HOT_FN SeenSurface far_side_of(SceneAddress scene, SeenSurface seen, bool frosted, INOUT(vec3) wo) {
    Bsdf near = seen.bsdf;
    vec3 bump = near.normal - seen.surface.normal;
    seen.surface = turned_over(seen.surface);
    ShadingPoint sp = shading_point_on(seen.surface);
    sp.normal = unit_or(sp.normal - bump, sp.normal);
    seen.bsdf = diffuse_bsdf(sp, lobe_albedo(near, LOBE_DIFFUSE_TRANSMISSION));
    seen.emission = splat3(0.0f);
    seen.far_side = true;
    if (!frosted) return seen;

    // One face of a solid turns a ray by ior - 1 times a facet's lean, and a reflection by twice it.
    float spread = near.transmission.ior < 1.0f ? 0.5f * (1.0f / near.transmission.ior - 1.0f) : 1.0f;
    seen.bsdf.alpha = clampf(near.transmission.alpha * spread, MIN_ALPHA, 1.0f);
    near.transmission.alpha = 0.0f;
    DEREF(wo) = mirrored(-transmission_sample(near, DEREF(wo), vec2(0.0f, 0.0f)).direction, sp.normal);
    seen.bsdf.specular_albedo = lobe_albedo(near, LOBE_TRANSMISSION);
    Dfg dfg = dfg_lookup(THE(scene).dfg, SCHLICK, sqrtf(seen.bsdf.alpha), dot(sp.normal, DEREF(wo)));
    seen.bsdf.f0 = seen.bsdf.f90 = seen.bsdf.specular_albedo * (1.0f / maxf(dfg.white, 0.1f));
    return seen;
}

FN vec3 texel_checker(SceneAddress scene, SurfaceInteraction surface) {
    if (INSTANCE(scene, surface.at.instance).bake == NONE || page_of(scene, surface) == NONE)
        return vec3(0.3f, 0.02f, 0.02f);
    vec2 at = page_position(scene, surface.at, surface.back);
    uint x = to_uint(maxf(at[0], 0.0f)), y = to_uint(maxf(at[1], 0.0f));
    vec3 tint = xyz(unpack_bytes(hash32(x >> 3 | y >> 3 << 16))) * 0.4f + 0.5f;
    return tint * (((x ^ y) & 1u) == 0u ? 1.0f : 0.4f);
}

// Whether any light that is sampled could add to what the point's bake has.
HOT_FN bool needs_direct_light(SceneAddress scene, GBufferSample point, bool needs_paths) {
    uint lobes = bsdf_lobes(point.bsdf);
    bool lights_baked =
        point.traced_share == 0.0f && point.baked.bake != NONE && point.baked.bake == THE(scene).lights_bake;
    bool has_area_lights = !is_null(THE(scene).emitter_tree) || !is_null(THE(scene).environment.cdf);
    return (THE(scene).light_count > 0u && has(lobes, lights_baked ? GLOSSY_LOBES : REFLECTION_LOBES)) ||
           (has_area_lights && needs_paths);
}

STRUCT(ShadedSurface) {
    vec3 radiance; // All that needs no ray.
    GBufferSample point;
    uint needs; // A bit for each kind of light.
    uint paths; // And for each kind of path.
};

// `away` leads from the surface on the side that is shaded. `weight` is what reaches the camera of the light that
// leaves.
HOT_FN ShadedSurface shade_surface(SceneAddress scene, View view, SeenSurface seen, vec3 away, vec3 weight) {
    SurfaceInteraction surface = seen.surface;
    GBufferSample point = {
        shading_point_on(surface), seen.bsdf, no_baked_light(), 1.0f, 0.0f, seen.occlusion, seen.far_side, false};
    point.sp.origin += away * surface.offset;
    point.sp.normal = seen.bsdf.normal;

    BakedLight baked = no_baked_light();
    if (view.reads_bake != 0u && view.show == SHOW_PROBES)
        baked.known = !is_null(THE(scene).probe_volumes);
    else if (view.reads_bake != 0u)
        baked = lightmap_light(scene, surface, seen.bsdf.normal);
    if (baked.known && view.traces_bounces != 0u && seen.lit) {
        point.traced_share = unpack_share(pack_share(1.0f - bake_validity(scene, point.sp, baked)));
        if (point.traced_share == 1.0f) baked = no_baked_light();
    } else if (baked.known || view.traces_sky == 0u) {
        point.traced_share = 0.0f;
    }
    bool by_probes = baked.known && baked.bake == NONE;
    if (!baked.known && view.traces_sky == 0u) {
        baked.known = true;
        baked.light = constant_sky_irradiance(scene, seen.bsdf.normal);
    }
    point.baked = baked;
    if (is_volume(scene, surface.at.instance) && baked.known && view.occludes_voxels != 0u &&
        !is_water(scene, surface.at))
        point.occlusion = lerp(voxel_occlusion(scene, surface.at), 1.0f, point.traced_share);
    vec3 radiance = seen.base_color;
    uint needs = by_probes ? 1u << NEEDS_PROBES : 0u, paths = 0u;
    if (view.show == SHOW_LIGHTMAP || view.show == SHOW_PROBES) {
        point.bsdf = white_bsdf(point.sp);
        point.occlusion = 1.0f;
        radiance = baked.light;
    } else if (!seen.lit) {
        if (view.show == SHOW_NORMAL) radiance = seen.bsdf.normal * 0.5f + 0.5f;
        if (view.show == SHOW_TEXELS) radiance = texel_checker(scene, surface);
        needs = 0u;
    } else {
        radiance = seen.emission + baked.light * baked_albedo(view, point);
        point.one_path = needs_one_path(view, point);
        paths = path_kinds(point.bsdf, traced_lobes(view, point).lobes);
        if (paths != 0u) needs |= 1u << NEEDS_PATHS;
        if (needs_direct_light(scene, point, has(needs, 1u << NEEDS_PATHS))) needs |= 1u << NEEDS_DIRECT;
    }
    if (has(needs, 1u << NEEDS_DIRECT)) point.terminator_offset = terminator_offset_at(scene, surface);
    point.bsdf = bsdf_scaled(point.bsdf, weight);
    ShadedSurface shaded = {radiance * weight, point, needs, paths};
    return shaded;
}

#endif
