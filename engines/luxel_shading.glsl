// glTF's material model and directional lightmaps as Luxel shades them, for any engine: GLSL 3.30 or ES 3.00, with no
// dependency. MIT licence.
//
// Karis, "Real Shading in Unreal Engine 4", 2013.
// Turquin, "Practical multiple scattering compensation for microfacet models", 2019.

// A surface, from one direction of view. Times irradiance / pi, `diffuse` is the radiance that leaves.
struct LuxelBsdf {
    vec3 diffuse, specular, transmitted; // The albedo of each lobe.
    vec3 f0, f90;                        // The Fresnel term's ends, times all that scales the specular lobe.
    float roughness;
};

// What the GGX lobe reflects if its Fresnel term is 1; if that rises from 0 by Schlick's curve; and if it does so as
// glass's does. They are least-squares fits.
vec3 luxel_dfg(float roughness, float cosine) {
    float x = 1.0 - clamp(cosine, 0.0, 1.0);
    vec4 r = vec4(1.0, roughness, roughness * roughness, roughness * roughness * roughness);
    vec4 c = vec4(1.0, x, x * x, x * x * x * x * x);
    mat4 white = mat4(vec4(0.996, 0.343, -1.16, 0.102), vec4(-0.003, 0.251, -1.319, 1.3),
                      vec4(0.019, -0.844, 1.723, -0.706), vec4(-0.009, -0.677, 3.014, -2.134));
    mat4 schlick = mat4(vec4(0.0, 0.024, -0.057, 0.033), vec4(0.002, -0.566, 1.338, -0.78),
                        vec4(-0.008, 1.692, -3.739, 2.068), vec4(1.022, -2.672, 1.832, -0.108));
    mat4 glass = mat4(vec4(-0.002, 0.021, -0.04, 0.022), vec4(0.032, -0.501, 1.139, -0.672),
                      vec4(0.026, 1.573, -3.636, 2.057), vec4(0.862, -2.516, 2.157, -0.438));
    return clamp(vec3(dot(r, white * c), dot(r, schlick * c), dot(r, glass * c)), 0.0, 1.0);
}

// `dielectric` has the f0 and f90 of what is not metal: 0.04 and 1 by default. `cosine` is of the view to the normal.
LuxelBsdf luxel_bsdf(vec3 base_color, float metallic, float roughness, vec2 dielectric, float transmission,
                     float cosine) {
    vec3 dfg = luxel_dfg(roughness, cosine);
    float rise = mix(dfg.z, dfg.y, metallic);
    vec2 shares = vec2(dfg.x - rise, rise);
    vec3 metal = metallic * (1.0 + base_color * base_color * (1.0 / dfg.x - 1.0)); // With multiple scattering.
    vec3 f0 = base_color * metal + dielectric.x * (1.0 - metallic), f90 = metal + dielectric.y * (1.0 - metallic);
    vec3 under = base_color * ((1.0 - metallic) * (1.0 - dot(dielectric, shares)));
    return LuxelBsdf(under * (1.0 - transmission), f0 * shares.x + f90 * shares.y, under * transmission, f0, f90,
                     roughness);
}

// The specular lobe times the cosine. Times a light's lux, it is the radiance of its highlight.
vec3 luxel_highlight(LuxelBsdf bsdf, vec3 normal, vec3 to_view, vec3 to_light) {
    vec3 halfway = normalize(to_view + to_light), off_normal = cross(normal, halfway);
    float alpha = max(bsdf.roughness * bsdf.roughness, 0.002), squared = alpha * alpha;
    float cos_view = max(dot(normal, to_view), 0.02), cos_light = max(dot(normal, to_light), 0.0);
    float root = alpha / mix(squared, 1.0, dot(off_normal, off_normal));
    float visibility = 0.5 / (cos_light * sqrt(mix(squared, 1.0, cos_view * cos_view)) +
                              cos_view * sqrt(mix(squared, 1.0, cos_light * cos_light)));
    vec3 fresnel = mix(bsdf.f0, bsdf.f90, pow(clamp(1.0 - dot(to_view, halfway), 1e-6, 1.0), 5.0));
    return fresnel * (root * root * visibility * cos_light / 3.1415927);
}

float luxel_direction_response(vec3 mean, vec3 normal) {
    float cosine = dot(mean, normal) / max(length(mean), 1e-6);
    return mix(0.5 + 0.5 * cosine, max(cosine, 0.0), clamp(3.0 * length(mean) - 2.0, 0.0, 1.0)) + 0.02;
}

// What a normal map multiplies a lightmap by. `mean` is 2 RGB - 1 of the page's direction image, and the normals are in
// the space of the bake.
float luxel_bump(vec3 mean, vec3 smooth_normal, vec3 mapped_normal) {
    return min(luxel_direction_response(mean, mapped_normal) / luxel_direction_response(mean, smooth_normal), 4.0);
}
