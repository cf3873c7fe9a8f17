// Furniture. Each function fills the builder's current object, standing on its origin and facing +Z.
#pragma once

#include "demo/builder.h"

typedef struct Palette {
    lx_material walnut, brass, paint, linen, pottery, leaf;
} Palette;

Palette create_palette(Builder *builder);
lx_material create_cloth(Builder *builder, const char *name, vec3 color);

void make_sofa(Builder *builder, const Palette *palette, lx_material cloth, int seats);
void make_pillow(Builder *builder, lx_material cloth, vec3 position, float degrees);
void make_table(Builder *builder, const Palette *palette, float diameter, float height);
void make_vase(Builder *builder, lx_material material, vec3 position, float height);
void make_fruit_bowl(Builder *builder, const Palette *palette, vec3 position);
void make_book_pile(Builder *builder, vec3 position, int count);
void make_bookcase(Builder *builder, const Palette *palette);
void make_floor_lamp(Builder *builder, const Palette *palette);
void make_plant(Builder *builder, const Palette *palette);

// These hang from their origins.
void make_picture(Builder *builder, const Palette *palette, lx_texture canvas, float width, float height);
void make_curtains(Builder *builder, const Palette *palette, float width);
