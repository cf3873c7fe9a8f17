// What a bake's kernels share: texels, their sample points and their sums.
#ifndef SHADERS_BAKE_TEXEL_H
#define SHADERS_BAKE_TEXEL_H

#include "shaders/bake/test_rays.h"
#include "shaders/integrator/caustics.h"
#include "shaders/integrator/group_sums.h"
#include "shaders/integrator/irradiance_cache.h"
#include "shaders/integrator/path_guide.h"
#include "shaders/sampling/warps.h"

STRUCT(TrianglePoint) {
    uint instance, triangle;
    Float2 barycentrics;
};

// A texel's eight neighbours are numbered +x, -x, +y, -y and then the diagonals, so that `dir ^ 1` is the opposite.
#define AXIS_DIRECTIONS 4u
#define DIRECTIONS 8u

FN int direction_x(uint dir) { return dir == 2u || dir == 3u ? 0 : 1 - 2 * to_int(dir & 1u); }
FN int direction_y(uint dir) { return dir < 2u ? 0 : (dir < 6u ? 1 : -1) * (1 - 2 * to_int(dir & 1u)); }

// The low byte of a texel's flags has a bit for each direction in which something stands.
#define TEXEL_BLOCKED 0xffu
#define TEXEL_FIRST_EXIT 0x100u // The next byte has one for each in which that is a single surface.
#define TEXEL_TRACED 0x10000u
#define TEXEL_BACK 0x20000u        // It is on the back of its surface.
#define TEXEL_AUTHORED 0x40000u    // Its UVs are the mesh's own, so its chart has not been cut along walls.
#define TEXEL_NEAR_COVER 0x80000u  // Something opaque lies just over a part of it.
#define TEXEL_INVALID 0x100000u    // All its sample points are hidden, so it takes its neighbours' light if it can.
#define TEXEL_ENCLOSED 0x200000u   // It is invalid because it is inside something.
#define TEXEL_UNDER_BACK 0x400000u // It is black, and straight above it, at any distance, is a back face.
#define TEXEL_HEADROOM 0x800000u   // It is black, a front face is well above it, and no back face is beside it.
#define TEXEL_IDLE 0x1000000u      // It is a cache entry that may not be used, so no light is gathered for it.

// What the host finds by rasterising: the texel's centre, and the middle of each quarter, on the triangles there.
STRUCT(TexelSample) {
    TrianglePoint center;
    TrianglePoint quarters[4];

    uint index;                // In the atlas.
    uint flags;                // TEXEL_BACK and TEXEL_AUTHORED.
    uint neighbours;           // A bit for each direction in which its chart goes on.
    float size;                // In metres, should its UVs not tell.
    uint neighbour_offsets[4]; // From their centres, as sixteen bits each.
    float lift;                // From validate_texels: how far over the surface its rays start, to clear decals.
    uint paths;                // How many its sums hold, once they are complete.
};
DEVICE_ARRAY(TexelSamples, TexelSample, 4)

FN uint pack_offset(vec2 texels) { return pack_bytes(vec4(texels[0] + 0.5f, texels[1] + 0.5f, 0.0f, 0.0f)); }
FN vec2 unpack_offset(uint bits) { return vec2(unpack_bytes(bits)[0], unpack_bytes(bits)[1]) - 0.5f; }

// The next texel along the surface in each axis direction: its index times 4, plus the direction that goes straight on
// from there.
STRUCT(Neighbors) { uint to[4]; };
DEVICE_ARRAY(NeighborsArray, Neighbors, 16)

// What guides the denoiser at a texel.
STRUCT(DenoiserFeatures) {
    uint flags, normal;
    Neighbors neighbors;
};
DEVICE_ARRAY(DenoiserFeatureArray, DenoiserFeatures, 8)

// A disc from which a quarter of a texel's samples start.
STRUCT(SampleDisk) {
    Float3 origin;
    uint geometric_normal, normal;
    float radius, terminator_offset;
    uint instance;
};
DEVICE_ARRAY(SampleDisks, SampleDisk, 4)

// Light is kept in passes that are denoised apart. While they are traced, each is a sum of samples and then of their
// squared lengths; afterwards, a mean and its variance.
#define PASS_DIRECT 0u   // Straight from analytic lights.
#define PASS_EMISSION 1u // Straight from the sky and emitters.
#define PASS_INDIRECT 2u
#define PASS_DIRECT_DIRECTION 3u // Directions times luminance, of the first pass and of the other two.
#define PASS_OTHER_DIRECTION 4u
#define BAKE_PASSES 5u

