// Descriptors and results, as a caller built against this release or an earlier one has them.
#pragma once

#include "base/context.h"

#include <luxel/luxel.h>
#include <luxel/vulkan.h>

// Every descriptor, with its last field. Nothing may follow that field, not even padding: a field that a later release
// put there would not change the size, and would be read from an older program's garbage.
// clang-format off
#define DESCRIPTORS(X)                         \
    X(lx_animator, seconds)                    \
    X(lx_app_desc, device_event_user)          \
    X(lx_app_info, device_memory_bytes)        \
    X(lx_array_light, light)                   \
    X(lx_array_mesh, density)                  \
    X(lx_array_scene, environment)             \
    X(lx_bake_options, checkpoint_path)        \
    X(lx_bake_progress, peak_frame_dispatches) \
    X(lx_bake_report, peak_frame_dispatches)   \
    X(lx_bake_settings, density)               \
    X(lx_baked_mesh, back_pages)               \
    X(lx_baked_page, direction)                \
    X(lx_baked_probes, cells)                  \
    X(lx_box_desc, edge_radius)                \
    X(lx_camera, clear_color)                  \
    X(lx_capsule_desc, tessellation)           \
    X(lx_clip_info, name)                      \
    X(lx_cylinder_desc, tessellation)          \
    X(lx_day_options, brightness)              \
    X(lx_environment, tone_map)                \
    X(lx_export_options, progress_user)        \
    X(lx_export_report, other_bytes)           \
    X(lx_extension, user)                      \
    X(lx_frame_report, compiles)               \
    X(lx_ground_desc, uv_scale)                \
    X(lx_hit, face)                            \
    X(lx_light, glow)                          \
    X(lx_light_lists, exclude)                 \
    X(lx_lightmap_info, pages)                 \
    X(lx_line_batch, lines)                    \
    X(lx_load_options, uri_root)               \
    X(lx_material_desc, plugin)                \
    X(lx_mesh_desc, lightmap_uvs)              \
    X(lx_mesh_renderer, materials)             \
    X(lx_model, asset)                         \
    X(lx_model_info, generator)                \
    X(lx_pass_timing, seconds)                 \
    X(lx_pick_options, filter_user)            \
    X(lx_plane_desc, height)                   \
    X(lx_point_light, glow)                    \
    X(lx_post_process, smaa_search_pixels)     \
    X(lx_render_options, progress_user)        \
    X(lx_resolution, texels_per_meter)         \
    X(lx_restore_report, probes)               \
    X(lx_rig_desc, target_normals)             \
    X(lx_shard, path)                          \
    X(lx_skeleton, inverse_bind_matrices)      \
    X(lx_sphere_desc, segments)                \
    X(lx_sprite_batch, sprites)                \
    X(lx_text, text)                           \
    X(lx_texture_desc, name)                   \
    X(lx_torus_desc, tessellation)             \
    X(lx_volume, seconds)                      \
    X(lx_voxel_material, attenuation)          \
    X(lx_voxels_info, bytes)                   \
    X(lx_vulkan_frame, device_address)         \
    X(lx_window, window)                       \
    X(lx_world_info, voxels)
// clang-format on

#define DESCRIPTOR_ENUMERATOR(type, last_field) DESCRIPTOR_##type,
typedef enum DescriptorType { DESCRIPTORS(DESCRIPTOR_ENUMERATOR) DESCRIPTOR_TYPES } DescriptorType;

// Fills `whole` with the defaults, and then with as much as the caller gave. Null gives the defaults.
bool descriptor_read(Context *cx, DescriptorType type, const void *given, void *whole);
#define READ_DESCRIPTOR(cx, type, given, whole) descriptor_read(cx, DESCRIPTOR_##type, given, (type *){whole})

// Refuses a result that is null or of no known size. It comes before work that would be wasted or could not be undone.
bool descriptor_check(Context *cx, DescriptorType type, const void *result);
#define CHECK_RESULT(cx, type, result) descriptor_check(cx, DESCRIPTOR_##type, (const type *){result})

// Checks `result` likewise, and copies into it as much of `whole` as it has room for.
bool descriptor_write(Context *cx, DescriptorType type, const void *whole, void *result);
#define WRITE_RESULT(cx, type, whole, result) descriptor_write(cx, DESCRIPTOR_##type, whole, (type *){result})

// An item of a caller's array of descriptors. A stride of 0 is the first one's size.
static inline const void *descriptor_at(const void *array, size_t stride, size_t index) {
    return (const char *)array + index * (stride ? stride : *(const uint32_t *)array);
}

// Refuses a null array that has items, and a stride that would make them overlap or leave them misaligned.
bool descriptor_check_array(Context *cx, DescriptorType type, const char *name, const void *array, size_t count,
                            size_t stride);
#define CHECK_DESCRIPTORS(cx, type, array, count, stride) \
    descriptor_check_array(cx, DESCRIPTOR_##type, #array, (const type *){array}, count, stride)
