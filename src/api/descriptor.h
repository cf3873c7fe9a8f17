// Descriptors and results, whose `struct_size` shows that they began as LX_DESC and match this library.
#pragma once

#include "base/context.h"

#include <luxel/luxel.h>
#include <luxel/vulkan.h>

// clang-format off
#define DESCRIPTORS(X)     \
    X(lx_animator)         \
    X(lx_app_desc)         \
    X(lx_app_info)         \
    X(lx_array_light)      \
    X(lx_array_mesh)       \
    X(lx_array_scene)      \
    X(lx_bake_options)     \
    X(lx_bake_progress)    \
    X(lx_bake_report)      \
    X(lx_bake_settings)    \
    X(lx_baked_mesh)       \
    X(lx_baked_page)       \
    X(lx_baked_probes)     \
    X(lx_box_desc)         \
    X(lx_camera)           \
    X(lx_capsule_desc)     \
    X(lx_clip_info)        \
    X(lx_cylinder_desc)    \
    X(lx_day_options)      \
    X(lx_daylight)         \
    X(lx_environment)      \
    X(lx_export_options)   \
    X(lx_export_report)    \
    X(lx_extension)        \
    X(lx_frame_report)     \
    X(lx_framing)          \
    X(lx_framing_options)  \
    X(lx_ground_desc)      \
    X(lx_hit)              \
    X(lx_light)            \
    X(lx_light_group)      \
    X(lx_light_lists)      \
    X(lx_light_profile_info) \
    X(lx_lightmap_info)    \
    X(lx_line_batch)       \
    X(lx_load_options)     \
    X(lx_material_desc)    \
    X(lx_mesh_desc)        \
    X(lx_mesh_renderer)    \
    X(lx_model)            \
    X(lx_model_info)       \
    X(lx_pass_timing)      \
    X(lx_pick_options)     \
    X(lx_plane_desc)       \
    X(lx_point_light)      \
    X(lx_post_process)     \
    X(lx_render_options)   \
    X(lx_render_texture_options) \
    X(lx_reflections)      \
    X(lx_resolution)       \
    X(lx_restore_report)   \
    X(lx_rig_desc)         \
    X(lx_shard)            \
    X(lx_skeleton)         \
    X(lx_source)           \
    X(lx_sphere_desc)      \
    X(lx_sprite_batch)     \
    X(lx_text)             \
    X(lx_texture_desc)     \
    X(lx_texture_update)   \
    X(lx_torus_desc)       \
    X(lx_triangle_batch)   \
    X(lx_volume)           \
    X(lx_voxel_clip)       \
    X(lx_voxel_material)   \
    X(lx_voxels_info)      \
    X(lx_vulkan_device)    \
    X(lx_vulkan_frame)     \
    X(lx_vulkan_needs)     \
    X(lx_weather_desc)     \
    X(lx_window)           \
    X(lx_wound)            \
    X(lx_world_info)
// clang-format on

#define DESCRIPTOR_ENUMERATOR(type) DESCRIPTOR_##type,
typedef enum DescriptorType { DESCRIPTORS(DESCRIPTOR_ENUMERATOR) DESCRIPTOR_TYPES } DescriptorType;

// Copies the caller's descriptor, or for null the defaults.
bool descriptor_read(Context *cx, DescriptorType type, const void *given, void *whole);
#define READ_DESCRIPTOR(cx, type, given, whole) descriptor_read(cx, DESCRIPTOR_##type, given, (type *){whole})

// Refuses a result that is null or of another size. It comes before work that would be wasted or could not be undone.
bool descriptor_check(Context *cx, DescriptorType type, const void *result);
#define CHECK_RESULT(cx, type, result) descriptor_check(cx, DESCRIPTOR_##type, (const type *){result})

// Checks `result` likewise, and copies `whole` into it.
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
