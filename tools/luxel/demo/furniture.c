#include "demo/furniture.h"

#include "demo/patterns.h"

#define TURN (360 * RADIANS_PER_DEGREE)

lx_material create_cloth(Builder *builder, const char *name, vec3 color) {
    return MATERIAL(builder, .name = name, .base_color = to_public(color), .specular = 0);
}

Palette create_palette(Builder *builder) {
    lx_texture walnut = create_pattern(builder, "walnut", wood_grain, 256);
    Palette palette;
    palette.walnut = MATERIAL(builder, .name = "walnut", .base_color_texture = walnut, .roughness = 0.7f);
    palette.brass =
        MATERIAL(builder, .name = "brass", .base_color = {0.9f, 0.68f, 0.32f}, .metallic = 1, .roughness = 0.25f);
    palette.paint = MATERIAL(builder, .name = "white paint", .base_color = {0.84f, 0.84f, 0.82f}, .roughness = 0.5f);
    palette.linen =
        MATERIAL(builder, .name = "linen", .base_color = {0.82f, 0.78f, 0.7f}, .specular = 0, .double_sided = true);
    palette.pottery = MATERIAL(builder, .name = "pottery", .base_color = {0.82f, 0.8f, 0.74f}, .roughness = 0.2f,
                               .double_sided = true);
    palette.leaf = MATERIAL(builder, .name = "leaf", .base_color = {0.07f, 0.24f, 0.04f}, .roughness = 0.45f,
                            .double_sided = true);
    return palette;
}

static vec3 round_y(float u, float radius, float y) { return V(radius * sinf(TURN * u), y, radius * cosf(TURN * u)); }

void make_sofa(Builder *builder, const Palette *palette, lx_material cloth, int seats) {
    const float seat = 0.64f, half = seat * (float)seats / 2, arm = 0.15f;
    add_box(builder, cloth, V(-half - 0.02, 0.17, -0.4), V(half + 0.02, 0.31, 0.41), 0.025f);
    add_box(builder, cloth, V(-half - 0.02, 0.18, -0.44), V(half + 0.02, 0.76, -0.3), 0.04f);
    for (int i = 0; i < seats; i++) {
        float left = seat * (float)i - half;
        add_box(builder, cloth, V(left, 0.3, -0.28), V(left + seat, 0.46, 0.45), 0.055f);
        turn(builder, add_box(builder, cloth, V(left, 0.44, -0.31), V(left + seat, 0.88, -0.13), 0.075f), V(1, 0, 0),
             -12);
    }
    for (int side = -1; side <= 1; side += 2) {
        float x = (float)side * (half + arm / 2);
        add_box(builder, cloth, V(x - arm / 2, 0.165, -0.45), V(x + arm / 2, 0.62, 0.43), 0.05f);
        for (int end = -1; end <= 1; end += 2)
            add_rod(builder, palette->walnut, V(x + 0.02 * side, 0, 0.37 * end), V(x, 0.18, 0.34 * end), 0.028f, 0.05f);
    }
}

// One face of a square pillow, whose edges pull in between its corners.
static vec3 pillow_face(float u, float v) {
    float x = -cosf(TURN * u / 2), y = cosf(TURN * v / 2), plump = (1 - x * x) * (1 - y * y);
    return V(0.21f * x * (0.92f + 0.08f * y * y), 0.21f * y * (0.92f + 0.08f * x * x), 0.08f * sqrtf(plump));
}

void make_pillow(Builder *builder, lx_material cloth, vec3 position, float degrees) {
    lx_mesh face = create_surface(builder, pillow_face, 16, 16);
    for (int side = 0; side < 2; side++) {
        lx_entity half = add_mesh(builder, face, cloth, position);
        turn(builder, half, V(0, 1, 0), 180 * (float)side);
        turn(builder, half, V(1, 0, 0), -22);
        turn(builder, half, V(0, 1, 0), degrees);
    }
}

void make_table(Builder *builder, const Palette *palette, float diameter, float height) {
    add_rod(builder, palette->walnut, V(0, height - 0.03, 0), V(0, height, 0), diameter - 0.03f, diameter);
    for (int leg = 0; leg < 3; leg++) {
        float u = (float)leg / 3;
        add_rod(builder, palette->walnut, round_y(u, 0.42f * diameter, 0), round_y(u, 0.3f * diameter, height - 0.02f),
                0.022f, 0.042f);
    }
}

// 1 high.
static vec3 vase_side(float u, float v) {
    float belly = 0.23f * smoothstep(0.1f, 0.62f, v) - 0.16f * smoothstep(0.62f, 1.15f, v);
    return round_y(u, 0.09f + 0.05f * smoothstep(0.2f, -0.1f, v) + belly, 1 - v);
}

