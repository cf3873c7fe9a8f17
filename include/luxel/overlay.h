// Lines, billboards, quads, triangles and text, drawn over the tone-mapped image. Each call copies what it is given,
// and the next frame draws it once. Colours are linear with alpha, from 0 to 1, and are neither exposed nor
// tone-mapped. Only billboards take fog and light.
//
// Lines and billboards lie in the world, and are drawn from far to near for every camera. The rest come over them
// in the order of the calls, in the pixels of lx_get_frame_size() from the top left corner.
//
// Units: metres in the world and pixels on the screen.
// Ownership: each call copies its items, and keeps their texture alive until they are drawn.
// Threads: one call at a time on an app, from any thread.
#ifndef LUXEL_OVERLAY_H
#define LUXEL_OVERLAY_H

#include <luxel/core.h>

// A line segment in the world.
typedef struct lx_line {
    lx_vec3 from, to; // Its ends, in metres.
    lx_vec4 color;    // Linear, with alpha.
} lx_line;

// Lines that are drawn alike.
typedef struct lx_line_batch {
    uint32_t struct_size; // Set by LX_DESC.
    uint32_t count;       // The length of `lines`.
    bool depth_test;      // Opaque surfaces hide what is behind them. Default: true.
    float width_pixels;   // The width of each line. Default: 1.
    const lx_line *lines; // May be null if there are none.
} lx_line_batch;
#define lx_line_batch_DEFAULTS LX_SIZED(lx_line_batch), .depth_test = true, .width_pixels = 1

// Adds lines to the next frame.
LX_API lx_status lx_draw_lines(lx_app *app, const lx_line_batch *batch);

// A rectangle that faces the viewer.
typedef struct lx_sprite {
    lx_vec3 center;                       // Metres for a billboard. Pixels for a quad, which does not use z.
    lx_vec2 size;                         // Its width and height, in the same unit.
    float rotation_degrees;               // Anticlockwise, about its centre.
    lx_vec4 color;                        // Multiplies the texture.
    lx_vec2 uv_top_left, uv_bottom_right; // Its rectangle of the texture. Both zero takes the whole texture.
} lx_sprite;

// Sprites that share a texture.
typedef struct lx_sprite_batch {
    uint32_t struct_size;     // Set by LX_DESC.
    uint32_t count;           // The length of `sprites`.
    bool depth_test;          // Opaque surfaces hide the billboards behind them. Default: true.
    bool additive;            // Adds to the image rather than covering it, as sparks and flames do.
    lx_texture texture;       // Null, or LX_PIXELS_RGBA8.
    const lx_sprite *sprites; // May be null if there are none.
    bool fogged;              // Fog covers billboards as it does surfaces. Default: true.
    bool lit; // A billboard's colour is its albedo, and it takes the light at its centre, as smoke does.
} lx_sprite_batch;
#define lx_sprite_batch_DEFAULTS LX_SIZED(lx_sprite_batch), .depth_test = true, .fogged = true

// Adds sprites that lie in the world to the next frame.
LX_API lx_status lx_draw_billboards(lx_app *app, const lx_sprite_batch *batch);

// Adds sprites that lie on the screen to the next frame.
LX_API lx_status lx_draw_quads(lx_app *app, const lx_sprite_batch *batch);

// A corner of a triangle on the screen. It has the layout of Dear ImGui's ImDrawVert.
typedef struct lx_vertex {
    lx_vec2 position; // In pixels.
    lx_vec2 uv;       // Its texture coordinates.
    uint8_t color[4]; // Red, green and blue in sRGB, and alpha, as a texture's bytes are. It multiplies the texture.
} lx_vertex;

// Triangles that share a texture and a clipping rectangle. They may wind either way. A pixel belongs to a triangle if
// its centre does, by the top-left rule, so those that share an edge neither overlap nor leave a gap.
typedef struct lx_triangle_batch {
    uint32_t struct_size;          // Set by LX_DESC.
    uint32_t vertex_count;         // The length of `vertices`.
    const lx_vertex *vertices;     // Only those that the indices name are read. May be null if there are none.
    const uint32_t *indices;       // Three a triangle. With no indices of either size, the vertices are taken in order.
    const uint16_t *short_indices; // In place of `indices`.
    uint32_t index_count;          // How many indices there are, a multiple of 3.
    lx_texture texture;            // Null, or LX_PIXELS_RGBA8.
    // Only pixels whose centres lie in this rectangle are drawn. Default: {0, 0} and {1e6, 1e6}.
    lx_vec2 clip_top_left, clip_bottom_right;
} lx_triangle_batch;
#define lx_triangle_batch_DEFAULTS LX_SIZED(lx_triangle_batch), .clip_bottom_right = {1e6f, 1e6f}

// Adds triangles that lie on the screen to the next frame.
LX_API lx_status lx_draw_triangles(lx_app *app, const lx_triangle_batch *batch);

// A font asset.
LX_DECLARE_ID(lx_font);

// Reads a TrueType or OpenType font, or the first of a collection. Null on failure.
LX_API lx_font lx_load_font(lx_app *app, const char *path);

// Ends the id. Text that is waiting is still drawn.
LX_API lx_status lx_release_font(lx_app *app, lx_font font);

// Text on the screen, from left to right. A newline starts a line. A character comes from the first of `font`,
// `fallback_font` and Luxel's own font that has it. The last has printable ASCII, and a box for any other character,
// each half as wide as a line is high.
typedef struct lx_text {
    uint32_t struct_size;  // Set by LX_DESC.
    float size_pixels;     // The height of a line. Default: 20.
    lx_vec2 top_left;      // Where it starts, in pixels.
    lx_vec4 color;         // Linear, with alpha. Default: {1, 1, 1, 1}.
    const char *text;      // UTF-8, in which anything malformed counts as U+FFFD. Required.
    lx_font font;          // May be null.
    lx_font fallback_font; // May be null.
} lx_text;
#define lx_text_DEFAULTS LX_SIZED(lx_text), .size_pixels = 20, .color = {1, 1, 1, 1}

// Adds text to the next frame.
LX_API lx_status lx_draw_text(lx_app *app, const lx_text *text);

// Finds the width and the height that the text would take, in pixels.
LX_API lx_status lx_measure_text(lx_app *app, const lx_text *text, lx_vec2 *size);

#endif
