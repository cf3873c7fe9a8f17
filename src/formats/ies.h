// Photometric files: IES LM-63, of 1986, 1991, 1995, 2002 and 2019.
#pragma once

#include "asset/light_profile.h"
#include "base/file.h"

#define MAX_IES_FILE_BYTES ((size_t)16 << 20)
#define MAX_IES_ANGLES 4096      // Of each kind.
#define MAX_IES_VALUES (1 << 21) // Enough for the whole sphere in quarters of a degree.
#define MAX_IES_CANDELA 1e9f

LightProfile *ies_decode(Context *cx, Span file);
LightProfile *ies_read(Context *cx, const char *path); // Errors begin with the path.
