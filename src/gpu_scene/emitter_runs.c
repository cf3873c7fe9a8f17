#include "gpu_scene/emitter_runs.h"

#include "shaders/light/light_tree.h"

#include <stdlib.h>

enum { FEW_EMITTERS = 512 };

void emitter_runs_empty(EmitterRuns *runs) {
    for (size_t i = 0; i < runs->groups.count; i++) map_remove(&runs->index_by_key, runs->groups.at[i].key);
    runs->emitters.count = runs->bounds.count = runs->nodes.count = runs->groups.count = runs->runs.count = 0;
    runs->added.count = runs->added_bounds.count = runs->removed.count = runs->top_room = 0;
    runs->has_top_tree = false;
    table_mark_all_dirty(&runs->emitter_table);
    table_mark_all_dirty(&runs->node_table);
}

void emitter_runs_free(EmitterRuns *runs) {
    void *arrays[] = {runs->emitters.at,      runs->bounds.at,         runs->nodes.at,        runs->groups.at,
                      runs->runs.at,          runs->added.at,          runs->added_bounds.at, runs->removed.at,
                      runs->scratch_nodes.at, runs->scratch_indices.at};
    for (size_t i = 0; i < COUNT_OF(arrays); i++) mem_free(arrays[i]);
    table_free(&runs->emitter_table);
    table_free(&runs->node_table);
    map_free(&runs->index_by_key);
}

// ---- Groups ----

EmitterGroup *emitter_runs_find(const EmitterRuns *runs, uint64_t key) {
    uint32_t index = map_get(&runs->index_by_key, key);
    return index == MAP_ABSENT ? NULL : &runs->groups.at[index];
}

bool emitter_runs_remove(Context *cx, EmitterRuns *runs, EmitterGroup *group) {
    if (!array_push(cx, &runs->removed, *group)) return false;
    if (group->count) runs->runs.at[group->run].live -= group->count;
    const EmitterGroup *last = &runs->groups.at[--runs->groups.count];
    map_replace(&runs->index_by_key, last->key, (uint32_t)(group - runs->groups.at));
    map_remove(&runs->index_by_key, group->key);
    *group = *last;
    return true;
}

bool emitter_runs_add_group(Context *cx, EmitterRuns *runs, EmitterGroup group) {
    group.run = NONE;
    group.first = (uint32_t)runs->added.count;
    group.count = 0;
    return array_push(cx, &runs->groups, group) &&
           map_put(cx, &runs->index_by_key, group.key, (uint32_t)runs->groups.count - 1);
}

bool emitter_runs_add(Context *cx, EmitterRuns *runs, const EmissiveTriangle *emitter, const LightBound *bound) {
    runs->groups.at[runs->groups.count - 1].count++;
    return array_push(cx, &runs->added, *emitter) && array_push(cx, &runs->added_bounds, *bound);
}

// ---- What has gone ----

// The few that are left of a run join the new one, so that its rows come free.
static bool vacate_sparse_runs(Context *cx, EmitterRuns *runs) {
    for (size_t i = 0; runs->removed.count && i < runs->groups.count; i++) {
        EmitterGroup *group = &runs->groups.at[i];
        EmitterRun *run = group->run == NONE || !group->count ? NULL : &runs->runs.at[group->run];
        if (!run || run->live >= run->count / 4) continue;
        for (uint32_t k = group->first; k < group->first + group->count; k++)
            if (!array_push(cx, &runs->added, runs->emitters.at[k]) ||
                !array_push(cx, &runs->added_bounds, runs->bounds.at[k]))
                return false;
        run->live -= group->count;
        group->run = NONE;
        group->first = (uint32_t)runs->added.count - group->count;
    }
    return true;
}

static void set_lane(Float4 *row, uint32_t place, float value) {
    vec4 lanes = unpack4(*row);
    lanes[place % 4] = value;
    *row = pack4(lanes);
}

