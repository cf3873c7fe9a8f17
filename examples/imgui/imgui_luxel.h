// A renderer backend for Dear ImGui, which draws with Luxel's overlay. Copy it into your program, and use it beside a
// platform backend such as imgui_impl_glfw.
#pragma once

#include <imgui.h>
#include <luxel/luxel.h>

// LX_DESC for C++.
template <typename Descriptor> Descriptor defaults_of(const char *name) {
    Descriptor descriptor;
    lx_get_defaults(name, &descriptor, sizeof descriptor);
    return descriptor;
}
#define DEFAULTS(type) defaults_of<type>(#type)

// Makes the texture of ImGui's fonts. Call it once they have been added.
lx_status imgui_luxel_init(lx_app *app);

// Adds what ImGui::Render() has made to the overlay, for lx_render() or lx_present_with_overlay() to draw.
lx_status imgui_luxel_draw(lx_app *app, const ImDrawData *data);

// For ImGui::Image().
ImTextureID imgui_luxel_texture(lx_texture texture);
