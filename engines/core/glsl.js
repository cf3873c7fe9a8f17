// Baked light in GLSL ES 3.00, for any engine's fragment shader. featuresOf() gives its macros, and bindingsOf() its
// uniforms. An engine calls luxel_begin(), and then has:
//
//     luxelLight           Irradiance / pi, from the lightmap or the probes.
//     luxel_visibility()   How much of a mixed light the static scene lets through.
//     luxel_reflection()   Prefiltered radiance, for a split-sum specular term.
import { MAX_GROUPS } from "./groups.js";

/** A specular lobe's rays: their number, the share of the lobe's width over which each is blurred, and an axis that
 * turns their pattern, along which no wall is likely to face. */
export const LOBE = { rays: 8, blur: 0.21, axis: [0.31, 0.89, 0.33] };
export const GOLDEN_ANGLE = 2.399963;

const COMMON = /* glsl */ `
    uniform mat4 luxelBakeFromWorld;
    uniform vec3 luxelEmission;
    uniform highp sampler2D luxelTable;
    vec3 luxelLight, luxelPoint, luxelNormal; // The last two are in the bake's space, as is all that follows.
    vec4 luxelMasks[4];

    vec4 luxel_texel(int address) { return texelFetch(luxelTable, ivec2(address & 1023, address >> 10), 0); }
    float luxel_luminance(vec3 light) { return dot(light, vec3(0.2126, 0.7152, 0.0722)); }
    vec3 luxel_normal(vec3 world) { return normalize(transpose(inverse(mat3(luxelBakeFromWorld))) * world); }
    float luxel_visibility(int channel) { return channel < 0 ? 1.0 : luxelMasks[channel >> 2 & 3][channel & 3]; }
`;

/** A function that reads the page whose uniforms end in `n`. @param {number} n */
const page = (n) => /* glsl */ `
    #if LUXEL_PAGES > ${n}
    uniform highp sampler2DArray luxelPage${n};
    uniform highp sampler2DArray luxelDirections${n};
    uniform highp sampler2DArray luxelShadowmasks${n};
    uniform vec3 luxelFactors${n}[${MAX_GROUPS}];

    vec3 luxel_page${n}(vec2 uv, vec3 smoothNormal) {
        #if LUXEL_SHADOWMASKS > 0
        for (int i = 0; i < LUXEL_SHADOWMASKS; i++) luxelMasks[i] = textureLod(luxelShadowmasks${n}, vec3(uv, i), 0.0);
        #endif
        vec3 sum = vec3(0.0), mean = vec3(0.0);
        for (int i = 0; i < textureSize(luxelPage${n}, 0).z; i++) {
            vec3 light = textureLod(luxelPage${n}, vec3(uv, i), 0.0).rgb * luxelFactors${n}[i];
            sum += light;
            #if LUXEL_DIRECTIONS > 0
            mean += (2.0 * textureLod(luxelDirections${n}, vec3(uv, i), 0.0).rgb - 1.0) * luxel_luminance(light);
            #endif
        }
        #if LUXEL_DIRECTIONS > 0
        mean /= max(luxel_luminance(sum), 1e-20);
        sum *= min(luxel_response(mean, luxelNormal) / luxel_response(mean, luxel_normal(smoothNormal)), 4.0);
        #endif
        return sum;
    }
    #endif
`;

const LIGHTMAP = /* glsl */ `
    centroid in vec2 vLuxelUv; // Multisampling would otherwise extrapolate it into another chart.
    uniform vec4 luxelPlaces[2];
    uniform vec2 luxelLitSides;

    // How light from a mean direction shades a normal: as half-Lambert for an even sky, and by the cosine for one
    // light.
    float luxel_response(vec3 mean, vec3 normal) {
        float cosine = dot(mean, normal) / max(length(mean), 1e-6);
        return mix(0.5 + 0.5 * cosine, max(cosine, 0.0), clamp(3.0 * length(mean) - 2.0, 0.0, 1.0)) + 0.02;
    }
    ${page(0)}
    ${page(1)}

    vec3 luxel_light(vec3 smoothNormal, bool back) {
        vec2 uv = vLuxelUv * luxelPlaces[int(back)].xy + luxelPlaces[int(back)].zw;
        #if LUXEL_PAGES > 1
        if (back) return luxel_page1(uv, smoothNormal);
        #endif
        #if LUXEL_PAGES > 0
        if (luxelLitSides[int(back)] > 0.0) return luxel_page0(uv, smoothNormal);
        #endif
        for (int i = 0; i < 4; i++) luxelMasks[i] = vec4(0.0);
        return vec3(0.0);
    }
`;

