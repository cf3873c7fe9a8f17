// Caustics: the light of small lights that reaches a diffuse surface by way of mirrors and polished surfaces, which a
// path from that surface would almost never find.
//
// gpu_scene/caustics.c traces that light as photons, and gpu_scene/beam_tree.c joins photons that travel together into
// beams. A beam spreads its flux by a kernel that widens and narrows as its photons do. A point sums the beams that
// pass it, and traces shadow rays to where a few of them start. So a caustic crosses no wall.
//
// Jarosz, Nowrouzezahrai, Sadeghi and Jensen, "A Comprehensive Theory of Volumetric Radiance Estimation Using Photon
// Points and Beams", 2011.
#ifndef SHADERS_INTEGRATOR_CAUSTICS_H
#define SHADERS_INTEGRATOR_CAUSTICS_H

#include "shaders/layout/beams.h"
#include "shaders/light/shadow_rays.h"

HOT_FN bool is_near_node(BeamNode node, vec3 position, float margin) {
    vec4 span = unpack4(node.end) - unpack4(node.start);
    vec3 offset = position - xyz(unpack4(node.start));
    float radius = node.start.w + margin;
    float along = saturate((dot(offset, xyz(span)) + radius * span[3]) /
                           maxf(dot(xyz(span), xyz(span)) - square(span[3]), 1e-30f));
    offset -= xyz(span) * along;
    return dot(offset, offset) < square(radius + span[3] * along);
}

FN float beam_radius_squared(Beam beam, float t) {
    return maxf(beam.radius_squared.x + (2.0f * beam.radius_squared.y + beam.radius_squared.z * t) * t, 0.0f);
}

// The irradiance / pi that each of a beam's lumens gives to a point, unshadowed. No beam is narrower than `footprint`.
HOT_FN float beam_response(Beam beam, ShadingPoint sp, float footprint) {
    vec3 direction = unpack3(beam.direction), offset = sp.origin - unpack3(beam.origin);
    float t = dot(offset, direction), inverse = 1.0f / maxf(beam_radius_squared(beam, t) + square(footprint), 1e-30f);
    offset -= direction * t;
    float kernel = 1.0f - dot(offset, offset) * inverse;
    if (kernel <= 0.0f || t < beam.near || t > beam.far) return 0.0f;
    // Off the axis, light flows outward as fast as the beam widens. That conserves the flux on any surface.
    vec3 flow = direction + offset * ((beam.radius_squared.y + beam.radius_squared.z * t) * inverse);
    return (3.0f / (PI * PI)) * square(kernel) * inverse * maxf(-dot(flow, sp.normal), 0.0f);
}

#define CAUSTIC_SAMPLES 4u

STRUCT(GatheredBeams) {
    float light;                  // The luminance of their irradiance / pi, unshadowed.
    uint chosen[CAUSTIC_SAMPLES]; // In proportion to their light, by reservoir sampling.
};

FN GatheredBeams gather_beams(CausticsAddress caustics, ShadingPoint sp, float footprint, float u) {
    GatheredBeams gathered;
    gathered.light = 0.0f;
    vec4 strata = (vec4(0.0f, 1.0f, 2.0f, 3.0f) + u) * 0.25f;
    for (uint i = 0u; i < CAUSTIC_SAMPLES; i++) gathered.chosen[i] = NONE;
    BeamNodes nodes = AT(caustics, 0).nodes;
    for (uint at = 0u, end = AT(nodes, 0).after; at < end;) {
        BeamNode node = AT(nodes, at);
        bool near = is_near_node(node, sp.origin, footprint);
        at = near ? at + 1u : node.after;
        if (!near || node.beam == NONE) continue;
        Beam beam = AT(AT(caustics, 0).beams, node.beam);
        float light = luminance(unpack3(beam.flux)) * beam_response(beam, sp, footprint);
        if (!(light > 0.0f)) continue;
        gathered.light += light;
        float share = light / gathered.light;
        for (int i = 0; i < to_int(CAUSTIC_SAMPLES); i++) {
            bool taken = strata[i] < share || gathered.chosen[i] == NONE;
            if (taken) gathered.chosen[i] = node.beam;
            strata[i] = minf(taken ? strata[i] / share : (strata[i] - share) / (1.0f - share), ONE_MINUS_EPSILON);
        }
    }
    return gathered;
}

STRUCT(CausticSample) {
    vec3 light;     // Irradiance / pi.
    vec3 direction; // That it comes from.
};

// An estimate of all the gathered light, from a shadow ray to one of the chosen beams.
FN CausticSample sample_caustic(SceneAddress scene, CausticsAddress caustics, ShadingPoint sp, float light, uint chosen,
                                INOUT(uint) rays) {
    Beam beam = AT(AT(caustics, 0).beams, chosen);
    vec3 to_source = unpack3(beam.source) - sp.origin, flux = unpack3(beam.flux);
    LightSample source = light_sample(unit_or(to_source, sp.normal), length(to_source), flux, 0.0f);
    CausticSample sampled = {flux * (light / luminance(flux)) * trace_shadow(scene, sp, 0.0f, source, rays),
                             -unpack3(beam.direction)};
    return sampled;
}

#endif
