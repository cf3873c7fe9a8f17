// The miner and the golems: one voxel figure with eight bones and three clips, in two sets of colours.
#include "game.h"

#define COUNT(array) (uint32_t)(sizeof(array) / sizeof *(array))

enum { SKIN = FLESH + 1, COAT, TROUSERS, HELMET, EYES, WOOD, IRON, SLOTS };

// In cells. The figure faces +Z.
static const lx_bone BONES[] = {
    [BODY] = {"body", BODY, {0, 9, 0}, {0, 16, 0}, 0},
    [HEAD] = {"head", BODY, {0, 16, 0}, {0, 21, 0}, 0},
    [LEFT_ARM] = {"left arm", BODY, {5, 15, 0}, {5, 8, 0}, 0},
    [RIGHT_ARM] = {"right arm", BODY, {-5, 15, 0}, {-5, 8, 0}, 0},
    [LEFT_THIGH] = {"left thigh", BODY, {2.5f, 9, 0}, {2.5f, 5, 0}, 0},
    [RIGHT_THIGH] = {"right thigh", BODY, {-2.5f, 9, 0}, {-2.5f, 5, 0}, 0},
    [LEFT_SHIN] = {"left shin", LEFT_THIGH, {2.5f, 5, 0}, {2.5f, 0, 0}, 0},
    [RIGHT_SHIN] = {"right shin", RIGHT_THIGH, {-2.5f, 5, 0}, {-2.5f, 0, 0}, 0},
};

// The last two are the pick.
static const struct {
    uint8_t bone, slot;
    lx_cell from, to;
} BOXES[] = {
    {BODY, COAT, {-4, 9, -2}, {3, 15, 1}},
    {HEAD, SKIN, {-3, 16, -3}, {2, 19, 2}},
    {HEAD, HELMET, {-3, 20, -3}, {2, 21, 3}},
    {HEAD, EYES, {1, 18, 2}, {1, 18, 2}},
    {HEAD, EYES, {-2, 18, 2}, {-2, 18, 2}},
    {LEFT_ARM, COAT, {4, 10, -1}, {5, 15, 0}},
    {RIGHT_ARM, COAT, {-6, 10, -1}, {-5, 15, 0}},
    {LEFT_ARM, SKIN, {4, 8, -1}, {5, 9, 0}},
    {RIGHT_ARM, SKIN, {-6, 8, -1}, {-5, 9, 0}},
    {LEFT_THIGH, TROUSERS, {1, 5, -2}, {3, 8, 1}},
    {RIGHT_THIGH, TROUSERS, {-4, 5, -2}, {-2, 8, 1}},
    {LEFT_SHIN, TROUSERS, {1, 0, -2}, {3, 4, 1}},
    {RIGHT_SHIN, TROUSERS, {-4, 0, -2}, {-2, 4, 1}},
    {RIGHT_ARM, WOOD, {-6, 8, 1}, {-6, 8, 8}},
    {RIGHT_ARM, IRON, {-6, 5, 9}, {-6, 11, 9}},
};

// Turns a bone about the figure's X axis. A hanging limb swings back.
static lx_bone_key pitch(uint32_t bone, float seconds, float degrees) {
    return (lx_bone_key){bone, seconds, .rotation = lx_quat_from_axis((lx_vec3){1, 0, 0}, degrees)};
}

static void add_clips(lx_app *app, lx_voxels grid) {
    const lx_bone_key idle[] = {pitch(HEAD, 0, 0), pitch(HEAD, 1, 8), pitch(HEAD, 2, 0)};
    lx_add_voxel_clip(app, grid, &LX_DESC(lx_voxel_clip, .name = "idle", .key_count = COUNT(idle), .keys = idle), NULL);

    static const float STRIDE[][4] = {{35, 0, -35, 0}, {-40, -5, 30, -20}, {5, 10, 25, 70}}; // An arm, a thigh, a shin.
    lx_bone_key walk[6 * 5];
    for (uint32_t limb = 0; limb < 6; limb++) // The right side is half a stride behind.
        for (uint32_t key = 0; key < 5; key++)
            walk[5 * limb + key] =
                pitch(LEFT_ARM + limb, 0.15f * (float)key, STRIDE[limb / 2][(key + 2 * (limb % 2)) % 4]);
    lx_add_voxel_clip(app, grid, &LX_DESC(lx_voxel_clip, .name = "walk", .key_count = COUNT(walk), .keys = walk), NULL);

    const lx_bone_key dig[] = {pitch(RIGHT_ARM, 0, -30), pitch(RIGHT_ARM, 0.2f, -140), pitch(RIGHT_ARM, 0.3f, -30),
                               pitch(BODY, 0, 8),        pitch(BODY, 0.2f, -6),        pitch(BODY, 0.3f, 8)};
    const lx_clip_event strike = {"strike", 0.29f};
    lx_add_voxel_clip(app, grid,
                      &LX_DESC(lx_voxel_clip, .name = "dig", .key_count = COUNT(dig), .keys = dig, .event_count = 1,
                               .events = &strike),
                      NULL);
}

lx_voxels create_figure(lx_app *app, bool is_miner) {
    static const lx_vec3 MINER[SLOTS] = {
        [SKIN] = {0.8f, 0.55f, 0.4f},   [COAT] = {0.1f, 0.25f, 0.75f}, [TROUSERS] = {0.2f, 0.16f, 0.12f},
        [HELMET] = {0.9f, 0.7f, 0.05f}, [WOOD] = {0.4f, 0.22f, 0.1f},  [IRON] = {0.55f, 0.57f, 0.6f}};
    static const lx_vec3 GOLEM[SLOTS] = {[SKIN] = {0.5f, 0.52f, 0.5f},
                                         [COAT] = {0.36f, 0.4f, 0.38f},
                                         [TROUSERS] = {0.3f, 0.32f, 0.32f},
                                         [HELMET] = {0.2f, 0.42f, 0.15f}};
    lx_voxels grid = lx_create_voxels(app);
    for (int slot = SKIN; slot < SLOTS; slot++)
        lx_set_voxel_material(app, grid, (uint8_t)slot,
                              &LX_DESC(lx_voxel_material, .color = (is_miner ? MINER : GOLEM)[slot]));
    lx_set_voxel_material(app, grid, FLESH,
                          &LX_DESC(lx_voxel_material, .kind = LX_VOXEL_EMIT, .color = {1, 0.3f, 0.03f}));
    for (uint32_t i = 0; i < COUNT(BOXES) - (is_miner ? 0 : 2); i++) {
        lx_fill_voxels(app, grid, BOXES[i].from, BOXES[i].to, BOXES[i].slot);
        lx_fill_voxel_bone(app, grid, BOXES[i].from, BOXES[i].to, BOXES[i].bone);
    }
    lx_set_voxel_bones(app, grid, BONES, COUNT(BONES));
    add_clips(app, grid);
    return grid;
}
