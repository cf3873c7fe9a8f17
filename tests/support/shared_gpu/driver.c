// Software Vulkan takes seconds over the kernels of a frame, on every new device, whatever its caches hold. So the
// linker sends driver_open() and driver_close() here, and a program's tests borrow one VkDevice in turn, with the
// pipelines that it has made so far. All else is a test's own: memory, commands, and the layers' complaints.
// A second GPU at one time is really new.
#include "support/devices.h"

#include "base/map.h"
#include "device/vulkan/driver.h"
#include "shaders/layout/dialect.h"

#include <pthread.h>
#include <stdlib.h>

typedef struct Variant {
    uint32_t features;
    VkPipeline pipeline; // Null in one that is unused.
} Variant;

typedef struct Shader {
    uint64_t code_hash;
    VkShaderModule module;
    Variant variants[32];
} Shader;

static struct {
    Driver vk;
    atomic_bool lost;
    bool retired;
    VkPipelineLayout layout; // All kernels have the same.
    Shader shaders[256];
    size_t shader_count;
} kept;
static _Atomic(Driver *) borrower;
static pthread_mutex_t shaders_lock = PTHREAD_MUTEX_INITIALIZER; // A device compiles on several threads.

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names
bool __real_driver_open(Context *cx, Driver *vk, DeviceChoice choice);
bool __wrap_driver_open(Context *cx, Driver *vk, DeviceChoice choice);
void __real_driver_close(Driver *vk);
void __wrap_driver_close(Driver *vk);
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

static VkResult create_layout(VkDevice device, const VkPipelineLayoutCreateInfo *info,
                              const VkAllocationCallbacks *allocator, VkPipelineLayout *layout) {
    VkResult result =
        kept.layout ? VK_SUCCESS : kept.vk.table.vkCreatePipelineLayout(device, info, allocator, &kept.layout);
    *layout = kept.layout;
    return result;
}

static VkResult create_module(VkDevice device, const VkShaderModuleCreateInfo *info,
                              const VkAllocationCallbacks *allocator, VkShaderModule *module) {
    uint64_t hash = hash_bytes(0, info->pCode, info->codeSize);
    pthread_mutex_lock(&shaders_lock);
    size_t i = 0;
    while (i < kept.shader_count && kept.shaders[i].code_hash != hash) i++;
    VkResult result = i < COUNT_OF(kept.shaders) ? VK_SUCCESS : VK_ERROR_TOO_MANY_OBJECTS;
    if (result == VK_SUCCESS && i == kept.shader_count) {
        result = kept.vk.table.vkCreateShaderModule(device, info, allocator, module);
        if (result == VK_SUCCESS) kept.shaders[kept.shader_count++] = (Shader){.code_hash = hash, .module = *module};
    }
    if (result == VK_SUCCESS) *module = kept.shaders[i].module;
    pthread_mutex_unlock(&shaders_lock);
    return result;
}

// One that is to go into a cache is compiled anew, and is its maker's to destroy.
static VkResult create_pipeline(VkDevice device, VkPipelineCache cache, uint32_t count,
                                const VkComputePipelineCreateInfo *info, const VkAllocationCallbacks *allocator,
                                VkPipeline *pipeline) {
    Shader *shader = NULL;
    pthread_mutex_lock(&shaders_lock);
    for (size_t i = 0; !cache && count == 1 && i < kept.shader_count; i++)
        if (kept.shaders[i].module == info->stage.module) shader = &kept.shaders[i];
    pthread_mutex_unlock(&shaders_lock);
    // Each set of features takes a minute to compile, so the common ones are always there, and the two for rare
    // materials come together.
    VkSpecializationInfo constants = *info->stage.pSpecializationInfo;
    const uint32_t *asked = constants.pData, rare = FEATURE_LAYERS | FEATURE_REFRACTION;
    const uint32_t features = asked[1] | COMMON_FEATURES | (asked[1] & rare ? rare : 0),
                   values[] = {asked[0], features};
    VkComputePipelineCreateInfo widened = *info;
    constants.pData = values;
    widened.stage.pSpecializationInfo = &constants;
    if (!shader) return kept.vk.table.vkCreateComputePipelines(device, cache, count, info, allocator, pipeline);
    Variant *variant = shader->variants;
    while (variant->pipeline && variant->features != features)
        if (++variant == shader->variants + COUNT_OF(shader->variants)) return VK_ERROR_TOO_MANY_OBJECTS;
    variant->features = features;
    VkResult result = variant->pipeline ? VK_SUCCESS
                                        : kept.vk.table.vkCreateComputePipelines(device, cache, count, &widened,
                                                                                 allocator, &variant->pipeline);
    *pipeline = variant->pipeline;
    return result;
}

