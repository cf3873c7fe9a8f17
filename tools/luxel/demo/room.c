#include "demo/room.h"

#include "demo/furniture.h"
#include "demo/patterns.h"

// The floor runs from the origin, in the far left corner, to +X and +Z. The window is in the wall at x = 0.
static const float width = 5.2f, height = 2.8f, depth = 5;
static const float window_from = 0.95f, window_to = 3.15f, sill = 0.55f, lintel = 2.45f, reveal = 0.22f;

// One mesh: the wall round the opening, and the four sides of the opening.
static void add_window_wall(Workshop *shop, lx_material plaster) {
    const struct {
        float x, left, right, bottom, top;
    } rings[] = {{0, depth, 0, 0, height},
                 {0, window_to, window_from, sill, lintel},
                 {-reveal, window_to, window_from, sill, lintel}};
    lx_vec3 positions[3][4];
    for (int ring = 0; ring < 3; ring++)
        for (int corner = 0; corner < 4; corner++)
            positions[ring][corner] = V(rings[ring].x, corner < 2 ? rings[ring].bottom : rings[ring].top,
                                        corner % 3 ? rings[ring].right : rings[ring].left);
    uint32_t indices[8 * 6];
    for (uint32_t quad = 0; quad < 8; quad++) {
        uint32_t next = (quad & 4) + (quad + 1) % 4;
        const uint32_t corners[] = {quad, next, next + 4, quad, next + 4, quad + 4};
        for (int i = 0; i < 6; i++) indices[6 * quad + i] = corners[i];
    }
    lx_mesh_desc wall = LX_DESC(lx_mesh_desc, .vertex_count = 12, .positions = (const lx_vec3 *)positions,
                                .indices = indices, .index_count = 8 * 6);
    add_part(shop, CHECKED(shop, lx_create_mesh(shop->app, &wall)), plaster, V(0, 0, 0));
}

static void build_shell(Workshop *shop, const Palette *palette) {
    lx_material plaster = create_cloth(shop, "plaster", V(0.8, 0.79, 0.76));
    lx_material teal = create_cloth(shop, "teal wall", V(0.15, 0.34, 0.42));
    lx_texture boards = create_pattern(shop, "floorboards", floorboards, 1024);
    lx_material oak = MATERIAL(shop, .name = "oak", .base_color_texture = boards, .roughness = 0.6f, .specular = 0.5f);
    const lx_vec3 down = {0, -height, 0};

    begin_piece(shop, "floor", V(0, 0, 0), 0);
    add_panel(shop, oak, V(0, 0, 0), V(width, 0, 0), V(0, 0, depth));
    begin_piece(shop, "ceiling", V(0, height, 0), 0);
    add_panel(shop, plaster, V(0, 0, depth), V(width, 0, 0), V(0, 0, -depth));
    begin_piece(shop, "wall", V(0, 0, 0), 0);
    add_panel(shop, teal, V(0, height, 0), V(width, 0, 0), down);
    add_panel(shop, plaster, V(width, height, 0), V(0, 0, depth), down);
    add_panel(shop, plaster, V(width, height, depth), V(-width, 0, 0), down);
    add_window_wall(shop, plaster);

    const float thick = 0.018f, high = 0.11f;
    begin_piece(shop, "skirting", V(0, 0, 0), 0);
    add_box(shop, palette->paint, V(thick, 0, 0), V(width - thick, high, thick), 0);
    add_box(shop, palette->paint, V(thick, 0, depth - thick), V(width - thick, high, depth), 0);
    add_box(shop, palette->paint, V(0, 0, 0), V(thick, high, depth), 0);
    add_box(shop, palette->paint, V(width - thick, 0, 0), V(width, high, depth), 0);
}

static void build_window(Workshop *shop, const Palette *palette) {
    const float span = window_to - window_from, tall = lintel - sill, bar = 0.055f;
    begin_piece(shop, "window", V(0, sill, window_to), 90);
    add_box(shop, palette->paint, V(-0.05, -0.02, -reveal), V(span + 0.05, 0.015, 0.05), 0);
    for (int i = 0; i <= 3; i++) {
        float x = (span - bar) * (float)i / 3;
        add_box(shop, palette->paint, V(x, 0, -0.2), V(x + bar, tall, -0.14), 0);
    }
    const float rails[][2] = {{0, 0.07f}, {0.64f, 0.665f}, {1.26f, 1.285f}, {tall - bar, tall}};
    for (int i = 0; i < 4; i++) add_box(shop, palette->paint, V(0, rails[i][0], -0.19), V(span, rails[i][1], -0.15), 0);

    begin_piece(shop, "curtains", V(0.14, 2.6, (window_from + window_to) / 2), 90);
    make_curtains(shop, palette, span);
}

