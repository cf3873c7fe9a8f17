// Checkpoints and shards. The input changes a true shard, with and without its checksums made good again.
#include "fuzz.h"

#include "bake/farm/checkpoint_file.h"

#include <luxel/luxel.h>

#include <string.h>
#include <unistd.h>

#define OPTIONS LX_DESC(lx_bake_options, .samples = 1, .bounces = 1, .texels_per_meter = 3, .probes = false)

static lx_app *app;
static Context cx;
static char folder[] = "/tmp/luxel-fuzz-XXXXXX", true_path[64], path[64], checkpoint_path[80];

static void remove_files(void) {
    unlink(true_path);
    unlink(path);
    unlink(checkpoint_path);
    rmdir(folder);
}

static void set_up(void) {
    REQUIRE(mkdtemp(folder));
    snprintf(true_path, sizeof true_path, "%s/true", folder);
    snprintf(path, sizeof path, "%s/shard", folder);
    snprintf(checkpoint_path, sizeof checkpoint_path, "%s.checkpoint", path);
    atexit(remove_files);
    open_small_context(&cx);
    app = lx_app_create(&LX_DESC(lx_app_desc, .device = LX_DEVICE_CPU, .threads = 1), NULL);
    lx_entity floor = lx_spawn(app, "floor");
    REQUIRE(!lx_set_mesh_renderer(app, floor, &LX_DESC(lx_mesh_renderer, .mesh = lx_create_ground(app, NULL))));
    REQUIRE(!lx_set_environment(app, floor, &LX_DESC(lx_environment, .sky_nits = {1, 1, 1}, .sun_lux = 1)));
    REQUIRE(!lx_bake_shard(app, &OPTIONS, &LX_DESC(lx_shard, .note = "note", .note_size = 4, .path = true_path), NULL));
}

// Each three bytes are a place and what goes there.
static void spoil(Bytes *bytes, const uint8_t *data, size_t size) {
    for (size_t i = 0; i + 3 <= size && bytes->count; i += 3)
        bytes->at[(data[i] | (size_t)data[i + 1] << 8) % bytes->count] = data[i + 2];
}

static void write_spoiled_file(const uint8_t *data, size_t size, size_t dropped) {
    OWNED Bytes file = {0};
    REQUIRE(file_read(&cx, true_path, SIZE_MAX, &file));
    spoil(&file, data, size);
    FILE *stream = fopen(path, "we");
    REQUIRE(stream);
    fwrite(file.at, 1, file.count - dropped * file.count / 64, stream);
    fclose(stream);
}

static void write_spoiled_sums(const uint8_t *data, size_t size) {
    SCOPED(checkpoint_file_close) CheckpointFile from = {0};
    SCOPED(checkpoint_file_close) CheckpointFile to = {0};
    OWNED Bytes sums = {0};
    uint32_t block;
    REQUIRE(checkpoint_file_open(&cx, &from, true_path) && checkpoint_file_read(&cx, &from, 1 << 20, &block, &sums));
    spoil(&sums, data, size);
    REQUIRE(checkpoint_file_open_to_write(&cx, &to, path) &&
            checkpoint_file_restart(&cx, &to, from.header, span_of(&from.note)) &&
            checkpoint_file_append(&cx, &to, block, span_of(&sums)));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!app) set_up();
    if (!size) return 0;
    unlink(path);
    unlink(checkpoint_path);
    if (data[0] & 1)
        write_spoiled_sums(data + 1, size - 1);
    else
        write_spoiled_file(data + 1, size - 1, data[0] >> 2);

    if (data[0] & 2) {
        REQUIRE(rename(path, checkpoint_path) == 0);
        lx_status status =
            lx_bake_shard(app, &OPTIONS, &LX_DESC(lx_shard, .note = "note", .note_size = 4, .path = path), NULL);
        REQUIRE(status == LX_OK || status == LX_ERROR_BAD_FILE);
        if (status != LX_OK) return 0;
    }
    lx_status status = lx_merge_shards(app, &OPTIONS, (const char *[]){path}, 1, NULL);
    REQUIRE(status == LX_OK || (status == LX_ERROR_BAD_FILE && !(data[0] & 2)));
    return 0;
}