// As ../luxel_probes.glsl, with shadowmasks.
const PROBES = /* glsl */ `
    // What to add to the harmonics for a lobe, as a share of its light head on: it takes out their ringing, and aims
    // the lobe from the shaded point. The offset runs from the probe to that point.
    float luxel_lobe_correction(vec4 lobe, vec3 offset, vec3 normal) {
        float sharpness = clamp(length(lobe.xyz), 0.5, 1.0), spread = 1.0 - sharpness;
        float cosine = dot(lobe.xyz, normal), cos_angle = 2.0 * sharpness - 1.0;
        float mean_square = cosine * cosine * cos_angle / sharpness + (1.0 - sharpness * cos_angle) / 3.0;
        float in_harmonics = 3.0 / 32.0 + 0.5 * cosine + 15.0 / 32.0 * mean_square;

        vec3 aimed = lobe.xyz / sharpness - offset * lobe.w;
        float squared = dot(aimed, aimed) + 1e-6, penumbra = 1.7 * sqrt(spread);
        cosine = dot(aimed, normal) * sharpness / sqrt(squared);
        float absolute = abs(cosine) < penumbra ? 0.5 * (cosine * cosine / penumbra + penumbra) : abs(cosine);
        return min((1.0 + 4.0 * spread) / (squared + 4.0 * spread), 4.0) * 0.5 * (cosine + absolute) - in_harmonics;
    }

    vec3 luxel_light(vec3 smoothNormal, bool back) {
        vec3 point, n;
        for (int i = 0; i < 3; i++) {
            point[i] = dot(luxel_texel(i), vec4(luxelPoint, 1.0));
            n[i] = dot(luxel_texel(3 + i).xyz, luxelNormal);
        }
        vec3 inside = clamp(point, 0.0, 0.9999999), unstepped = point;

        int cells[25];
        int depth = 0;
        for (cells[0] = 6; depth < 24; depth++) {
            int children = int(luxel_texel(cells[depth] + 2).x);
            if (children == 0) break;
            ivec3 upper = ivec3(fract(inside * float(1 << depth)) * 2.0);
            cells[depth + 1] = children + 3 * (upper.x + 2 * upper.y + 4 * upper.z);
        }

        // The point steps off its surface, which may be a wall itself.
        n = normalize(n);
        point += n * (0.02 / float(1 << depth));
        float harmonics[9] = float[9](0.2820948, 0.4886025 * n.y, 0.4886025 * n.z, 0.4886025 * n.x,
                                      1.0925484 * n.x * n.y, 1.0925484 * n.y * n.z, 0.3153916 * (3.0 * n.z * n.z - 1.0),
                                      1.0925484 * n.x * n.z, 0.5462742 * (n.x * n.x - n.y * n.y));

        // The weight of a corner that has no probe passes to the parent cell.
        vec4 sum = vec4(0.0), darkest = vec4(0.0, 0.0, 0.0, 3e38);
        for (float share = 1.0; depth >= 0 && (share > 0.0 || sum.w == 0.0); depth--) {
            vec3 within = fract(inside * float(1 << depth));
            float lacking = 0.0;
            for (int corner = 0; corner < 8; corner++) {
                vec3 nearness = abs(within + vec3(ivec3(corner, corner >> 1, corner >> 2) & 1) - 1.0);
                float weight = share * nearness.x * nearness.y * nearness.z, seen = 1.0;
                int probe = int(luxel_texel(cells[depth] + (corner >> 2))[corner & 3]);
                if (probe == 0) {
                    lacking += weight;
                    continue;
                }
                vec3 light = vec3(0.0);
                for (int k = 0; k < 9; k++) light += luxel_texel(probe + k).rgb * harmonics[k];
                for (int k = 9; k < 15; k++)
                    seen = clamp(dot(luxel_texel(probe + k), vec4(point, 1.0)), 0.0, seen);
                int lobes = int(luxel_texel(probe + 15).w);
                vec3 offset = unstepped - luxel_texel(lobes).xyz;
                for (int k = lobes + 1; lobes != 0 && k < lobes + 9; k += 2)
                    light += luxel_texel(k + 1).rgb * luxel_lobe_correction(luxel_texel(k), offset, n);
                light = max(light, 0.0);
                weight = (weight + 1e-4 * share) * seen;
                sum += vec4(light, 1.0) * weight;
                for (int k = 0; k < LUXEL_SHADOWMASKS; k++)
                    luxelMasks[k] += luxel_texel(int(luxel_texel(probe).w) + k) * weight;
                float luminance = luxel_luminance(light);
                if (luminance < darkest.w) darkest = vec4(light, luminance);
            }
            share = lacking;
        }
        for (int k = 0; k < LUXEL_SHADOWMASKS; k++) luxelMasks[k] /= sum.w + 1e-7;
        // Where no probe is seen, the darkest of any level is the best guess, and is no leak.
        return (sum.rgb + 1e-7 * darkest.rgb) / (sum.w + 1e-7);
    }
`;

