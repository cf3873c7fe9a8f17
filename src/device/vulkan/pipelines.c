// Compiling kernels, and keeping the results from run to run.
#include "base/map.h"
#include "device/vulkan/gpu.h"

// A kernel, compiled with one set of features.
typedef struct Variant {
    VkPipeline pipeline;
    uint32_t features;
    struct Variant *next;
} Variant;

static VariantChain *chain_of(Gpu *gpu, KernelId id, uint32_t features) {
    return &gpu->variants[id][features == UBERSHADER];
}

static bool compile(Context *cx, Gpu *gpu, KernelId id, uint32_t features) {
    OWNED Variant *variant = NEW(cx, Variant, 1);
    if (!variant) return false;
    *variant = (Variant){.features = features, .next = chain_of(gpu, id, features)->first};
    Driver *vk = &gpu->vk;
    const Kernel *kernel = kernel_of(id);
    Spirv spirv = vk->has_ray_queries && kernel->query_spirv.size ? kernel->query_spirv : kernel->spirv;
    VkShaderModuleCreateInfo code = {
        .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = spirv.size, .pCode = spirv.words};
    const uint32_t values[] = {WORKGROUP_SIZE, features};
    const VkSpecializationMapEntry entries[] = {{0, 0, sizeof *values}, {1, sizeof *values, sizeof *values}};
    VkSpecializationInfo constants = {COUNT_OF(entries), entries, sizeof values, values};
    VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .pName = "main",
                  .pSpecializationInfo = &constants},
        .layout = gpu->layout,
    };
    VkResult result = vk->table.vkCreateShaderModule(vk->device, &code, NULL, &info.stage.module);
    if (result == VK_SUCCESS) {
        result = vk->table.vkCreateComputePipelines(vk->device, gpu->cache, 1, &info, NULL, &variant->pipeline);
        gpu->device.compiles++;
        vk->table.vkDestroyShaderModule(vk->device, info.stage.module, NULL);
    }
    if (!driver_check(cx, vk, result, "compile it")) return fail_within(cx, "kernel %s", kernel->name);
    chain_of(gpu, id, features)->first = TAKE(variant);
    return true;
}

static VkPipeline find_pipeline(Gpu *gpu, KernelId id, uint32_t features) {
    const Variant *variant = chain_of(gpu, id, features)->first;
    while (variant && variant->features != features) variant = variant->next;
    return variant ? variant->pipeline : VK_NULL_HANDLE;
}

bool gpu_compile(Context *cx, Device *device, KernelVariant variant) {
    Gpu *gpu = gpu_of(device);
    OsMutex *compiling = &chain_of(gpu, variant.kernel, variant.features)->compiling;
    os_mutex_lock(compiling);
    bool ok =
        find_pipeline(gpu, variant.kernel, variant.features) || compile(cx, gpu, variant.kernel, variant.features);
    os_mutex_unlock(compiling);
    return ok;
}

VkPipeline gpu_pipeline(Context *cx, Gpu *gpu, KernelId id) {
    uint32_t features = gpu->device.kernel_features;
    VkPipeline pipeline = find_pipeline(gpu, id, features);
    if (!pipeline) pipeline = find_pipeline(gpu, id, UBERSHADER);
    if (!pipeline && gpu_compile(cx, &gpu->device, (KernelVariant){id, features}))
        pipeline = find_pipeline(gpu, id, features);
    return pipeline;
}

bool gpu_prepare(Context *cx, Device *device, KernelId id) { return gpu_pipeline(cx, gpu_of(device), id) != NULL; }

static void destroy_chain(Gpu *gpu, VariantChain *chain) {
    for (Variant *variant; (variant = chain->first); mem_free(variant)) {
        gpu->vk.table.vkDestroyPipeline(gpu->vk.device, variant->pipeline, NULL);
        chain->first = variant->next;
    }
}

void gpu_destroy_pipelines(Gpu *gpu) {
    for (KernelId id = 0; id < KERNEL_COUNT; id++) {
        destroy_chain(gpu, &gpu->variants[id][0]);
        destroy_chain(gpu, &gpu->variants[id][1]);
    }
    gpu->vk.table.vkDestroyPipelineCache(gpu->vk.device, gpu->cache, NULL);
}

// A saved cache is this hash and then the driver's own bytes, which not every driver checks before it trusts them.
static uint64_t seal(const Driver *vk, const uint8_t *data, size_t size) {
    return hash_bytes(hash_bytes(vk->properties.driverVersion, vk->properties.pipelineCacheUUID, VK_UUID_SIZE), data,
                      size);
}

bool gpu_load_cache(Context *cx, Device *device, Span bytes) {
    Gpu *gpu = gpu_of(device);
    Driver *vk = &gpu->vk;
    VkPipelineCacheCreateInfo info = {.sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO};
    uint64_t hash;
    if (bytes.size > sizeof hash) {
        memcpy(&hash, bytes.at, sizeof hash);
        info.pInitialData = bytes.at + sizeof hash;
        if (hash == seal(vk, info.pInitialData, bytes.size - sizeof hash))
            info.initialDataSize = bytes.size - sizeof hash;
    }
    return driver_check(cx, vk, vk->table.vkCreatePipelineCache(vk->device, &info, NULL, &gpu->cache),
                        "make a pipeline cache");
}

bool gpu_save_cache(Context *cx, Device *device, Bytes *bytes) {
    Gpu *gpu = gpu_of(device);
    Driver *vk = &gpu->vk;
    uint64_t hash;
    size_t size;
    if (!gpu->cache) return true;
    if (!driver_check(cx, vk, vk->table.vkGetPipelineCacheData(vk->device, gpu->cache, &size, NULL),
                      "read the pipeline cache") ||
        !array_reserve(cx, bytes, sizeof hash + size))
        return false;
    // It may have grown meanwhile, and what fits is then still a valid cache.
    VkResult result = vk->table.vkGetPipelineCacheData(vk->device, gpu->cache, &size, bytes->at + sizeof hash);
    if (!driver_check(cx, vk, result == VK_INCOMPLETE ? VK_SUCCESS : result, "read the pipeline cache")) return false;
    hash = seal(vk, bytes->at + sizeof hash, size);
    memcpy(bytes->at, &hash, sizeof hash);
    bytes->count = sizeof hash + size;
    return true;
}
