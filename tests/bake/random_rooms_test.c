// A property test. Sealed rooms are built from overlapping boxes and sheets, with random winding, sides, pose and
// scale.
#include "support/bake.h"
#include "support/devices.h"

#include "base/map.h"
#include "shaders/layout/math.h"

#define TEXELS_A_UNIT 10 // A room is about 2 units wide.
#define FRAME_SIDE 32
#define MAX_QUADS 128
#define ALBEDO 0.5f
#define DAYLIGHT 1e5f

typedef struct Quad {
    vec3 centre, u, v; // It faces along u x v.
    bool double_sided;
} Quad;

typedef struct Room {
    lx_app *app;
    uint64_t random;
    float scale;
    Basis axes;
    Quad quads[MAX_QUADS]; // In the room's units and axes.
    int quad_count;
} Room;

static float uniform(Room *room, float low, float high) {
    return lerp(low, high, (float)(hash_u64(++room->random) >> 40) * 0x1p-24f);
}

static bool coin(Room *room) { return uniform(room, 0, 1) < 0.5f; }

static vec3 in_cube(Room *room, float half) {
    vec3 point = {0};
    for (int axis = 0; axis < 3; axis++) point[axis] = uniform(room, -half, half);
    return point;
}

static Basis basis_toward(Room *room, vec3 z) {
    vec3 x = normalize(cross(in_cube(room, 1), z));
    return (Basis){x, cross(normalize(z), x), normalize(z)};
}

static vec3 in_world(const Room *room, vec3 v) { return from_basis(room->axes, v) * room->scale; }

// A box, or a sheet if it has no depth.
static void add_piece(Room *room, vec3 centre, Basis axes, vec3 half, float nits) {
    vec3 reach[3] = {axes.x * half[0], axes.y * half[1], axes.z * half[2]};
    bool double_sided = nits > 0 || coin(room), flipped = coin(room);
    lx_vec3 corners[36];
    uint32_t count = 0;
    for (int face = 0; face < (half[2] > 0 ? 6 : 1); face++) {
        float side = face < 3 ? 1 : -1;
        Quad quad = {centre + reach[(face + 2) % 3] * side, reach[face % 3] * (flipped ? -side : side),
                     reach[(face + 1) % 3], double_sided};
        room->quads[room->quad_count++] = quad;
        for (int i = 0; i < 6; i++)
            corners[count++] = lx_vec3_of(in_world(room, quad.centre + quad.u * (0x16 >> i & 1 ? 1.0f : -1.0f) +
                                                             quad.v * (0x34 >> i & 1 ? 1.0f : -1.0f)));
    }
    add_mesh(room->app, "piece",
             lx_create_mesh(room->app, &LX_DESC(lx_mesh_desc, .vertex_count = count, .positions = corners)),
             DIFFUSE(room->app, ALBEDO, .double_sided = double_sided, .emission_nits = {nits, nits, nits}));
}

static float sheet_or_box(Room *room) { return coin(room) ? 0 : exp2f(uniform(room, -8, -2.5f)); }

// Six leaning walls, each of one piece or two that overlap, and clutter that passes through them.
static void build_room(Room *room, lx_app *app, uint64_t seed) {
    for (lx_entity entity; !LX_IS_NULL(entity = lx_next_entity(app, (lx_entity){0}));)
        assert_done(lx_despawn(app, entity));
    *room = (Room){.app = app, .random = seed << 32};
    room->scale = seed < 2 ? (seed ? 100 : 0.01f) : powf(10, uniform(room, -2, 2));
    room->axes = basis_toward(room, in_cube(room, 1));
    for (int wall = 0; wall < 6; wall++) {
        vec3 outward = vec3(wall % 3 == 0, wall % 3 == 1, wall % 3 == 2) * (wall < 3 ? 1.0f : -1.0f);
        vec3 z = normalize(outward + in_cube(room, coin(room) ? 0.1f : 0)), x = normalize(cross(yzx(outward), z));
        Basis axes = {x, cross(z, x), z};
        float depth = sheet_or_box(room);
        vec3 centre = outward + z * depth;
        if (coin(room)) {
            add_piece(room, centre, axes, vec3(1.5f, 1.5f, depth), 0);
        } else {
            add_piece(room, centre - x * 0.65f, axes, vec3(0.85f, 1.5f, depth), 0);
            add_piece(room, centre + x * 0.65f, axes, vec3(0.85f, 1.5f, depth), 0);
        }
    }
    for (int i = 0; i < 4; i++) {
        vec3 centre = in_cube(room, 1), half = in_cube(room, 0.15f) + 0.4f;
        half[2] = sheet_or_box(room);
        add_piece(room, centre / largest(abs3(centre)), basis_toward(room, in_cube(room, 1)), half, 0);
    }
    set_sky(app, splat3(DAYLIGHT), UP, DAYLIGHT);
}

static float distance_to_quad(const Quad *quad, vec3 point) {
    vec3 offset = point - quad->centre;
    return length(offset - quad->u * clampf(dot(offset, quad->u) / dot(quad->u, quad->u), -1, 1) -
                  quad->v * clampf(dot(offset, quad->v) / dot(quad->v, quad->v), -1, 1));
}