FN bool is_of_lights(uint pass) { return pass == PASS_DIRECT || pass == PASS_DIRECT_DIRECTION; }

// Some of the samples of a texel, in a bake whose texels take different numbers of them. It has sums of its own.
STRUCT(TexelPart) {
    uint texel;   // In the batch.
    uint samples; // The texel's number, which is a power of two, plus the first that the part takes.
};
DEVICE_ARRAY(TexelParts, TexelPart, 8)

FN uint sample_bits_of(TexelPart part) { return to_uint(highest_bit(part.samples)); }
FN uint first_sample_of(TexelPart part) { return part.samples - (1u << sample_bits_of(part)); }

// What samples are for. A pilot's have no use for directions: in PASS_OTHER_DIRECTION its paths sum their rays, and
// the inverse of their first ray's length in texels.
#define TexelPurpose uint
#define FOR_TEXEL 0u
#define FOR_PILOT 1u
#define FOR_CACHE 2u
#define FOR_BLACK_TEXEL 3u

// For every kernel that works on a batch of texels, or of irradiance cache entries.
STRUCT(TexelArgs) {
    SceneAddress scene;
    TexelSamples texels;
    DenoiserFeatureArray features;
    SampleDisks disks;            // Four a texel.
    Float4s sums;                 // BAKE_PASSES a texel. Each light group's follow, `layer_size` apart.
    IrradianceCacheAddress cache; // These three may be null.
    PathGuideAddress guide;
    CausticsAddress caustics;
    TexelParts parts; // Or null. If there are any, invocations and `sums` go by them.
    uint seed, bounces;
    uint sample_bits;
    TexelPurpose purpose;
    uint first_sample, end_sample; // This dispatch's share.
    uint groups, layer_size;
    uint shadowmask_channel;
    float occlusion_distance;
};

FN SurfaceInteraction surface_of(SceneAddress scene, TrianglePoint point, uint flags) {
    SurfaceInteraction surface = surface_at(scene, point.instance, point.triangle, unpack2(point.barycentrics));
    if (has(flags, TEXEL_BACK)) surface = turned_over(surface);
    return surface;
}

// One texel along each axis of the page, in the world.
STRUCT(TexelAxes) {
    vec3 x, y;
    float size;
};

// A chart that is thinner than a texel may be squeezed onto a line or a point, and then has one step or none.
FN TexelAxes texel_axes(SceneAddress scene, SurfaceInteraction surface, float size) {
    Float2Table uvs = INSTANCE(scene, surface.at.instance).lightmap_uvs;
    vec2 scale = unpack2(INSTANCE(scene, surface.at.instance).sides[surface.back ? 1 : 0].scale),
         a = unpack2(AT(uvs, surface.at.a));
    vec2 ab = (unpack2(AT(uvs, surface.at.b)) - a) * scale, ac = (unpack2(AT(uvs, surface.at.c)) - a) * scale;
    vec3 across = cross(surface.ab, surface.ac);
    across *= 1.0f / maxf(dot(across, across), 1e-36f);
    vec3 b_slope = cross(surface.ac, across), c_slope = cross(across, surface.ab);
    vec3 x_slope = b_slope * ab[0] + c_slope * ac[0], y_slope = b_slope * ab[1] + c_slope * ac[1];
    float xx = dot(x_slope, x_slope), yy = dot(y_slope, y_slope),
          twist = dot(cross(x_slope, y_slope), surface.geometric_normal);

    Basis plane = basis_about(surface.geometric_normal);
    TexelAxes axes = {plane.x * size, plane.y * size, size};
    if (fabsf(ab[0]) + fabsf(ab[1]) + fabsf(ac[0]) + fabsf(ac[1]) < 0.01f || !(xx + yy > 0.0f)) return axes;
    if (fabsf(twist) > 0.1f * maxf(xx, yy)) {
        axes.x = cross(y_slope, surface.geometric_normal) * (1.0f / twist);
        axes.y = cross(surface.geometric_normal, x_slope) * (1.0f / twist);
    } else {
        axes.x = xx > yy ? x_slope * (1.0f / xx) : cross(y_slope, surface.geometric_normal) * (1.0f / yy);
        axes.y = cross(surface.geometric_normal, axes.x);
        if (dot(axes.y, y_slope) < 0.0f) axes.y = -axes.y;
    }
    axes.size = sqrtf(length(cross(axes.x, axes.y)));
    return axes;
}

