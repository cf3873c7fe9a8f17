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
#define TEXTURE_ROLES 8

#define PATH_TEXTURE_ROLES 6 // Only camera rays read the rest.

#endif
