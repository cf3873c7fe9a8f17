// Baked light for WebGLRenderer, added to the text of three's shaders.
import { bindingsOf, FRAGMENT, VERTEX, VERTEX_MAIN } from "../core/glsl.js";
import { featuresOf } from "../core/lighting.js";

/**
 * @typedef {import("./bake.js").LitMaterial} LitMaterial
 * @typedef {import("./bake.js").Shared} Shared
 */

const DIRECT = /* glsl */ `
    // For each light, in the order in which three shades them: its shadowmask's channel, and whether it is baked and
    // has a shadow map.
    uniform ivec3 luxelLights[NUM_POINT_LIGHTS + NUM_SPOT_LIGHTS + NUM_SUN_LIGHTS + NUM_DIR_LIGHTS + 1];
    int luxelNextLight = 0;

    #if defined(STANDARD)
        #define LuxelMaterial PhysicalMaterial
    #elif defined(PHONG)
        #define LuxelMaterial BlinnPhongMaterial
    #elif defined(TOON)
        #define LuxelMaterial ToonMaterial
    #else
        #define LuxelMaterial LambertMaterial
    #endif

    void luxel_direct(IncidentLight light, vec3 position, vec3 normal, vec3 view, vec3 clearcoatNormal,
                      LuxelMaterial material, inout ReflectedLight reflected) {
        ivec3 role = luxelLights[luxelNextLight++];
        // The probes' shadowmasks are coarse, so a shadow map takes their place.
        if (LUXEL_LIGHTMAP > 0 || role.z == 0 || !receiveShadow) light.color *= luxel_visibility(role.x);
        // A baked light gives only its highlight, and no more of that than the lightmap shows to have arrived.
        bool baked = LUXEL_LIGHTMAP > 0 && role.y != 0;
        if (baked) light.color = min(light.color, PI * luxelLight / max(dot(normal, light.direction), 1e-3));
        vec3 diffuse = reflected.directDiffuse;
        RE_Direct(light, position, normal, view, clearcoatNormal, material, reflected);
        if (baked) reflected.directDiffuse = diffuse;
    }
    #undef RE_Direct
    #define RE_Direct luxel_direct
`;

const BEGIN = /* glsl */ `
    #ifdef FLIP_SIDED
        bool luxelBack = gl_FrontFacing;
    #else
        bool luxelBack = !gl_FrontFacing;
    #endif
    mat3 luxelView = mat3(viewMatrix);
    vec3 luxelPosition = (-vViewPosition - viewMatrix[3].xyz) * luxelView;
    luxel_begin(luxelPosition, nonPerturbedNormal * luxelView, normal * luxelView, luxelBack);
    totalEmissiveRadiance *= luxelEmission;
`;

// Baked light has the sky's, so an environment map gives only reflections, and only where no reflection probe does.
const INDIRECT = /* glsl */ `
    #if LUXEL_REFLECTIONS > 0
        #undef USE_ENVMAP
    #endif
    #define getIBLIrradiance(normal) vec3(0.0)
    #include <lights_fragment_maps>
    irradiance += PI * luxelLight;
    #if defined(RE_IndirectSpecular) && !defined(USE_ENVMAP)
        vec3 luxelToEye = geometryViewDir * luxelView;
        radiance += luxel_reflection(luxelToEye, radianceNormal * luxelView, max(roughnessFactor, geometryRoughness));
        #ifdef USE_CLEARCOAT
            clearcoatRadiance += luxel_reflection(luxelToEye, clearcoatNormal * luxelView, material.clearcoatRoughness);
        #endif
    #endif
`;

/** The lights that three gives to RE_Direct, in its order.
 * @param {import("three").Object3D} scene @param {import("three").Camera} camera */
function lightsInOrder(scene, camera) {
    const KINDS = ["isPointLight", "isSpotLight", "isSunLight", "isDirectionalLight"];
    /** @type {{light: import("three").Object3D, rank: number}[]} */
    const found = [];
    scene.traverseVisible((light) => {
        if (!("isLight" in light) || !light.layers.test(camera.layers)) return;
        const kind = KINDS.findIndex((name) => name in light);
        const rank = 4 * kind - 2 * Number(light.castShadow) - Number("map" in light && !!light.map);
        if (kind >= 0) found.push({ light, rank });
    });
    return found.sort((a, b) => a.rank - b.rank).map(({ light }) => light);
}

