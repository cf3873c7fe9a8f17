// Turns packed charts into meshes and lightmaps. A primitive whose charts differ in their page or their sides is split.
#include "bake/unwrap/plan.h"

#include "base/map.h"
#include "base/pool.h"

// The triangles of a mesh whose charts lie on one bin and have the same sides.
typedef struct Piece {
    Geometry *geometry; // Held.
    const Chart *chart; // Any of them.
} Piece;

typedef ARRAY(Piece) Pieces;

typedef struct MeshBuilder {
    const Plan *plan;
    Layout *layout;
    Pieces *pieces; // For each mesh.
} MeshBuilder;

static PageSize bin_size(const Plan *plan, const Group *group, const Chart *chart) {
    if (chart_is_loose(plan, group, chart)) return plan->pages.at[chart->place.bin];
    Footprint shape = group->blocks.at[chart->place.bin].shape;
    return (PageSize){shape.width, shape.height};
}

static Float2 bin_uv(const Plan *plan, const UnwrapMesh *mesh, uint32_t corner) {
    const Chart *chart = &mesh->charts.at[mesh->chart_of[corner / 3]];
    if (!chart->sides) return (Float2){0, 0};
    vec2 texel = chart_texel(chart, mesh->uvs[corner], chart->place.turns);
    PageSize size = bin_size(plan, mesh->group, chart);
    return (Float2){(float)((chart->place.x + 0.5 + texel[0]) / size.width),
                    (float)((chart->place.y + 0.5 + texel[1]) / size.height)};
}

// Corners share a vertex when they did before, and have the same chart and UV.
static Geometry *build_piece(Context *cx, const Plan *plan, const UnwrapMesh *mesh, const uint32_t *triangles,
                             uint32_t count, uint32_t first_chart) {
    OWNED uint32_t *indices = NEW(cx, uint32_t, 3 * (size_t)count);
    OWNED ARRAY(VertexOrigin) origins = {0};
    OWNED ARRAY(Float2) uvs = {0};
    OWNED Map vertices = {0};
    if (!indices) return NULL;
    for (uint32_t i = 0; i < 3 * count; i++) {
        uint32_t corner = 3 * triangles[i / 3] + i % 3, vertex = mesh->geometry->indices[corner];
        uint64_t key =
            hash_bytes((uint64_t)vertex << 32 | mesh->chart_of[corner / 3], &mesh->uvs[corner], sizeof(vec2));
        indices[i] = map_get(&vertices, key);
        if (indices[i] != MAP_ABSENT) continue;
        indices[i] = (uint32_t)origins.count;
        if (!array_push(cx, &origins, origin_of(mesh, vertex)) || !array_push(cx, &uvs, bin_uv(plan, mesh, corner)) ||
            !map_put(cx, &vertices, key, indices[i]))
            return NULL;
    }

    HELD Geometry *geometry =
        geometry_resample(cx, source_geometry(mesh), origins.at, (uint32_t)origins.count, indices, count);
    if (!geometry) return NULL;
    geometry->lightmap_uvs = COPY(cx, uvs.at, uvs.count);
    geometry->charts = NEW(cx, uint32_t, count);
    if (!geometry->lightmap_uvs || !geometry->charts) return NULL;
    for (uint32_t i = 0; i < count; i++) geometry->charts[i] = first_chart + mesh->chart_of[triangles[i]];
    return TAKE(geometry);
}

static bool split_into_pieces(Context *cx, void *user, size_t index) {
    const MeshBuilder *builder = user;
    const UnwrapMesh *mesh = &builder->plan->meshes.at[index];
    Pieces *pieces = &builder->pieces[index];
    OWNED uint32_t *piece_of = NEW(cx, uint32_t, mesh->geometry->triangle_count);
    OWNED Map piece_of_key = {0};
    if (!piece_of) return false;
    for (uint32_t t = 0; t < mesh->geometry->triangle_count; t++) {
        const Chart *chart = &mesh->charts.at[mesh->chart_of[t]];
        uint64_t key = (uint64_t)chart->place.bin * SIDE_SETS + chart->sides;
        piece_of[t] = map_get(&piece_of_key, key);
        if (piece_of[t] != MAP_ABSENT) continue;
        piece_of[t] = (uint32_t)pieces->count;
        if (!array_push(cx, pieces, (Piece){.chart = chart}) || !map_put(cx, &piece_of_key, key, piece_of[t]))
            return false;
    }

    SCOPED(buckets_free) Buckets triangles = {0};
    if (!buckets_fill(cx, piece_of, mesh->geometry->triangle_count, (uint32_t)pieces->count, &triangles)) return false;
    uint32_t first_chart = 0;
    for (const UnwrapMesh *earlier = mesh->group->meshes; earlier < mesh; earlier++)
        first_chart += (uint32_t)earlier->charts.count;
    for (size_t i = 0; i < pieces->count; i++) {
        pieces->at[i].geometry =
            build_piece(cx, builder->plan, mesh, bucket_items(&triangles, i), bucket_size(&triangles, i), first_chart);
        if (!pieces->at[i].geometry) return false;
    }
    return true;
}

