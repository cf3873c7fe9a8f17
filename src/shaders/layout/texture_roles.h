// What a material's textures are for: the indices of its list of them, on the host and in kernels.
#ifndef SHADERS_LAYOUT_TEXTURE_ROLES_H
#define SHADERS_LAYOUT_TEXTURE_ROLES_H

#define TEXTURE_BASE_COLOR 0         // sRGB and alpha.
#define TEXTURE_METALLIC_ROUGHNESS 1 // Roughness in green, metallic in blue.
#define TEXTURE_NORMAL 2
#define TEXTURE_OCCLUSION 3      // Red.
#define TEXTURE_EMISSION 4       // sRGB.
#define TEXTURE_TRANSMISSION 5   // Red.
#define TEXTURE_SPECULAR 6       // Alpha.
#define TEXTURE_SPECULAR_COLOR 7 // sRGB.
// The layers.
#define TEXTURE_CLEARCOAT 8           // Red.
#define TEXTURE_CLEARCOAT_ROUGHNESS 9 // Green.
#define TEXTURE_CLEARCOAT_NORMAL 10
#define TEXTURE_SHEEN_COLOR 11                // sRGB.
#define TEXTURE_SHEEN_ROUGHNESS 12            // Alpha.
#define TEXTURE_ANISOTROPY 13                 // The direction in red and green, and the strength in blue.
#define TEXTURE_IRIDESCENCE 14                // Red.
#define TEXTURE_IRIDESCENCE_THICKNESS 15      // Green.
#define TEXTURE_DIFFUSE_TRANSMISSION 16       // Alpha.
#define TEXTURE_DIFFUSE_TRANSMISSION_COLOR 17 // sRGB.
#define SHADED_TEXTURE_ROLES 18

#define TEXTURE_THICKNESS 18 // Green. It is kept for rasterisers, and rays measure the mesh.
#define TEXTURE_ROLES 19

#endif
