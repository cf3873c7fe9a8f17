// The picks of include/luxel/picking.h.
#include "api/app.h"

#include "asset/voxels.h"
#include "render/renderer.h"

static bool write_hit(lx_app *app, const WorldRay *ray, const WorldHit *hit, lx_hit *result) {
    lx_hit whole = {0};
    if (!LX_IS_NULL(hit->entity)) {
        const Entity *entity = world_find(app->world, hit->entity);
        double point[3];
        for (int axis = 0; axis < 3; axis++) point[axis] = ray->origin[axis] + ray->direction[axis] * hit->distance;
        whole = (lx_hit){.entity = hit->entity,
                         .model = id_or_null(entity ? world_find(app->world, entity->origin.owner) : NULL),
                         .point = narrow(point),
                         .normal = public_vec3(hit->normal),
                         .distance = (float)hit->distance};
        if (slot_of(hit->voxel)) {
            ivec3 cell = cell_under(hit->voxel, unpack2(hit->barycentrics)),
                  face = floor_to_ints(face_normal(face_of(hit->voxel)));
            whole.slot = slot_of(hit->voxel);
            whole.cell = (lx_cell){cell[0], cell[1], cell[2]};
            whole.face = (lx_cell){face[0], face[1], face[2]};
        }
    }
    return WRITE_RESULT(&app->cx, lx_hit, &whole, result);
}

static bool has_raycaster(lx_app *app) {
    if (!app->raycaster) app->raycaster = raycaster_create(&app->cx);
    return app->raycaster != NULL;
}

bool warm_up_raycasts(lx_app *app) {
    return has_raycaster(app) && raycaster_warm_up(&app->cx, app->raycaster, app->world);
}

static bool raycast(lx_app *app, lx_ray ray, const lx_pick_options *given, lx_hit *result) {
    Context *cx = &app->cx;
    lx_pick_options options;
    if (!CHECK_VECTOR(cx, ray.origin, -LARGEST, LARGEST) || !CHECK_DIRECTION(cx, ray.direction) ||
        !CHECK_RANGE(cx, ray.length, 0, INFINITY) || !READ_DESCRIPTOR(cx, lx_pick_options, given, &options))
        return false;
    WorldRay exact = {.length = ray.length};
    widen(ray.origin, exact.origin);
    widen(ray.direction, exact.direction);
    double norm = hypot(hypot(exact.direction[0], exact.direction[1]), exact.direction[2]);
    for (int axis = 0; axis < 3; axis++) exact.direction[axis] /= norm;

    WorldHit hit;
    return has_raycaster(app) && world_raycast(cx, app->raycaster, app->world, &exact, &options, &hit) &&
           write_hit(app, &exact, &hit, result);
}

lx_status lx_raycast(lx_app *app, lx_ray ray, const lx_pick_options *options, lx_hit *hit) {
    return status_of(app, app && raycast(app, ray, options, hit));
}

// Where no camera is drawn, the ray has no length.
static WorldRay ray_through(lx_app *app, double x, double y) {
    uint32_t width, height;
    frame_size(app, &width, &height);
    WorldRay ray = {0};
    for (Entity *camera = NULL; (camera = world_next_camera(app->world, camera));) {
        Frustum frustum = frustum_of(camera, width, height);
        PixelRect rect = frustum.rect;
        if (x >= rect.left && x < rect.left + rect.width && y >= rect.top && y < rect.top + rect.height)
            ray = frustum_ray_at(&frustum, x, y);
    }
    return ray;
}

static bool begin_pick(lx_app *app, float x, float y, const lx_pick_options *given, Id *id) {
    Context *cx = &app->cx;
    lx_pick_options options;
    if (!CHECK_RANGE(cx, x, -LARGEST, LARGEST) || !CHECK_RANGE(cx, y, -LARGEST, LARGEST) ||
        !READ_DESCRIPTOR(cx, lx_pick_options, given, &options))
        return false;
    uint32_t slot = 0;
    while (slot < LX_MAX_PICKS && app->picks[slot].pending) slot++;
    if (slot == LX_MAX_PICKS) return fail(cx, LX_ERROR_LIMIT, "%d picks are under way already", LX_MAX_PICKS);

    Pick *pick = &app->picks[slot];
    Frame *frame = ready_frame(app);
    *pick = (Pick){.ray = ray_through(app, x, y)};
    OWNED Indices accepted = {0};
    if (frame && options.filter &&
        !(has_raycaster(app) && world_list_pickable(cx, app->raycaster, app->world, &pick->ray, &options, &accepted)))
        return false;
    pick->pending = frame && frame_sync(cx, frame) &&
                    picker_begin(cx, &app->picker, slot, &frame->sync->scene, app->world, &pick->ray,
                                 options.filter ? &accepted : NULL) &&
                    id_add(cx, &app->pick_ids, pick, id);
    return pick->pending;
}

lx_pick lx_start_pick(lx_app *app, float x, float y, const lx_pick_options *options) {
    Id id;
    return has_device(app) && begin_pick(app, x, y, options, &id) ? (lx_pick){id.index, id.generation} : (lx_pick){0};
}

static bool end_pick(lx_app *app, lx_pick id, bool wait, bool *done, lx_hit *result) {
    Context *cx = &app->cx;
    Pick *pick = id_find(&app->pick_ids, ID_OF(id));
    if (!pick) error_set_stale(cx, "pick", ID_OF(id));
    if (!pick || !CHECK_POINTER(cx, done) || !CHECK_RESULT(cx, lx_hit, result)) return false;
    WorldHit hit;
    bool ok = (!pick->lost || fail(cx, LX_ERROR_DEVICE_LOST, "the device was lost during the pick")) &&
              (!wait || device_wait(cx, app->device)) &&
              picker_poll(cx, &app->picker, (uint32_t)(pick - app->picks), done, &hit);
    if (ok && !*done) return true;
    pick->pending = false;
    id_remove(&app->pick_ids, ID_OF(id));
    return ok && write_hit(app, &pick->ray, &hit, result);
}

lx_status lx_poll_pick(lx_app *app, lx_pick pick, bool *done, lx_hit *hit) {
    return status_of(app, app && end_pick(app, pick, false, done, hit));
}

lx_status lx_finish_pick(lx_app *app, lx_pick pick, lx_hit *hit) {
    return status_of(app, app && end_pick(app, pick, true, &(bool){false}, hit));
}
