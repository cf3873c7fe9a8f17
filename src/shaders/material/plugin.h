// Material plugins: a program's own code, which edits MaterialInputs. Only the kernel that cmake/plugins.cmake builds
// has any.
#ifndef SHADERS_MATERIAL_PLUGIN_H
#define SHADERS_MATERIAL_PLUGIN_H

#include "shaders/material/material.h"
#include "shaders/material/material_inputs.h"

#ifdef HAS_MATERIAL_PLUGINS
// `origin` is the world position of the scene's zero.
FN MaterialInputs apply_material_plugin(SceneAddress scene, SurfaceInteraction surface, vec3 wo, vec3 origin,
                                        MaterialInputs inputs) {
    uint plugin = MATERIAL_AT(scene, surface.at).plugin;
    if (plugin == 0u) return inputs;
    Float2Table uvs = INSTANCE(scene, surface.at.instance).uvs[0];
    vec2 uv = vec2(0.0f, 0.0f);
    if (!is_null(uvs)) uv = INTERPOLATE(unpack2, uvs, surface.at);
    lx_surface altered = {surface.position + origin,
                          wo,
                          uv,
                          unpack4(MATERIAL_AT(scene, surface.at).plugin_values),
                          inputs.normal,
                          inputs.base_color,
                          inputs.emission,
                          inputs.metallic,
                          inputs.roughness,
                          inputs.occlusion};
    run_material_plugin(plugin, REF(altered));
    inputs.normal = unit_or(altered.normal, inputs.normal);
    inputs.base_color = min3(max3(altered.base_color, splat3(0.0f)), splat3(1.0f));
    inputs.emission = min3(max3(altered.emission_nits, splat3(0.0f)), splat3(1e15f));
    inputs.metallic = saturate(altered.metallic);
    inputs.roughness = saturate(altered.roughness);
    inputs.occlusion = saturate(altered.occlusion);
    return inputs;
}
#else
#define apply_material_plugin(scene, surface, wo, origin, inputs) (inputs)
#endif

#endif
