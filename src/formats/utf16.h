// UTF-16 text, as Notepad and Windows PowerShell's ">" write it.
#pragma once

#include "base/file.h"

// By its byte order mark.
bool is_utf16(Span text);

// Fills the empty `utf8` with such text, less that mark.
bool utf16_decode(Context *cx, Span text, Bytes *utf8);
