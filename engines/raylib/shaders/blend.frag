#version 330
// One light group's term of a page: its light, or its direction by its share of the total's luminance.

uniform sampler2D texture0, direction, total;
uniform vec3 gain;
uniform bool adds_directions;
out vec4 result;

void main() {
    const vec3 LUMINANCE = vec3(0.2126, 0.7152, 0.0722);
    ivec2 at = ivec2(gl_FragCoord.xy);
    vec3 light = texelFetch(texture0, at, 0).rgb * gain;
    float share = min(dot(light, LUMINANCE) / max(dot(texelFetch(total, at, 0).rgb, LUMINANCE), 1e-20), 1.0);
    result = vec4(adds_directions ? texelFetch(direction, at, 0).rgb * share : light, 1.0);
}
