// Files in the fixture's folder. Those that write one return its path.
#pragma once

#include "support/files.h"
#include "support/test.h"

const char *write_file(Fixture *fixture, const char *name, const void *data, size_t size);

// Tests write JSON with single quotes. These two turn them into double ones.
const char *write_quoted(Fixture *fixture, const char *name, const char *text);
char *with_double_quotes(char *text); // In place.

// Writes a .gltf whose mesh 0 is a level square of 2 m round the origin, facing up, with material 0: "grey", which is
// diffuse with an albedo of 0.5. `members` are more of its root's, such as the nodes. `roots` lists the scene's.
const char *write_squares(Fixture *fixture, const char *name, const char *roots, const char *members);

uint64_t size_of_file(const char *path);
