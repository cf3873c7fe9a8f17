// Traces photons from the lights by way of polished surfaces, and sends the beams that they make to the device.
#include "gpu_scene/caustics.h"

#include "gpu_scene/beam_tree.h"
#include "gpu_scene/photon_sources.h"

#define PATHS_A_PHOTON 8         // Of those that are tried. Most are in shadow.
#define FEWEST_POINTS (1u << 14) // With fewer photons than these earn, a caustic would be blurred over many texels.
#define MOST_TRIED (1u << 19)
#define MOST_KEPT (1u << 18) // Past this, later bounces are thinned out.
#define PHOTONS_A_BATCH (1u << 16)

typedef struct Tracer {
    const CausticsJob *job;
    PhotonArgs args;
    Buffer batch;
    Photon *host_batch;
    ARRAY(Photon) kept;
} Tracer;

static void tracer_free(Tracer *tracer) {
    buffer_free(&tracer->batch);
    mem_free(tracer->host_batch);
    array_free(&tracer->kept);
}

#define RUN(tracer, kernel, count) \
    (tracer)->job->run(cx, (tracer)->job->user, WORK((tracer)->job->scene->device, kernel, &(tracer)->args, count, 1))

// Traces the batch, and keeps the photons into which it is reflected. After the first bounce, the batch is those
// that were kept from `first_arriving` on, and they get their lengths.
static bool reflect_batch(Context *cx, Tracer *tracer, uint32_t count, size_t first_arriving) {
    if (!RUN(tracer, reflect_photons, count) ||
        !buffer_read(cx, &tracer->batch, 0, tracer->host_batch, count * sizeof(Photon)))
        return false;
    for (uint32_t i = 0; i < count; i++) {
        Photon photon = tracer->host_batch[i];
        if (tracer->args.bounce > 0) tracer->kept.at[first_arriving + i].distance = photon.distance;
        if (isnormal(luminance(unpack3(photon.flux))) && !array_push(cx, &tracer->kept, photon)) return false;
    }
    return true;
}

static bool trace_first_bounce(Context *cx, Tracer *tracer, uint32_t tried) {
    for (PhotonArgs *args = &tracer->args; args->first < tried; args->first += PHOTONS_A_BATCH) {
        uint32_t count = minu(tried - args->first, PHOTONS_A_BATCH);
        if (!RUN(tracer, emit_photons, count) || !reflect_batch(cx, tracer, count, 0)) return false;
    }
    return true;
}

static bool trace_later_bounces(Context *cx, Tracer *tracer) {
    PhotonArgs *args = &tracer->args;
    for (args->first = 0, args->bounce = 1; args->first < tracer->kept.count; args->bounce++) {
        uint32_t end = (uint32_t)tracer->kept.count;
        args->survival = end > MOST_KEPT ? 0.25f : 1;
        for (uint32_t count; (count = minu(end - args->first, PHOTONS_A_BATCH)); args->first += count)
            if (!buffer_write(cx, &tracer->batch, 0, &tracer->kept.at[args->first], count * sizeof(Photon)) ||
                !reflect_batch(cx, tracer, count, args->first))
                return false;
    }
    return true;
}

static bool send_beams(Context *cx, Device *device, Photon *photons, size_t count, HostCaustics *caustics) {
    if (!count) return true;
    SCOPED(beam_tree_free) BeamTree tree = {0};
    return beam_tree_build(cx, photons, count, &tree) &&
           buffer_upload(cx, device, tree.nodes.at, tree.nodes.count * sizeof(BeamNode), &caustics->nodes) &&
           buffer_upload(cx, device, tree.beams.at, tree.beams.count * sizeof(Beam), &caustics->beams) &&
           buffer_upload(cx, device, &(Caustics){caustics->nodes.address, caustics->beams.address}, sizeof(Caustics),
                         &caustics->root);
}

static bool send_groups(Context *cx, Tracer *tracer, HostCaustics *caustics) {
    Device *device = tracer->job->scene->device;
    Photon *first = tracer->kept.at, *end = first + tracer->kept.count;
    if (!tracer->job->groups) return send_beams(cx, device, first, tracer->kept.count, caustics);
    for (uint32_t group = 0; group < tracer->job->groups; group++) {
        size_t count = 0;
        for (Photon *photon = first; photon < end; photon++) {
            if (photon->group != group) continue;
            SWAP(*photon, first[count]);
            count++;
        }
        if (!send_beams(cx, device, first, count, &caustics[group])) return false;
        first += count;
    }
    return true;
}

bool caustics_trace(Context *cx, const CausticsJob *job, HostCaustics *caustics) {
    const GpuScene *scene = job->scene;
    uint32_t a_source = photons_a_source((SceneAddress)&scene->root);
    uint32_t tried =
        (uint32_t)fmin(fmax((double)job->points, FEWEST_POINTS) * job->samples / PATHS_A_PHOTON, MOST_TRIED);
    OWNED PhotonSourceList sources = {0};
    if (a_source && !place_photon_sources(cx, scene, maxu(tried / a_source, 1), &sources)) return false;
    if (!sources.count) return true;

    tried = (uint32_t)sources.count * a_source;
    uint32_t capacity = minu(tried, PHOTONS_A_BATCH);
    SCOPED(buffer_free) Buffer device_sources = {0};
    SCOPED(tracer_free) Tracer tracer = {job, .host_batch = NEW(cx, Photon, capacity)};
    if (!tracer.host_batch || !buffer_create(cx, scene->device, capacity * sizeof(Photon), &tracer.batch) ||
        !buffer_borrow(cx, scene->device, sources.at, sources.count * sizeof(PhotonSource), &device_sources))
        return false;
    tracer.args = (PhotonArgs){.scene = scene->address,
                               .sources = device_sources.address,
                               .photons = tracer.batch.address,
                               .low = pack3(scene->bounds.min),
                               .high = pack3(scene->bounds.max),
                               .seed = hash32(job->seed ^ 0x5bd1e995),
                               .most_bounces = minu(job->bounces, PHOTON_BOUNCES),
                               .survival = 1};
    return trace_first_bounce(cx, &tracer, tried) && trace_later_bounces(cx, &tracer) &&
           (!tracer.kept.count || send_groups(cx, &tracer, caustics));
}

void caustics_free(HostCaustics *caustics) {
    buffer_free(&caustics->root);
    buffer_free(&caustics->nodes);
    buffer_free(&caustics->beams);
}
