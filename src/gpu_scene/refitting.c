// Instances whose meshes are updated with the same triangles. They are traced as deformed ones are, so that an update
// refits a tree and builds none.
#include "gpu_scene/store.h"

#define REVISION_STAMPS ((uint64_t)1 << 63) // No skin pose has one of these.

// For motion vectors. Of several updates in one frame, the first has the vertices that the previous frame drew.
static bool keep_former_vertices(Context *cx, GpuScene *scene, InstanceState *state) {
    if (state->former_vertices.device && state->updated_in == scene->frame) return true;
    size_t count = state->geometry->vertex_count, size = count * sizeof(PreviousVertex);
    OWNED PreviousVertex *former = NEW(cx, PreviousVertex, count);
    if (!former) return false;
    for (size_t i = 0; i < count; i++) former[i] = (PreviousVertex){state->geometry->positions[i], scene->frame};
    state->updated_in = scene->frame;
    return buffer_reserve(cx, scene->device, size, 0, &state->former_vertices) &&
           buffer_write(cx, &state->former_vertices, 0, former, size);
}

bool scene_refit_instance(Context *cx, GpuScene *scene, uint32_t index, const InstanceDesc *source,
                          GpuInstance *instance, AccelInstance *traced) {
    InstanceState *state = &scene->store->states.at[index];
    const Geometry *geometry = source->geometry, *former = state->geometry, *built = geometry->refits;
    if (geometry != former) {
        bool same_entity =
            instance->entity == source->entity.index && instance->generation == source->entity.generation;
        state->is_refitted = same_entity && built && former && (former == built || former->refits == built);
        state->refit_stamp = REVISION_STAMPS | ++scene->store->refits_made;
        if (!state->is_refitted) buffer_free(&state->former_vertices);
        if (state->is_refitted && !keep_former_vertices(cx, scene, state)) return false;
    }
    if (!built || !state->is_refitted) return true;
    instance->previous_vertices = state->former_vertices.address;
    traced->geometry = built;
    traced->positions = built->positions;
    traced->indices = built->indices;
    traced->deformed = (DeformedVertices){instance->positions, instance->indices, state->refit_stamp, geometry->bounds};
    return true;
}
