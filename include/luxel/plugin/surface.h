// What a material plugin is given. This is kernel code, both C and GLSL; docs/materials.md has its rules.
// A plugin is `FN void name(INOUT(lx_surface) surface)`, in a file that luxel_add_material_plugins() builds in.
// It runs for many pixels at once, on any thread or on the GPU, and keeps nothing. Units are metres and nits.
#ifndef LUXEL_PLUGIN_SURFACE_H
#define LUXEL_PLUGIN_SURFACE_H

STRUCT(lx_surface) {
    // To read. Directions and the position are the world's.
    vec3 position;
    vec3 toward_viewer;
    vec2 uv;     // The mesh's first set, or 0.
    vec4 values; // The material's `plugin_values`.

    // To read and to change. They arrive with the material's maps applied, and are held to their ranges afterward.
    vec3 normal;
    vec3 base_color;
    vec3 emission_nits;
    float metallic, roughness, occlusion;
};

#endif
