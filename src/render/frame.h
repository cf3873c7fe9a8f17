// A frame, and the passes that draw it.
//
// A pass is a function of the frame, in a file of its own, with a line in the list of passes.c. Passes run in that
// order, each on the whole frame: first those that write radiance, then tone mapping, then those that write the LDR
// image.
#pragma once

#include "gpu_scene/caustics.h"
#include "render/adaptation.h"
#include "render/denoiser.h"
#include "render/overlay.h"
#include "render/overlay_quads.h"
#include "render/radiance_cache.h"
#include "render/scene_sync.h"
#include "world/frustum.h"
#include "world/weather.h"

#include "shaders/frame/camera.h"

#include <luxel/render.h>

#define MAX_PASSES 32

// A frame of more pixels traces coverage points only at edges, and shares paths among so few blocks of pixels.
#define SMALL_FRAME_PIXELS (1u << 17)

// One camera's share of a frame.
typedef struct Viewport {
    Entity *camera;
    Frustum frustum; // Its rectangle is not empty.
    View view;
    ViewAddress address;
    lx_vec4 clear_color;
} Viewport;

// Buffers that passes keep from frame to frame, each sized by its owner with frame_reserve().
typedef enum FrameBuffer {
    FRAME_RADIANCE,   // A Float4 a pixel: nits, and how much of the clear colour they cover.
    FRAME_VISIBILITY, // A VisibilitySample a pixel: what its first coverage point sees.
    FRAME_LDR,        // RGBA bytes a pixel: sRGB, times alpha.
    FRAME_OUTPUT,     // The same in the options' format, where that differs.
    FRAME_VIEWS,
    FRAME_EDGE_PIXELS,
    FRAME_EDGES,
    FRAME_COUNTS,
    FRAME_SCRATCH, // The G-buffer; and once shading is over, two images that the later passes write in turn.
    FRAME_REPROJECTION,
    FRAME_PREVIOUS_VIEWS,
    FRAME_PREVIOUS_RADIANCE,
    FRAME_DROPS,
    FRAME_STRONGEST_DROPS,
    FRAME_WITH_DROPS,
    FRAME_LIGHT_READINGS,
    FRAME_HISTOGRAM,
    FRAME_LOCAL_EXPOSURE_TABLE,
    FRAME_BLOOM_PYRAMID,
    FRAME_SMAA_EDGES,
    FRAME_OVERLAY_QUADS,
    FRAME_OVERLAY_TEXTURES,
    FRAME_OVERLAY_TRIANGLES,
    FRAME_STROKES,
    FRAME_GLYPH_ATLAS,
    FRAME_OVERLAY_TILES,
    FRAME_OVERLAY_ENTRIES,
    FRAME_BILLBOARD_LIGHTS,
    FRAME_DISPLAY,
    FRAME_DEPTH,
    FRAME_BUFFERS
} FrameBuffer;

typedef struct StencilRun {
    InstanceRange instances;
    uint8_t value;
} StencilRun;

#define ACCUMULATED_FRAMES 32

typedef struct History {
    uint32_t frames, wanted; // How many the radiance is the mean of, and at how many it is finished.
    uint64_t revision;       // The sync's revision when they were drawn.
    uint64_t view_hash;      // A hash of the cameras and the options.
    uint64_t effects_hash;   // And of the effects.
    uint32_t still_frames;   // Those that have been shaded since anything changed.
} History;

// What the latest frame that was shaded leaves for the next to reproject.
typedef struct PreviousFrame {
    uint32_t count; // How many there have been in a row. 0 if there is none to use.
    uint32_t width, height;
    ARRAY(View) views;
    double origin[3];    // The scene's.
    bool has_radiance;   // In FRAME_RADIANCE, for temporal anti-aliasing.
    bool lights_changed; // Between the frame before it and itself.
} PreviousFrame;

// Means over the surfaces that the main camera sees, without those that shine. All zeros if none was metered.
typedef struct MeteredLight {
    vec3 light;           // The lux that reach them.
    vec3 lamps, daylight; // As in LightReading.
    float albedo;
    float coverage; // Their share of the view.
    float distance; // From the camera, in metres.
} MeteredLight;

typedef struct Frame {
    Device *device;
    uint32_t features;
    uint32_t compiled_for; // One more than the kernel features for which all of its kernels are compiled.
    World *world;
    Sync *sync; // The main frame owns it.
    MeteredLight metered;
    Adaptation adaptation;
    LocalExposure local_exposure;  // Its table is null where the frame has none.
    struct LightReading *readings; // Owned, or null: the host's copy of FRAME_LIGHT_READINGS.

    uint64_t memory_limit; // Bytes that its pixels' buffers may take.
    bool is_offscreen; // It is drawn into a texture, between the main frame's draws, and has one camera at the most.
    Entity *camera;    // That camera, while it is drawn.
    float white_nits;  // Above 0, the image is the radiance over this, with no exposure, tone map or effects.
    bool floating_origin;
    bool is_shaded; // In this frame, rather than kept from the last.
    bool is_denoised;
    bool has_taa; // This frame is jittered, and is to be blended with the last.
    uint32_t width, height;
    double seconds; // Since the frame before. Infinite for a picture that stands alone.
    lx_render_options options;
    ARRAY(Viewport) viewports; // Each lies over those before it. Their cameras hold only while the frame is drawn.
    lx_vec4 clear_color;       // Outside them.
    FrameBuffer picture;       // The radiance, with any rain and snow.
    Float4s effect; // The latest effect's output, or null while the HDR image to be tone-mapped is still that.
    Buffer buffers[FRAME_BUFFERS];
    ARRAY(StencilRun) stencils;
    const Overlay *overlay;
    OverlayQuadList quad_list;

    History history;
    PreviousFrame previous;
    Denoiser denoiser;
    HostRadianceCache radiance_cache;
    HostCaustics caustics; // Of the reference.
    float chained_share;   // G-buffer slots lately taken by surfaces behind transparent ones, per sample.

    uint32_t timing_count;
    lx_pass_timing timings[MAX_PASSES];
    lx_frame_report report;
} Frame;

