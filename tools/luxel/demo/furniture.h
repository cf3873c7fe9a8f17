// Furniture. Each function fills the workshop's current piece, standing on its origin and facing +Z.
#pragma once

#include "demo/workshop.h"

typedef struct Palette {
    lx_material walnut, brass, paint, linen, pottery, leaf;
} Palette;

Palette create_palette(Workshop *shop);
lx_material create_cloth(Workshop *shop, const char *name, lx_vec3 color);

void make_sofa(Workshop *shop, const Palette *palette, lx_material cloth, int seats);
void make_pillow(Workshop *shop, lx_material cloth, lx_vec3 position, float degrees);
void make_table(Workshop *shop, const Palette *palette, float diameter, float height);
void make_vase(Workshop *shop, lx_material material, lx_vec3 position, float height);
void make_fruit_bowl(Workshop *shop, const Palette *palette, lx_vec3 position);
void make_book_pile(Workshop *shop, lx_vec3 position, int count);
void make_bookcase(Workshop *shop, const Palette *palette);
void make_floor_lamp(Workshop *shop, const Palette *palette);
void make_plant(Workshop *shop, const Palette *palette);

// These hang from their origins.
void make_picture(Workshop *shop, const Palette *palette, lx_texture canvas, float width, float height);
void make_curtains(Workshop *shop, const Palette *palette, float width);
