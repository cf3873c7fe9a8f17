// Kernel: blends the overlay's quads and triangles over the image, in the tiles that have any. A quad is a rotated
// rectangle of pixels: a line, a sprite or a character.
#ifndef SHADERS_POST_DRAW_OVERLAY_H
#define SHADERS_POST_DRAW_OVERLAY_H

#include "shaders/frame/fog_in_view.h"
#include "shaders/light/lightmap.h"
#include "shaders/material/anisotropic_filter.h"
#include "shaders/post/billboard_light.h"
#include "shaders/post/local_exposure.h"
#include "shaders/post/overlay_triangle.h"
#include "shaders/post/tonemap.h"
#include "shaders/post/topmost_view.h"

#define OVERLAY_TILE_SIZE 16u
#define ENTRY_TRIANGLE 0x80000000u // Added to a triangle's index, in a tile's entries. A quad's is as it is.

#define QUAD_DEPTH_TEST 1u
#define QUAD_ADDITIVE 2u
#define QUAD_FOGGED 4u

// A character's box is 6 by 10 of the font's units.
#define GLYPH_MIDDLE vec2(2.0f, 4.5f)
#define GLYPH_HALF_SIZE vec2(3.0f, 5.0f)
#define GLYPH_WEIGHT 0.085f // Half a stroke's width, over half the box's height.

STRUCT(OverlayQuad) {
    Float4 color; // sRGB-encoded.
    Float2 centre, axis, half_size;
    Float2 uv_centre, uv_step; // The second is for a pixel along each of its own axes.
    // Greater is nearer: minus its depth for an orthographic camera, and else one over it. So it is linear along the
    // axis.
    float depth_key, depth_key_step;
    uint view;    // NONE for what is not in the world.
    uint texture; // Or NONE.
    uint flags, serial;
    uint first_stroke, stroke_count;
    uint light; // Among the billboards' lights, or NONE if it is not lit.
    uint glyph; // A word of the atlas, or NONE.
};
DEVICE_TABLE(OverlayQuads, OverlayQuad, 16)

STRUCT(OverlayTile) {
    uint left, top;
    uint first, end; // Of the entries.
};
DEVICE_ARRAY(OverlayTiles, OverlayTile, 16)

// What the frame made of radiance, which light and fog on billboards must match.
STRUCT(DisplayTransform) {
    LocalExposure local_exposure; // Its table may be null.
    ToneMapping mapping;
    uint padding;
    SceneAddress scene; // For the weather's fog.
};
DEVICE_TABLE(DisplayAddress, DisplayTransform, 8)

STRUCT(DrawOverlayArgs) {
    Uints image;
    VisibilityBuffer visibility;
    ViewAddress views;
    OverlayQuads quads;
    OverlayTriangles triangles;
    UintTable atlas; // See render/glyph_atlas.h.
    Textures textures;
    Uints strokes; // A byte for each coordinate of two points.
    OverlayTiles tiles;
    Uints entries;
    BillboardLights lights;
    DisplayAddress display;
    uint view_count, width, height;
};

FN float depth_key_at(DrawOverlayArgs args, uint view_index, int x, int y) {
    View view = AT(args.views, view_index);
    uint column = to_uint(clampi(x - to_int(view.left), 0, to_int(view.width) - 1));
    uint row = to_uint(clampi(y - to_int(view.top), 0, to_int(view.height) - 1));
    float distance = AT(args.visibility, (view.top + row) * args.width + view.left + column).distance;
    if (view.orthographic != 0u) return -distance;
    vec2 aside =
        vec2(to_float(column), to_float(row)) + 0.5f - vec2(to_float(view.width), to_float(view.height)) * 0.5f;
    return sqrtf(1.0f + (square(aside[0]) + square(aside[1])) * square(view.pixel_size)) / distance;
}

// The scene's depth at a pixel.
STRUCT(SceneDepth) {
    uint view; // The topmost there, or NONE.
    float depth_key;
    float slope; // The change over a pixel: a slope-scaled bias, so that a line on a surface is not lost in it.
};

