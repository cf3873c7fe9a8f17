// Shows a bake, with a ball that circles in it and is lit by its probes. example.html?scene=URL opens one at once.
// A bake with light groups goes from day to night.
import * as THREE from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import { dayToNight } from "./day_to_night.js";
import { meterView } from "./look.js";
import { loadBake } from "./luxel.js";

const [file, stops, hour] = document.querySelectorAll("input");
const [status] = document.querySelectorAll("output");
const renderer = new THREE.WebGLRenderer({ antialias: true });
renderer.shadowMap.enabled = true; // Probes lack direct light, so the ball takes that from three's lights.
renderer.toneMapping = THREE.NeutralToneMapping;
renderer.setPixelRatio(devicePixelRatio);
document.body.append(renderer.domElement);
const camera = new THREE.PerspectiveCamera(50);
const controls = new OrbitControls(camera, renderer.domElement);
/** @type {import("./luxel.js").Bake | undefined} */
let shown;

function resize() {
    renderer.setSize(innerWidth, innerHeight);
    camera.aspect = innerWidth / innerHeight;
    camera.updateProjectionMatrix();
}

/** From the file's first camera, or else from outside. Returns the scene's radius.
 * @param {import("./luxel.js").Bake} bake */
function aim({ scene, gltf: { cameras } }) {
    const { center, radius } = new THREE.Box3().setFromObject(scene).getBoundingSphere(new THREE.Sphere());
    Object.assign(camera, { near: radius / 200, far: radius * 50 });
    controls.target.copy(center);
    camera.position.set(1.2, 0.9, 1.6).multiplyScalar(radius).add(center);
    if (cameras[0] instanceof THREE.PerspectiveCamera) {
        camera.fov = cameras[0].fov;
        cameras[0].getWorldPosition(camera.position);
        cameras[0]
            .getWorldDirection(controls.target)
            .multiplyScalar(0.5 * radius)
            .add(camera.position);
    }
    controls.update();
    resize();
    return radius;
}

/** @param {string} url */
async function show(url) {
    status.value = "Loading";
    const bake = await loadBake(url);
    shown?.dispose();
    shown = bake;
    const radius = aim(bake);
    const centre = controls.target.clone();

    const ball = new THREE.Mesh(new THREE.SphereGeometry(radius / 50), new THREE.MeshStandardMaterial());
    ball.castShadow = ball.receiveShadow = true;
    bake.lightWithProbes(ball);
    // Each shadow map takes one of a material's 16 textures.
    for (const light of [...bake.bakedLights].slice(0, 4)) {
        light.castShadow = true;
        if (light instanceof THREE.PointLight || light instanceof THREE.SpotLight)
            light.shadow.normalBias = radius / 100;
    }

    const scene = new THREE.Scene().add(bake.scene, ball);
    scene.background = bake.sky;
    const mixer = new THREE.AnimationMixer(bake.scene);
    for (const clip of bake.gltf.animations.slice(0, 1)) mixer.clipAction(clip).play();
    let exposure = 1;
    const meter = () => (exposure = meterView(renderer, scene, camera));
    const setHour = bake.groups.length ? dayToNight(bake, meter) : undefined;
    /** @type {HTMLElement} */ (hour.parentElement).hidden = !setHour;
    const relight = () => {
        setHour?.(hour.valueAsNumber);
        meter();
    };
    hour.oninput = renderer.domElement.onpointerup = relight;
    relight();
    renderer.setAnimationLoop((milliseconds) => {
        mixer.setTime(milliseconds / 1000);
        ball.position.setFromCylindricalCoords(radius / 10, milliseconds / 2000, 0).add(centre);
        renderer.toneMappingExposure = exposure * 2 ** stops.valueAsNumber;
        renderer.render(scene, camera);
        status.value = "Drag to look round.";
    });
}

/** @param {string} url */
const open = (url) => show(url).catch((error) => (status.value = error.message));
addEventListener("resize", resize);
file.addEventListener("change", () => file.files?.length && open(URL.createObjectURL(file.files[0])));
const wanted = new URLSearchParams(location.search).get("scene");
if (wanted) open(wanted);
