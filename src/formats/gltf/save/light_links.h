// What ties a file's lights and emissive materials to its baked light: their light groups and shadowmask channels.
//
// Luxel finds a source's group by its settings. The indices that are written here spare other readers that.
#pragma once

#include "formats/gltf/save/steps.h"

// Lists the world's light groups at the root, and takes an earlier bake's links off the nodes and materials.
void begin_light_links(Writer *writer, World *world);

void write_light_links(Writer *writer, Entity *entity, uint32_t node);            // For the node that has its light.
void write_emission_links(Writer *writer, World *world, const SavedNodes *nodes); // After the meshes.
