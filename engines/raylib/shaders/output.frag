#version 330
// From exposed light to sRGB. A tone map of yours would go here.

in vec2 fragTexCoord;
uniform sampler2D texture0;
out vec4 result;

void main() {
    vec3 light = clamp(texture(texture0, fragTexCoord).rgb, 0.0, 1.0);
    result = vec4(mix(12.92 * light, 1.055 * pow(light, vec3(1.0 / 2.4)) - 0.055, step(0.0031308, light)), 1.0);
}