// Each round sums the powers of some nodes, and leaves their parents for the next.
static bool sum_powers(Context *cx, EmitterRuns *runs, uint32_t root, Indices *nodes) {
    while (nodes->count) {
        qsort(nodes->at, nodes->count, sizeof *nodes->at, compare_indices);
        size_t parents = 0;
        for (uint32_t i = 0, previous = NONE; i < nodes->count; i++) {
            if (nodes->at[i] == previous) continue;
            previous = nodes->at[i];
            const LightNode *node = &runs->nodes.at[previous];
            if (!table_mark_dirty(cx, &runs->node_table, previous)) return false;
            if (previous == root) continue;
            set_lane(&runs->nodes.at[node->place / 4].power, node->place, light_tree_power((LightNode *)node));
            nodes->at[parents++] = node->place / 4;
        }
        nodes->count = parents;
    }
    return true;
}

static bool switch_off(Context *cx, EmitterRuns *runs, const EmitterGroup *group) {
    if (!group->count || !runs->runs.at[group->run].live) return true;
    for (uint32_t i = group->first; i < group->first + group->count; i++) {
        uint32_t leaf = runs->emitters.at[i].leaf;
        if (leaf == NONE) continue;
        set_lane(&runs->nodes.at[leaf / 4].power, leaf, 0);
        set_lane(&runs->nodes.at[leaf / 4].extent_x, leaf, -FAR_AWAY);
        if (!array_push(cx, &runs->scratch_indices, leaf / 4)) return false;
    }
    return sum_powers(cx, runs, runs->runs.at[group->run].first_node, &runs->scratch_indices);
}

// ---- The new run ----

static bool add_nodes(Context *cx, EmitterRuns *runs, size_t count) {
    if (!array_reserve(cx, &runs->nodes, runs->nodes.count + count)) return false;
    for (; count; count--) runs->nodes.at[runs->nodes.count++] = (LightNode){0};
    return true;
}

// After the first, runs have room for a power of two, so that one which has gone suits another.
static EmitterRun *vacant_run(Context *cx, EmitterRuns *runs, uint32_t count) {
    for (size_t i = 0; i < runs->runs.count; i++) {
        EmitterRun *run = &runs->runs.at[i];
        if (!run->live && run->room >= count && run->room / 4 <= count) return run;
    }
    uint32_t room = runs->runs.count ? 1 : count;
    while (room < count) room *= 2;
    EmitterRun run = {(uint32_t)runs->emitters.count, (uint32_t)runs->nodes.count, .room = room};
    if (!array_reserve(cx, &runs->emitters, runs->emitters.count + room) ||
        !array_reserve(cx, &runs->bounds, runs->emitters.count + room) || !add_nodes(cx, runs, light_tree_size(room)) ||
        !array_push(cx, &runs->runs, run))
        return NULL;
    memset(&runs->emitters.at[run.first_emitter], 0, room * sizeof(EmissiveTriangle));
    runs->bounds.count = runs->emitters.count += room;
    return &runs->runs.at[runs->runs.count - 1];
}

static bool build_tree(Context *cx, EmitterRuns *runs, const EmitterRun *run, size_t lights) {
    LightNode *nodes = &runs->nodes.at[run->first_node];
    size_t count = light_tree_build(runs->added_bounds.at, lights, nodes);
    for (uint32_t i = 0; i < count; i++) {
        if (i) nodes[i].place += 4 * run->first_node;
        for (uint32_t lane = 0; lane < 4; lane++) {
            uint32_t *child = &nodes[i].children[lane];
            if (!has(*child, LIGHT_LEAF))
                *child += run->first_node;
            else if (*child != NONE)
                runs->emitters.at[*child - LIGHT_LEAF].leaf = 4 * (run->first_node + i) + lane;
        }
        if (!table_mark_dirty(cx, &runs->node_table, run->first_node + i)) return false;
    }
    return true;
}