// A painted backdrop, as on a stage. Light passes through it.
static void hang_garden(Workshop *shop) {
    lx_texture view = create_pattern(shop, "garden", garden, 512);
    lx_material paint = MATERIAL(shop, .name = "garden", .base_color = {0.42f, 0.42f, 0.42f},
                                 .base_color_texture = view, .unlit = true);
    begin_piece(shop, "garden", V(-0.6, height, window_to + 0.6), 0);
    lx_entity backdrop = add_panel(shop, paint, V(0, 0, 0), V(0, 0, -window_to - 0.6), V(0, -height, 0));
    lx_mesh_renderer renderer = LX_DESC(lx_mesh_renderer);
    check(shop, lx_get_mesh_renderer(shop->app, backdrop, &renderer));
    renderer.cast_shadows = false;
    check(shop, lx_set_mesh_renderer(shop->app, backdrop, &renderer));
    check(shop, lx_set_bake_settings(shop->app, backdrop, &LX_DESC(lx_bake_settings, .mobility = LX_MOBILITY_MOVABLE)));
}

static void furnish(Workshop *shop, const Palette *palette) {
    lx_material oatmeal = create_cloth(shop, "oatmeal", V(0.56, 0.52, 0.46));
    lx_material mustard = create_cloth(shop, "mustard", V(0.78, 0.44, 0.05));
    lx_material rust = create_cloth(shop, "rust", V(0.55, 0.12, 0.05));
    lx_material navy = create_cloth(shop, "navy", V(0.04, 0.09, 0.2));
    lx_texture weave = create_pattern(shop, "kilim", kilim, 768);

    begin_piece(shop, "rug", V(2.15, 0, 1.95), 0);
    add_box(shop, MATERIAL(shop, .name = "kilim", .base_color_texture = weave, .specular = 0), V(-1.35, 0, -0.9),
            V(1.35, 0.008, 0.9), 0);
    begin_piece(shop, "sofa", V(2.25, 0, 0.53), 0);
    make_sofa(shop, palette, oatmeal, 3);
    make_pillow(shop, rust, V(-0.72, 0.65, 0.02), 25);
    make_pillow(shop, mustard, V(0.74, 0.65, 0.02), -22);
    begin_piece(shop, "armchair", V(0.85, 0, 3.0), 118);
    make_sofa(shop, palette, mustard, 1);
    make_pillow(shop, navy, V(0, 0.65, -0.01), 0);
    begin_piece(shop, "coffee table", V(2.35, 0.008, 1.85), 20);
    make_table(shop, palette, 0.9f, 0.4f);
    make_fruit_bowl(shop, palette, V(0.17, 0.4, 0.08));
    make_book_pile(shop, V(-0.2, 0.4, 0.05), 2);
    make_vase(shop, palette->pottery, V(-0.02, 0.4, -0.24), 0.24f);
    begin_piece(shop, "floor lamp", V(3.68, 0, 0.36), 0);
    make_floor_lamp(shop, palette);
    begin_piece(shop, "bookcase", V(4.58, 0, 0.19), 0);
    make_bookcase(shop, palette);
    begin_piece(shop, "plant", V(0.62, 0, 0.52), 0);
    make_plant(shop, palette);
    begin_piece(shop, "picture", V(1.92, 2.1, 0), 0);
    make_picture(shop, palette, create_pattern(shop, "hills", painted_hills, 512), 1.05f, 0.75f);
    begin_piece(shop, "picture", V(2.85, 2.1, 0), 0);
    make_picture(shop, palette, create_pattern(shop, "arches", painted_arches, 384), 0.55f, 0.75f);
}

static void light_and_frame(Workshop *shop) {
    begin_piece(shop, "daylight", V(0, 0, 0), 0);
    // A mixed sun casts shadows that are sharper than any lightmap.
    check(shop, lx_set_environment(
                    shop->app, shop->piece,
                    &LX_DESC(lx_environment, .sky_nits = {0.25f, 0.33f, 0.45f}, .toward_sun = {-1, 0.66f, 0.36f},
                             .sun_color = {1, 0.88f, 0.72f}, .sun_lux = 4.5f, .sun_radius_degrees = 0.15f,
                             .sun_mode = LX_LIGHT_MODE_MIXED, .exposure = 2.8f, .tone_map = LX_TONE_MAP_NEUTRAL)));

    // Most of the daylight comes from a panel in the window, which takes fewer samples than a sky does.
    begin_piece(shop, "skylight", V(-reveal - 0.05, (sill + lintel) / 2, (window_from + window_to) / 2), 90);
    check(shop, lx_set_light(shop->app, shop->piece,
                             &LX_DESC(lx_light, .type = LX_LIGHT_RECTANGLE, .width = window_to - window_from,
                                      .height = lintel - sill, .color = {0.8f, 0.9f, 1}, .intensity = 1.6f)));

    begin_piece(shop, "camera", V(4.35, 1.25, 4.85), 0);
    check(shop, lx_look_at(shop->app, shop->piece, V(2.1, 1.08, 0.6), V(0, 1, 0)));
    check(shop, lx_set_camera(shop->app, shop->piece, &LX_DESC(lx_camera, .fov_degrees = 47)));
}

bool build_room(lx_app *app, lx_error *error) {
    Workshop shop = {.app = app};
    Palette palette = create_palette(&shop);
    build_shell(&shop, &palette);
    build_window(&shop, &palette);
    hang_garden(&shop);
    furnish(&shop, &palette);
    light_and_frame(&shop);
    *error = shop.error;
    return shop.error.status == LX_OK;
}
