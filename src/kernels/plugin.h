// Lets a program's material plugin alter a substance. Only the shading that cmake/plugins.cmake builds has any.
#ifndef KERNELS_PLUGIN_H
#define KERNELS_PLUGIN_H

#include "kernels/substance.h"

#ifdef HAS_MATERIAL_PLUGINS
// `origin` is the world position of the scene's zero.
FN Substance after_plugin(SceneAddress scene, Surface surface, vec3 view, vec3 origin, Substance substance) {
    uint plugin = FINISH_AT(scene, surface.at).plugin;
    if (plugin == 0u) return substance;
    Float2Table uvs = PART(scene, surface.at.part).uvs[0];
    vec2 uv = vec2(0.0f, 0.0f);
    if (!is_null(uvs)) uv = INTERPOLATE(unpack2, uvs, surface.at);
    lx_surface altered = {surface.position + origin,
                          view,
                          uv,
                          unpack4(FINISH_AT(scene, surface.at).plugin_values),
                          substance.normal,
                          substance.base_color,
                          substance.emission,
                          substance.metallic,
                          substance.roughness,
                          substance.occlusion};
    run_material_plugin(plugin, REF(altered));
    substance.normal = unit_or(altered.normal, substance.normal);
    substance.base_color = min3(max3(altered.base_color, splat3(0.0f)), splat3(1.0f));
    substance.emission = min3(max3(altered.emission_nits, splat3(0.0f)), splat3(1e15f));
    substance.metallic = saturate(altered.metallic);
    substance.roughness = saturate(altered.roughness);
    substance.occlusion = saturate(altered.occlusion);
    return substance;
}
#else
#define after_plugin(scene, surface, view, origin, substance) (substance)
#endif

#endif
