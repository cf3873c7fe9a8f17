#include "demo/room.h"

#include "demo/furniture.h"
#include "demo/patterns.h"

// The floor runs from the origin, in the far left corner, to +X and +Z. The window is in the wall at x = 0.
static const float width = 5.2f, height = 2.8f, depth = 5;
static const float window_from = 0.95f, window_to = 3.15f, sill = 0.55f, lintel = 2.45f, reveal = 0.22f;

// One mesh: the wall round the opening, and the four sides of the opening.
static void add_window_wall(Builder *builder, lx_material plaster) {
    const struct {
        float x, left, right, bottom, top;
    } rings[] = {{0, depth, 0, 0, height},
                 {0, window_to, window_from, sill, lintel},
                 {-reveal, window_to, window_from, sill, lintel}};
    lx_vec3 positions[3][4];
    for (int ring = 0; ring < 3; ring++)
        for (int corner = 0; corner < 4; corner++)
            positions[ring][corner] = to_public(V(rings[ring].x, corner < 2 ? rings[ring].bottom : rings[ring].top,
                                                  corner % 3 ? rings[ring].right : rings[ring].left));
    uint32_t indices[8 * 6];
    for (uint32_t quad = 0; quad < 8; quad++) {
        uint32_t next = (quad & 4) + (quad + 1) % 4;
        const uint32_t corners[] = {quad, next, next + 4, quad, next + 4, quad + 4};
        for (int i = 0; i < 6; i++) indices[6 * quad + i] = corners[i];
    }
    lx_mesh_desc wall = LX_DESC(lx_mesh_desc, .vertex_count = 12, .positions = (const lx_vec3 *)positions,
                                .indices = indices, .index_count = 8 * 6);
    add_mesh(builder, CHECKED(builder, lx_create_mesh(builder->app, &wall)), plaster, V(0, 0, 0));
}

static void build_shell(Builder *builder, const Palette *palette) {
    lx_material plaster = create_cloth(builder, "plaster", V(0.8, 0.79, 0.76));
    lx_material teal = create_cloth(builder, "teal wall", V(0.15, 0.34, 0.42));
    lx_texture boards = create_pattern(builder, "floorboards", floorboards, 1024);
    lx_material oak =
        MATERIAL(builder, .name = "oak", .base_color_texture = boards, .roughness = 0.6f, .specular = 0.5f);
    const vec3 down = {0, -height, 0};

    begin_object(builder, "floor", V(0, 0, 0), 0);
    add_panel(builder, oak, V(0, 0, 0), V(width, 0, 0), V(0, 0, depth));
    begin_object(builder, "ceiling", V(0, height, 0), 0);
    add_panel(builder, plaster, V(0, 0, depth), V(width, 0, 0), V(0, 0, -depth));
    begin_object(builder, "wall", V(0, 0, 0), 0);
    add_panel(builder, teal, V(0, height, 0), V(width, 0, 0), down);
    add_panel(builder, plaster, V(width, height, 0), V(0, 0, depth), down);
    add_panel(builder, plaster, V(width, height, depth), V(-width, 0, 0), down);
    add_window_wall(builder, plaster);

    const float thick = 0.018f, high = 0.11f;
    begin_object(builder, "skirting", V(0, 0, 0), 0);
    add_box(builder, palette->paint, V(thick, 0, 0), V(width - thick, high, thick), 0);
    add_box(builder, palette->paint, V(thick, 0, depth - thick), V(width - thick, high, depth), 0);
    add_box(builder, palette->paint, V(0, 0, 0), V(thick, high, depth), 0);
    add_box(builder, palette->paint, V(width - thick, 0, 0), V(width, high, depth), 0);
}

static void build_window(Builder *builder, const Palette *palette) {
    const float span = window_to - window_from, tall = lintel - sill, bar = 0.055f;
    begin_object(builder, "window", V(0, sill, window_to), 90);
    add_box(builder, palette->paint, V(-0.05, -0.02, -reveal), V(span + 0.05, 0.015, 0.05), 0);
    for (int i = 0; i <= 3; i++) {
        float x = (span - bar) * (float)i / 3;
        add_box(builder, palette->paint, V(x, 0, -0.2), V(x + bar, tall, -0.14), 0);
    }
    const float rails[][2] = {{0, 0.07f}, {0.64f, 0.665f}, {1.26f, 1.285f}, {tall - bar, tall}};
    for (int i = 0; i < 4; i++)
        add_box(builder, palette->paint, V(0, rails[i][0], -0.19), V(span, rails[i][1], -0.15), 0);

    begin_object(builder, "curtains", V(0.14, 2.6, (window_from + window_to) / 2), 90);
    make_curtains(builder, palette, span);
}