static void destroy_pipeline(VkDevice device, VkPipeline pipeline, const VkAllocationCallbacks *allocator) {
    for (size_t i = 0; i < kept.shader_count; i++)
        for (uint32_t k = 0; k < COUNT_OF(kept.shaders[i].variants); k++)
            if (kept.shaders[i].variants[k].pipeline == pipeline) return;
    kept.vk.table.vkDestroyPipeline(device, pipeline, allocator);
}

static void keep_layout(VkDevice device, VkPipelineLayout layout, const VkAllocationCallbacks *allocator) {
    (void)device, (void)layout, (void)allocator;
}

static void keep_module(VkDevice device, VkShaderModule module, const VkAllocationCallbacks *allocator) {
    (void)device, (void)module, (void)allocator;
}

static void close_kept(void) {
    for (size_t i = 0; i < kept.shader_count; i++) {
        for (uint32_t k = 0; k < COUNT_OF(kept.shaders[i].variants); k++)
            kept.vk.table.vkDestroyPipeline(kept.vk.device, kept.shaders[i].variants[k].pipeline, NULL);
        kept.vk.table.vkDestroyShaderModule(kept.vk.device, kept.shaders[i].module, NULL);
    }
    if (kept.layout) kept.vk.table.vkDestroyPipelineLayout(kept.vk.device, kept.layout, NULL);
    __real_driver_close(&kept.vk);
    memset(&kept, 0, sizeof kept);
}

static void close_unless_borrowed(void) {
    if (!borrower) close_kept();
}

// The driver and the layers register their own handlers for the exit as an instance opens, and ours must run first.
static bool open_new(Context *cx, Driver *vk, DeviceChoice choice) {
    bool opened = __real_driver_open(cx, vk, choice);
    atexit(close_unless_borrowed);
    return opened;
}

static bool open_kept(Context *cx, bool validate) {
    if (kept.vk.device && !kept.retired && validate == (kept.vk.messenger != VK_NULL_HANDLE)) return true;
    close_kept();
    kept.vk.lost = &kept.lost;
    if (open_new(cx, &kept.vk, (DeviceChoice){LX_DEVICE_GPU, NULL, validate})) return true;
    close_kept();
    return false;
}

bool __wrap_driver_open(Context *cx, Driver *vk, DeviceChoice choice) {
    Driver *nobody = NULL;
    bool validate = choice.validate, is_usual = choice.kind == LX_DEVICE_GPU && !(choice.gpu && *choice.gpu);
    if (!is_usual || !atomic_compare_exchange_strong(&borrower, &nobody, vk)) return open_new(cx, vk, choice);
    if (!open_kept(cx, validate)) return false;

    atomic_bool *lost = vk->lost;
    memcpy(vk, &kept.vk, sizeof *vk);
    vk->lost = lost;
    vk->messenger = VK_NULL_HANDLE;
    vk->table.vkCreatePipelineLayout = create_layout;
    vk->table.vkDestroyPipelineLayout = keep_layout;
    vk->table.vkCreateShaderModule = create_module;
    vk->table.vkDestroyShaderModule = keep_module;
    vk->table.vkCreateComputePipelines = create_pipeline;
    vk->table.vkDestroyPipeline = destroy_pipeline;
    return !validate || driver_listen(cx, vk);
}

void __wrap_driver_close(Driver *vk) {
    if (vk != borrower) {
        __real_driver_close(vk);
        return;
    }
    if (vk->messenger) vk->DestroyDebugUtilsMessengerEXT(vk->instance, vk->messenger, NULL);
    if (!vk->device || vk->table.vkDeviceWaitIdle(vk->device) != VK_SUCCESS || kept.vk.has_complaint) close_kept();
    borrower = NULL;
}

void retire_shared_gpu(void) { kept.retired = true; }
