// usage: bench_creatures cpu|gpu [COUNT [IMAGE.png [CLOSE_UP.png]]]
// Times whole frames at 1920 x 1080, with the default options, of 1,000 voxel creatures that walk in rings under the
// sun and sky: from before they are moved until the device is done. Each has 13 bones and a pose of its own.
#include "app.h"
#include "timing.h"

#include <math.h>

enum { FRAMES = 101, MOST_PASSES = 32 };
enum { HIPS, CHEST, HEAD, ARM, FOREARM, THIGH, SHIN, FOOT, LIMB_BONES = 5, BONES = 13 }; // Left, and then right.
enum { SKIN = 1, COAT, TROUSERS, BOOTS, BLOOD };
enum { WALK, RUN };
#define FRAME_SECONDS (1.0 / 60)
#define SPACING_METERS 1.5

typedef struct Crowd {
    lx_app *app;
    lx_entity *creatures;
    uint32_t count, frame;
    bool is_wounded; // One in each frame.
    double seconds;
    double moving_seconds, animating_seconds; // The host's, in the latest frame.
} Crowd;

static void list_bones(lx_bone bones[BONES]) {
    const lx_bone left[] = {
        {"hips", HIPS, {0, 20, 0}, {0, 23, 0}, 4.6f},   {"chest", HIPS, {0, 24, 0}, {0, 30, 0}, 5.7f},
        {"head", CHEST, {0, 36, 0}, {0, 40, 0}, 4.4f},  {"arm", CHEST, {7, 32, 0}, {9, 25, 0}, 2.4f},
        {"forearm", ARM, {9, 25, 0}, {9, 18, 0}, 2.2f}, {"thigh", HIPS, {3, 19, 0}, {3, 11, 0}, 3},
        {"shin", THIGH, {3, 11, 0}, {3, 3, 0}, 2.6f},   {"foot", SHIN, {3, 2, 0}, {3, 2, 4}, 2.2f}};
    memcpy(bones, left, sizeof left);
    for (int i = ARM; i <= FOOT; i++) {
        lx_bone *right = &bones[i + LIMB_BONES];
        *right = left[i];
        right->parent += right->parent >= ARM ? LIMB_BONES : 0;
        right->head.x = -right->head.x;
        right->tail.x = -right->tail.x;
    }
}

static bool is_within(const lx_bone *bone, lx_cell cell) {
    lx_vec3 d = {bone->tail.x - bone->head.x, bone->tail.y - bone->head.y, bone->tail.z - bone->head.z};
    lx_vec3 p = {(float)cell.x + 0.5f - bone->head.x, (float)cell.y + 0.5f - bone->head.y,
                 (float)cell.z + 0.5f - bone->head.z};
    float t = fminf(fmaxf((p.x * d.x + p.y * d.y + p.z * d.z) / (d.x * d.x + d.y * d.y + d.z * d.z), 0), 1);
    return hypotf(hypotf(p.x - t * d.x, p.y - t * d.y), p.z - t * d.z) < bone->radius;
}

static void add_gait(lx_app *app, lx_voxels grid, const char *name, float seconds, float degrees) {
    enum { KEYS = 13 };
    lx_bone_key keys[KEYS * BONES], *key = keys;
    for (uint32_t i = 0; i < KEYS * BONES; i++) {
        uint32_t bone = i / KEYS, left = bone > FOOT ? bone - LIMB_BONES : bone;
        float share = (float)(i % KEYS) / (KEYS - 1), phase = 6.2831853f * share + (bone > FOOT ? 3.1415927f : 0);
        const float swings[] = {0.15f,
                                0.1f * sinf(2 * phase),
                                -0.2f,
                                -sinf(phase),
                                -1.1f - 0.5f * sinf(phase),
                                sinf(phase) - 0.3f,
                                1 + cosf(phase - 1.1f - 1.5707964f),
                                -0.3f * sinf(phase)};
        *key++ = (lx_bone_key){bone,
                               seconds * share,
                               lx_quat_from_axis((lx_vec3){1, 0, 0}, degrees * swings[left]),
                               {0, bone == HIPS ? 0.5f * cosf(2 * phase) - 0.5f : 0, 0}};
    }
    const lx_clip_event steps[] = {{"step", 0.25f * seconds}, {"step", 0.75f * seconds}};
    require(app, lx_add_voxel_clip(app, grid,
                                   &LX_DESC(lx_voxel_clip, .name = name, .key_count = KEYS * BONES, .keys = keys,
                                            .event_count = 2, .events = steps),
                                   NULL));
}