FN SceneDepth scene_depth_at(DrawOverlayArgs args, uint x, uint y) {
    SceneDepth behind = {topmost_view(args.views, args.view_count, x, y), 0.0f, 0.0f};
    if (behind.view == NONE) return behind;
    behind.depth_key = depth_key_at(args, behind.view, to_int(x), to_int(y));

    // The lesser difference on each axis, since the other may cross a silhouette. A border pixel takes its neighbour's.
    View view = AT(args.views, behind.view);
    int column = mini(maxi(to_int(x), to_int(view.left) + 1), to_int(view.left + view.width) - 2);
    int row = mini(maxi(to_int(y), to_int(view.top) + 1), to_int(view.top + view.height) - 2);
    float middle = depth_key_at(args, behind.view, column, row);
    for (int dx = 0; dx < 2; dx++) {
        float before = middle - depth_key_at(args, behind.view, column - dx, row - (1 - dx));
        float after = depth_key_at(args, behind.view, column + dx, row + (1 - dx)) - middle;
        if (before * after > 0.0f) behind.slope += minf(fabsf(before), fabsf(after));
    }
    return behind;
}

FN bool is_hidden(OverlayQuad quad, SceneDepth behind, vec2 local) {
    if (quad.view == NONE) return false;
    float depth_key = quad.depth_key + quad.depth_key_step * local[0];
    float bias = 1e-4f * fabsf(depth_key) + behind.slope * (1.0f + minf(fabsf(local[1]), 4.0f));
    return quad.view != behind.view || (has(quad.flags, QUAD_DEPTH_TEST) && depth_key + bias < behind.depth_key);
}

// The share of a pixel that a band covers, whose middle is `off` pixels away.
FN float band_coverage(float off, float half_width) {
    return maxf(minf(off + 0.5f, half_width) - maxf(off - 0.5f, -half_width), 0.0f);
}

FN float stroke_coverage(DrawOverlayArgs args, OverlayQuad quad, vec2 local) {
    vec2 unit = unpack2(quad.half_size) / GLYPH_HALF_SIZE * vec2(1.0f, -1.0f);
    float least = FAR_AWAY;
    for (uint i = 0u; i < quad.stroke_count; i++) {
        vec4 ends = unpack_bytes(AT(args.strokes, quad.first_stroke + i)) * 255.0f;
        vec2 off = local - (vec2(ends[0], ends[1]) - GLYPH_MIDDLE) * unit;
        vec2 stroke = vec2(ends[2] - ends[0], ends[3] - ends[1]) * unit;
        off -= stroke *
               saturate((off[0] * stroke[0] + off[1] * stroke[1]) / (square(stroke[0]) + square(stroke[1]) + 1e-10f));
        least = minf(least, square(off[0]) + square(off[1]));
    }
    return band_coverage(sqrtf(least), GLYPH_WEIGHT * quad.half_size.y);
}

// Bilinear, for a glyph that is magnified. Any other's pixels are the screen's.
FN float glyph_coverage(UintTable atlas, uint glyph, vec2 uv) {
    uint width = AT(atlas, glyph) & 65535u, height = AT(atlas, glyph) >> 16;
    BilinearTaps taps = bilinear_taps(uv * vec2(to_float(width), to_float(height)), width, height);
    float sum = 0.0f;
    for (int i = 0; i < 4; i++)
        sum +=
            to_float(AT(atlas, glyph + 1u + taps.texels[i] / 4u) >> taps.texels[i] % 4u * 8u & 255u) * taps.weights[i];
    return sum * (1.0f / 255.0f);
}

FN Fragment quad_fragment(DrawOverlayArgs args, OverlayQuad quad, SceneDepth behind, uint x, uint y) {
    vec2 off = vec2(to_float(x), to_float(y)) + 0.5f - unpack2(quad.centre), axis = unpack2(quad.axis);
    vec2 local = vec2(off[0] * axis[0] + off[1] * axis[1], cross2(axis, off));
    float per_pixel = 1.0f / maxf(fabsf(axis[0]), fabsf(axis[1])); // So a line is as bright at every angle.
    vec2 extent = unpack2(quad.half_size) * per_pixel;
    float coverage = band_coverage(local[0] * per_pixel, extent[0]) * band_coverage(local[1] * per_pixel, extent[1]);
    if (coverage <= 0.0f || is_hidden(quad, behind, local)) return no_fragment();

    Fragment fragment = {unpack4(quad.color), quad.texture, unpack2(quad.uv_centre) + local * unpack2(quad.uv_step),
                         vec2(quad.uv_step.x, 0.0f), vec2(0.0f, quad.uv_step.y)};
    if (quad.stroke_count != 0u) coverage = stroke_coverage(args, quad, local);
    if (quad.glyph != NONE) coverage *= glyph_coverage(args.atlas, quad.glyph, fragment.uv);
    fragment.color[3] *= coverage;
    return fragment;
}

