// Edits of the assets that entities use. Each mesh and material lists its users, so an edit visits no other entity.
#include "world/internal.h"

void world_unlink_assets(World *world, Entity *entity) {
    MeshRenderer *renderer = entity->renderer;
    link_remove(&renderer->uses[0].link);
    for (uint32_t i = 0; i < renderer->mesh->primitive_count; i++) {
        Material *material = world_material(world, renderer, &renderer->mesh->primitives[i]);
        link_remove(&renderer->uses[1 + i].link);
        if (!material->users) link_remove(&material->in_use);
    }
}

static void link_use(ListLink **users, AssetUse *use, Entity *entity) {
    use->entity = entity;
    link_insert(users, &use->link);
}

void world_link_assets(World *world, Entity *entity) {
    MeshRenderer *renderer = entity->renderer;
    link_use(&renderer->mesh->users, &renderer->uses[0], entity);
    for (uint32_t i = 0; i < renderer->mesh->primitive_count; i++) {
        Material *material = world_material(world, renderer, &renderer->mesh->primitives[i]);
        if (!material->in_use.from) link_insert(&world->materials_in_use, &material->in_use);
        link_use(&material->users, &renderer->uses[1 + i], entity);
    }
}

void world_replace_mesh(World *world, Mesh *replaced, Mesh *mesh) {
    while (replaced->users) {
        Entity *entity = user_at(replaced->users);
        world_capture_entity(world, entity);
        world_unlink_assets(world, entity);
        REPLACE_HELD(entity->renderer->mesh, mesh);
        entity_drop_lightmap(entity);
        world_link_assets(world, entity);
        world_mark_dirty(world, entity);
    }
}

bool world_reserve_edit(Context *cx, World *world) {
    SceneChanges *changes = &world->changes;
    return array_reserve(cx, &changes->edited_materials, changes->edited_materials.count + 1) &&
           array_reserve(cx, &changes->edited_images, changes->edited_images.count + 1);
}

void world_mark_material_edited(World *world, Material *material) {
    SceneChanges *changes = &world->changes;
    material->edits++;
    changes->materials = true;
    if (!world->has_reader || material->is_listed_edited) return;
    material->is_listed_edited = true;
    changes->edited_materials.at[changes->edited_materials.count++] = retain_in_cache(material);
}

void world_mark_image_edited(World *world, Image *image) {
    SceneChanges *changes = &world->changes;
    world_note_image_edit(world, image);
    for (size_t i = 0; i < world->environments.count; i++)
        changes->environment |= world->environments.at[i]->environment->sky == image;
    if (!world->has_reader || image->is_listed_edited) return;
    image->is_listed_edited = true;
    changes->edited_images.at[changes->edited_images.count++] = retain_in_cache(image);
}

void world_forget_edits(World *world) {
    SceneChanges *changes = &world->changes;
    while (changes->edited_materials.count) {
        Material *material = changes->edited_materials.at[--changes->edited_materials.count];
        material->is_listed_edited = false;
        release_from_cache(material);
    }
    while (changes->edited_images.count) {
        Image *image = changes->edited_images.at[--changes->edited_images.count];
        image->is_listed_edited = false;
        image->edits_before_dirty = image->edits;
        release_from_cache(image);
    }
}
