// All the lights that a point samples, as one numbered list: the suns, the other lamps, an emitter, the sky.
#ifndef SHADERS_LIGHT_LIGHT_SAMPLING_H
#define SHADERS_LIGHT_LIGHT_SAMPLING_H

#include "shaders/light/analytic_lights.h"
#include "shaders/light/emissive_triangles.h"
#include "shaders/light/environment.h"
#include "shaders/sampling/mis.h"
#include "shaders/sampling/warps.h"

// Where light is gathered.
STRUCT(ShadingPoint) {
    vec3 origin; // Clear of the surface.
    vec3 geometric_normal, normal;
    uint instance; // NONE in free space.
};

FN ShadingPoint shading_point_on(SurfaceInteraction surface) {
    ShadingPoint sp = {offset_ray_origin(surface), surface.geometric_normal, surface.normal, surface.at.instance};
    return sp;
}

// A matt surface's lobe is the cosine about its smooth normal, with what falls beneath the face folded back over it.
// So an open sky lights every facet fully.
FN vec3 sample_diffuse(ShadingPoint sp, vec2 u) {
    vec3 local = sample_disk(u) + vec3(0.0f, 0.0f, sqrtf(1.0f - u[0]));
    vec3 direction = from_basis(basis_about(sp.normal), local);
    return dot(direction, sp.geometric_normal) < 0.0f ? mirrored(direction, sp.geometric_normal) : direction;
}

FN float diffuse_pdf(ShadingPoint sp, vec3 direction) {
    if (dot(direction, sp.geometric_normal) < 0.0f) return 0.0f;
    float folded = dot(mirrored(direction, sp.geometric_normal), sp.normal);
    return (maxf(dot(direction, sp.normal), 0.0f) + maxf(folded, 0.0f)) * (1.0f / PI);
}

// What a white matt surface sends on of a beam's lux, less the share that its paths find.
FN float diffuse_response(ShadingPoint sp, Beam beam) {
    if (beam.pdf == 0.0f) return maxf(dot(beam.direction, sp.normal), 0.0f) * (1.0f / PI);
    float pdf = diffuse_pdf(sp, beam.direction);
    return pdf * mis_weight(beam.pdf, pdf);
}

STRUCT(Gathered) {
    vec3 light;
    vec3 toward; // The directions from which it came, each times its luminance.
};

FN Gathered nothing_gathered(void) {
    Gathered nothing = {splat3(0.0f), splat3(0.0f)};
    return nothing;
}

FN Gathered gathered_with(Gathered sum, vec3 light, vec3 direction) {
    sum.light += light;
    sum.toward += direction * luminance(light);
    return sum;
}

// A point that is looked at samples every lamp, up to this many; past that, it chooses this many. A bounce chooses one.
#define LIGHT_SAMPLES_PRIMARY 8u
#define LIGHT_SAMPLES_INDIRECT 1u

FN uint analytic_light_slots(SceneAddress scene, uint most) {
    return minu(THE(scene).light_count, THE(scene).directional_count + most);
}

FN uint light_slots(SceneAddress scene, uint most) {
    return analytic_light_slots(scene, most) + (is_null(THE(scene).emitter_tree) ? 0u : 1u) +
           (is_null(THE(scene).sky.cdf) ? 0u : 1u);
}

FN bool shines_on(SceneAddress scene, GpuLight lamp, uint instance) {
    bool listed = false;
    for (uint low = lamp.first_listed, high = low + lamp.listed_count; low < high && instance != NONE;) {
        uint middle = (low + high) >> 1, entity = AT(THE(scene).listed, middle);
        if (entity == INSTANCE(scene, instance).entity) listed = true;
        if (entity < INSTANCE(scene, instance).entity)
            low = middle + 1u;
        else
            high = middle;
    }
    return listed == has(lamp.flags, LIGHT_INCLUDE_LIST);
}

STRUCT(LightSample) {
    Beam beam;
    uint lamp; // Or NONE.
};

// Summed over the slots, the beams estimate all direct light. `most` is LIGHT_SAMPLES_PRIMARY or
// LIGHT_SAMPLES_INDIRECT.
FN LightSample sample_light(SceneAddress scene, ShadingPoint sp, uint slot, uint most, Sampler rng) {
    uint suns = THE(scene).directional_count, lights = analytic_light_slots(scene, most);
    bool sharp = slot < lights && !has(THE(scene).flags, SCENE_HAS_STOCHASTIC_LIGHTS);
    vec2 u = sharp ? vec2(0.5f, 0.5f) : sample_2d(rng, DIM_LIGHT + slot);
    LightSample light = {no_beam(), NONE};
    if (slot == lights && !is_null(THE(scene).emitter_tree)) {
        light.beam = sample_emissive_triangle(scene, sp.origin, sp.normal, u);
    } else if (slot >= lights) {
        light.beam = sample_sky(THE(scene).sky, u);
    } else {
        float picks = 1.0f;
        light.lamp = slot;
        if (slot >= suns && lights < THE(scene).light_count) {
            float stratum = (to_float(slot - suns) + sample_2d(rng, DIM_LIGHT_CHOICE)[0]) / to_float(most);
            LightNodes tree = THE(scene).light_tree;
            Choice choice = choose_light(tree, sp.origin, sp.normal, minf(stratum, ONE_MINUS_EPSILON));
            light.lamp = choice.light;
            picks = choice.chance * to_float(most);
        }
        if (light.lamp == NONE) return light;
        GpuLight lamp = AT(THE(scene).lights, light.lamp);
        light.beam = sample_analytic_light(lamp, sp.origin, sp.normal, THE(scene).softness, u);
        light.beam.lux *= shines_on(scene, lamp, sp.instance) ? 1.0f / picks : 0.0f;
    }
    return light;
}

// How much of a beam arrives. `bulge` is from terminator_offset_at(), and matters only to light that grazes the face.
FN vec3 trace_shadow(SceneAddress scene, ShadingPoint sp, float terminator_offset, Beam beam, INOUT(uint) rays) {
    if (beam.reach == 0.0f) return splat3(1.0f);
    float cosine = dot(beam.direction, sp.geometric_normal);
    if (cosine <= 0.0f && terminator_offset <= 0.0f) return splat3(0.0f);
    float lift = beam.pdf == 0.0f ? terminator_offset * saturate(2.0f - 4.0f * cosine) : 0.0f;
    DEREF(rays) += 1u;
    return transmittance(scene, sp.origin + sp.geometric_normal * lift, beam.direction, beam.reach - lift);
}

#endif