static bool add_run(Context *cx, EmitterRuns *runs) {
    uint32_t count = (uint32_t)runs->added.count, lights = 0;
    EmitterRun *run = vacant_run(cx, runs, count);
    if (!run) return false;
    run->count = run->live = count;
    run->bounds = BOUNDS_EMPTY;
    for (uint32_t i = 0; i < count; i++) {
        LightBound bound = runs->added_bounds.at[i];
        bound.light = run->first_emitter + i;
        runs->emitters.at[bound.light] = runs->added.at[i];
        runs->bounds.at[bound.light] = bound;
        if (!table_mark_dirty(cx, &runs->emitter_table, bound.light)) return false;
        if (!(bound.power > 0)) continue;
        run->bounds = bounds_join(run->bounds, bound.box);
        runs->added_bounds.at[lights++] = bound;
    }
    for (EmitterGroup *group = runs->groups.at; group < runs->groups.at + runs->groups.count; group++) {
        if (group->run != NONE) continue;
        group->run = (uint32_t)(run - runs->runs.at);
        group->first += run->first_emitter;
    }
    return build_tree(cx, runs, run, lights);
}

// ---- The top tree ----

static uint32_t top_node(const EmitterRuns *runs, uint32_t index) { return index ? runs->top_first + index - 1 : 0; }

static bool hang_run(Context *cx, EmitterRuns *runs, uint32_t root, uint32_t place) {
    if (runs->nodes.at[root].place == place) return true;
    runs->nodes.at[root].place = place;
    return table_mark_dirty(cx, &runs->node_table, root);
}

// `tops` are the runs' bounds, each with its root for a light.
static bool build_top_tree(Context *cx, EmitterRuns *runs, LightBound *tops, size_t top_count) {
    size_t size = light_tree_size(top_count);
    if (size > runs->top_room + 1) {
        runs->top_first = (uint32_t)runs->nodes.count;
        runs->top_room = 2 * (uint32_t)size;
        if (!add_nodes(cx, runs, runs->top_room)) return false;
    }
    if (!array_reserve(cx, &runs->scratch_nodes, size)) return false;
    size = light_tree_build(tops, top_count, runs->scratch_nodes.at);
    for (uint32_t i = 0; i < size; i++) {
        LightNode node = runs->scratch_nodes.at[i];
        uint32_t at = top_node(runs, i);
        if (i) node.place = 4 * top_node(runs, node.place / 4) + node.place % 4;
        for (uint32_t lane = 0; lane < 4; lane++) {
            uint32_t child = node.children[lane];
            if (child == NONE) continue;
            node.children[lane] = has(child, LIGHT_LEAF) ? child - LIGHT_LEAF : top_node(runs, child);
            if (has(child, LIGHT_LEAF) && !hang_run(cx, runs, child - LIGHT_LEAF, 4 * at + lane)) return false;
        }
        runs->nodes.at[at] = node;
        if (!table_mark_dirty(cx, &runs->node_table, at)) return false;
    }
    return true;
}

static bool join_runs(Context *cx, EmitterRuns *runs) {
    runs->has_emitters = false;
    runs->added_bounds.count = 0;
    for (size_t i = 0; i < runs->runs.count; i++) {
        const EmitterRun *run = &runs->runs.at[i];
        runs->has_emitters |= run->live > 0;
        if (!run->live || bounds_empty(run->bounds)) continue;
        LightBound top = {run->bounds, vec3(0, 1, 0),           PI, light_tree_power(&runs->nodes.at[run->first_node]),
                          FAR_AWAY,    .light = run->first_node};
        if (!array_push(cx, &runs->added_bounds, top)) return false;
    }
    size_t count = runs->added_bounds.count;
    runs->added_bounds.count = 0;
    runs->has_tree = count > 0;
    return !runs->has_top_tree || build_top_tree(cx, runs, runs->added_bounds.at, count);
}

bool emitter_runs_place(Context *cx, EmitterRuns *runs, bool will_stay) {
    if (!runs->has_top_tree && !will_stay && runs->added.count > FEW_EMITTERS) {
        runs->has_top_tree = true;
        if (!add_nodes(cx, runs, 1)) return false;
    }
    if (!vacate_sparse_runs(cx, runs)) return false;
    runs->scratch_indices.count = 0;
    while (runs->removed.count)
        if (!switch_off(cx, runs, &runs->removed.at[--runs->removed.count])) return false;
    if (runs->added.count && !add_run(cx, runs)) return false;
    runs->added.count = 0;
    if (will_stay) array_free(&runs->added);
    return join_runs(cx, runs);
}
