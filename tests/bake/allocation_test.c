// The pools of texels from whose pilot samples an adaptive bake allocates the rest.
#include "support/test.h"

#include "bake/trace/allocation.h"

// Two texels of one row, `apart` from each other, each of which is the other's neighbour along the surface. Only the
// first has any noise. Returns the paths of the second.
static uint32_t paths_beside_noise(Context *cx, uint32_t apart) {
    static Bake bake;
    bake.options = LX_DESC(lx_bake_options, .denoise = LX_DENOISE_BUILTIN);
    bake.report.page_texels = 1u << 24;
    const Tile tile = {.page_width = ATLAS_TILE_SIZE, .page_height = ATLAS_TILE_SIZE};
    const TexelSample texels[2] = {{.index = 0}, {.index = apart}};
    const DenoiserFeatures features[2] = {{.neighbors = {{apart << 2, NONE, NONE, NONE}}},
                                          {.neighbors = {{NONE, 1, NONE, NONE}}}};
    Float4 sums[2 * BAKE_PASSES] = {[PASS_INDIRECT] = {16, 16, 16, 1e4f},
                                    [BAKE_PASSES + PASS_INDIRECT] = {16, 16, 16, 48}};
    uint32_t direct[2] = {4, 4}, paths[2] = {16, 16};
    assert_ok(cx, allocate_samples(cx, (TileEvidence){&bake, &tile, 2, texels, features, sums, 0, {direct, paths}}));
    return paths[1];
}

TEST(a_pool_ends_at_a_seam_whose_other_side_lies_in_the_same_row) {
    assert_true(paths_beside_noise(cx, 5) < paths_beside_noise(cx, 1));
}

RUN_TESTS(CASE(a_pool_ends_at_a_seam_whose_other_side_lies_in_the_same_row))