FN vec4 fog_before(DrawOverlayArgs args, OverlayQuad quad, uint pixel) {
    View view = AT(args.views, quad.view);
    view.samples = 1u;
    Ray ray = camera_ray(view, pixel, ALL_POINTS, pixel_sampler(view, pixel, 0u));
    float depth = view.orthographic != 0u ? -quad.depth_key : 1.0f / quad.depth_key;
    SceneAddress scene = AT(args.display, 0).scene;
    return fog_in_view(scene, view, ray, maxf(depth, 0.0f) / dot(ray.direction, unpack3(view.forward)));
}

// A billboard's encoded colour, in its light and behind the fog. What is additive only fades, as it hides no fog.
FN vec3 shade_billboard(DrawOverlayArgs args, OverlayQuad quad, uint pixel, vec3 color) {
    vec4 fog = has(quad.flags, QUAD_FOGGED) ? fog_before(args, quad, pixel) : vec4(0.0f, 0.0f, 0.0f, 0.0f);
    vec3 nits = has(quad.flags, QUAD_ADDITIVE) ? splat3(0.0f) : xyz(fog);
    for (int i = 0; i < 3; i++) color[i] = linear_from_srgb(color[i]);
    if (quad.light != NONE) nits = lerp3(color * unpack3(AT(args.lights, quad.light).light), nits, fog[3]);

    DisplayTransform display = AT(args.display, 0);
    HdrImage frame = {NULL_ARRAY(Float4s), args.width, args.height};
    if (!is_null(display.local_exposure.table))
        nits = locally_exposed(display.local_exposure, zone_of(frame, pixel), nits);
    vec3 shown = min3(tone_mapped(display.mapping, nits), splat3(1.0f));
    return encode_srgb(quad.light != NONE ? shown : lerp3(color, shown, fog[3]));
}

FN void draw_overlay(DrawOverlayArgs args, uint index) {
    OverlayTile tile = AT(args.tiles, index / (OVERLAY_TILE_SIZE * OVERLAY_TILE_SIZE));
    uint x = tile.left + index % OVERLAY_TILE_SIZE, y = tile.top + index / OVERLAY_TILE_SIZE % OVERLAY_TILE_SIZE;
    if (x >= args.width || y >= args.height) return;
    SceneDepth behind = {NONE, 0.0f, 0.0f};
    uint first = AT(args.entries, tile.first);
    if (first < ENTRY_TRIANGLE && AT(args.quads, first).view != NONE) behind = scene_depth_at(args, x, y);

    vec4 pixel = unpack_bytes(AT(args.image, y * args.width + x));
    for (uint i = tile.first; i < tile.end; i++) {
        uint entry = AT(args.entries, i);
        bool is_quad = entry < ENTRY_TRIANGLE;
        Fragment fragment = is_quad ? quad_fragment(args, AT(args.quads, entry), behind, x, y)
                                    : triangle_fragment(args.triangles, entry - ENTRY_TRIANGLE, x, y);
        vec4 color = fragment.color;
        if (color[3] > 0.0f && fragment.texture != NONE)
            color *=
                filter_texture(AT(args.textures, fragment.texture), fragment.uv, fragment.uv_across, fragment.uv_down);
        float alpha = color[3];
        if (alpha <= 0.0f) continue;
        uint flags = is_quad ? AT(args.quads, entry).flags : 0u;
        if (is_quad && (AT(args.quads, entry).light != NONE || has(flags, QUAD_FOGGED)))
            color = with_w(shade_billboard(args, AT(args.quads, entry), y * args.width + x, xyz(color)), alpha);
        if (has(flags, QUAD_ADDITIVE)) {
            vec3 sum = min3(xyz(pixel) + xyz(color) * alpha, splat3(1.0f));
            pixel = with_w(sum, maxf(pixel[3], largest(sum)));
        } else {
            pixel += (with_w(xyz(color), 1.0f) - pixel) * alpha;
        }
    }
    AT(args.image, y * args.width + x) = pack_bytes(pixel);
}

#endif
