#include "formats/source.h"

#include "formats/bytes.h"

bool source_read(Context *cx, const lx_source *source, size_t limit, Bytes *bytes) {
    if (!source->data) return file_read(cx, source->path, limit, bytes);
    if (source->size > limit)
        return fail(cx, LX_ERROR_LIMIT, "%s: has %.0f bytes, and the limit is %zu", source->path, (double)source->size,
                    limit);
    return array_reserve(cx, bytes, bytes->count + source->size + 1) &&
           bytes_append(cx, bytes, source->data, source->size);
}

const char *source_name_for(Span file) {
    if (span_has_at(file, 0, "VOX ")) return "memory.vox";
    return span_has_at(file, 0, "Kaydara FBX") || span_has_at(file, 0, "; FBX") ? "memory.fbx" : "memory";
}