static lx_voxels create_creature(lx_app *app) {
    const lx_vec3 colors[] = {
        {0.75f, 0.5f, 0.35f}, {0.1f, 0.35f, 0.2f}, {0.15f, 0.18f, 0.4f}, {0.12f, 0.07f, 0.04f}, {0.5f, 0.02f, 0.02f}};
    const uint8_t slots[] = {TROUSERS, COAT, SKIN, COAT, SKIN, TROUSERS, TROUSERS, BOOTS};
    lx_voxels grid = lx_create_voxels(app);
    for (int slot = SKIN; slot <= BLOOD; slot++)
        require(app, lx_set_voxel_material(app, grid, (uint8_t)slot,
                                           &LX_DESC(lx_voxel_material, .color = colors[slot - 1])));
    lx_bone bones[BONES];
    list_bones(bones);
    require(app, lx_set_voxel_bones(app, grid, bones, BONES));
    for (int i = 0; i < 24 * 48 * 16; i++) {
        lx_cell cell = {i % 24 - 12, i / 24 % 48, i / 24 / 48 - 8};
        uint32_t bone;
        require(app, lx_get_voxel_bone(app, grid, cell, &bone));
        if (is_within(&bones[bone], cell))
            require(app, lx_set_voxel(app, grid, cell, slots[bone > FOOT ? bone - LIMB_BONES : bone]));
    }
    add_gait(app, grid, "walk", 1, 25);
    add_gait(app, grid, "run", 0.6f, 48);
    return grid;
}

static void aim_camera(lx_app *app, lx_vec3 from, lx_vec3 at) {
    require(app, lx_set_position(app, lx_find_entity(app, "camera"), from));
    require(app, lx_look_at(app, lx_find_entity(app, "camera"), at, (lx_vec3){0, 1, 0}));
}

static void set_stage(lx_app *app) {
    lx_entity camera = lx_spawn(app, "camera");
    lx_material earth =
        lx_create_material(app, &LX_DESC(lx_material_desc, .base_color = {0.4f, 0.36f, 0.3f}, .metallic = 0));
    lx_mesh ground = lx_create_ground(app, &LX_DESC(lx_ground_desc, .width = 200, .height = 200));
    require(app,
            lx_set_mesh_renderer(app, lx_spawn(app, "ground"),
                                 &LX_DESC(lx_mesh_renderer, .mesh = ground, .material_count = 1, .materials = &earth)));
    require(app, lx_set_camera(app, camera, &LX_DESC(lx_camera)));
    require(app,
            lx_set_environment(app, camera,
                               &LX_DESC(lx_environment, .sky_nits = {0.6f, 0.8f, 1}, .toward_sun = {0.7f, 0.8f, 0.5f},
                                        .sun_lux = 10, .exposure = 0.5f, .tone_map = LX_TONE_MAP_NEUTRAL)));
}

static void spawn_creatures(Crowd *crowd) {
    lx_app *app = crowd->app;
    lx_voxels grid = create_creature(app);
    lx_voxels_info info = LX_DESC(lx_voxels_info);
    require(app, lx_get_voxels_info(app, grid, &info));
    printf("%u creatures of %u voxels\n", crowd->count, (unsigned)info.count);
    for (uint32_t i = 0; i < crowd->count; i++) {
        lx_entity creature = crowd->creatures[i] = lx_spawn(app, "creature");
        require(app, lx_set_volume(app, creature, &LX_DESC(lx_volume, .voxels = grid, .voxel_size = 0.04f)));
        require(app, lx_set_animator(app, creature,
                                     &LX_DESC(lx_animator, .clip = i % 3 ? WALK : RUN, .seconds = 0.37 * i,
                                              .speed = 0.8f + 0.04f * (float)(i % 11))));
    }
}

