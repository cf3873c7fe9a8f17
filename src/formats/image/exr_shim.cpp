#include "formats/image/exr_shim.h"

#include <new>

template <typename Call> static ExrResult guarded(Call call) {
    try {
        return call() ? EXR_DONE : EXR_FAILED;
    } catch (const std::bad_alloc &) {
        return EXR_OUT_OF_MEMORY;
    } catch (...) {
        return EXR_FAILED;
    }
}

ExrResult exr_shim_load(EXRImage *image, const EXRHeader *header, const unsigned char *file, size_t size) {
    return guarded([&] { return LoadEXRImageFromMemory(image, header, file, size, nullptr) == TINYEXR_SUCCESS; });
}

ExrResult exr_shim_save(const EXRImage *image, const EXRHeader *header, unsigned char **file, size_t *size) {
    return guarded([&] {
        *size = SaveEXRImageToMemory(image, header, file, nullptr);
        return *size != 0;
    });
}