FN float distance_to_edge(SurfaceInteraction surface) {
    vec2 barycentrics = surface.at.barycentrics;
    float least = minf(barycentrics[0] / length(surface.ac), barycentrics[1] / length(surface.ab));
    return 2.0f * surface.area *
           maxf(minf(least, (1.0f - barycentrics[0] - barycentrics[1]) / length(surface.ac - surface.ab)), 0.0f);
}

// What lies within COVER_HEIGHT texels over a surface covers it, as a rug does. What rises through that height is a
// wall. Test rays run just under it, and so pass over a surface's own roughness.
#define COVER_HEIGHT 0.25f
#define TEST_RAY_HEIGHT (0.9f * COVER_HEIGHT)
#define COINCIDENT_HEIGHT 0.03f // Parallel surfaces this close are one, as overlapping tiles or twin faces are.
#define PARALLEL_COSINE 0.99f
#define MAX_COVER_LAYERS 4u

FN vec3 test_ray_origin(SurfaceInteraction surface, float size) {
    return offset_ray_origin(surface) + surface.geometric_normal * (TEST_RAY_HEIGHT * size);
}

// A surface that shows through a decal, or coincides with another, is lit as the topmost is.
STRUCT(Cover) {
    float lift; // The height of the topmost. 0 if an opaque surface that does not coincide is over it.
    bool hides; // Something opaque is over it.
};

FN Cover cover_over(SceneAddress scene, SurfaceInteraction surface, float size) {
    Ray ray = {offset_ray_origin(surface), surface.geometric_normal, 0.0f, COVER_HEIGHT * size, MASK_SHADOW, 0u};
    Cover cover = {0.0f, false};
    for (uint layer = 0u; layer < MAX_COVER_LAYERS; layer++) {
        Hit hit = trace_transparent(scene, ray, STOP_EVEN_AT_HOLES).hit;
        if (hit.instance == NONE) break;
        SurfaceInteraction met = surface_hit(scene, hit, ray.direction);
        bool parallel = dot(met.geometric_normal, ray.direction) < -PARALLEL_COSINE;
        ray.near = hit.distance + met.offset;
        if (parallel) cover.lift = ray.near;
        if (transparency_at(scene, met.at).opacity < 1.0f) continue;
        cover.hides = true;
        if (parallel && hit.distance <= COINCIDENT_HEIGHT * size) continue;
        cover.lift = 0.0f;
        break;
    }
    return cover;
}

#define SMOOTH_COSINE 0.97f // Between the normals at an edge. A sharper one is meant to show.

// Whether a test ray has only met the surface that it runs over, rising in front of it.
FN bool is_slope(SurfaceInteraction under, SurfaceInteraction met) {
    return dot(under.geometric_normal, met.geometric_normal) > 0.6f;
}

FN vec2 texel_centre(SceneAddress scene, SurfaceInteraction surface, uint index) {
    uint page = page_of(scene, surface);
    uint within = index - AT(THE(scene).pages, page).first_texel, width = AT(THE(scene).pages, page).width;
    uint row = within / width;
    return vec2(to_float(within % width), to_float(row)) + 0.5f;
}

// From a texel's position to its neighbour's, or where it has none, one texel in that direction.
FN vec3 span_to_neighbour(SceneAddress scene, SurfaceInteraction surface, TexelAxes axes, TexelSample texel, uint dir) {
    vec2 apart = vec2(to_float(direction_x(dir)), to_float(direction_y(dir)));
    if (has(texel.neighbours, 1u << dir))
        apart += texel_centre(scene, surface, texel.index) - page_position(scene, surface.at, surface.back) +
                 unpack_offset(texel.neighbour_offsets[dir >> 1] >> (16u * (dir & 1u)));
    return axes.x * apart[0] + axes.y * apart[1];
}