// Ring n has 6 n creatures, and goes the other way from its neighbours. Two creatures change gait in each frame.
static void move_creatures(Crowd *crowd) {
    lx_app *app = crowd->app;
    for (uint32_t i = 0, ring = 1, first = 0; i < crowd->count; i++) {
        if (i == first + 6 * ring) first = i, ring++;
        float way = ring % 2 ? 1 : -1, radius = (float)(SPACING_METERS * ring);
        float angle = 6.2831853f * (float)(i - first) / (float)(6 * ring) + way * 1.2f * (float)crowd->seconds / radius;
        float turn = 0.5f * angle + way * 0.7853982f;
        require(app,
                lx_set_position(app, crowd->creatures[i], (lx_vec3){radius * sinf(angle), 0, radius * cosf(angle)}));
        require(app, lx_set_rotation(app, crowd->creatures[i], (lx_quat){0, sinf(turn), 0, cosf(turn)}));
    }
    for (uint32_t i = 2 * crowd->frame; i < 2 * crowd->frame + 2 && crowd->count > 100; i++) {
        lx_animator animator = LX_DESC(lx_animator);
        require(app, lx_get_animator(app, crowd->creatures[i * 7 % crowd->count], &animator));
        animator.clip = !animator.clip;
        animator.fade_seconds = 0.3f;
        require(app, lx_set_animator(app, crowd->creatures[i * 7 % crowd->count], &animator));
    }
}

static void move_and_draw(void *user) {
    Crowd *crowd = user;
    crowd->seconds += FRAME_SECONDS;
    crowd->frame++;
    Seconds start = timer_start();
    move_creatures(crowd);
    crowd->moving_seconds = elapsed(start).wall;
    start = timer_start();
    require(crowd->app, lx_animate(crowd->app, FRAME_SECONDS));
    crowd->animating_seconds = elapsed(start).wall;
    if (crowd->is_wounded && crowd->frame < crowd->count)
        require(crowd->app, lx_wound_volume(crowd->app, crowd->creatures[crowd->count - 1 - crowd->frame],
                                            &LX_DESC(lx_wound, .center = {0, 28, 4}, .radius = 3, .rim_slot = BLOOD)));
    require(crowd->app, lx_render(crowd->app));
}

static void time_frames(Crowd *crowd, const char *label, size_t frames) {
    lx_app *app = crowd->app;
    double whole[FRAMES], host[4][FRAMES];
    for (int i = 0; i < 3; i++) move_and_draw(crowd);
    for (size_t i = 0; i < frames; i++) {
        Seconds start = timer_start();
        move_and_draw(crowd);
        whole[i] = elapsed(start).wall;
        lx_frame_report report = LX_DESC(lx_frame_report);
        require(app, lx_get_frame_report(app, &report));
        host[0][i] = crowd->moving_seconds, host[1][i] = crowd->animating_seconds, host[2][i] = report.sync_seconds;
        host[3][i] = host[0][i] + host[1][i] + host[2][i];
    }
    printf("  %s: ", label);
    print_times(whole, frames);
    printf("\n    on the host: moving %.3f, animating %.3f, sync %.3f, in all %.3f ms\n",
           1e3 * quantile(host[0], frames, 0.5), 1e3 * quantile(host[1], frames, 0.5),
           1e3 * quantile(host[2], frames, 0.5), 1e3 * quantile(host[3], frames, 0.5));
}

