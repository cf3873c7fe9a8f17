// Shards. Each holds the arguments of the command that traced it, so that a merge needs no flags but its own.
#pragma once

#include "run.h"

bool trace_shard(Run *run, const lx_bake_options *options, lx_bake_report *report);

// What a set of shards was traced with. It starts as all zeros, and is to be freed even after a failure.
typedef struct ShardCommand {
    char *note; // A folder and then arguments, each ended by a 0.
    char **arguments;
    Options options;
} ShardCommand;

// Checks the shards, and loads their scene. The run's options are then those of the shards.
bool load_shard_command(Run *run, ShardCommand *command);
void shard_command_free(ShardCommand *command);
