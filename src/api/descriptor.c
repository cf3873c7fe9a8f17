#include "api/descriptor.h"

#include <string.h>

#define ENDS_AT(type, last_field)                                                                            \
    _Static_assert(offsetof(type, last_field) + sizeof(__typeof__(((type *)0)->last_field)) == sizeof(type), \
                   #type " must end with the field that DESCRIPTORS names, and with no padding");
DESCRIPTORS(ENDS_AT)

typedef struct DescriptorLayout {
    const char *name;
    size_t size, alignment;
    const void *defaults;
} DescriptorLayout;

#define LAYOUT(type, last_field) {#type, sizeof(type), _Alignof(type), &(const type){type##_DEFAULTS}},
static const DescriptorLayout layouts[] = {DESCRIPTORS(LAYOUT)};

// An earlier release's struct is a prefix of this one's that has a field and, having no tail padding, a round size.
static bool is_known_size(const DescriptorLayout *layout, size_t size) {
    return size > sizeof(uint32_t) && size <= layout->size && size % layout->alignment == 0;
}

static uint32_t size_of(const void *descriptor) { return *(const uint32_t *)descriptor; }

static void copy_fields(void *to, const void *from, size_t size) {
    memcpy((char *)to + sizeof(uint32_t), (const char *)from + sizeof(uint32_t), size - sizeof(uint32_t));
}

bool descriptor_check(Context *cx, DescriptorType type, const void *result) {
    const DescriptorLayout *layout = &layouts[type];
    if (!result) return fail(cx, LX_ERROR_INVALID_ARGUMENT, "the %s is null", layout->name);
    if (is_known_size(layout, size_of(result))) return true;
    return fail(cx, LX_ERROR_INVALID_ARGUMENT,
                "%s.struct_size is %u, where Luxel " LX_VERSION " has %zu: start from LX_DESC or lx_get_defaults()%s",
                layout->name, size_of(result), layout->size,
                size_of(result) > layout->size ? ", or link a later release" : "");
}

bool descriptor_read(Context *cx, DescriptorType type, const void *given, void *whole) {
    memcpy(whole, layouts[type].defaults, layouts[type].size);
    if (!given) return true;
    if (!descriptor_check(cx, type, given)) return false;
    copy_fields(whole, given, size_of(given));
    return true;
}

bool descriptor_write(Context *cx, DescriptorType type, const void *whole, void *result) {
    if (!descriptor_check(cx, type, result)) return false;
    copy_fields(result, whole, size_of(result));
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
        if (strcmp(type_name, layouts[type].name) != 0 || !is_known_size(&layouts[type], size)) continue;
        *(uint32_t *)descriptor = (uint32_t)size;
        copy_fields(descriptor, layouts[type].defaults, size);
        return LX_OK;
    }
    return LX_ERROR_INVALID_ARGUMENT;
}
