// The edges of charts.
#pragma once

#include "bake/atlas.h"
#include "kernels/find_seams.h"

typedef ARRAY(EdgePoint) EdgePointList;

// Appends points along the edges of a sheet's charts, closer together than texels.
bool list_edge_points(Context *cx, const Sheet *sheet, EdgePointList *points);
