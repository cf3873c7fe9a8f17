// Shadow maps for directional lights, which cover all that casts shadows in a bake.
import * as THREE from "three";

/** @param {THREE.Object3D} scene */
export function boundCasters(scene) {
    const box = new THREE.Box3();
    scene.updateMatrixWorld();
    scene.traverse((object) => object instanceof THREE.Mesh && object.castShadow && box.expandByObject(object));
    return (box.isEmpty() ? box.setFromObject(scene) : box).getBoundingSphere(new THREE.Sphere());
}

/** For a light that stands within `bounds`, or on their surface and facing their centre.
 * @param {THREE.DirectionalLight} light @param {THREE.Sphere} bounds */
export function coverWithShadowMap(light, { radius }) {
    light.castShadow = true;
    light.shadow.mapSize.setScalar(2048);
    light.shadow.normalBias = radius / 500;
    Object.assign(light.shadow.camera, { left: -radius, right: radius, bottom: -radius, top: radius });
    Object.assign(light.shadow.camera, { near: -radius, far: 2 * radius });
}

/** Moves one of GLTFLoader's directional lights, whose shadow map is centred on it, and leaves its children be.
 * @param {THREE.DirectionalLight} light @param {THREE.Vector3} point */
export function moveLight(light, point) {
    const parent = /** @type {THREE.Object3D} */ (light.parent);
    const children = light.children.filter((child) => child !== light.target);
    for (const child of children) parent.attach(child);
    parent.worldToLocal(light.position.copy(point));
    for (const child of children) light.attach(child);
}