static void time_passes(Crowd *crowd, lx_render_options options, size_t frames) {
    const char *names[MOST_PASSES];
    double by_pass[MOST_PASSES][FRAMES];
    uint32_t count = 0;
    options.time_passes = true;
    require(crowd->app, lx_set_render_options(crowd->app, &options));
    for (size_t i = 0; i < frames; i++) {
        move_and_draw(crowd);
        lx_pass_timing pass = LX_DESC(lx_pass_timing);
        for (count = 0; count < MOST_PASSES && !lx_get_pass_timing(crowd->app, count, &pass); count++) {
            names[count] = pass.name;
            by_pass[count][i] = pass.seconds;
        }
    }
    for (uint32_t k = 0; k < count; k++)
        printf("%s%s %.2f", k ? ", " : "    ", names[k], 1e3 * quantile(by_pass[k], frames, 0.5));
    printf("\n");
}

static void time_view(Crowd *crowd, const char *view, lx_vec3 from, lx_vec3 at, size_t frames, const char *image) {
    aim_camera(crowd->app, from, at);
    const struct {
        const char *label;
        lx_render_options options;
    } runs[] = {{"default", LX_DESC(lx_render_options)},
                {"one coverage sample", LX_DESC(lx_render_options, .coverage_samples = 1)},
                {"medium quality", LX_DESC(lx_render_options, .quality = LX_QUALITY_MEDIUM)}};
    puts(view);
    for (size_t i = 0; i < (frames > 1 ? COUNT_OF(runs) : 1); i++) {
        require(crowd->app, lx_set_render_options(crowd->app, &runs[i].options));
        time_frames(crowd, runs[i].label, frames);
        if (image && !i) require(crowd->app, lx_save_screenshot(crowd->app, image));
        time_passes(crowd, runs[i].options, frames / 8 + 1);
    }
}

// What is left of the host's time is mostly the sync's calls to the device.
static void time_one_walker(Crowd *crowd, size_t frames) {
    for (uint32_t i = 1; i < crowd->count; i++) {
        lx_animator animator = LX_DESC(lx_animator);
        require(crowd->app, lx_get_animator(crowd->app, crowd->creatures[i], &animator));
        animator.speed = animator.fade_seconds = 0;
        require(crowd->app, lx_set_animator(crowd->app, crowd->creatures[i], &animator));
    }
    crowd->count = 1;
    crowd->is_wounded = false;
    time_frames(crowd, "default, with all but one standing still", frames);
}

int main(int argc, char **argv) {
    Crowd crowd = {.count = argc > 2 ? (uint32_t)strtoul(argv[2], NULL, 10) : 1000};
    crowd.creatures = calloc(crowd.count, sizeof(lx_entity));
    if (argc < 2 || !crowd.creatures) {
        fprintf(stderr, "usage: bench_creatures cpu|gpu [COUNT [IMAGE.png [CLOSE_UP.png]]]\n");
        free(crowd.creatures);
        return 2;
    }
    setvbuf(stdout, NULL, _IOLBF, BUFSIZ);
    bool on_gpu = strcmp(argv[1], "gpu") == 0;
    crowd.app = open_app(argv[1], LX_DESC(lx_app_desc, .width = on_gpu ? 1920 : 640, .height = on_gpu ? 1080 : 360));
    set_stage(crowd.app);
    spawn_creatures(&crowd);
    float radius = (float)SPACING_METERS * (sqrtf((float)crowd.count / 3) + 1);
    size_t frames = on_gpu ? FRAMES : 1;
    time_view(&crowd, "from above", (lx_vec3){0, 0.8f * radius, 1.35f * radius}, (lx_vec3){0, 0, 0.25f * radius},
              frames, argc > 3 ? argv[3] : NULL);
    time_view(&crowd, "from its edge", (lx_vec3){0, 2.8f, radius + 1}, (lx_vec3){0, 0, radius - 8}, frames,
              argc > 4 ? argv[4] : NULL);
    crowd.is_wounded = true;
    crowd.frame = 0;
    require(crowd.app, lx_set_render_options(crowd.app, &LX_DESC(lx_render_options)));
    time_frames(&crowd, "default, with a new wound in each frame", frames);
    time_one_walker(&crowd, frames);
    lx_app_destroy(crowd.app);
    free(crowd.creatures);
    return 0;
}