void make_vase(Builder *builder, lx_material material, vec3 position, float height) {
    lx_entity vase = add_mesh(builder, create_surface(builder, vase_side, 32, 20), material, position);
    check(builder, lx_set_scale(builder->app, vase, (lx_vec3){height, height, height}));
}

static vec3 bowl_side(float u, float v) { return round_y(u, 0.15f * (1 - v), 0.002f + 0.07f * powf(1 - v, 3)); }

void make_fruit_bowl(Builder *builder, const Palette *palette, vec3 position) {
    add_mesh(builder, create_surface(builder, bowl_side, 40, 10), palette->pottery, position);
    lx_material peel = MATERIAL(builder, .name = "orange", .base_color = {0.9f, 0.3f, 0.02f}, .roughness = 0.45f);
    lx_mesh orange =
        CHECKED(builder, lx_create_sphere(builder->app, &LX_DESC(lx_sphere_desc, .diameter = 0.08f, .segments = 12)));
    for (int i = 0; i < 3; i++) add_mesh(builder, orange, peel, position + round_y((float)i / 3, 0.048f, 0.046f));
    add_mesh(builder, orange, peel, position + V(0, 0.11, 0));
}

static lx_material create_binding(Builder *builder, int index) {
    static const vec3 colors[] = {{0.5f, 0.1f, 0.05f},   {0.78f, 0.72f, 0.6f}, {0.04f, 0.1f, 0.2f},
                                  {0.72f, 0.42f, 0.08f}, {0.1f, 0.24f, 0.18f}, {0.7f, 0.66f, 0.6f},
                                  {0.06f, 0.05f, 0.05f}};
    return create_cloth(builder, "binding", colors[(int)(7 * random_at(index, 9))]);
}

void make_book_pile(Builder *builder, vec3 position, int count) {
    for (int i = 0; i < count; i++) {
        vec3 half = V(0.13 - 0.012 * i, 0.014, 0.095 - 0.008 * i), center = position + V(0, half[1] * (2 * i + 1), 0);
        lx_entity book = add_box(builder, create_binding(builder, count + i), center - half, center + half, 0);
        turn(builder, book, V(0, 1, 0), 30 * random_at(i, count) - 15);
    }
}

static void shelve_books(Builder *builder, int shelf, float from, float to, float y) {
    for (int i = 32 * shelf; from < to; i++) {
        float thickness = 0.024f + 0.026f * random_at(i, 1), height = 0.2f + 0.08f * random_at(i, 2);
        add_box(builder, create_binding(builder, i), V(from, y, -0.11),
                V(from + thickness, y + height, 0.07 + 0.04 * random_at(i, 3)), 0);
        from += thickness + 0.001f;
    }
}

void make_bookcase(Builder *builder, const Palette *palette) {
    const float half = 0.45f, pitch = 0.37f, board = 0.026f, plinth = 0.1f;
    float y[6];
    for (int shelf = 0; shelf < 6; shelf++) {
        y[shelf] = plinth + pitch * (float)shelf;
        add_box(builder, palette->walnut, V(-half, y[shelf] - board, -0.15), V(half, y[shelf], 0.15), 0);
    }
    add_box(builder, palette->walnut, V(-half - board, 0, -0.155), V(-half, y[5] + 0.005, 0.155), 0);
    add_box(builder, palette->walnut, V(half, 0, -0.155), V(half + board, y[5] + 0.005, 0.155), 0);
    add_box(builder, palette->walnut, V(-half, y[0] - board, -0.154), V(half, y[5], -0.14), 0);
    shelve_books(builder, 0, -half, 0.25f, y[0]);
    shelve_books(builder, 1, -0.05f, half - 0.05f, y[1]);
    make_book_pile(builder, V(-0.27, y[1], 0.02), 4);
    shelve_books(builder, 2, -half, 0.02f, y[2]);
    make_vase(builder, palette->pottery, V(0.26, y[2], 0.02), 0.26f);
    shelve_books(builder, 3, 0.05f, half - 0.05f, y[3]);
    make_vase(builder, palette->brass, V(-0.22, y[3], 0.02), 0.2f);
    shelve_books(builder, 4, -half, 0.12f, y[4]);
    make_vase(builder, palette->pottery, V(0.18, y[5], 0), 0.34f);
}

static vec3 lampshade_side(float u, float v) { return round_y(u, 0.17f + 0.07f * v, 0.16f - 0.32f * v); }