// Lagarde and Zanuttini, "Local Image-based Lighting with Parallax-corrected Cubemaps", 2012.
const REFLECTIONS = /* glsl */ `
    uniform highp sampler2DArray luxelReflections;
    uniform vec3 luxelReflectionFactors[${MAX_GROUPS}];
    uniform vec3 luxelBoxes; // The address of the first, their count, and the side of the sharpest level.

    vec3 luxel_turn(vec4 q, vec3 v) { return v + 2.0 * cross(q.xyz, cross(q.xyz, v) + q.w * v); }

    // How far a point lies outside a box, in fades.
    float luxel_beyond(vec3 at, vec4 least, vec4 most, vec4 fade) {
        vec3 beyond = max((least.xyz - at) / fade.xyz, (at - most.xyz) / vec3(least.w, most.w, fade.w));
        return max(beyond.x, max(beyond.y, beyond.z));
    }

    // A level is an octahedral map within the probe's tile.
    vec3 luxel_level(int probe, int level, vec3 d) {
        vec2 o = d.xz / (abs(d.x) + abs(d.y) + abs(d.z));
        if (d.y < 0.0) o = (1.0 - abs(o.yx)) * (2.0 * step(0.0, o) - 1.0);
        vec3 place = 0.25 * vec3(4 + (level & 1), 1 + (level >> 1), 1);
        if (level < 2) place = vec3(level, 0, 1.0 - 0.5 * float(level));
        ivec3 size = textureSize(luxelReflections, 0);
        int columns = size.x / int(1.5 * luxelBoxes.z);
        vec2 corner = (vec2(probe % columns, probe / columns) * vec2(1.5, 1.0) + place.xy) * luxelBoxes.z;
        vec2 uv = (corner + 0.5 + (0.5 * o + 0.5) * (place.z * luxelBoxes.z - 1.0)) / vec2(size.xy);
        vec3 sum = vec3(0.0);
        for (int i = 0; i < size.z; i++)
            sum += textureLod(luxelReflections, vec3(uv, i), 0.0).rgb * luxelReflectionFactors[i];
        return sum;
    }

    // What a ray from a point in a probe's box meets, blurred as by GGX's alpha. A wall that is nearer to the point
    // than to the probe is less blurred.
    vec3 luxel_project(int probe, vec4 turn, vec3 least, vec3 most, vec3 at, vec3 way, float alpha) {
        vec3 t = abs(mix(least, most, step(0.0, way)) - at) / max(abs(way), 1e-6);
        float reach = min(t.x, min(t.y, t.z));
        vec3 hit = luxel_turn(turn, at + way * (reach + 1e-6));
        float level = 5.0 * sqrt(min(alpha * reach / length(hit), 1.0));
        int low = min(int(level), 4);
        return mix(luxel_level(probe, low, hit), luxel_level(probe, low + 1, hit), level - float(low));
    }

    // A few rays through GGX's visible normals (Dupuy and Benyoub, 2023), each blurred over its share of the lobe
    // (Krivanek and Colbert, 2008). One ray would put all of a wide lobe on one wall, and half of it below the horizon.
    vec3 luxel_lobe(int probe, vec4 turn, vec3 least, vec3 most, vec3 at, vec3 toEye, vec3 normal, float alpha) {
        vec3 across = normalize(cross(normal, vec3(${LOBE.axis})));
        mat3 frame = mat3(cross(across, normal), across, normal);
        vec3 v = toEye * frame;
        v.z = max(v.z, 0.02);
        vec3 stretched = normalize(vec3(v.xy * alpha, v.z));
        vec4 sum = vec4(0.0);
        for (int k = 0; k < ${LOBE.rays}; k++) {
            float z = 1.0 - (float(k) + 0.5) / ${LOBE.rays}.0 * (1.0 + stretched.z), angle = ${GOLDEN_ANGLE} * float(k);
            vec3 h = vec3(sqrt(1.0 - z * z) * vec2(cos(angle), sin(angle)), z) + stretched;
            h = normalize(vec3(h.xy * alpha, h.z));
            vec3 l = reflect(-v, h);
            float up = max(l.z, 1e-6), unmasked = up / (up + sqrt(mix(up * up, 1.0, alpha * alpha)));
            float blur = ${LOBE.blur} * (dot(h.xy, h.xy) / alpha + h.z * h.z * alpha);
            vec3 way = frame * vec3(l.xy, abs(l.z));
            sum += unmasked * vec4(luxel_project(probe, turn, least, most, at, way, blur), 1.0);
        }
        return sum.rgb / sum.w;
    }

    // The first two are in the world's space.
    vec3 luxel_reflection(vec3 toEye, vec3 normal, float roughness) {
        toEye = normalize(mat3(luxelBakeFromWorld) * toEye);
        normal = luxel_normal(normal);
        float alpha = max(roughness * roughness, 1e-3), left = 1.0;
        vec3 sum = vec3(0.0);
        int count = int(luxelBoxes.y);
        for (int i = 0; i < count && left > 0.0; i++) {
            int box = int(luxelBoxes.x) + 5 * i;
            vec4 origin = luxel_texel(box), turn = luxel_texel(box + 1), unturn = vec4(-turn.xyz, turn.w);
            vec4 least = luxel_texel(box + 2), most = luxel_texel(box + 3), fade = luxel_texel(box + 4);
            vec3 at = luxel_turn(unturn, luxelPoint - origin.xyz), bias = luxel_turn(unturn, luxelNormal) * origin.w;
            // A window in its reveal faces the box, and the underside of a ball on the floor is in it.
            float facing = 1.0 - luxel_beyond(at + bias, least, most, fade);
            float inside = -16.0 * luxel_beyond(at, least, most, fade);
            float weight = i == count - 1 ? 1.0 : clamp(max(facing, inside), 0.0, 1.0);
            if (weight == 0.0) continue;

            at = clamp(at, least.xyz, most.xyz);
            vec3 v = luxel_turn(unturn, toEye), n = luxel_turn(unturn, normal);
            vec3 light = luxel_lobe(i, turn, least.xyz, most.xyz, at, v, n, alpha);
            // A surface that is far darker than the probe's place reflects less, so that no light leaks into a
            // cupboard.
            float atProbe = luxel_luminance(luxel_level(i, 5, luxelNormal));
            light *= min(1.0, 4.0 * luxel_luminance(luxelLight) / max(atProbe, 1e-20));
            sum += light * (weight * left);
            left *= 1.0 - weight;
        }
        return sum;
    }
`;

