#include "world/weather.h"

#include "scene/baked_environment.h"
#include "world/internal.h"
#include "world/staleness.h"

const Weather *world_weather(const World *world) { return &world->weather; }

void world_restore_weather(World *world, const Weather *weather) {
    bool is_animated = world->weather.is_animated;
    world->weather = *weather;
    world->weather.is_animated = is_animated;
    world->changes.weather = world->changes.daylight = true;
}

void world_set_weather(World *world, const lx_weather_desc *asked) {
    Weather weather = world->weather;
    // A program may ask for the same in every frame.
    if (asked ? weather.exists && same_bits(asked, &weather.asked, sizeof *asked) : !weather.exists) return;
    if (asked) weather_set(&weather, asked);
    if (asked && weather_is_changing(&weather)) {
        world->weather = weather;
        world->changes.weather = true;
    } else {
        world_restore_weather(world, asked ? &weather : &(Weather){0});
    }
}

void world_advance_weather(World *world, double seconds) {
    Weather *weather = &world->weather;
    weather->is_animated = true;
    if (!weather->exists || seconds == 0) return;
    const lx_weather_desc before = weather->now;
    world->changes.daylight |= weather_is_changing(weather);
    weather_advance(weather, seconds);
    bool moves = (before.cloud > 0 && before.wind > 0) || before.rain > 0 || before.snow > 0;
    world->changes.weather |= moves || !same_bits(&before, &weather->now, sizeof before);
}

void world_settle_weather(World *world) {
    Weather weather = world->weather;
    if (weather.is_animated || weather.changed_seconds > 0 || !weather_is_changing(&weather)) return;
    weather_settle(&weather);
    world_restore_weather(world, &weather);
}

// ---- Bakes ----

static bool has_sky(const lx_environment *settings) {
    return largest(vec3_from(settings->sky_nits)) * settings->sky_intensity > 0;
}

// The weather gives the groups "sun" and "sky" their weights. A black sky has no light to make that of clouds from.
static bool is_outdated(World *world, const BakedLevel *level) {
    if (!level_is_shown(level)) return false;
    const lx_environment *then = &level->lighting->environment.settings;
    bool follows = has_sky(then) && baked_group(level->lighting, SKY_GROUP) != NO_GROUP;
    if (!follows && (has_sky(then) || (then->sun_lux > 0 && then->sun_mode != LX_LIGHT_MODE_REALTIME))) return true;
    for (size_t i = 0; i < world->distant_lights.count; i++) {
        Entity *entity = world->distant_lights.at[i];
        if (entity_is_in_bake(world, entity) && (!follows || *entity_placement(entity)->light_group)) return true;
    }
    return false;
}

bool world_weather_may_outdate_bake(World *world) {
    if (!world->weather.exists) return false;
    for (size_t i = 0; i < world->baked_models.count; i++)
        if (is_outdated(world, world->baked_models.at[i]->level)) return true;
    return is_outdated(world, &world->own_level);
}

bool world_weather_outdates_bake(World *world) {
    const lx_weather_desc *now = &world->weather.now;
    return (now->cloud > SAME_LIGHT || fog_veil(now) > SAME_LIGHT) && world_weather_may_outdate_bake(world);
}

void world_update_weather(World *world, SceneDesc *desc, SceneChanges *changes) {
    changes->environment |= desc->weather.exists != world->weather.exists; // Bakes begin or cease to sum their groups.
    desc->weather = world->weather;
}
