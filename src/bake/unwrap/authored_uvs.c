// Lays out receivers that bring their own lightmap UVs: each side of each gets a square, with padding round it.
#include "bake/unwrap/footprints.h"
#include "bake/unwrap/plan.h"

#include "base/map.h"
#include "base/union_find.h"

#include <inttypes.h>

#define PADDING 1
#define LEAST_SIDE 4
#define MOST_AUTOMATIC_DENSITY 100
#define UV_SLACK 1e-4f
#define SAMPLES_A_TEXEL 2 // Along each axis, in the search for overlaps.
#define MOST_SAMPLES 4096

typedef struct Square {
    double side_in_meters; // Times the density's factor.
    uint32_t side;         // In texels.
    uint8_t sides;
    Runs runs;
    Footprint shape;
    Place places[SIDES];
} Square;

typedef struct Squares {
    const Receiver *receivers;
    ARRAY(Square) list;
} Squares;

static void squares_free(Squares *squares) {
    for (size_t i = 0; i < squares->list.count; i++) array_free(&squares->list.at[i].runs);
    array_free(&squares->list);
}

static vec2 corner_uv(const Geometry *geometry, size_t triangle, size_t corner) {
    return unpack2(geometry->uvs[1][geometry->indices[3 * triangle + corner]]);
}

static bool measure(Context *cx, const Receiver *receiver, Square *square, double *surface_area) {
    double area = 0, weighted = 0, uv_area = 0;
    for (uint32_t k = 0; k < receiver->mesh->primitive_count; k++) {
        const Geometry *geometry = receiver->mesh->primitives[k].geometry;
        ReceiverPrimitive wants = receiver->primitives[k];
        for (uint32_t t = 0; wants.density > 0 && t < geometry->triangle_count; t++) {
            for (size_t corner = 0; corner < 3; corner++) {
                vec2 uv = corner_uv(geometry, t, corner);
                if (!(larger_of(uv) <= 1 + UV_SLACK && minf(uv[0], uv[1]) >= -UV_SLACK))
                    return fail(cx, LX_ERROR_INVALID_ARGUMENT,
                                "%s: its own lightmap UVs must lie from 0 to 1, and triangle %u has (%g, %g)",
                                name_of(receiver), t, uv[0], uv[1]);
            }
            vec2 a = corner_uv(geometry, t, 0);
            double meters = world_area(geometry, t, &receiver->world_from_local);
            area += meters;
            weighted += meters * wants.density * wants.density;
            uv_area += 0.5 * fabs(doubled_area(a, corner_uv(geometry, t, 1), corner_uv(geometry, t, 2)));
            square->sides |= wants.sides ? wants.sides[t] : FRONT_BIT;
        }
    }
    if (area > 0 && !(uv_area > 0))
        return fail(cx, LX_ERROR_INVALID_ARGUMENT, "%s: its own lightmap UVs have no area", name_of(receiver));
    square->side_in_meters = area > 0 ? sqrt(weighted / uv_area) : 0;
    *surface_area += area * __builtin_popcount(square->sides);
    return true;
}

// Gives each point of a grid to the triangle that has it well inside. Returns an earlier owner of one, or NONE.
static uint32_t claim_points(uint32_t *owners, uint32_t side, const Geometry *geometry, uint32_t triangle,
                             uint32_t number) {
    vec2 a = corner_uv(geometry, triangle, 0) * (float)side, b = corner_uv(geometry, triangle, 1) * (float)side,
         c = corner_uv(geometry, triangle, 2) * (float)side;
    double twice_area = doubled_area(a, b, c);
    if (!(fabs(twice_area) > 1e-6)) return NONE;
    uint32_t low[2], high[2];
    for (int axis = 0; axis < 2; axis++) {
        low[axis] = (uint32_t)maxf(minf(a[axis], minf(b[axis], c[axis])), 0);
        high[axis] = minu((uint32_t)maxf(maxf(a[axis], maxf(b[axis], c[axis])), 0), side - 1);
    }
    for (uint32_t y = low[1]; y <= high[1]; y++) {
        for (uint32_t x = low[0]; x <= high[0]; x++) {
            vec2 point = vec2((float)x + 0.513f, (float)y + 0.471f);
            double u = doubled_area(a, point, c) / twice_area, v = doubled_area(a, b, point) / twice_area;
            if (fmin(fmin(u, v), 1 - u - v) < 1e-3) continue;
            uint32_t *owner = &owners[(size_t)y * side + x];
            if (*owner) return *owner - 1;
            *owner = number + 1;
        }
    }
    return NONE;
}