// A painted backdrop, as on a stage. Light passes through it.
static void hang_garden(Builder *builder) {
    lx_texture view = create_pattern(builder, "garden", garden, 512);
    lx_material paint = MATERIAL(builder, .name = "garden", .base_color = {0.42f, 0.42f, 0.42f},
                                 .base_color_texture = view, .unlit = true);
    begin_object(builder, "garden", V(-0.6, height, window_to + 0.6), 0);
    lx_entity backdrop = add_panel(builder, paint, V(0, 0, 0), V(0, 0, -window_to - 0.6), V(0, -height, 0));
    lx_mesh_renderer renderer = LX_DESC(lx_mesh_renderer);
    check(builder, lx_get_mesh_renderer(builder->app, backdrop, &renderer));
    renderer.cast_shadows = false;
    check(builder, lx_set_mesh_renderer(builder->app, backdrop, &renderer));
    check(builder,
          lx_set_bake_settings(builder->app, backdrop, &LX_DESC(lx_bake_settings, .mobility = LX_MOBILITY_MOVABLE)));
}

static void furnish(Builder *builder, const Palette *palette) {
    lx_material oatmeal = create_cloth(builder, "oatmeal", V(0.56, 0.52, 0.46));
    lx_material mustard = create_cloth(builder, "mustard", V(0.78, 0.44, 0.05));
    lx_material rust = create_cloth(builder, "rust", V(0.55, 0.12, 0.05));
    lx_material navy = create_cloth(builder, "navy", V(0.04, 0.09, 0.2));
    lx_texture weave = create_pattern(builder, "kilim", kilim, 768);

    begin_object(builder, "rug", V(2.15, 0, 1.95), 0);
    add_box(builder, MATERIAL(builder, .name = "kilim", .base_color_texture = weave, .specular = 0), V(-1.35, 0, -0.9),
            V(1.35, 0.008, 0.9), 0);
    begin_object(builder, "sofa", V(2.25, 0, 0.53), 0);
    make_sofa(builder, palette, oatmeal, 3);
    make_pillow(builder, rust, V(-0.72, 0.65, 0.02), 25);
    make_pillow(builder, mustard, V(0.74, 0.65, 0.02), -22);
    begin_object(builder, "armchair", V(0.85, 0, 3.0), 118);
    make_sofa(builder, palette, mustard, 1);
    make_pillow(builder, navy, V(0, 0.65, -0.01), 0);
    begin_object(builder, "coffee table", V(2.35, 0.008, 1.85), 20);
    make_table(builder, palette, 0.9f, 0.4f);
    make_fruit_bowl(builder, palette, V(0.17, 0.4, 0.08));
    make_book_pile(builder, V(-0.2, 0.4, 0.05), 2);
    make_vase(builder, palette->pottery, V(-0.02, 0.4, -0.24), 0.24f);
    begin_object(builder, "floor lamp", V(3.68, 0, 0.36), 0);
    make_floor_lamp(builder, palette);
    begin_object(builder, "bookcase", V(4.58, 0, 0.19), 0);
    make_bookcase(builder, palette);
    begin_object(builder, "plant", V(0.62, 0, 0.52), 0);
    make_plant(builder, palette);
    begin_object(builder, "picture", V(1.92, 2.1, 0), 0);
    make_picture(builder, palette, create_pattern(builder, "hills", painted_hills, 512), 1.05f, 0.75f);
    begin_object(builder, "picture", V(2.85, 2.1, 0), 0);
    make_picture(builder, palette, create_pattern(builder, "arches", painted_arches, 384), 0.55f, 0.75f);
}

static void light_and_frame(Builder *builder) {
    begin_object(builder, "daylight", V(0, 0, 0), 0);
    // A mixed sun casts shadows that are sharper than any lightmap.
    check(builder, lx_set_environment(
                       builder->app, builder->object,
                       &LX_DESC(lx_environment, .sky_nits = {0.25f, 0.33f, 0.45f}, .toward_sun = {-1, 0.66f, 0.36f},
                                .sun_color = {1, 0.88f, 0.72f}, .sun_lux = 4.5f, .sun_radius_degrees = 0.15f,
                                .sun_mode = LX_LIGHT_MODE_MIXED, .exposure = 2.8f, .tone_map = LX_TONE_MAP_NEUTRAL)));

    // Most of the daylight comes from a panel in the window, which takes fewer samples than a sky does.
    begin_object(builder, "skylight", V(-reveal - 0.05, (sill + lintel) / 2, (window_from + window_to) / 2), 90);
    check(builder, lx_set_light(builder->app, builder->object,
                                &LX_DESC(lx_light, .type = LX_LIGHT_RECTANGLE, .width = window_to - window_from,
                                         .height = lintel - sill, .color = {0.8f, 0.9f, 1}, .intensity = 1.6f)));

    begin_object(builder, "camera", V(4.35, 1.25, 4.85), 0);
    check(builder, lx_look_at(builder->app, builder->object, (lx_vec3){2.1f, 1.08f, 0.6f}, (lx_vec3){0, 1, 0}));
    check(builder, lx_set_camera(builder->app, builder->object, &LX_DESC(lx_camera, .fov_degrees = 47)));
}

bool build_room(lx_app *app, lx_error *error) {
    Builder builder = {.app = app};
    Palette palette = create_palette(&builder);
    build_shell(&builder, &palette);
    build_window(&builder, &palette);
    hang_garden(&builder);
    furnish(&builder, &palette);
    light_and_frame(&builder);
    *error = builder.error;
    return builder.error.status == LX_OK;
}
