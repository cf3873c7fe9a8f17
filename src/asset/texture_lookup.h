// Reading a material's textures on the host, with the kernels' own filter.
#pragma once

#include "asset/mesh.h"
#include "shaders/geometry/surface.h"

// With the host's pixels, and neither `mips` nor `decode`. `use` has an image.
Texture texture_from(const TextureUse *use);

// At its finest level. `decode` has the colour that each byte stands for.
vec4 read_host_texture(const TextureUse *use, const Geometry *geometry, SurfacePoint at, const float decode[256]);

// Whether the material's cut-out leaves a hole at that point of a triangle.
bool is_cut_away(const Material *material, const Geometry *geometry, uint32_t triangle, vec2 barycentrics);
