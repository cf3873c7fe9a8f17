#include "gpu_scene/emitter_runs.h"

#include "shaders/light/light_tree.h"

#include <stdlib.h>

enum { FEW_EMITTERS = 512 };
enum { ROWS_CLEARED_PER_REMOVAL = 16 }; // So a sparse run is empty long before its last emitters would have gone.

void emitter_runs_empty(EmitterRuns *runs) {
    for (size_t i = 0; i < runs->groups.count; i++) map_remove(&runs->index_by_key, runs->groups.at[i].key);
    runs->emitters.count = runs->bounds.count = runs->keys.count = runs->nodes.count = runs->live = 0;
    runs->groups.count = runs->runs.count = runs->row_by_top_node.count = 0;
    runs->added.count = runs->added_bounds.count = runs->removed.count = runs->changed_runs.count = 0;
    for (size_t i = 0; i < COUNT_OF(runs->vacant_runs); i++) runs->vacant_runs[i].count = 0;
    runs->has_top_tree = false;
    edited_tree_empty(&runs->top);
    table_mark_all_dirty(&runs->emitter_table);
    table_mark_all_dirty(&runs->node_table);
}

void emitter_runs_free(EmitterRuns *runs) {
    void *arrays[] = {runs->emitters.at,        runs->bounds.at,       runs->keys.at,
                      runs->nodes.at,           runs->groups.at,       runs->runs.at,
                      runs->row_by_top_node.at, runs->added.at,        runs->added_bounds.at,
                      runs->removed.at,         runs->changed_runs.at, runs->arrivals.at,
                      runs->scratch_indices.at};
    for (size_t i = 0; i < COUNT_OF(arrays); i++) mem_free(arrays[i]);
    for (size_t i = 0; i < COUNT_OF(runs->vacant_runs); i++) array_free(&runs->vacant_runs[i]);
    edited_tree_free(&runs->top);
    table_free(&runs->emitter_table);
    table_free(&runs->node_table);
    map_free(&runs->index_by_key);
}

// ---- Groups ----

void emitter_runs_begin(EmitterRuns *runs) { runs->arrivals.count = 0; }

EmitterGroup *emitter_runs_find(const EmitterRuns *runs, uint64_t key) {
    uint32_t index = map_get(&runs->index_by_key, key);
    return index == MAP_ABSENT ? NULL : &runs->groups.at[index];
}

Bounds emitter_group_bounds(const EmitterRuns *runs, const EmitterGroup *group) {
    Bounds box = BOUNDS_EMPTY;
    for (uint32_t i = group->first; i < group->first + group->count; i++)
        box = bounds_join(box, (group->run == NONE ? runs->added_bounds.at : runs->bounds.at)[i].box);
    return box;
}

static bool note_change(Context *cx, EmitterRuns *runs, uint32_t run) {
    if (runs->runs.at[run].is_changed) return true;
    runs->runs.at[run].is_changed = true;
    return array_push(cx, &runs->changed_runs, run);
}

static bool leave_run(Context *cx, EmitterRuns *runs, const EmitterGroup *group) {
    if (!group->count) return true;
    runs->runs.at[group->run].live -= group->count;
    runs->live -= group->count;
    return array_push(cx, &runs->removed, *group) && note_change(cx, runs, group->run);
}

bool emitter_runs_remove(Context *cx, EmitterRuns *runs, EmitterGroup *group) {
    if (!leave_run(cx, runs, group)) return false;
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
    return array_push(cx, &runs->groups, group) && array_push(cx, &runs->arrivals, group.key) &&
           map_put(cx, &runs->index_by_key, group.key, (uint32_t)runs->groups.count - 1);
}

bool emitter_runs_add(Context *cx, EmitterRuns *runs, const EmissiveTriangle *emitter, const LightBound *bound) {
    runs->groups.at[runs->groups.count - 1].count++;
    return array_push(cx, &runs->added, *emitter) && array_push(cx, &runs->added_bounds, *bound);
}

// ---- What has gone ----

static bool move_to_new_run(Context *cx, EmitterRuns *runs, EmitterGroup *group) {
    if (!leave_run(cx, runs, group)) return false;
    for (uint32_t k = group->first; k < group->first + group->count; k++)
        if (!array_push(cx, &runs->added, runs->emitters.at[k]) ||
            !array_push(cx, &runs->added_bounds, runs->bounds.at[k]))
            return false;
    group->run = NONE;
    group->first = (uint32_t)runs->added.count - group->count;
    return array_push(cx, &runs->arrivals, group->key);
}

