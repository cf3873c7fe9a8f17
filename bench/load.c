// The time and memory that loading a glTF and spawning its entities take, or that refusing it does.
//
//     bench_load            how both grow with ten times the triangles
//     bench_load FILE...    those files
#include "timing.h"

#include <luxel/luxel.h>

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { RUNS = 7 };

typedef struct Cost {
    double seconds; // Of the processor, on all threads.
    double mebibytes;
    uint64_t triangles;
    lx_error error;
} Cost;

static double peak_mebibytes(void) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return (double)usage.ru_maxrss / 1024;
}

static Cost load(const char *path) {
    lx_app *app = lx_app_create(&LX_DESC(lx_app_desc, .device = LX_DEVICE_NONE), NULL);
    lx_world_info world = LX_DESC(lx_world_info);
    double before = peak_mebibytes();
    Seconds start = timer_start();
    lx_model_asset asset = lx_load_model(app, path);
    if (!LX_IS_NULL(asset)) lx_set_model(app, lx_spawn(app, NULL), &LX_DESC(lx_model, .asset = asset));
    lx_get_world_info(app, &world);
    Cost cost = {elapsed(start).cpu, peak_mebibytes() - before, world.triangles, *lx_last_error(app)};
    lx_app_destroy(app);
    return cost;
}

// The quickest of some runs. Each has its own process, so that its peak counts what every library allocates.
static Cost measure(const char *path) {
    Cost *shared = mmap(NULL, sizeof(Cost), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0), best = {0};
    for (int run = 0; run < RUNS; run++) {
        int status = 0;
        pid_t child = shared == MAP_FAILED ? -1 : fork();
        if (child == 0) {
            *shared = load(path);
            _exit(0);
        }
        if (child < 0 || waitpid(child, &status, 0) < 0 || status) {
            fprintf(stderr, "%s: the run failed\n", path);
            exit(1);
        }
        if (!run || shared->seconds < best.seconds) best = *shared;
    }
    munmap(shared, sizeof(Cost));
    return best;
}

static void print_cost(const char *name, Cost cost) {
    printf("%9.1f ms %8.1f MiB  ", cost.seconds * 1e3, cost.mebibytes);
    if (cost.error.status)
        printf("%s\n", cost.error.message);
    else
        printf("%s: %llu triangles\n", name, (unsigned long long)cost.triangles);
}

// Meshes that are each a grid of quads, with normals and UVs.
typedef struct Grids {
    uint32_t meshes, columns, rows;
} Grids;

static void write_grid(FILE *file, Grids grids) {
    for (uint32_t y = 0; y <= grids.rows; y++)
        for (uint32_t x = 0; x <= grids.columns; x++) fwrite((float[]){x, y, 0, 0, 0, 1, x, y}, 32, 1, file);
    for (uint32_t y = 0; y < grids.rows; y++)
        for (uint32_t x = 0; x < grids.columns; x++) {
            uint32_t low = y * (grids.columns + 1) + x, high = low + grids.columns + 1;
            fwrite((uint32_t[]){low, low + 1, high, high, low + 1, high + 1}, 24, 1, file);
        }
}

static void write_json(FILE *file, Grids grids) {
    size_t vertices = (size_t)(grids.columns + 1) * (grids.rows + 1), indices = (size_t)6 * grids.columns * grids.rows;
    size_t vertex_bytes = 32 * vertices, mesh_bytes = vertex_bytes + 4 * indices;
    fprintf(file, "{\"asset\":{\"version\":\"2.0\"},\"buffers\":[{\"uri\":\"grids.bin\",\"byteLength\":%zu}]",
            mesh_bytes * grids.meshes);
    for (size_t i = 0; i < grids.meshes; i++)
        fprintf(file,
                "%s{\"buffer\":0,\"byteOffset\":%zu,\"byteLength\":%zu,\"byteStride\":32},"
                "{\"buffer\":0,\"byteOffset\":%zu,\"byteLength\":%zu}",
                i ? "," : ",\"bufferViews\":[", i * mesh_bytes, vertex_bytes, i * mesh_bytes + vertex_bytes,
                4 * indices);
    for (size_t i = 0; i < grids.meshes; i++) {
        fputs(i ? "," : "],\"accessors\":[", file);
        for (int k = 0; k < 3; k++)
            fprintf(file,
                    "{\"bufferView\":%zu,\"byteOffset\":%d,\"componentType\":5126,\"type\":\"VEC%d\",\"count\":%zu},",
                    2 * i, 12 * k, k < 2 ? 3 : 2, vertices);
        fprintf(file, "{\"bufferView\":%zu,\"componentType\":5125,\"type\":\"SCALAR\",\"count\":%zu}", 2 * i + 1,
                indices);
    }
    for (size_t i = 0; i < grids.meshes; i++)
        fprintf(file,
                "%s{\"primitives\":[{\"attributes\":{\"POSITION\":%zu,\"NORMAL\":%zu,\"TEXCOORD_0\":%zu},\"indices\":%"
                "zu}]}",
                i ? "," : "],\"meshes\":[", 4 * i, 4 * i + 1, 4 * i + 2, 4 * i + 3);
    for (size_t i = 0; i < grids.meshes; i++)
        fprintf(file, "%s{\"name\":\"grid %zu\",\"mesh\":%zu,\"translation\":[0,0,%zu]}", i ? "," : "],\"nodes\":[", i,
                i, i);
    fputs("]}", file);
}

static Cost measure_grids(Grids grids) {
    FILE *json = fopen("grids.gltf", "w"), *binary = fopen("grids.bin", "wb");
    if (!json || !binary) {
        perror("cannot write the grids");
        exit(1);
    }
    write_json(json, grids);
    for (uint32_t i = 0; i < grids.meshes; i++) write_grid(binary, grids);
    fclose(json);
    fclose(binary);
    Cost cost = measure("grids.gltf");
    unlink("grids.gltf");
    unlink("grids.bin");

    char name[32];
    snprintf(name, sizeof name, "%u %s", grids.meshes, grids.meshes == 1 ? "mesh" : "meshes");
    print_cost(name, cost);
    return cost;
}

static void compare(Grids few, Grids many) {
    Cost small = measure_grids(few), large = measure_grids(many);
    printf("%9.1f x  %8.1f x\n\n", large.seconds / small.seconds, large.mebibytes / small.mebibytes);
}

int main(int argc, char **argv) {
    for (int i = 1; i < argc; i++) print_cost(argv[i], measure(argv[i]));
    if (argc > 1) return 0;

    char folder[] = "/tmp/luxel-bench-XXXXXX";
    if (!mkdtemp(folder) || chdir(folder)) {
        perror(folder);
        return 1;
    }
    compare((Grids){1, 500, 500}, (Grids){1, 500, 5000});
    compare((Grids){2500, 10, 10}, (Grids){25000, 10, 10});
    return rmdir(folder) != 0;
}