void make_floor_lamp(Builder *builder, const Palette *palette) {
    const vec3 bulb = {0, 1.5f, 0}, warm = {1, 0.62f, 0.28f};
    add_rod(builder, palette->walnut, V(0, 0, 0), V(0, 0.025, 0), 0.3f, 0.29f);
    add_rod(builder, palette->walnut, V(0, 0.02, 0), V(0, bulb[1] - 0.1, 0), 0.022f, 0.022f);
    lx_texture glow = create_pattern(builder, "lampshade", shade_emission, 256);
    lx_material shade = MATERIAL(builder, .name = "lampshade", .base_color = {0.3f, 0.22f, 0.12f}, .specular = 0,
                                 .emission_nits = {0.8f, 0.8f, 0.8f}, .emission_texture = glow, .double_sided = true);
    add_mesh(builder, create_surface(builder, lampshade_side, 40, 1), shade, bulb);
    check(builder, lx_set_light(builder->app, add_empty(builder, bulb),
                                &LX_DESC(lx_light, .type = LX_LIGHT_POINT, .color = to_public(warm), .intensity = 0.9f,
                                         .radius = 0.035f)));
}

// From its tip at +Z to its stalk at the origin, drooping, and folded along its rib.
static vec3 leaf_blade(float u, float v) {
    float along = 1 - v, across = (1 - 2 * u) * 0.1f * sinf(TURN / 2 * powf(along, 0.8f));
    return V(across, 0.3f * fabsf(across) - 0.12f * along * along, 0.36f * along);
}

void make_plant(Builder *builder, const Palette *palette) {
    enum { LEAVES = 30 };
    const float golden_degrees = 137.5f;
    lx_material clay = create_cloth(builder, "terracotta", V(0.56, 0.22, 0.11));
    lx_material soil = create_cloth(builder, "soil", V(0.05, 0.035, 0.025));
    add_rod(builder, clay, V(0, 0, 0), V(0, 0.36, 0), 0.27f, 0.37f);
    add_rod(builder, soil, V(0, 0.355, 0), V(0, 0.365, 0), 0.33f, 0.32f);
    const vec3 root = {0, 0.36f, 0}, tops[] = {{0.04f, 1.62f, 0.02f}, {0.17f, 1.12f, 0.14f}};
    lx_mesh blade = create_surface(builder, leaf_blade, 4, 12);
    for (int stem = 0; stem < 2; stem++) add_rod(builder, palette->walnut, root, tops[stem], 0.024f, 0.01f);
    for (int i = 0; i < LEAVES; i++) {
        float rise = (float)i / (LEAVES - 1);
        lx_entity leaf = add_mesh(builder, blade, palette->leaf, mix(root, tops[i % 3 == 0], 0.3f + 0.7f * rise));
        turn(builder, leaf, V(1, 0, 0), -15 - 40 * rise * rise - 20 * random_at(i, 5));
        turn(builder, leaf, V(0, 1, 0), golden_degrees * (float)i);
    }
}

void make_picture(Builder *builder, const Palette *palette, lx_texture canvas, float width, float height) {
    const float x = width / 2, bar = 0.022f, depth = 0.035f;
    lx_material paper = MATERIAL(builder, .name = "print", .base_color_texture = canvas, .specular = 0);
    add_panel(builder, paper, V(-x, 0, 0.02), V(width, 0, 0), V(0, -height, 0));
    add_box(builder, palette->walnut, V(-x - bar, 0, 0), V(x + bar, bar, depth), 0);
    add_box(builder, palette->walnut, V(-x - bar, -height - bar, 0), V(x + bar, -height, depth), 0);
    add_box(builder, palette->walnut, V(-x - bar, -height, 0), V(-x, 0, depth), 0);
    add_box(builder, palette->walnut, V(x, -height, 0), V(x + bar, 0, depth), 0);
}

// Its folds loosen toward the hem.
static vec3 curtain_folds(float u, float v) {
    float fold = sinf(TURN * 5 * u + 1.2f * v * sinf(9 * u));
    return V((u - 0.5f) * (0.46f + 0.08f * v), -2.54f * v, (0.028f + 0.018f * v) * fold);
}

void make_curtains(Builder *builder, const Palette *palette, float width) {
    const float x = width / 2 + 0.2f;
    add_rod(builder, palette->walnut, V(-x - 0.3, 0, 0), V(x + 0.3, 0, 0), 0.024f, 0.024f);
    lx_mesh curtain = create_surface(builder, curtain_folds, 60, 8);
    for (int side = -1; side <= 1; side += 2) {
        add_mesh(builder, curtain, palette->linen, V(x * side, -0.01, 0));
        add_rod(builder, palette->walnut, V((x + 0.27) * side, 0, -0.14), V((x + 0.27) * side, 0, 0), 0.018f, 0.018f);
    }
}
