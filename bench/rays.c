// The speed of the bare ray query: 1920 x 1080 diffuse paths of four rays from one point, with no shading.
//
//     bench_rays SCENE.glb cpu|gpu X Y Z
#include "timing.h"

#include "base/map.h"
#include "device/device.h"
#include "formats/gltf.h"
#include "shaders/geometry/cast_rays.h"

enum { PATHS = 1920 * 1080, RAYS_PER_PATH = 4 };

typedef ARRAY(AccelInstance) Instances;

typedef struct Bench {
    Device *device;
    Instances instances;
    Accel accel;
    Buffer rays, hits;
    uint32_t ray_count;
} Bench;

static bool gather_instances(Context *cx, const ModelAsset *model, Instances *instances) {
    OWNED Affine *places = model_node_transforms(cx, model);
    if (!places) return false;
    for (size_t i = 0; i < model->nodes.count; i++) {
        const ModelNode *node = &model->nodes.at[i];
        for (uint32_t j = 0; node->mesh && j < node->mesh->primitive_count; j++) {
            const Geometry *shape = node->mesh->primitives[j].geometry;
            AccelInstance instance = {GEOMETRY_TRIANGLES,    shape->positions, shape->indices, shape->vertex_count,
                                      shape->triangle_count, places[i],        .mask = 1};
            if (!array_push(cx, instances, instance)) return false;
        }
    }
    return true;
}

static vec3 random_direction(uint64_t seed) {
    uint64_t bits = hash_u64(seed);
    float y = (float)(bits >> 40) * 0x1p-23f - 1, turn = (float)(bits & 0xffffff) * 0x1p-23f * PI;
    float ring = sqrtf(1 - y * y);
    return vec3(ring * cosf(turn), y, ring * sinf(turn));
}

static RayRecord bounce(const Instances *instances, RayRecord ray, HitRecord hit, uint64_t seed) {
    const AccelInstance *instance = &instances->at[hit.instance];
    vec3 corners[3], direction = unpack3(ray.direction);
    for (uint32_t i = 0; i < 3; i++)
        corners[i] = affine_point(&instance->world_from_local,
                                  unpack3(instance->positions[instance->indices[3 * hit.element + i]]));
    vec3 normal = normalize(cross(corners[1] - corners[0], corners[2] - corners[0]));
    if (dot(normal, direction) > 0) normal = -normal;
    return (RayRecord){pack3(unpack3(ray.origin) + direction * hit.distance + normal * 1e-3f), 0,
                       pack3(normalize(normal + 0.999f * random_direction(seed))), FAR_AWAY};
}

static bool cast(Context *cx, const Bench *bench, uint32_t first, uint32_t count, uint32_t flags) {
    CastRaysArgs args = {bench->accel.address, (RayRecord *)bench->rays.address + first, bench->hits.address, 1, flags};
    return RUN_KERNEL(cx, bench->device, cast_rays, &args, count);
}

// Follows the paths once, and leaves all their rays on the device, a bounce after a bounce.
static bool record_paths(Context *cx, Bench *bench, Float3 eye) {
    OWNED RayRecord *rays = NEW(cx, RayRecord, PATHS);
    OWNED HitRecord *hits = NEW(cx, HitRecord, PATHS);
    if (!rays || !hits || !buffer_create(cx, bench->device, sizeof(RayRecord) * PATHS * RAYS_PER_PATH, &bench->rays) ||
        !buffer_create(cx, bench->device, sizeof(HitRecord) * PATHS * RAYS_PER_PATH, &bench->hits))
        return false;
    uint64_t seed = 0;
    for (uint32_t i = 0; i < PATHS; i++) rays[i] = (RayRecord){eye, 0, pack3(random_direction(++seed)), FAR_AWAY};
    for (uint32_t depth = 0, count = PATHS; depth < RAYS_PER_PATH; depth++) {
        if (!buffer_write(cx, &bench->rays, bench->ray_count * sizeof *rays, rays, count * sizeof *rays) ||
            !cast(cx, bench, bench->ray_count, count, 0) ||
            !buffer_read(cx, &bench->hits, 0, hits, count * sizeof *hits))
            return false;
        bench->ray_count += count;
        uint32_t survivors = 0;
        for (uint32_t i = 0; i < count; i++)
            if (hits[i].instance != NONE) rays[survivors++] = bounce(&bench->instances, rays[i], hits[i], ++seed);
        count = survivors;
    }
    return true;
}

// Reports the best of as many runs as fit in a second, which is long enough for an idle GPU to raise its clock.
static bool measure(Context *cx, const Bench *bench, const char *name, uint32_t flags) {
    double best = INFINITY, runs = 0;
    Seconds begun = timer_start();
    for (; elapsed(begun).wall < 1; runs++) {
        Seconds start = timer_start();
        if (!cast(cx, bench, 0, bench->ray_count, flags) || !device_wait(cx, bench->device)) return false;
        best = fmin(best, elapsed(start).wall);
    }
    printf("%-12s %9.2f M rays/s", name, bench->ray_count / best / 1e6);
    if (device_info(bench->device)->kind == LX_DEVICE_CPU)
        printf(", %.2f M a CPU second", bench->ray_count * runs / elapsed(begun).cpu / 1e6);
    printf("\n");
    return true;
}

static bool run(Context *cx, const char *path, lx_device_kind kind, Float3 eye) {
    HELD ModelAsset *model = gltf_load(cx, path, &LX_DESC(lx_load_options));
    Bench bench = {.device = model ? device_create(cx, kind, false) : NULL};
    bool ok = bench.device && gather_instances(cx, model, &bench.instances);
    Seconds start = timer_start();
    ok = ok && accel_build(cx, bench.device, bench.instances.at, (uint32_t)bench.instances.count, &bench.accel);
    double build_seconds = elapsed(start).wall;
    ok = ok && record_paths(cx, &bench, eye);
    if (ok)
        printf("%s: built in %.0f ms, %u rays\n", device_info(bench.device)->name, build_seconds * 1e3,
               bench.ray_count);
    ok = ok && measure(cx, &bench, "nearest hit", 0) && measure(cx, &bench, "any hit", RAY_ANY_HIT);

    buffer_free(&bench.hits);
    buffer_free(&bench.rays);
    accel_free(&bench.accel);
    array_free(&bench.instances);
    device_destroy(bench.device);
    return ok;
}

int main(int argc, char **argv) {
    if (argc != 6 || (strcmp(argv[2], "cpu") != 0 && strcmp(argv[2], "gpu") != 0)) {
        fprintf(stderr, "usage: bench_rays SCENE.glb cpu|gpu X Y Z\n");
        return 2;
    }
    Float3 eye = {strtof(argv[3], NULL), strtof(argv[4], NULL), strtof(argv[5], NULL)};
    Context cx;
    bool opened = context_open(&cx, &LX_DESC(lx_app_desc));
    bool ok = opened && run(&cx, argv[1], strcmp(argv[2], "cpu") ? LX_DEVICE_GPU : LX_DEVICE_CPU, eye);
    if (!ok) fprintf(stderr, "bench_rays: %s\n", cx.error.message);
    if (opened) context_close(&cx);
    return !ok;
}
