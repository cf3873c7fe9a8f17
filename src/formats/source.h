// A file on a disk or in memory, as lx_source describes it. Inside the library a source always has a path.
#pragma once

#include "base/file.h"

#include <luxel/loading.h>

// Appends the file to `bytes`. Errors begin with its path.
bool source_read(Context *cx, const lx_source *source, size_t limit, Bytes *bytes);

// A path for a file in memory that was given none. It has the extension of a format that shows in the bytes.
const char *source_name_for(Span file);