typedef struct Pass {
    const char *name;
    uint32_t features;                  // It runs only where all of these are on,
    bool (*wanted)(const Frame *frame); // and this, unless it is null, is true.
    bool (*run)(Context *cx, Frame *frame);
    const KernelId *kernels; // All that it may run, so that they are compiled before the first frame.
    size_t kernel_count;
    size_t pixel_bytes;       // What its buffers take for each pixel of the frame.
    uint32_t kernel_features; // Its kernels are compiled only once the device expects these.
} Pass;

#define PASS_KERNELS(...) \
    .kernels = (const KernelId[]){__VA_ARGS__}, .kernel_count = sizeof((KernelId[]){__VA_ARGS__}) / sizeof(KernelId)

extern const Pass *const frame_passes[]; // Ends with null.

uint64_t frame_bytes(const Frame *frame); // What its passes' buffers take, but for the denoiser's and FRAME_SCRATCH.

// Refuses a frame whose passes would pass its memory limit. It comes before any of their buffers is made.
bool frame_check_size(Context *cx, const Frame *frame);

uint32_t reference_bounces(const Frame *frame); // 0 unless the frame is the reference.

// Makes a buffer hold at least `size` bytes. What it held is lost if it must grow, or is far too large.
bool frame_reserve_buffer(Context *cx, const Frame *frame, Buffer *buffer, size_t size);
static inline bool frame_reserve(Context *cx, Frame *frame, FrameBuffer which, size_t size) {
    return frame_reserve_buffer(cx, frame, &frame->buffers[which], size);
}

// The same for FRAME_SCRATCH, which only shading ever shrinks.
bool frame_reserve_scratch(Context *cx, Frame *frame, size_t size);

// The image that an effect is to write, once it has taken frame_light() for its source. Null on failure.
Float4s frame_next_effect(Context *cx, Frame *frame);

// The next frame leans on none before it.
static inline void frame_forget_history(Frame *frame) { frame->history.frames = frame->previous.count = 0; }

static inline bool frame_is_shaded(const Frame *frame) { return frame->is_shaded; }
static inline uint32_t frame_pixels(const Frame *frame) { return frame->width * frame->height; }
static inline void *frame_address(const Frame *frame, FrameBuffer which) { return frame->buffers[which].address; }
static inline size_t frame_images_bytes(const Frame *frame) { return 2 * sizeof(Float4) * frame_pixels(frame); }
static inline void *frame_scratch_image(const Frame *frame, size_t which) {
    return (Float4 *)frame_address(frame, FRAME_SCRATCH) + which * frame_pixels(frame);
}
static inline const lx_environment *frame_environment(const Frame *frame) {
    return &frame->sync->desc.environment.settings;
}

static inline uint32_t view_invocations(const View *view) {
    return tiles_along(view->width) * tiles_along(view->height) * TILE_PIXELS;
}

ToneMapping frame_tone_mapping(const Frame *frame); // Once it has been exposed.

// Whether some of it may lie outside every viewport.
static inline bool frame_has_margins(const Frame *frame) {
    const View *main = frame->viewports.count ? &frame->viewports.at[0].view : &(View){0};
    return main->width * main->height < frame_pixels(frame);
}

// Walks the cameras that it draws, from the main one. Ends with null.
static inline Entity *frame_next_camera(const Frame *frame, const Entity *previous) {
    return !frame->is_offscreen ? world_next_camera(frame->world, previous) : previous ? NULL : frame->camera;
}

// The stack of its main camera, or null.
static inline const lx_post_process *frame_post_process(const Frame *frame) {
    const Entity *owner = frame_next_camera(frame, NULL);
    if (!owner || !owner->post_process) owner = world_default_post_process(frame->world);
    return owner && owner->post_process->enabled ? owner->post_process : NULL;
}

// False for views of data, which are neither exposed nor given effects.
static inline bool frame_shows_light(const Frame *frame) {
    lx_show show = frame->options.show;
    return frame->white_nits == 0 && (show == LX_SHOW_LIT || show == LX_SHOW_LIGHTMAP || show == LX_SHOW_PROBES);
}

// Clouds must not leave a bake's sunshine in place, and only high quality can do without the bake.
static inline lx_quality frame_quality(const Frame *frame) {
    return world_weather_outdates_bake(frame->world) ? LX_QUALITY_HIGH : frame->options.quality;
}

// Whether it is lit by one sample a pixel, and so may lean on the frames before it.
static inline bool frame_is_real_time(const Frame *frame) {
    return frame->options.samples == 1 && !frame->options.reference && frame->options.show == LX_SHOW_LIT;
}

bool frame_send_views(Context *cx, Frame *frame); // Once the passes have settled on them.

// Whether the output is FRAME_OUTPUT, rather than FRAME_LDR as it is.
static inline bool frame_converts_output(const Frame *frame) {
    return frame->options.format != LX_OUTPUT_RGBA8 || !frame->options.srgb;
}
static inline const Buffer *frame_output(const Frame *frame) {
    return &frame->buffers[frame_converts_output(frame) ? FRAME_OUTPUT : FRAME_LDR];
}