// For a texel's first sample. `stream` tells apart the kernels that sample one texel.
FN Sampler texel_sampler(TexelArgs args, uint index, uint stream) {
    TexelSample texel = AT(args.texels, index);
    uint page = INSTANCE(args.scene, texel.center.instance).sides[has(texel.flags, TEXEL_BACK) ? 1 : 0].page;
    uint within = texel.index - AT(THE(args.scene).pages, page).first_texel,
         width = AT(THE(args.scene).pages, page).width;
    return sampler_for(hash32(hash32(args.seed) + 4u * page + stream), within % width, within / width, 0u,
                       args.sample_bits);
}

// The texel that an invocation traces, and the sampler for its sample 0.
STRUCT(TexelWork) {
    uint texel;
    Sampler first;
};

FN TexelWork texel_work(TexelArgs args, uint index, uint stream) {
    uint texel = index, first_sample = 0u;
    if (!is_null(args.parts)) {
        TexelPart part = AT(args.parts, index);
        texel = part.texel;
        first_sample = first_sample_of(part);
        args.sample_bits = sample_bits_of(part);
        args.seed ^= args.sample_bits << 27; // Neighbours share a sequence only if they take as many of it.
    }
    TexelWork work = {texel, sampler_at_index(texel_sampler(args, texel, stream), first_sample)};
    return work;
}

STRUCT(SampleOrigin) {
    ShadingPoint sp;
    float terminator_offset;
};

FN SampleOrigin sample_origin(TexelArgs args, uint index, Sampler rng) {
    vec2 u = sample_2d(rng, DIM_POSITION) * 2.0f;
    uint column = to_uint(u[0]), row = to_uint(u[1]);
    SampleDisk disk = AT(args.disks, 4u * index + 2u * row + column);
    SampleOrigin start = {
        {unpack3(disk.origin), unpack_direction(disk.geometric_normal), unpack_direction(disk.normal), disk.instance},
        disk.terminator_offset};
    start.sp.origin +=
        from_basis(basis_about(start.sp.geometric_normal), sample_disk(u - vec2(to_float(column), to_float(row)))) *
        disk.radius;
    return start;
}

// Uniformly over a cache entry, whose four disks are the corners of a trapezium.
FN ShadingPoint sample_cache_entry(TexelArgs args, uint index, Sampler rng) {
    vec2 u = sample_2d(rng, DIM_POSITION);
    vec3 origins[4];
    for (uint i = 0u; i < 4u; i++) origins[i] = unpack3(AT(args.disks, 4u * index + i).origin);
    float narrow = length(origins[1] - origins[0]), wide = length(origins[3] - origins[2]);
    float down =
        saturate(u[0] * (narrow + wide) / maxf(narrow + sqrtf(lerp(square(narrow), square(wide), u[0])), 1e-20f));
    vec3 normal = splat3(0.0f);
    for (uint i = 0u; i < 4u; i++)
        normal += unpack_direction(AT(args.disks, 4u * index + i).normal) *
                  ((has(i, 1u) ? u[1] : 1.0f - u[1]) * (has(i, 2u) ? down : 1.0f - down));
    vec3 geometric_normal = unpack_direction(AT(args.disks, 4u * index).geometric_normal);
    ShadingPoint sp = {lerp3(lerp3(origins[0], origins[1], u[1]), lerp3(origins[2], origins[3], u[1]), down),
                       geometric_normal, unit_or(normal, geometric_normal), AT(args.disks, 4u * index).instance};
    return sp;
}

// What a sample adds to a pass.
FN vec4 pass_term(vec3 value) { return with_w(value, dot(value, value)); }

FN bool bakes_groups(TexelArgs args) { return WITH_GROUPS && args.groups != 0u; }

FN void add_to_pass(TexelArgs args, uint index, uint group, uint pass, vec3 value) {
    uint at = (1u + group) * args.layer_size + BAKE_PASSES * index + pass;
    AT(args.sums, at) = pack4(unpack4(AT(args.sums, at)) + pass_term(value));
}

// Moves the light that a sample has found so far to a pass of each group.
FN void store_group_light(TexelArgs args, uint index, uint pass) {
    FOR_EACH_LIT_GROUP {
        add_to_pass(args, index, group, pass, group_sums[group].light);
        group_sums[group].light = splat3(0.0f);
    }
}

FN void end_group_sample(TexelArgs args, uint index, uint pass, uint direction_pass) {
    store_group_light(args, index, pass);
    FOR_EACH_LIT_GROUP add_to_pass(args, index, group, direction_pass, group_sums[group].direction);
    clear_group_sums();
}

#endif
