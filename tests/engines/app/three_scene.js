// A job's scene, for either of three's renderers.
import * as THREE from "three";

/** @param {import("luxel/three").Bake} bake @param {import("./job.js").Job} job
 * @param {THREE.WebGLRenderer | import("three/webgpu").WebGPURenderer} renderer */
export function stage(bake, job, renderer) {
    const scene = new THREE.Scene().add(bake.scene);
    scene.background = bake.sky;
    if (job.environment) scene.environment = bake.sky;
    if (job.moved) bake.scene.translateX(30).rotateZ(0.7).rotateY(2);
    scene.backgroundRotation.copy(bake.scene.rotation);
    if (job.bakedShadows) for (const light of bake.bakedLights) light.castShadow = true;
    if (job.cloned)
        bake.scene.traverse((mesh) => {
            if (!(mesh instanceof THREE.Mesh)) return;
            if (mesh.name === "ball") {
                const { color, roughness, specularIntensity = 1 } = mesh.material;
                mesh.material = new THREE.MeshPhysicalMaterial({ color, roughness, specularIntensity });
                bake.lightWithProbes(mesh);
            }
            mesh.material = mesh.material.clone().clone();
        });
    const camera = /** @type {THREE.PerspectiveCamera} */ (bake.gltf.cameras[0]);
    camera.aspect = job.width / job.height;
    camera.updateProjectionMatrix();
    const mixer = new THREE.AnimationMixer(bake.scene);
    mixer.clipAction(bake.gltf.animations[0]).play();
    renderer.setSize(job.width, job.height);
    renderer.toneMapping = THREE.LinearToneMapping;
    renderer.shadowMap.enabled = true;

    /** @param {import("./job.js").Frame} frame */
    async function draw({ seconds, exposure = 1, weights, layers, shadowMaps = true }) {
        const ball = /** @type {THREE.Mesh<THREE.BufferGeometry, THREE.MeshStandardMaterial>} */ (
            scene.getObjectByName("ball")
        );
        if (layers) {
            const { color, roughness } = ball.material;
            ball.material = new THREE.MeshPhysicalMaterial({
                color,
                roughness,
                clearcoat: 0.3,
                anisotropy: 0.3,
                sheen: 0.1,
                sheenColor: "white",
            });
            bake.lightWithProbes(ball);
        }
        mixer.setTime(seconds);
        if (weights) bake.setGroupWeights(weights);
        if (!shadowMaps) scene.traverse((object) => (object.castShadow = false));
        renderer.toneMappingExposure = exposure;
        await new Promise(requestAnimationFrame); // WebGPURenderer draws a shadow map once in each.
        renderer.render(scene, camera);
        return renderer.domElement.toDataURL();
    }
    return { scene, camera, draw, dispose: () => bake.dispose() };
}
