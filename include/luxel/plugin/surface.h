// What a material plugin is given. This is kernel code, both C and GLSL; docs/materials.md has its rules.
// A plugin is `FN void name(INOUT(lx_surface) surface)`, in a file that luxel_add_material_plugins() builds in.
// It runs for many pixels at once, on any thread or on the GPU, and keeps nothing. Units are metres and nits.
#ifndef LUXEL_PLUGIN_SURFACE_H
#define LUXEL_PLUGIN_SURFACE_H

// The point that is being shaded, in world space. A plugin reads the first four fields, and may change the rest. Those
// arrive with the material's textures applied, and are clamped to their ranges afterward.
STRUCT(lx_surface) {
    vec3 position;      // In metres.
    vec3 toward_viewer; // The unit direction toward the viewer.
    vec2 uv;            // The mesh's first UV set, or 0.
    vec4 values;        // The material's `plugin_values`.

    vec3 normal;                          // The shading normal.
    vec3 base_color;                      // Linear RGB, from 0 to 1.
    vec3 emission_nits;                   // The radiance that it emits.
    float metallic, roughness, occlusion; // Each from 0 to 1.
};

#endif