// The few that are left of a run join the new one, some with each removal, so that its rows come free.
static bool vacate_sparse_runs(Context *cx, EmitterRuns *runs) {
    for (size_t i = 0, removals = runs->removed.count; i < removals; i++) {
        uint32_t number = runs->removed.at[i].run;
        EmitterRun *run = &runs->runs.at[number];
        size_t end =
            smaller_size(run->moved_out + (size_t)ROWS_CLEARED_PER_REMOVAL * runs->removed.at[i].count, run->count);
        for (; run->live && run->live < run->count / 4 && run->moved_out < end; run->moved_out++) {
            EmitterGroup *group = emitter_runs_find(runs, runs->keys.at[run->first_emitter + run->moved_out]);
            if (group && group->run == number && !move_to_new_run(cx, runs, group)) return false;
        }
    }
    return true;
}

static bool list_vacated_runs(Context *cx, EmitterRuns *runs) {
    for (size_t i = 0; i < runs->changed_runs.count; i++) {
        const EmitterRun *run = &runs->runs.at[runs->changed_runs.at[i]];
        if (!run->live && !array_push(cx, &runs->vacant_runs[highest_bit(run->room)], runs->changed_runs.at[i]))
            return false;
    }
    return true;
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
            light_node_set_power(&runs->nodes.at[node->place / 4], node->place % 4,
                                 light_tree_power((LightNode *)node));
            nodes->at[parents++] = node->place / 4;
        }
        nodes->count = parents;
    }
    return true;
}

