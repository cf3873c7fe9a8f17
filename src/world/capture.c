#include "world/capture.h"

#include "asset/voxels.h"
#include "world/internal.h"
#include "world/next_bake.h"

#define BYTES_PER_ENTITY 2048 // Copying so much of a grid takes about as long as capturing an entity.

typedef struct Capture {
    Context cx; // Has the error, if it has failed.
    bool has_failed;
    Snapshot *snapshot;
    uint64_t serial_limit;     // Entities from this one on have come since the start.
    size_t index, index_limit; // Of the next entity that a step looks at.
    Map assets;                // Those whose users have been captured.
} Capture;

bool world_begin_capture(Context *cx, World *world, const lx_bake_options *options) {
    OWNED Capture *capture = NEW(cx, Capture, 1);
    Snapshot *snapshot = capture ? snapshot_create(cx, world, options, true) : NULL;
    if (!snapshot) return false;
    *capture = (Capture){context_fork(cx), .snapshot = snapshot, .serial_limit = world->next_serial,
                         .index_limit = world_index_limit(world)};
    world->capture = TAKE(capture);
    world->captures_begun++;
    world_begin_next_bake(world, options->only_count > 0);
    return true;
}

Snapshot *world_end_capture(World *world) {
    OWNED Capture *capture = TAKE(world->capture);
    if (!capture) return NULL;
    map_free(&capture->assets);
    return capture->snapshot;
}

void world_capture_entity(World *world, Entity *entity) {
    Capture *capture = world->capture;
    if (!capture || capture->has_failed || entity->serial >= capture->serial_limit ||
        entity->captured_in == world->captures_begun)
        return;
    entity->captured_in = world->captures_begun;
    capture->has_failed = !snapshot_add(&capture->cx, capture->snapshot, world, entity);
    world_add_to_next_bake(world, entity);
}

// In the time that a plain entity takes. A grid has a palette to copy.
static size_t work_of(const Entity *entity) {
    return 1 + (entity->renderer ? entity->renderer->mesh->primitive_count / 2 : 0) + (entity->volume ? 8 : 0);
}

bool world_step_capture(Context *cx, World *world, size_t most, Snapshot **snapshot) {
    Capture *capture = world->capture;
    size_t work = 0;
    while (work < most && capture->index < capture->index_limit) {
        Entity *entity = world_entity_at(world, (uint32_t)capture->index++);
        work += entity ? work_of(entity) : 1;
        if (entity) world_capture_entity(world, entity);
    }
    if (capture->has_failed) {
        cx->error = capture->cx.error;
        return false;
    }
    size_t bytes = most == SIZE_MAX ? SIZE_MAX : (work < most ? most - work : 0) * BYTES_PER_ENTITY;
    if (capture->index < capture->index_limit || !snapshot_copy_bricks(capture->snapshot, &bytes)) return true;
    *snapshot = TAKE(capture->snapshot);
    world_end_capture(world);
    return true;
}

// ---- Before a change ----

static void capture_users(World *world, const ListLink *users) {
    for (const ListLink *use = users; use; use = use->next) world_capture_entity(world, user_at(use));
}

// Whatever is put below an entity has been captured with its own descendants, so no tree is walked twice.
static void capture_descendants(World *world, Entity *root) {
    for (Entity *at = root; at;) {
        bool was_captured = at->tree_captured_in == world->captures_begun;
        at->tree_captured_in = world->captures_begun;
        if (!was_captured) {
            capture_users(world, at->skeletons);
            world_capture_entity(world, at);
        }
        at = was_captured ? entity_next_after_descendants(at, root) : entity_next_within(at, root);
    }
}

void world_capture_tree(World *world, Entity *root) {
    if (!world->capture) return;
    while (root->finer) root = root->finer;
    for (Entity *level = root; level; level = level->coarser) capture_descendants(world, level);
}

// An entity is captured before it becomes a user, so only an asset's first edit has any to capture.
static bool is_first_edit(World *world, const void *asset) {
    Capture *capture = world->capture;
    if (!capture || capture->has_failed || map_get(&capture->assets, pointer_key(asset)) != MAP_ABSENT) return false;
    capture->has_failed = !map_put(&capture->cx, &capture->assets, pointer_key(asset), 0);
    return true;
}

void world_capture_material(World *world, const Material *material) {
    if (is_first_edit(world, material)) capture_users(world, material->users);
}

void world_capture_image(World *world, const Image *image) {
    for (const ListLink *link = is_first_edit(world, image) ? world->materials_in_use : NULL; link; link = link->next) {
        const Material *material = LINKED(link, Material, in_use);
        for (int role = 0; role < TEXTURE_ROLES; role++)
            if (material->textures[role].image == image) world_capture_material(world, material);
    }
}

void world_capture_grid(World *world, const Voxels *voxels) {
    if (is_first_edit(world, voxels)) capture_users(world, voxels->users);
    if (world->capture) snapshot_finish_grid(world->capture->snapshot, voxels);
}
