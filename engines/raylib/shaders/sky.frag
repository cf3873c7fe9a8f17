#version 330
// The sky that was baked: an equirectangular image, tinted and turned.

uniform sampler2D image;
uniform bool is_srgb;
uniform vec3 gain;
uniform float turn;
uniform vec2 size;   // Of the frame.
uniform float slope; // The tangent of half its vertical field of view.
uniform mat4 view_from_scene;
out vec4 result;

void main() {
    const float PI = 3.1415927;
    vec3 ray = normalize(vec3((2.0 * gl_FragCoord.xy - size) * (slope / size.y), -1.0) * mat3(view_from_scene));
    vec2 uv = vec2(fract(atan(ray.z, ray.x) / (2.0 * PI) + 0.5 + turn), acos(clamp(ray.y, -1.0, 1.0)) / PI);
    vec3 texel = textureLod(image, uv, 0.0).rgb;
    if (is_srgb) texel = mix(texel / 12.92, pow((texel + 0.055) / 1.055, vec3(2.4)), step(0.04045, texel));
    result = vec4(min(texel * gain, 65504.0), 1.0);
}
