// Shards. Each holds the words of the command that traced it, so that a merge needs no flags but its own.
#pragma once

#include "run.h"

bool trace_shard(Run *run, const lx_bake_options *options, lx_bake_report *report);

// What a set of shards was traced with. It starts as all zeros, and is to be freed even after a failure.
typedef struct Recipe {
    char *note; // A folder and then words, each ended by a 0.
    char **words;
    Options options;
} Recipe;

// Checks the shards, and loads their scene. The run's options are then the recipe's.
bool load_recipe(Run *run, Recipe *recipe);
void recipe_free(Recipe *recipe);
