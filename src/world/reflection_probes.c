#include "world/reflection_probes.h"

bool describe_reflection_probe(Context *cx, Entity *entity, SceneDesc *desc) {
    if (!entity->settings.reflection_probe || !entity_is_shown(entity)) return true;
    ReflectionProbeInstance instance = {entity_placement(entity)->world_from_local, entity->settings.reflection_box};
    if (!is_traceable(&instance.world_from_local))
        return fail(cx, LX_ERROR_INVALID_ARGUMENT, "the reflection probe \"%s\" has a scale of 0, or is too far off",
                    entity->name);
    if (desc->reflection_probes.count == LX_MAX_REFLECTION_PROBES)
        return fail(cx, LX_ERROR_LIMIT, "\"%s\" is a reflection probe, and a bake can have only %d", entity->name,
                    LX_MAX_REFLECTION_PROBES);
    return array_push(cx, &desc->reflection_probes, instance);
}
