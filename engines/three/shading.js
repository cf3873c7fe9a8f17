// What is added to three's shaders.

/**
 * @typedef {import("three").WebGLProgramParametersWithUniforms} Shader
 * @typedef {import("three").Light} Light
 */

// `luxelLight` is irradiance / pi. It has the sky's light, so an environment map gives only reflections; with no such
// map, a surface reflects its own baked light.
const INDIRECT = /* glsl */ `
    #define getIBLIrradiance(normal) vec3(0.0)
    #include <lights_fragment_maps>
    irradiance += PI * luxelLight;
    #if defined(RE_IndirectSpecular) && !defined(USE_ENVMAP)
        radiance += luxelLight;
    #endif
`;

const SPACES = /* glsl */ `
    uniform mat4 luxelBakeFromWorld;
    vec3 luxelNormal(vec3 viewed) {
        return normalize(transpose(inverse(mat3(luxelBakeFromWorld))) * (viewed * mat3(viewMatrix)));
    }
`;

const LIGHTMAP = /* glsl */ `
    centroid varying vec2 vLuxelUv; // Multisampling would otherwise extrapolate it into another chart.
    uniform sampler2D luxelPages[2]; // For the front and the back, as are the next three.
    uniform sampler2D luxelDirections[2];
    uniform vec4 luxelPlaces[2];
    uniform float luxelScales[2];
    uniform uvec4 luxelBakedLights; // A bit for each of three's lights, in the order in which it shades them.
    vec3 luxelLight;
    int luxelNextLight = 0;

    float luxelResponse(vec3 mean, vec3 normal) {
        float cosine = dot(mean, normal) / max(length(mean), 1e-6);
        return mix(0.5 + 0.5 * cosine, max(cosine, 0.0), saturate(3.0 * length(mean) - 2.0)) + 0.02;
    }

    vec3 luxelLightmap(vec3 smoothNormal, vec3 bumpedNormal) {
        #ifdef FLIP_SIDED
            bool back = gl_FrontFacing;
        #else
            bool back = !gl_FrontFacing;
        #endif
        vec2 uv = vLuxelUv * luxelPlaces[int(back)].xy + luxelPlaces[int(back)].zw;
        vec3 light = (back ? textureLod(luxelPages[1], uv, 0.0) : textureLod(luxelPages[0], uv, 0.0)).rgb;
        #ifdef LUXEL_DIRECTIONS
            vec3 mean = (back ? textureLod(luxelDirections[1], uv, 0.0) : textureLod(luxelDirections[0], uv, 0.0)).rgb;
            mean = 2.0 * mean - 1.0;
            light *= min(luxelResponse(mean, luxelNormal(bumpedNormal)) / luxelResponse(mean, luxelNormal(smoothNormal)), 4.0);
        #endif
        return light * luxelScales[int(back)];
    }

    // A baked light gives only its highlight, and no more of that than the lightmap shows to have arrived.
    void luxelDirect(IncidentLight light, vec3 position, vec3 normal, vec3 view, vec3 clearcoatNormal,
                     PhysicalMaterial material, inout ReflectedLight reflected) {
        int index = luxelNextLight++;
        bool baked = index < 128 && (luxelBakedLights[index >> 5 & 3] >> (index & 31) & 1u) != 0u;
        if (baked) light.color = min(light.color, PI * luxelLight / max(dot(normal, light.direction), 1e-3));
        vec3 diffuse = reflected.directDiffuse;
        RE_Direct(light, position, normal, view, clearcoatNormal, material, reflected);
        if (baked) reflected.directDiffuse = diffuse;
    }
    #undef RE_Direct
    #define RE_Direct luxelDirect
`;

/** @param {Shader} shader @param {string} declarations @param {string} statement That gives `luxelLight`. */
function addToFragments(shader, declarations, statement) {
    shader.fragmentShader = shader.fragmentShader
        .replace("void main() {", `${SPACES}\n${declarations}\n$&`)
        .replace("#include <lights_fragment_begin>", `${statement}\n$&`)
        .replace("#include <lights_fragment_maps>", INDIRECT);
}

/** @param {Shader} shader @param {boolean} directions */
export function addLightmap(shader, directions) {
    shader.vertexShader = shader.vertexShader.replace(
        "void main() {",
        "attribute vec2 luxelUv;\ncentroid varying vec2 vLuxelUv;\n$&\nvLuxelUv = luxelUv;",
    );
    const declarations = (directions ? "#define LUXEL_DIRECTIONS\n" : "") + LIGHTMAP;
    addToFragments(shader, declarations, "luxelLight = luxelLightmap(nonPerturbedNormal, normal);");
}

/** @param {Shader} shader @param {string} sampler The text of luxel_probes.glsl. */
export function addProbes(shader, sampler) {
    const statement = /* glsl */ `
        vec4 luxelPoint = luxelBakeFromWorld * vec4((-vViewPosition - viewMatrix[3].xyz) * mat3(viewMatrix), 1.0);
        vec3 luxelLight = luxel_probe_light(luxelProbes, luxelPoint.xyz, luxelNormal(normal));
    `;
    addToFragments(shader, `uniform highp sampler2D luxelProbes;\n${sampler}`, statement);
}

/** The lights that three gives to RE_Direct, in its order.
 * @param {import("three").Object3D} scene @param {import("three").Camera} camera */
export function lightsInOrder(scene, camera) {
    const KINDS = ["isPointLight", "isSpotLight", "isSunLight", "isDirectionalLight"];
    /** @type {{light: Light, rank: number}[]} */
    const found = [];
    scene.traverseVisible((object) => {
        if (!("isLight" in object) || !object.layers.test(camera.layers)) return;
        const kind = KINDS.findIndex((name) => name in object);
        const rank = 4 * kind - 2 * Number(object.castShadow) - Number("map" in object && !!object.map);
        if (kind >= 0) found.push({ light: /** @type {Light} */ (object), rank });
    });
    return found.sort((a, b) => a.rank - b.rank).map(({ light }) => light);
}