static bool switch_off(Context *cx, EmitterRuns *runs, const EmitterGroup *group) {
    if (!runs->runs.at[group->run].live) return true;
    for (uint32_t i = group->first; i < group->first + group->count; i++) {
        uint32_t leaf = runs->emitters.at[i].leaf;
        if (leaf == NONE) continue;
        light_node_set_bound(&runs->nodes.at[leaf / 4], leaf % 4, NULL, 0);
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
    int bit = count > 1 ? highest_bit(count - 1) + 1 : 0;
    for (int larger = bit; larger <= bit + 2 && larger < (int)COUNT_OF(runs->vacant_runs); larger++) {
        Indices *vacant = &runs->vacant_runs[larger];
        if (vacant->count) return &runs->runs.at[vacant->at[--vacant->count]];
    }
    uint32_t room = runs->runs.count ? 1u << bit : count;
    EmitterRun run = {(uint32_t)runs->emitters.count, (uint32_t)runs->nodes.count, .room = room};
    if (!array_reserve(cx, &runs->emitters, runs->emitters.count + room) ||
        !array_reserve(cx, &runs->bounds, runs->emitters.count + room) ||
        !array_reserve(cx, &runs->keys, runs->emitters.count + room) || !add_nodes(cx, runs, light_tree_size(room)) ||
        !array_push(cx, &runs->runs, run))
        return NULL;
    memset(&runs->emitters.at[run.first_emitter], 0, room * sizeof(EmissiveTriangle));
    runs->bounds.count = runs->keys.count = runs->emitters.count += room;
    return &runs->runs.at[runs->runs.count - 1];
}

// For the first run, which may be the whole level's: or the second would copy it.
static bool reserve_with_room_to_spare(Context *cx, EmitterRuns *runs) {
    size_t room = runs->added.count + runs->added.count / 8;
    return array_reserve(cx, &runs->emitters, room) && array_reserve(cx, &runs->bounds, room) &&
           array_reserve(cx, &runs->keys, room) && array_reserve(cx, &runs->nodes, light_tree_size(room));
}

static bool build_tree(Context *cx, EmitterRuns *runs, const EmitterRun *run, size_t lights) {
    size_t count = light_tree_build_at(runs->added_bounds.at, lights, runs->nodes.at, run->first_node);
    for (uint32_t row = run->first_node; row < run->first_node + count; row++) {
        for (uint32_t lane = 0; lane < 4; lane++) {
            uint32_t child = runs->nodes.at[row].children[lane];
            if (child != NONE && has(child, LIGHT_LEAF)) runs->emitters.at[child - LIGHT_LEAF].leaf = 4 * row + lane;
        }
        if (!table_mark_dirty(cx, &runs->node_table, row)) return false;
    }
    return true;
}

static bool add_run(Context *cx, EmitterRuns *runs) {
    uint32_t count = (uint32_t)runs->added.count, lights = 0;
    EmitterRun *run = vacant_run(cx, runs, count);
    if (!run) return false;
    uint32_t number = (uint32_t)(run - runs->runs.at);
    run->count = run->live = count;
    run->moved_out = 0;
    runs->live += count;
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
    for (size_t i = 0; i < runs->arrivals.count; i++) {
        EmitterGroup *group = emitter_runs_find(runs, runs->arrivals.at[i]);
        if (!group->count) continue;
        group->run = number;
        group->first += run->first_emitter;
        for (uint32_t k = group->first; k < group->first + group->count; k++) runs->keys.at[k] = group->key;
    }
    return note_change(cx, runs, number) && build_tree(cx, runs, run, lights);
}

// ---- The top tree ----

static uint32_t top_row(const EmitterRuns *runs, uint32_t node) {
    return node == runs->top.tlas.root ? 0 : runs->row_by_top_node.at[node];
}

// NOLINTNEXTLINE(misc-no-recursion): at most TLAS_MAX_LEVELS deep
static bool write_top_node(Context *cx, EmitterRuns *runs, uint32_t number) {
    if (!runs->top.is_outdated.at[number]) return true;
    runs->top.is_outdated.at[number] = false;
    const TlasNode *node = &runs->top.tlas.nodes.at[number];
    uint32_t row = top_row(runs, number);
    LightNode written = {.children = {NONE, NONE, NONE, NONE}, .place = NONE}; // Its parent gives it its place.
    for (uint32_t lane = node->count; lane < 4; lane++) light_node_set_bound(&written, lane, NULL, 0);
    for (uint32_t lane = 0; lane < node->count; lane++) {
        if (node->height && !write_top_node(cx, runs, node->children[lane])) return false;
        uint32_t below = written.children[lane] =
            node->height ? top_row(runs, node->children[lane])
                         : runs->runs.at[edited_tree_item(&runs->top, node, lane)].first_node;
        LightNode *child = &runs->nodes.at[below];
        LightBound bound = {node->boxes[lane], vec3(0, 1, 0), PI, light_tree_power(child), .range = FAR_AWAY};
        light_node_set_bound(&written, lane, &bound, 1);
        if (child->place != 4 * row + lane && !table_mark_dirty(cx, &runs->node_table, below)) return false;
        child->place = 4 * row + lane;
    }
    runs->nodes.at[row] = written;
    return table_mark_dirty(cx, &runs->node_table, row);
}

static bool edit_top_tree(Context *cx, EmitterRuns *runs) {
    const DynamicTlas *tlas = &runs->top.tlas;
    for (size_t i = 0; i < runs->changed_runs.count; i++) {
        const EmitterRun *run = &runs->runs.at[runs->changed_runs.at[i]];
        if (!edited_tree_set(cx, &runs->top, runs->changed_runs.at[i], run->live ? run->bounds : BOUNDS_EMPTY))
            return false;
    }
    uint32_t former_root = tlas->root;
    runs->top.is_restructured = true;
    if (!edited_tree_update(cx, &runs->top)) return false;
    if (edited_tree_is_empty(&runs->top)) return true;
    while (runs->row_by_top_node.count < tlas->nodes.count)
        if (!array_push(cx, &runs->row_by_top_node, (uint32_t)runs->nodes.count) || !add_nodes(cx, runs, 1))
            return false;
    // A node that stops being the root changes its row.
    if (former_root < tlas->nodes.count && tlas->nodes.at[former_root].count) edited_tree_mark(&runs->top, former_root);
    return write_top_node(cx, runs, tlas->root);
}

bool emitter_runs_place(Context *cx, EmitterRuns *runs, bool will_stay) {
    if (!runs->has_top_tree && !will_stay && runs->added.count > FEW_EMITTERS) {
        runs->has_top_tree = true;
        if (!add_nodes(cx, runs, 1)) return false;
    }
    if ((!will_stay && !runs->runs.count && !reserve_with_room_to_spare(cx, runs)) || !vacate_sparse_runs(cx, runs))
        return false;
    runs->scratch_indices.count = 0;
    while (runs->removed.count)
        if (!switch_off(cx, runs, &runs->removed.at[--runs->removed.count])) return false;
    if (!list_vacated_runs(cx, runs) || (runs->added.count && !add_run(cx, runs)) ||
        (runs->has_top_tree && !edit_top_tree(cx, runs)))
        return false;
    runs->added.count = runs->added_bounds.count = 0;
    if (will_stay) array_free(&runs->added);
    while (runs->changed_runs.count)
        runs->runs.at[runs->changed_runs.at[--runs->changed_runs.count]].is_changed = false;
    runs->has_tree =
        runs->has_top_tree ? !edited_tree_is_empty(&runs->top) : runs->live && !bounds_empty(runs->runs.at[0].bounds);
    return true;
}