// Triangles are numbered through the mesh's primitives.
static bool check_overlap(Context *cx, const Receiver *receiver, uint32_t texels) {
    uint32_t side = minu(maxu(SAMPLES_A_TEXEL * texels, 64), MOST_SAMPLES), number = 0;
    OWNED uint32_t *owners = NEW(cx, uint32_t, (size_t)side * side);
    if (!owners) return false;
    for (uint32_t k = 0; k < receiver->mesh->primitive_count; k++) {
        const Geometry *geometry = receiver->mesh->primitives[k].geometry;
        for (uint32_t t = 0; t < geometry->triangle_count; t++, number++) {
            uint32_t other =
                receiver->primitives[k].density > 0 ? claim_points(owners, side, geometry, t, number) : NONE;
            if (other != NONE)
                return fail(cx, LX_ERROR_INVALID_ARGUMENT,
                            "%s: its own lightmap UVs overlap, in triangles %u and %u; mend them, or have it unwrapped",
                            name_of(receiver), other, number);
        }
    }
    return true;
}

// Triangles that are joined through corners with the same UV.
static bool count_islands(Context *cx, const Geometry *geometry, uint32_t *count) {
    OWNED uint32_t *parents = NEW(cx, uint32_t, geometry->triangle_count);
    OWNED Map triangle_by_uv = {0};
    if (!parents) return false;
    *count = geometry->triangle_count;
    for (uint32_t t = 0; t < geometry->triangle_count; t++) {
        parents[t] = t;
        for (size_t corner = 0; corner < 3; corner++) {
            vec2 uv = corner_uv(geometry, t, corner) + 0.0f;
            uint64_t key = (uint64_t)float_bits(uv[0]) << 32 | float_bits(uv[1]);
            uint32_t other = map_get(&triangle_by_uv, key);
            if (!map_put(cx, &triangle_by_uv, key, t)) return false;
            if (other == MAP_ABSENT || union_find_root(parents, other) == union_find_root(parents, t)) continue;
            parents[union_find_root(parents, t)] = union_find_root(parents, other);
            --*count;
        }
    }
    return true;
}

static AtlasRect rect_for(const Square *square, Place place, PageSize page) {
    vec2 size = vec2((float)page.width, (float)page.height);
    return (AtlasRect){.placed = true,
                       .page = place.bin,
                       .scale = pack2((float)square->side / size),
                       .offset = pack2((vec2(place.x, place.y) + (float)PADDING) / size)};
}

// Islands whose footprints meet become one chart, and light bleeds between them.
static bool count_charts(Context *cx, const Receiver *receiver, const Mesh *mesh, const Square *square,
                         uint32_t *count) {
    PageSize page = {square->shape.width, square->shape.height};
    AtlasRect rect = rect_for(square, (Place){0}, page);
    OWNED ChartFinder finder = {0};
    uint32_t all_islands = 0;
    for (uint32_t k = 0; k < mesh->primitive_count; k++) {
        const Geometry *geometry = mesh->primitives[k].geometry;
        if (!(receiver->primitives[k].density > 0)) continue;
        OWNED uint32_t *charts = find_charts(cx, &finder, geometry, &rect, page);
        uint32_t islands, last = 0;
        if (!charts || !count_islands(cx, geometry, &islands)) return false;
        for (uint32_t t = 0; t < geometry->triangle_count; t++) last = maxu(last, charts[t]);
        *count += last + 1;
        all_islands += islands;
    }
    if (*count < all_islands)
        log_warning(cx,
                    "%s: islands of its own lightmap UVs lie under 2 texels apart in a square of %u, so light bleeds "
                    "between them",
                    name_of(receiver), square->side);
    return true;
}

// The same vertices and triangles, with the second UV set as the lightmap's.
static Geometry *with_own_uvs(Context *cx, const Geometry *source) {
    OWNED VertexOrigin *origins = NEW(cx, VertexOrigin, source->vertex_count);
    if (!origins) return NULL;
    for (uint32_t i = 0; i < source->vertex_count; i++) origins[i] = (VertexOrigin){{i, i, i}, {1, 0, 0}};
    HELD Geometry *geometry =
        geometry_resample(cx, source, origins, source->vertex_count, source->indices, source->triangle_count);
    if (!geometry) return NULL;
    geometry->lightmap_uvs = COPY(cx, source->uvs[1], source->vertex_count);
    return geometry->lightmap_uvs ? TAKE(geometry) : NULL;
}

static Mesh *laid_out_mesh(Context *cx, const Receiver *receiver) {
    HELD Mesh *mesh = mesh_create(cx, receiver->mesh->name, receiver->mesh->primitive_count);
    for (uint32_t k = 0; mesh && k < mesh->primitive_count; k++) {
        const Primitive *source = &receiver->mesh->primitives[k];
        Geometry *geometry =
            receiver->primitives[k].density > 0 ? with_own_uvs(cx, source->geometry) : retain(source->geometry);
        if (!geometry) return NULL;
        mesh->primitives[k] = (Primitive){geometry, retain(source->material), source->slot};
    }
    return TAKE(mesh);
}

