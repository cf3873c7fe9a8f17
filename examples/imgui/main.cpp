// Dear ImGui over a scene, with a second camera's view in one of its windows.
#include "imgui_luxel.h"

#include <cmath>
#include <cstdio>

namespace {

constexpr int WIDTH = 640, HEIGHT = 360, MAP_SIDE = 128;

struct Scene {
    lx_material paint;
    lx_entity map_camera;
    lx_texture map;
};

lx_material add_mesh(lx_app *app, lx_mesh mesh, lx_vec3 color, lx_vec3 position) {
    auto paint = DEFAULTS(lx_material_desc);
    paint.base_color = color;
    paint.metallic = 0;
    paint.roughness = 0.5f;
    lx_material material = lx_create_material(app, &paint);
    auto renderer = DEFAULTS(lx_mesh_renderer);
    renderer.mesh = mesh;
    renderer.material_count = 1;
    renderer.materials = &material;
    lx_entity entity = lx_spawn(app, nullptr);
    lx_set_position(app, entity, position);
    lx_set_mesh_renderer(app, entity, &renderer);
    return material;
}

lx_entity add_camera(lx_app *app, lx_vec3 position, bool enabled) {
    auto camera = DEFAULTS(lx_camera);
    camera.enabled = enabled;
    camera.fov_degrees = 40;
    lx_entity entity = lx_spawn(app, nullptr);
    lx_set_position(app, entity, position);
    lx_look_at(app, entity, {0, 0.5f, 0}, {0, 1, 0});
    lx_set_camera(app, entity, &camera);
    return entity;
}

Scene build_scene(lx_app *app) {
    auto day = DEFAULTS(lx_environment);
    day.sky_nits = {0.25f, 0.35f, 0.55f};
    day.toward_sun = {-1, 2, 1};
    day.sun_lux = 2.5f;
    lx_set_environment(app, lx_spawn(app, "day"), &day);
    auto ground = DEFAULTS(lx_ground_desc);
    ground.width = ground.height = 60;
    add_mesh(app, lx_create_ground(app, &ground), {0.6f, 0.6f, 0.6f}, {0, 0, 0});
    add_mesh(app, lx_create_box(app, nullptr), {0.1f, 0.3f, 0.8f}, {0.9f, 0.5f, -1.4f});
    add_camera(app, {0, 1.6f, 4}, true);
    return {add_mesh(app, lx_create_sphere(app, nullptr), {0.8f, 0.25f, 0.05f}, {0, 0.5f, 0}),
            add_camera(app, {0, 6, 0.1f}, false), lx_create_render_texture(app, MAP_SIDE, MAP_SIDE)};
}

void show_windows(lx_app *app, const Scene &scene) {
    auto paint = DEFAULTS(lx_material_desc);
    lx_get_material(app, scene.paint, &paint);
    ImGui::SetNextWindowPos({12, 12}, ImGuiCond_Once);
    ImGui::SetNextWindowSize({220, 330}, ImGuiCond_Once);
    ImGui::Begin("Material");
    ImGui::PushItemWidth(120);
    bool changed = ImGui::SliderFloat("Roughness", &paint.roughness, 0, 1);
    changed |= ImGui::Checkbox("Unlit", &paint.unlit);
    changed |= ImGui::ColorPicker3("Colour", &paint.base_color.x,
                                   ImGuiColorEditFlags_PickerHueWheel | ImGuiColorEditFlags_DisplayRGB);
    ImGui::PlotLines("Wave", [](void *, int i) { return std::sin(0.2f * static_cast<float>(i)); }, nullptr, 64, 0,
                     nullptr, -1, 1, {0, 48});
    for (int i = 1; i <= 8; i++) ImGui::BulletText("Line %d is clipped where the window ends", i);
    ImGui::End();
    if (changed) lx_set_material(app, scene.paint, &paint);

    ImGui::SetNextWindowPos({WIDTH - MAP_SIDE - 28, HEIGHT - MAP_SIDE - 48}, ImGuiCond_Once);
    ImGui::Begin("Map", nullptr, ImGuiWindowFlags_AlwaysAutoResize);
    ImGui::Image(imgui_luxel_texture(scene.map), {MAP_SIDE, MAP_SIDE});
    ImGui::End();
}

} // namespace

int main() {
    auto desc = DEFAULTS(lx_app_desc);
    desc.width = WIDTH;
    desc.height = HEIGHT;
    lx_error error;
    lx_app *app = lx_app_create(&desc, &error);
    if (!app) {
        std::fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    Scene scene = build_scene(app);

    // In a game, a platform backend gives ImGui the window's size and its input.
    ImGui::CreateContext();
    ImGui::GetIO().DisplaySize = {WIDTH, HEIGHT};
    ImGui::GetIO().IniFilename = nullptr;
    imgui_luxel_init(app);
    for (int frame = 0; frame < 3; frame++) { // ImGui takes a frame to size its windows.
        ImGui::NewFrame();
        show_windows(app, scene);
        ImGui::Render();
        lx_render_to_texture(app, scene.map_camera, scene.map, nullptr);
        imgui_luxel_draw(app, ImGui::GetDrawData());
        lx_render(app);
    }
    ImGui::DestroyContext();

    bool failed = lx_last_error(app)->status || lx_save_screenshot(app, "imgui.png");
    if (failed) std::fprintf(stderr, "%s\n", lx_last_error(app)->message);
    lx_app_destroy(app);
    return failed;
}
