#include "api/descriptor.h"

#include <string.h>

typedef struct DescriptorLayout {
    const char *name;
    size_t size, alignment;
    const void *defaults;
} DescriptorLayout;

#define LAYOUT(type) {#type, sizeof(type), _Alignof(type), &(const type){type##_DEFAULTS}},
static const DescriptorLayout layouts[] = {DESCRIPTORS(LAYOUT)};

static uint32_t size_of(const void *descriptor) { return *(const uint32_t *)descriptor; }

bool descriptor_check(Context *cx, DescriptorType type, const void *result) {
    const DescriptorLayout *layout = &layouts[type];
    if (!result) return fail(cx, LX_ERROR_INVALID_ARGUMENT, "the %s is null", layout->name);
    if (size_of(result) == layout->size) return true;
    return fail(cx, LX_ERROR_INVALID_ARGUMENT,
                "%s.struct_size is %u, where Luxel " LX_VERSION
                " has %zu: start from LX_DESC or lx_get_defaults(), and build "
                "against this release's headers",
                layout->name, size_of(result), layout->size);
}

bool descriptor_read(Context *cx, DescriptorType type, const void *given, void *whole) {
    if (given && !descriptor_check(cx, type, given)) return false;
    memcpy(whole, given ? given : layouts[type].defaults, layouts[type].size);
    return true;
}

bool descriptor_write(Context *cx, DescriptorType type, const void *whole, void *result) {
    if (!descriptor_check(cx, type, result)) return false;
    memcpy(result, whole, layouts[type].size);
    *(uint32_t *)result = (uint32_t)layouts[type].size;
    return true;
}

bool descriptor_check_array(Context *cx, DescriptorType type, const char *name, const void *array, size_t count,
                            size_t stride) {
    if (!count) return true;
    if (!array) return fail(cx, LX_ERROR_INVALID_ARGUMENT, "%s is null", name);
    if (!stride || (stride >= size_of(array) && stride % layouts[type].alignment == 0)) return true;
    return fail(cx, LX_ERROR_INVALID_ARGUMENT, "the stride of %s is %zu, and must be 0 or a multiple of %zu from %u",
                name, stride, layouts[type].alignment, size_of(array));
}

lx_status lx_get_defaults(const char *type_name, void *descriptor, size_t size) {
    for (int type = 0; type_name && descriptor && type < DESCRIPTOR_TYPES; type++) {
        if (strcmp(type_name, layouts[type].name) != 0 || size != layouts[type].size) continue;
        memcpy(descriptor, layouts[type].defaults, size);
        return LX_OK;
    }
    return LX_ERROR_INVALID_ARGUMENT;
}