/** The uniforms that all materials of a bake share, and that change with each frame. */
class FrameUniforms {
    /** @type {WeakMap<Shared, FrameUniforms>} */
    static #known = new WeakMap();
    static #count = 0;
    id = FrameUniforms.#count++;
    #frame = -1;
    /** @type {Record<string, {value: unknown}>} */
    uniforms = { luxelBakeFromWorld: { value: null }, luxelLights: { value: [-1, 0, 0] } };

    /** @param {Shared} shared */
    static of(shared) {
        const own = FrameUniforms.#known.get(shared) ?? new FrameUniforms();
        FrameUniforms.#known.set(shared, own);
        return own;
    }

    /** @param {Shared} shared @param {import("three").WebGLRenderer} renderer @param {import("three").Scene} scene
     * @param {import("three").Camera} camera */
    update(shared, renderer, scene, camera) {
        if (this.#frame === renderer.info.render.frame) return;
        this.#frame = renderer.info.render.frame;
        const roles = lightsInOrder(scene, camera).flatMap((light) => {
            const { channel, baked } = shared.roleOf(light);
            return [channel, Number(baked), Number(light.castShadow && renderer.shadowMap.enabled)];
        });
        this.uniforms.luxelLights.value = [...roles, -1, 0, 0];
        this.uniforms.luxelBakeFromWorld.value = shared.bakeFromWorld();
    }
}

/** @param {LitMaterial} material */
function macrosOf({ luxel, normalMap, envMap }) {
    const features = featuresOf(luxel.shared.lighting, luxel.surface, { bumps: !!normalMap, ownReflections: !!envMap });
    return Object.entries(features)
        .map(([name, value]) => `#define ${name} ${value}\n`)
        .join("");
}

/** @param {import("three").WebGLProgramParametersWithUniforms} shader @param {LitMaterial} material */
function addToShader(shader, material) {
    const { shared, surface } = material.luxel;
    const { textures, vec2, vec3, vec4 } = bindingsOf(shared.lighting, surface);
    for (const [name, image] of Object.entries(textures))
        if (image) shader.uniforms[name] = { value: shared.textures.of(image) };
    for (const [name, value] of Object.entries({ ...vec2, ...vec3, ...vec4 }))
        if (value) shader.uniforms[name] = { value };
    Object.assign(shader.uniforms, FrameUniforms.of(shared).uniforms);

    const macros = macrosOf(material);
    shader.vertexShader = shader.vertexShader.replace("void main() {", `${macros}${VERTEX}\n$&\n${VERTEX_MAIN}`);
    shader.fragmentShader = shader.fragmentShader
        .replace("void main() {", `${macros}${FRAGMENT}${DIRECT}\n$&`)
        .replace("#include <lights_fragment_begin>", `${BEGIN}\n$&`)
        .replace("#include <lights_fragment_maps>", INDIRECT);
}

/** Keeps whatever hooks the material has. @type {import("./bake.js").Shading} */
export function webglShading(material) {
    const { onBeforeCompile, onBeforeRender } = material;
    const key = material.customProgramCacheKey();
    material.customProgramCacheKey = () =>
        `${key} luxel ${FrameUniforms.of(material.luxel.shared).id} ${macrosOf(material)}`;
    material.onBeforeCompile = (shader, renderer) => {
        addToShader(shader, material);
        onBeforeCompile.call(material, shader, renderer);
    };
    material.onBeforeRender = (renderer, scene, camera, ...rest) => {
        FrameUniforms.of(material.luxel.shared).update(material.luxel.shared, renderer, scene, camera);
        onBeforeRender.call(material, renderer, scene, camera, ...rest);
    };
    // WebGPURenderer calls this, and none of the above.
    Object.assign(material, {
        setupLightingModel() {
            throw new Error('Luxel: for WebGPURenderer, import loadBake from "luxel/three/webgpu" (three/webgpu.js)');
        },
    });
}
