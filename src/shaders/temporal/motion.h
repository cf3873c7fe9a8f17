// Motion vectors: where the previous frame showed what a pixel shows now. They follow from the visibility buffer, the
// previous cameras, and the previous transforms and vertices of whatever has moved.
#ifndef SHADERS_TEMPORAL_MOTION_H
#define SHADERS_TEMPORAL_MOTION_H

#include "shaders/frame/camera.h"
#include "shaders/geometry/surface.h"

STRUCT(Reprojection) {
    SceneAddress scene;
    ViewAddress views, previous_views; // `view_count` of each. The second is null where there is no history.
    VisibilityBuffer visibility;
    Float3 origin_shift; // From a position in the scene to the same in the previous frame's.
    uint frame;          // As in GpuScene.
    uint view_count, width, height, padding;
};
DEVICE_TABLE(ReprojectionAddress, Reprojection, 8)

// A pixel, and the view that lies on top there.
STRUCT(ViewPixel) {
    uint view; // NONE outside all views.
    int x, y;
    int left, top, right, bottom; // The view's first and last pixels.
};

FN bool is_in_view(ViewPixel at, int x, int y) {
    return x >= at.left && x <= at.right && y >= at.top && y <= at.bottom;
}

FN ViewPixel view_pixel(Reprojection frame, uint pixel) {
    ViewPixel at = {frame.view_count - 1u, to_int(pixel % frame.width), to_int(pixel / frame.width), 0, 0, 0, 0};
    for (; at.view != NONE; at.view--) {
        at.left = to_int(AT(frame.views, at.view).left);
        at.top = to_int(AT(frame.views, at.view).top);
        at.right = at.left + to_int(AT(frame.views, at.view).width) - 1;
        at.bottom = at.top + to_int(AT(frame.views, at.view).height) - 1;
        if (is_in_view(at, at.x, at.y)) break;
    }
    return at;
}

FN uint pixel_index(Reprojection frame, int x, int y) { return to_uint(y) * frame.width + to_uint(x); }

// In pixels of the frame. Far outside it for a point that is not in front of the camera.
FN vec2 project(ViewAddress views, uint view, vec3 position) {
    vec3 offset = position - unpack3(AT(views, view).eye);
    float depth = AT(views, view).orthographic != 0u ? 1.0f : dot(offset, unpack3(AT(views, view).forward));
    if (!(depth > 0.0f)) return vec2(-1e9f, -1e9f);
    vec2 centre = vec2(to_float(AT(views, view).left) + 0.5f * to_float(AT(views, view).width),
                       to_float(AT(views, view).top) + 0.5f * to_float(AT(views, view).height));
    return centre + vec2(dot(offset, unpack3(AT(views, view).right)), -dot(offset, unpack3(AT(views, view).up))) *
                        (1.0f / (depth * AT(views, view).pixel_size));
}

// From a point that was at `previous` and is at `position`: the pixels by which to go back. It is a difference of two
// projections, so a point that stands still has none, wherever in its pixel it was found.
FN vec2 motion_vector(Reprojection frame, uint view, vec3 position, vec3 previous) {
    vec2 motion = project(frame.previous_views, view, previous) - project(frame.views, view, position);
    return vec2(clampf(motion[0], -1e6f, 1e6f), clampf(motion[1], -1e6f, 1e6f));
}

FN vec3 previous_vertex(Reprojection frame, uint instance, uint vertex) {
    PreviousVertices previous = INSTANCE(frame.scene, instance).previous_vertices;
    Float3Table positions = INSTANCE(frame.scene, instance).positions;
    bool has_moved = !is_null(previous) && AT(previous, vertex).frame == frame.frame;
    return has_moved ? unpack3(AT(previous, vertex).position) : unpack3(AT(positions, vertex));
}

// How the surface of a visibility sample has moved since the previous frame.
STRUCT(SurfaceMotion) {
    vec3 back;                    // From where the point is to where it was.
    vec3 normal, previous_normal; // Geometric, of either side. Zeros if it has not moved.
};

FN SurfaceMotion surface_motion(Reprojection frame, VisibilitySample visible) {
    SceneAddress scene = frame.scene;
    SurfaceMotion motion = {splat3(0.0f), splat3(0.0f), splat3(0.0f)};
    if (visible.instance == NONE) return motion;
    bool has_moved = INSTANCE(scene, visible.instance).moved_in == frame.frame;
    if (!has_moved && is_null(INSTANCE(scene, visible.instance).previous_vertices)) return motion;
    Transform now = INSTANCE(scene, visible.instance).scene_from_local;
    Transform before = now;
    if (has_moved) before = INSTANCE(scene, visible.instance).previous_scene_from_local;
    SurfacePoint at = surface_point(scene, visible.instance, visible.element, unpack2(visible.barycentrics));

    // A point and two edges, in the instance's space.
    Basis local, previous;
    if (is_volume(scene, visible.instance)) {
        local.x = from_face_axes(face_of(at.a), vec3(0.0f, 1.0f, 0.0f));
        local.y = from_face_axes(face_of(at.a), vec3(0.0f, 0.0f, 1.0f));
        local.z = point_on_face(at.a, at.barycentrics, 0.0f);
        previous = local;
    } else {
        Float3Table positions = INSTANCE(scene, at.instance).positions;
        vec3 a = unpack3(AT(positions, at.a)), previous_a = previous_vertex(frame, at.instance, at.a);
        local.x = unpack3(AT(positions, at.b)) - a;
        local.y = unpack3(AT(positions, at.c)) - a;
        local.z = a + local.x * at.barycentrics[0] + local.y * at.barycentrics[1];
        previous.x = previous_vertex(frame, at.instance, at.b) - previous_a;
        previous.y = previous_vertex(frame, at.instance, at.c) - previous_a;
        previous.z = previous_a + previous.x * at.barycentrics[0] + previous.y * at.barycentrics[1];
    }
    motion.back = transformed(before, previous.z) - transformed(now, local.z);
    motion.normal =
        unit_or(cross(from_basis(axes_from(now), local.x), from_basis(axes_from(now), local.y)), motion.normal);
    motion.previous_normal = unit_or(
        cross(from_basis(axes_from(before), previous.x), from_basis(axes_from(before), previous.y)), motion.normal);
    return motion;
}

// A direction as it was before the least rotation that explains the surface's own.
FN vec3 previous_direction(SurfaceMotion motion, vec3 direction) {
    vec3 between = unit_or(motion.normal + motion.previous_normal, splat3(0.0f));
    return mirrored(mirrored(direction, motion.normal), between);
}

#endif