static AtlasRect rect_of(const Plan *plan, const Group *group, const Chart *chart, size_t instance, int side) {
    if (!(chart->sides >> side & 1)) return (AtlasRect){0};
    if (chart_is_loose(plan, group, chart))
        return (AtlasRect){.placed = true, .page = chart->place.bin, .scale = {1, 1}};
    const Block *block = &group->blocks.at[chart->place.bin];
    Place place = block->places[SIDES * instance + (size_t)side];
    if (place.bin == NONE) return (AtlasRect){0};
    vec2 page = vec2((float)plan->pages.at[place.bin].width, (float)plan->pages.at[place.bin].height);
    return (AtlasRect){.placed = true,
                       .page = place.bin,
                       .scale = pack2(vec2(block->shape.width, block->shape.height) / page),
                       .offset = pack2(vec2(place.x, place.y) / page)};
}

// What lies behind each primitive of a laid-out mesh.
typedef struct Source {
    uint32_t primitive;
    Geometry *geometry;
    const Chart *chart; // Null if it is passed through.
} Source;

typedef ARRAY(Source) Sources;

static bool list_sources(Context *cx, const MeshBuilder *builder, const Group *group, Sources *sources) {
    const Mesh *source = group->model->mesh;
    const UnwrapMesh *mesh = group->meshes;
    for (uint32_t i = 0; i < source->primitive_count; i++) {
        if (mesh == group->meshes + group->mesh_count || mesh->primitive != i) {
            if (!array_push(cx, sources, (Source){i, source->primitives[i].geometry, NULL})) return false;
            continue;
        }
        const Pieces *pieces = &builder->pieces[mesh++ - builder->plan->meshes.at];
        for (size_t k = 0; k < pieces->count; k++)
            if (!array_push(cx, sources, (Source){i, pieces->at[k].geometry, pieces->at[k].chart})) return false;
    }
    return true;
}

static bool emit_group(Context *cx, void *user, size_t index) {
    const MeshBuilder *builder = user;
    const Group *group = &builder->plan->groups.at[index];
    OWNED Sources sources = {0};
    if (!list_sources(cx, builder, group, &sources)) return false;
    HELD Mesh *mesh = mesh_create(cx, group->model->mesh->name, (uint32_t)sources.count);
    if (!mesh) return false;
    for (size_t i = 0; i < sources.count; i++) {
        mesh->primitives[i] = group->model->mesh->primitives[sources.at[i].primitive];
        mesh->primitives[i].geometry = retain(sources.at[i].geometry);
        retain(mesh->primitives[i].material);
    }

    for (size_t instance = 0; instance < group->instances.count; instance++) {
        MeshLayout *lightmap = mesh_layout_create(cx, mesh);
        if (!lightmap) return false;
        builder->layout->lightmaps.at[group->instances.at[instance].receiver] = lightmap;
        for (size_t i = 0; i < sources.count; i++) {
            const Chart *chart = sources.at[i].chart;
            lightmap->primitives[i] = (PrimitiveLayout){.baked = chart != NULL, .source = sources.at[i].primitive};
            for (int side = 0; chart && side < SIDES; side++)
                lightmap->primitives[i].sides[side] = rect_of(builder->plan, group, chart, instance, side);
        }
    }
    return true;
}

// An instance's area over that of its group's model, from which it differs by little more than a uniform scale.
static double area_ratio(const Receiver *instance, const Receiver *model) {
    double volumes = affine_determinant(&instance->world_from_local) / affine_determinant(&model->world_from_local);
    return isfinite(volumes) ? cbrt(volumes * volumes) : 1;
}

static void count_charts(const Plan *plan, Layout *layout) {
    double texels = 0;
    for (const Group *group = plan->groups.at; group && group < plan->groups.at + plan->groups.count; group++) {
        double areas[SIDE_SETS] = {0};
        uint32_t counts[SIDE_SETS] = {0};
        for (const UnwrapMesh *mesh = group->meshes; mesh < group->meshes + group->mesh_count; mesh++) {
            for (size_t i = 0; i < mesh->charts.count; i++) {
                areas[mesh->charts.at[i].sides] += mesh->charts.at[i].area;
                counts[mesh->charts.at[i].sides]++;
            }
        }
        for (size_t i = 0; i < group->instances.count; i++) {
            const Instance *instance = &group->instances.at[i];
            for (int sides = FRONT_BIT; sides <= BOTH_SIDES; sides++) {
                double area = areas[sides] * __builtin_popcount(instance->needs[sides]);
                layout->chart_count += instance->needs[sides] ? counts[sides] : 0;
                layout->surface_area += area * area_ratio(&plan->receivers[instance->receiver], group->model);
                texels += area * group->texels_per_meter * group->texels_per_meter;
            }
        }
    }
    if (plan->square_side) layout->texels_per_meter = texels > 0 ? (float)sqrt(texels / layout->surface_area) : 1;
}

bool emit_layout(Context *cx, const Plan *plan, Layout *layout) {
    for (size_t i = 0; i < plan->pages.count; i++)
        if (!array_push(cx, &layout->pages, plan->pages.at[i])) return false;
    count_charts(plan, layout);

    OWNED Pieces *pieces = NEW(cx, Pieces, plan->meshes.count);
    if (!pieces) return false;
    MeshBuilder builder = {plan, layout, pieces};
    bool done = parallel_for(cx, plan->meshes.count, split_into_pieces, &builder) &&
                parallel_for(cx, plan->groups.count, emit_group, &builder);
    for (size_t i = 0; i < plan->meshes.count; i++) {
        for (size_t k = 0; k < pieces[i].count; k++) release(pieces[i].at[k].geometry);
        array_free(&pieces[i]);
    }
    return done;
}