export const FRAGMENT = /* glsl */ `
    ${COMMON}
    #if LUXEL_LIGHTMAP > 0
    ${LIGHTMAP}
    #else
    ${PROBES}
    #endif
    #if LUXEL_REFLECTIONS > 0
    ${REFLECTIONS}
    #else
    vec3 luxel_reflection(vec3 toEye, vec3 normal, float roughness) { return luxelLight; }
    #endif

    // In the world's space. The normals are those of the side that is seen, before and after normal mapping.
    void luxel_begin(vec3 position, vec3 smoothNormal, vec3 normal, bool back) {
        luxelPoint = (luxelBakeFromWorld * vec4(position, 1.0)).xyz;
        luxelNormal = luxel_normal(normal);
        for (int i = 0; i < 4; i++) luxelMasks[i] = vec4(i < LUXEL_SHADOWMASKS ? 0.0 : 1.0);
        luxelLight = luxel_light(smoothNormal, back);
    }
`.replace(/\/\/.*/g, "");

export const VERTEX = /* glsl */ `
    #if LUXEL_LIGHTMAP > 0
    in vec2 luxelUv;
    centroid out vec2 vLuxelUv;
    #endif
`;

export const VERTEX_MAIN = /* glsl */ `
    #if LUXEL_LIGHTMAP > 0
    vLuxelUv = luxelUv;
    #endif
`;

/** The uniforms of FRAGMENT for a surface, but for luxelBakeFromWorld. The arrays follow the groups' weights.
 * @param {import("./lighting.js").Lighting} lighting @param {import("./lighting.js").Surface} surface */
export function bindingsOf({ probes, reflections }, { lightmap, emission }) {
    const [first, second] = lightmap?.pages ?? [];
    return {
        textures: {
            luxelTable: probes,
            luxelReflections: reflections?.light,
            luxelPage0: first?.light,
            luxelPage1: second?.light,
            luxelDirections0: first?.directions,
            luxelDirections1: second?.directions,
            luxelShadowmasks0: first?.shadowmasks,
            luxelShadowmasks1: second?.shadowmasks,
        },
        vec2: { luxelLitSides: lightmap?.litSides },
        vec3: {
            luxelEmission: emission ?? [1, 1, 1],
            luxelBoxes: probes && reflections && [probes.firstBox, probes.boxCount, reflections.size],
            luxelReflectionFactors: reflections?.factors,
            luxelFactors0: first?.factors,
            luxelFactors1: second?.factors,
        },
        vec4: { luxelPlaces: lightmap?.places },
    };
}
