#version 330
// The start of the surfaces' fragment shader. Luxel's three GLSL files follow it, and then surface.glsl.

in vec3 position, vertex_normal;
in vec4 vertex_tangent, vertex_color;
in vec2 texture_uv;
centroid in vec2 page_uv; // Multisampling would otherwise extrapolate it into another chart.
out vec4 result;

const int PASS_DEPTH = 0, PASS_OPAQUE = 1, PASS_TRANSMITTED = 2, PASS_REFLECTED = 3;
uniform int pass;
uniform vec3 eye;
uniform float exposure;

struct Surface {
    vec4 color, uv_transform;
    vec3 emission;
    vec2 dielectric;
    float metallic, roughness, transmission, normal_scale, alpha_cutoff;
    bool blended, unlit, has_normals, has_tangents;
};
uniform Surface surface;
uniform bool mirrored;
uniform sampler2D color_map, metallic_map, normal_map, roughness_map, occlusion_map, emission_map;

uniform bool has_page, has_directions, has_probes;
uniform sampler2D page, directions, shadowmask, table, reflections;
uniform float page_scale, reflection_scale;
uniform mat4 scene_from_bake;
uniform int group_count; // 0 until a weight has been set.
uniform vec3 group_weights[16];

uniform int light_count;
uniform vec4 light_places[32];      // Its position, or the direction toward it.
uniform vec4 light_intensities[32]; // With one over its range.
uniform vec4 light_cones[32];       // A plane, which is 0 at a spot's outer cone and 1 at its inner.
uniform ivec3 light_kinds[32];      // Whether it is directional, whether it is baked, and its shadowmask's channel.

uniform sampler2D shadow_map; // Of the first light.
uniform mat4 shadow_from_scene;
uniform float shadow_texel; // In metres. 0 where there is no map.

vec3 luxel_reflection_image(vec2 uv) { return textureLod(reflections, uv, 0.0).rgb * reflection_scale; }
