#include "imgui_luxel.h"

#include <cstring>
#include <vector>

static_assert(sizeof(ImTextureID) == sizeof(lx_texture), "an id is passed as ImGui's own");
static_assert(sizeof(ImDrawVert) == sizeof(lx_vertex) && IM_COL32_R_SHIFT == 0, "the vertices are alike");
static_assert(sizeof(ImDrawIdx) == sizeof(uint16_t), "32-bit indices would go in `indices`");

ImTextureID imgui_luxel_texture(lx_texture texture) {
    ImTextureID id;
    std::memcpy(&id, &texture, sizeof texture);
    return id;
}

lx_status imgui_luxel_init(lx_app *app) {
    ImGuiIO &io = ImGui::GetIO();
    io.BackendRendererName = "luxel";
    io.BackendFlags |= ImGuiBackendFlags_RendererHasVtxOffset;

    unsigned char *pixels;
    int width, height;
    io.Fonts->GetTexDataAsRGBA32(&pixels, &width, &height);
    auto desc = DEFAULTS(lx_texture_desc);
    desc.pixels = pixels;
    desc.width = width;
    desc.height = height;
    lx_texture fonts = lx_create_texture(app, &desc);
    io.Fonts->SetTexID(imgui_luxel_texture(fonts));
    return LX_IS_NULL(fonts) ? lx_last_error(app)->status : LX_OK;
}

// From ImGui's points to pixels, which differ on a high-density display.
static lx_vec2 to_pixels(const ImDrawData *data, float x, float y) {
    return {(x - data->DisplayPos.x) * data->FramebufferScale.x, (y - data->DisplayPos.y) * data->FramebufferScale.y};
}

static lx_status draw_list(lx_app *app, const ImDrawData *data, const ImDrawList *list) {
    std::vector<lx_vertex> vertices(list->VtxBuffer.Size);
    for (size_t i = 0; i < vertices.size(); i++) {
        std::memcpy(&vertices[i], &list->VtxBuffer.Data[i], sizeof(lx_vertex));
        vertices[i].position = to_pixels(data, vertices[i].position.x, vertices[i].position.y);
    }
    for (const ImDrawCmd &command : list->CmdBuffer) {
        if (command.UserCallback) {
            if (command.UserCallback != ImDrawCallback_ResetRenderState) command.UserCallback(list, &command); // NOLINT
            continue;
        }
        auto batch = DEFAULTS(lx_triangle_batch);
        batch.vertices = vertices.data() + command.VtxOffset;
        batch.vertex_count = vertices.size() - command.VtxOffset;
        batch.short_indices = list->IdxBuffer.Data + command.IdxOffset;
        batch.index_count = command.ElemCount;
        batch.clip_top_left = to_pixels(data, command.ClipRect.x, command.ClipRect.y);
        batch.clip_bottom_right = to_pixels(data, command.ClipRect.z, command.ClipRect.w);
        std::memcpy(&batch.texture, &command.TextureId, sizeof batch.texture);
        if (lx_status status = lx_draw_triangles(app, &batch)) return status;
    }
    return LX_OK;
}

lx_status imgui_luxel_draw(lx_app *app, const ImDrawData *data) {
    for (int i = 0; i < data->CmdListsCount; i++)
        if (lx_status status = draw_list(app, data, data->CmdLists[i])) return status;
    return LX_OK;
}
