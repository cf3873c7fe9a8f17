// Luxel: bakes and renders global illumination, on a GPU or the CPU. This header includes all but vulkan.h.
#ifndef LUXEL_H
#define LUXEL_H

#include <luxel/animation.h>
#include <luxel/app.h>
#include <luxel/arrays.h>
#include <luxel/assets.h>
#include <luxel/bake.h>
#include <luxel/components.h>
#include <luxel/core.h>
#include <luxel/effects.h>
#include <luxel/entity.h>
#include <luxel/export.h>
#include <luxel/farm.h>
#include <luxel/framing.h>
#include <luxel/light_groups.h>
#include <luxel/lightmap.h>
#include <luxel/loading.h>
#include <luxel/overlay.h>
#include <luxel/picking.h>
#include <luxel/reflections.h>
#include <luxel/render.h>
#include <luxel/render_texture.h>
#include <luxel/shapes.h>
#include <luxel/sky.h>
#include <luxel/voxel_rigs.h>
#include <luxel/voxels.h>
#include <luxel/window.h>
#include <luxel/world.h>

#endif