// A point that is seen from the middle of the room, in the world.
typedef struct Seen {
    vec3 position, normal;
    float clearance; // In texels, from any other surface.
    int quad;
} Seen;

// False if the first surface that way is not drawn from this side.
static bool look(const Room *room, vec3 eye, vec3 direction, Seen *seen) {
    float nearest = INFINITY;
    for (int i = 0; i < room->quad_count; i++) {
        const Quad *quad = &room->quads[i];
        vec3 normal = normalize(cross(quad->u, quad->v));
        float distance = dot(quad->centre - eye, normal) / dot(direction, normal);
        if (!(distance > 0 && distance < nearest && distance_to_quad(quad, eye + direction * distance) < 1e-5f))
            continue;
        nearest = distance;
        *seen = (Seen){eye + direction * distance, normal, INFINITY, i};
    }
    assert_true(isfinite(nearest));
    for (int i = 0; i < room->quad_count; i++) {
        const Quad *other = &room->quads[i];
        bool coplanar = length(cross(normalize(cross(other->u, other->v)), seen->normal)) < 1e-4f &&
                        fabsf(dot(other->centre - seen->position, seen->normal)) < 1e-4f;
        if (!coplanar) seen->clearance = minf(seen->clearance, distance_to_quad(other, seen->position) * TEXELS_A_UNIT);
    }
    bool back = dot(seen->normal, direction) > 0;
    seen->position = in_world(room, seen->position);
    seen->normal = from_basis(room->axes, back ? -seen->normal : seen->normal);
    return !back || room->quads[seen->quad].double_sided;
}

static bool look_anywhere(Room *room, Seen *seen) {
    vec3 eye = in_cube(room, 0.2f);
    return look(room, eye, normalize(in_cube(room, 1)), seen);
}

static float baked_light(const Room *room, Seen seen) {
    return baked_within(room->app, seen.position, seen.normal, 2e-5f * room->scale)[0];
}

BAKE_TEST(a_sealed_room_stays_dark_up_to_every_wall) {
    for (uint64_t seed = 0; seed < 24; seed++) {
        Room room;
        build_room(&room, app, seed);
        // A faint light gives the inner sides their texels.
        add_point_light(app, "glimmer", (lx_vec3){0}, 1e-3f * square(room.scale));
        BAKE(app, .samples = 4, .bounces = 1, .texels_per_meter = TEXELS_A_UNIT / room.scale);
        for (int read = 0; read < 600;) {
            Seen seen;
            if (!look_anywhere(&room, &seen) || seen.clearance < 0.01f || seen.clearance > (read % 4 ? 0.3f : 2))
                continue;
            float light = baked_light(&room, seen);
            if (light > 0.1f)
                fail_msg("room %d reads %g on quad %d, %g texels from a wall", (int)seed, light, seen.quad,
                         seen.clearance);
            read++;
        }
    }
}

static float reference_light(const Room *room, lx_entity camera, Seen seen) {
    lx_app *app = room->app;
    Float4 pixels[FRAME_SIDE * FRAME_SIDE];
    aim(app, camera, seen.position + seen.normal * (0.05f * room->scale), seen.position);
    assert_done(lx_render(app));
    assert_done(lx_read_pixels(app, LX_PIXELS_RGBA32F, pixels, sizeof pixels));
    float sum = 0;
    for (size_t i = 0; i < COUNT_OF(pixels); i++) sum += pixels[i].x;
    return sum / (FRAME_SIDE * FRAME_SIDE * ALBEDO);
}

TEST(a_lit_room_matches_the_reference_to_a_texel_from_every_wall) {
    lx_app_desc desc = test_app_desc(fixture, LX_DEVICE_CPU);
    desc.width = desc.height = FRAME_SIDE;
    APP lx_app *app = open_app(desc);
    assert_done(lx_set_render_options(app, &LX_DESC(lx_render_options, .reference = true, .samples = 4)));
    for (uint64_t seed = 0; seed < 4; seed++) {
        Room room;
        build_room(&room, app, seed);
        int first_emitter = room.quad_count;
        add_piece(&room, splat3(0), basis_toward(&room, UP + in_cube(&room, 1)), splat3(0.35f), 1);
        lx_entity camera = lx_spawn(app, "camera");
        assert_done(lx_set_camera(app, camera, &LX_DESC(lx_camera, .fov_degrees = 1, .near_plane = 0)));
        BAKE(app, .samples = 64, .texels_per_meter = TEXELS_A_UNIT / room.scale);
        for (int read = 0; read < 30;) {
            Seen seen;
            vec3 direction = normalize(in_cube(&room, 1));
            if (!look(&room, direction * 0.61f, direction, &seen) || seen.quad >= first_emitter || seen.clearance < 1 ||
                seen.clearance > (read % 3 ? 1.2f : 10))
                continue;
            float baked = baked_light(&room, seen), wanted = reference_light(&room, camera, seen);
            if (!(fabsf(baked - wanted) <= 0.1f * wanted))
                fail_msg("room %d reads %g for %g on quad %d, %g texels from a wall", (int)seed, baked, wanted,
                         seen.quad, seen.clearance);
            read++;
        }
    }
}

RUN_TESTS(CASE(a_sealed_room_stays_dark_up_to_every_wall),
          CASE(a_lit_room_matches_the_reference_to_a_texel_from_every_wall))
