// Small IES files.
#pragma once

#define IES_LABELS "IESNA:LM-63-2002\n[TEST] none\n[MANUFAC] nobody\nTILT=NONE\n"

// Absolute photometry of a type from 1 to 3, and then the angles and the values.
#define IES_FILE(type, verticals, horizontals, numbers) \
    IES_LABELS "1 -1 1 " #verticals " " #horizontals " " #type " 2 0 0 0\n1 1 10\n" numbers "\n"

// 100 candela straight down, falling evenly to none at 90 degrees.
#define DOWNLIGHT_IES IES_FILE(1, 2, 1, "0 90\n0\n100 0")

// Downward, it has 10, 20, 30 and 40 candela in the planes of 0, 90, 180 and 270 degrees.
#define UNEVEN_IES IES_FILE(1, 2, 5, "0 90\n0 90 180 270 360\n10 10\n20 20\n30 30\n40 40\n10 10")

#define CREATE_PROFILE(app, text) lx_create_light_profile(app, text, sizeof(text) - 1)
