// Decodes any bytes as a .vox file, as volumes or as meshes. What loads must be finite, and nothing may leak.
#include "fuzz.h"

#include "asset/voxels.h"
#include "formats/vox.h"

static Context context;

__attribute__((constructor)) static void start(void) { open_small_context(&context); }

static void check_node(const ModelNode *node, size_t index) {
    REQUIRE(node->parent == NO_INDEX || node->parent < index);
    for (int axis = 0; axis < 3; axis++) REQUIRE(isfinite(node->pose.position[axis] + node->pose.rotation[axis]));
    for (int slot = 1; node->voxels && slot < VOXEL_SLOTS; slot++) {
        const Material *material = node->voxels->palette[slot].material;
        REQUIRE(isfinite(material->emission_nits.x + material->ior + material->roughness + material->transmission));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    size_t live_bytes = mem_live_bytes(&context);
    context.error = (lx_error){0};
    lx_load_options options = LX_DESC(lx_load_options, .voxel_frame = size / 2 % 16, .voxels_as_meshes = size % 2);
    ModelAsset *model = vox_decode(&context, "input", (Span){data, size}, &options);
    REQUIRE(model || context.error.status != LX_OK);
    for (size_t i = 0; model && i < model->nodes.count; i++) check_node(&model->nodes.at[i], i);
    release(model);
    REQUIRE(mem_live_bytes(&context) == live_bytes);
    return 0;
}