static bool emit_lightmaps(Context *cx, const Squares *squares, Layout *layout) {
    OWNED Map twin_by_key = {0}; // An earlier instance, whose mesh will do.
    for (size_t i = 0; i < squares->list.count; i++) {
        const Receiver *receiver = &squares->receivers[i];
        const Square *square = &squares->list.at[i];
        uint64_t key = pointer_key(receiver->mesh);
        for (uint32_t k = 0; k < receiver->mesh->primitive_count; k++)
            key = hash_u64(key + (receiver->primitives[k].density > 0));
        uint32_t twin = map_get(&twin_by_key, key), charts = 0;
        HELD Mesh *mesh = twin == MAP_ABSENT ? laid_out_mesh(cx, receiver) : retain(layout->lightmaps.at[twin]->mesh);
        HELD MeshLayout *lightmap = mesh ? mesh_layout_create(cx, mesh) : NULL;
        if (!lightmap || !check_overlap(cx, receiver, square->side) ||
            !count_charts(cx, receiver, mesh, square, &charts) ||
            !map_put(cx, &twin_by_key, key, (uint32_t)layout->lightmaps.count) ||
            !array_push(cx, &layout->lightmaps, lightmap))
            return false;
        retain(lightmap);
        layout->chart_count += charts;
        for (uint32_t k = 0; k < mesh->primitive_count; k++) {
            PrimitiveLayout *primitive = &lightmap->primitives[k];
            *primitive = (PrimitiveLayout){.baked = receiver->primitives[k].density > 0, .source = k};
            for (int side = 0; primitive->baked && side < SIDES; side++)
                if (square->sides >> side & 1)
                    primitive->sides[side] =
                        rect_for(square, square->places[side], layout->pages.at[square->places[side].bin]);
        }
    }
    return true;
}

static bool pack_on_pages(Context *cx, Squares *squares, uint32_t page_side, Layout *layout) {
    OWNED Items items = {0};
    OWNED Bins pages = {0};
    for (size_t i = 0; i < squares->list.count; i++) {
        Square *square = &squares->list.at[i];
        uint16_t side = (uint16_t)(square->side + 2 * PADDING);
        for (uint16_t y = 0; y < side; y++)
            if (!array_push(cx, &square->runs, (Run){0, y, side})) return false;
        square->shape = (Footprint){square->runs.at, side, side, side};
        for (int k = 0; k < SIDES; k++)
            if (square->sides >> k & 1 &&
                !array_push(cx, &items, (Item){.upright = &square->shape, .place = &square->places[k]}))
                return false;
    }
    if (!pack(cx, &items, page_side, &pages)) return false;
    for (size_t i = 0; i < pages.count; i++)
        if (!array_push(cx, &layout->pages,
                        (PageSize){(pages.at[i].width + 3) / 4 * 4, (pages.at[i].height + 3) / 4 * 4}))
            return false;
    for (size_t i = 0; i < items.count; i++) items.at[i].place->bin += (uint32_t)(layout->pages.count - pages.count);
    return true;
}

bool layout_add_own_uvs(Context *cx, const Receiver *receivers, size_t receiver_count, const lx_bake_options *options,
                        uint64_t texel_limit, Layout *layout) {
    SCOPED(squares_free) Squares squares = {.receivers = receivers};
    double demand = 0, count = 0; // Texels at one a metre, and squares.
    for (size_t i = 0; i < receiver_count; i++) {
        Square square = {0};
        if (!measure(cx, &receivers[i], &square, &layout->surface_area) || !array_push(cx, &squares.list, square))
            return false;
        demand += pow(square.side_in_meters, 2) * __builtin_popcount(square.sides);
        count += __builtin_popcount(square.sides);
    }

    // Squares of several sizes fill about two thirds of their pages.
    double density = options->texels_per_meter, room = (double)texel_limit * 2 / 3;
    if (density == 0)
        density = fmin(sqrt((double)options->max_texels * 2 / 3 / fmax(demand, 1e-12)), MOST_AUTOMATIC_DENSITY);
    double wanted = options->resolution ? count * pow(options->resolution, 2) : demand * density * density;
    double cut = wanted > room ? sqrt(room / wanted) : 1;
    if (cut < 1)
        log_warning(
            cx, "lightmaps with their own UVs are cut to %.3g of their size, to fit the limit of %" PRIu64 " texels",
            cut, texel_limit);
    uint32_t page_side = options->page_size / 4 * 4, longest = page_side - 2 * PADDING;
    for (size_t i = 0; i < receiver_count; i++) {
        Square *square = &squares.list.at[i];
        double side = ceil(cut * (options->resolution ? options->resolution : square->side_in_meters * density) - 1e-3);
        square->side = (uint32_t)fmax(fmin(side, longest), LEAST_SIDE);
        if (side > longest)
            log_warning(cx, "%s: its square is cut from %.0f to %u texels, to fit the limit of a page of %u",
                        name_of(&receivers[i]), side, longest, page_side);
    }
    if (layout->texels_per_meter == 0)
        layout->texels_per_meter = (float)(cut * (options->resolution ? sqrt(wanted / fmax(demand, 1e-12)) : density));
    return pack_on_pages(cx, &squares, page_side, layout) && emit_lightmaps(cx, &squares, layout);
}
