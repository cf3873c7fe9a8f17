// The time to lay out doubleSided scenes, beside that of their single-sided twins.
//
//     bench_layout [THREADS [SCENE...]]
#include "app.h"
#include "timing.h"

#include "base/map.h"
#include "base/vector.h"

#define RUNS 3

typedef struct Builder {
    lx_app *app;
    lx_material_desc material;
    lx_vec3 *corners;
    uint32_t count;
    uint64_t random;
} Builder;

enum { MOST_CORNERS = 3 << 20 };

static float random_unit(Builder *builder) { return (float)(hash_u64(++builder->random) >> 40) * 0x1p-24f; }

static vec3 random_point(Builder *builder) {
    float x = random_unit(builder), y = random_unit(builder), z = random_unit(builder);
    return vec3(x, y, z) - 0.5f;
}

static void put_quad(Builder *builder, vec3 a, vec3 b, vec3 c, vec3 d) {
    const vec3 corners[] = {a, b, c, a, c, d};
    for (int i = 0; i < 6; i++)
        builder->corners[builder->count++] = (lx_vec3){corners[i][0], corners[i][1], corners[i][2]};
}

static void put_rectangle(Builder *builder, vec3 corner, vec3 u, vec3 v) {
    put_quad(builder, corner, corner + u, corner + u + v, corner + v);
}

// Makes a mesh of the corners so far, and places it in a square grid.
static void place(Builder *builder, int across, float spacing) {
    lx_app *app = builder->app;
    lx_mesh mesh =
        lx_create_mesh(app, &LX_DESC(lx_mesh_desc, .vertex_count = builder->count, .positions = builder->corners));
    lx_material material = lx_create_material(app, &builder->material);
    builder->count = 0;
    for (int x = 0; x < across; x++) {
        for (int z = 0; z < across; z++) {
            lx_entity entity = lx_spawn(app, NULL);
            require(app, lx_set_position(app, entity, (lx_vec3){spacing * (float)x, 0, spacing * (float)z}));
            require(app, lx_set_mesh_renderer(
                             app, entity,
                             &LX_DESC(lx_mesh_renderer, .mesh = mesh, .materials = &material, .material_count = 1)));
        }
    }
}

static void add_ground(Builder *builder) {
    put_rectangle(builder, vec3(-20, 0, -20), vec3(0, 0, 240), vec3(240, 0, 0));
    place(builder, 1, 0);
}

static void add_town(Builder *builder, bool with_floors) {
    add_ground(builder);
    for (int x = 0; x < 200; x += 20) {
        for (int z = 0; z < 200; z += 20) {
            vec3 low = vec3((float)x, 0, (float)z), size = 12 + 8 * random_point(builder);
            vec3 axes[3] = {vec3(size[0], 0, 0), vec3(0, size[1], 0), vec3(0, 0, size[2])};
            for (int k = 0; k < 3; k++) {
                put_rectangle(builder, low + axes[k], axes[(k + 1) % 3], axes[(k + 2) % 3]);
                if (k != 1 || with_floors) put_rectangle(builder, low, axes[(k + 2) % 3], axes[(k + 1) % 3]);
            }
            place(builder, 1, 0);
        }
    }
}

static void add_closed_buildings(Builder *builder) { add_town(builder, true); }
static void add_open_buildings(Builder *builder) { add_town(builder, false); }

static void add_opaque_forest(Builder *builder) {
    add_ground(builder);
    for (int kind = 0; kind < 4; kind++) {
        for (int i = 0; i < 2000; i++) {
            vec3 corner = vec3(5 * (float)kind, 6, 0) + 5 * random_point(builder), u = random_point(builder);
            put_rectangle(builder, corner, u, cross(u, random_point(builder)));
        }
        place(builder, 10, 20);
    }
}

static void add_cut_out_forest(Builder *builder) {
    builder->material.alpha_mode = LX_ALPHA_MASK;
    add_opaque_forest(builder);
}

static vec3 on_torus(int column, int row) {
    float u = 2 * PI * (float)(column % 1000) / 1000, v = 2 * PI * (float)(row % 500) / 500;
    float radius = 1 + 0.05f * sinf(20 * u) * sinf(10 * v), from_axis = 3 + radius * cosf(v);
    return vec3(from_axis * cosf(u), radius * sinf(v), from_axis * sinf(u));
}

static void add_large_model(Builder *builder) {
    for (int u = 0; u < 1000; u++)
        for (int v = 0; v < 500; v++)
            put_quad(builder, on_torus(u, v), on_torus(u, v + 1), on_torus(u + 1, v + 1), on_torus(u + 1, v));
    place(builder, 1, 0);
}

typedef struct Timing {
    double seconds, cpu_seconds; // The least of the runs.
    lx_bake_report report;
} Timing;

static Timing time_layout(void (*build)(Builder *builder), bool double_sided, uint32_t threads) {
    static lx_vec3 corners[MOST_CORNERS];
    lx_app *app = lx_app_create(&LX_DESC(lx_app_desc, .device = LX_DEVICE_CPU, .threads = threads), NULL);
    if (!app) exit(EXIT_FAILURE);
    build(&(Builder){app, LX_DESC(lx_material_desc, .double_sided = double_sided), corners, 0, 0});
    Timing timing = {INFINITY, INFINITY, LX_DESC(lx_bake_report)};
    for (int run = 0; run < RUNS && (!run || timing.seconds < 1); run++) {
        Seconds start = timer_start();
        require(app, lx_plan_bake(app, &LX_DESC(lx_bake_options), &timing.report));
        timing.seconds = fmin(timing.seconds, timing.report.layout_seconds);
        timing.cpu_seconds = fmin(timing.cpu_seconds, elapsed(start).cpu);
    }
    lx_app_destroy(app);
    return timing;
}

int main(int count, char **words) {
    static const struct {
        const char *name;
        void (*build)(Builder *builder);
    } SCENES[] = {{"closed-buildings", add_closed_buildings},
                  {"open-buildings", add_open_buildings},
                  {"cut-out-forest", add_cut_out_forest},
                  {"opaque-forest", add_opaque_forest},
                  {"million-triangles", add_large_model}};
    uint32_t threads = count > 1 ? (uint32_t)strtoul(words[1], NULL, 10) : 0;
    puts("                    layout, seconds       whole plan, CPU seconds   square metres");
    puts("                    single double ratio   single double ratio       single double");
    for (size_t i = 0; i < sizeof SCENES / sizeof *SCENES; i++) {
        bool wanted = count <= 2;
        for (int k = 2; k < count; k++) wanted |= !strcmp(words[k], SCENES[i].name);
        if (!wanted) continue;
        Timing one = time_layout(SCENES[i].build, false, threads), two = time_layout(SCENES[i].build, true, threads);
        printf("%-18s %7.3f %6.3f %5.2f  %7.3f %6.3f %5.2f     %8.0f %6.0f\n", SCENES[i].name, one.seconds, two.seconds,
               two.seconds / one.seconds, one.cpu_seconds, two.cpu_seconds, two.cpu_seconds / one.cpu_seconds,
               one.report.surface_area, two.report.surface_area);
    }
    return EXIT_SUCCESS;
}
