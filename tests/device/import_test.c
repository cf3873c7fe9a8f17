// A program that owns its Vulkan device, and shares it with an app.
#include "support/app.h"
#include "support/devices.h"
#include "support/scene.h"

#include "os/library.h"

#include <luxel/vulkan.h>

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

#include <stdio.h>

enum { WIDTH = 48, HEIGHT = 32, FRAME_BYTES = 4 * WIDTH * HEIGHT };

static struct {
    PFN_vkGetInstanceProcAddr find;
    VkInstance instance;
    VkDebugUtilsMessengerEXT messenger;
    VkPhysicalDevice physical;
    bool is_software;
    VkDevice device;
    char complaint[512];
} host;

#define VK(name) ((PFN_vk##name)host.find(host.instance, "vk" #name))
#define assert_vk(call) assert_int_equal(call, VK_SUCCESS)

// ---- Software Vulkan takes a minute over a frame's kernels, so each is compiled only if it is bound ----

typedef struct LazyPipeline {
    VkShaderModuleCreateInfo code;
    VkComputePipelineCreateInfo info;
    VkSpecializationInfo constants;
    VkSpecializationMapEntry entries[8];
    uint32_t values[8];
    VkPipeline compiled;
} LazyPipeline;

static VkResult keep_code(VkDevice device, const VkShaderModuleCreateInfo *info, const VkAllocationCallbacks *allocator,
                          VkShaderModule *module) {
    (void)device, (void)allocator;
    LazyPipeline *lazy = calloc(1, sizeof *lazy);
    lazy->code = *info; // The code itself is the library's constant.
    *module = (VkShaderModule)lazy;
    return VK_SUCCESS;
}

static void keep_module(VkDevice device, VkShaderModule module, const VkAllocationCallbacks *allocator) {
    (void)device, (void)module, (void)allocator;
}

static VkResult defer_pipeline(VkDevice device, VkPipelineCache cache, uint32_t count,
                               const VkComputePipelineCreateInfo *info, const VkAllocationCallbacks *allocator,
                               VkPipeline *pipeline) {
    (void)device, (void)cache, (void)count, (void)allocator;
    LazyPipeline *lazy = (LazyPipeline *)info->stage.module;
    const VkSpecializationInfo *constants = info->stage.pSpecializationInfo;
    lazy->constants = *constants;
    lazy->constants.pMapEntries =
        memcpy(lazy->entries, constants->pMapEntries, constants->mapEntryCount * sizeof *lazy->entries);
    lazy->constants.pData = memcpy(lazy->values, constants->pData, constants->dataSize);
    lazy->info = *info;
    lazy->info.stage.pSpecializationInfo = &lazy->constants;
    *pipeline = (VkPipeline)lazy;
    return VK_SUCCESS;
}

static void compile_and_bind(VkCommandBuffer commands, VkPipelineBindPoint point, VkPipeline pipeline) {
    LazyPipeline *lazy = (LazyPipeline *)pipeline;
    if (!lazy->compiled) {
        assert_vk(VK(CreateShaderModule)(host.device, &lazy->code, NULL, &lazy->info.stage.module));
        assert_vk(VK(CreateComputePipelines)(host.device, NULL, 1, &lazy->info, NULL, &lazy->compiled));
        VK(DestroyShaderModule)(host.device, lazy->info.stage.module, NULL);
    }
    VK(CmdBindPipeline)(commands, point, lazy->compiled);
}

static void destroy_pipeline(VkDevice device, VkPipeline pipeline, const VkAllocationCallbacks *allocator) {
    if (pipeline) VK(DestroyPipeline)(device, ((LazyPipeline *)pipeline)->compiled, allocator);
    free(pipeline);
}

static PFN_vkVoidFunction find_for_device(VkDevice device, const char *name) {
    if (!strcmp(name, "vkCreateShaderModule")) return (PFN_vkVoidFunction)keep_code;
    if (!strcmp(name, "vkDestroyShaderModule")) return (PFN_vkVoidFunction)keep_module;
    if (!strcmp(name, "vkCreateComputePipelines")) return (PFN_vkVoidFunction)defer_pipeline;
    if (!strcmp(name, "vkCmdBindPipeline")) return (PFN_vkVoidFunction)compile_and_bind;
    if (!strcmp(name, "vkDestroyPipeline")) return (PFN_vkVoidFunction)destroy_pipeline;
    return VK(GetDeviceProcAddr)(device, name);
}

static PFN_vkVoidFunction find_for_instance(VkInstance instance, const char *name) {
    bool is_wrapped = host.is_software && !strcmp(name, "vkGetDeviceProcAddr");
    return is_wrapped ? (PFN_vkVoidFunction)find_for_device : host.find(instance, name);
}

// ---- The program's own Vulkan ----

static VkBool32 keep_complaint(VkDebugUtilsMessageSeverityFlagBitsEXT severity, VkDebugUtilsMessageTypeFlagsEXT type,
                               const VkDebugUtilsMessengerCallbackDataEXT *data, void *user) {
    (void)severity, (void)type, (void)user;
    if (!*host.complaint) snprintf(host.complaint, sizeof host.complaint, "%s", data->pMessage);
    return VK_FALSE;
}

static lx_vulkan_device open_instance(bool validate) {
    OsLibrary *loader = os_library_load("libvulkan.so.1", &(const char *){0});
    assert_non_null(loader);
    host.find = (PFN_vkGetInstanceProcAddr)os_library_symbol(loader, "vkGetInstanceProcAddr");
    assert_non_null(host.find);
    VkValidationFeaturesEXT checks = {.sType = VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT,
                                      .enabledValidationFeatureCount = 1,
                                      .pEnabledValidationFeatures = &(VkValidationFeatureEnableEXT){
                                          VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT}};
    VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                 .pNext = validate ? &checks : NULL,
                                 .pApplicationInfo = &(VkApplicationInfo){.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                                                          .apiVersion = VK_API_VERSION_1_2},
                                 .enabledLayerCount = validate,
                                 .ppEnabledLayerNames = (const char *[]){"VK_LAYER_KHRONOS_validation"},
                                 .enabledExtensionCount = 1 + validate,
                                 .ppEnabledExtensionNames = (const char *[]){
                                     VK_EXT_DEBUG_UTILS_EXTENSION_NAME, VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME}};
    assert_vk(VK(CreateInstance)(&info, NULL, &host.instance));
    VkDebugUtilsMessengerCreateInfoEXT listener = {.sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
                                                   .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT |
                                                                      VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
                                                   .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
                                                   .pfnUserCallback = keep_complaint};
    assert_vk(VK(CreateDebugUtilsMessengerEXT)(host.instance, &listener, NULL, &host.messenger));
    assert_true(VK(EnumeratePhysicalDevices)(host.instance, &(uint32_t){1}, &host.physical) >= 0 && host.physical);
    VkPhysicalDeviceProperties properties;
    VK(GetPhysicalDeviceProperties)(host.physical, &properties);
    host.is_software = properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
    return LX_DESC(lx_vulkan_device, .get_instance_proc_addr = (void (*)(void))find_for_instance,
                   .instance = host.instance, .physical_device = host.physical);
}

typedef struct DeviceRecipe {
    VkPhysicalDeviceRayQueryFeaturesKHR queries;
    VkPhysicalDeviceAccelerationStructureFeaturesKHR structures;
    VkPhysicalDeviceVulkan12Features vulkan_1_2;
    VkPhysicalDeviceFeatures2 features;
    lx_vulkan_needs needs;
    VkDeviceQueueCreateInfo queue;
    VkDeviceCreateInfo info;
} DeviceRecipe;

// On the first family that will do, which is the one for graphics.
static void open_device(lx_vulkan_device *gpu, DeviceRecipe *recipe) {
    static const float priority = 1;
    *recipe = (DeviceRecipe){
        .queries = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_QUERY_FEATURES_KHR},
        .structures = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ACCELERATION_STRUCTURE_FEATURES_KHR,
                       .pNext = &recipe->queries},
        .vulkan_1_2 = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
                       .pNext = &recipe->structures,
                       .timelineSemaphore = VK_TRUE},
        .features = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, .pNext = &recipe->vulkan_1_2},
        .needs = LX_DESC(lx_vulkan_needs)};
    assert_int_equal(lx_get_vulkan_needs(gpu, &recipe->features, &recipe->needs, NULL), LX_OK);
    assert_true(recipe->vulkan_1_2.bufferDeviceAddress && recipe->vulkan_1_2.timelineSemaphore &&
                !recipe->vulkan_1_2.shaderInt8);
    if (!recipe->queries.rayQuery) recipe->vulkan_1_2.pNext = NULL;
    gpu->queue_family = (uint32_t)__builtin_ctz(recipe->needs.queue_families);
    recipe->queue = (VkDeviceQueueCreateInfo){.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                              .queueFamilyIndex = gpu->queue_family,
                                              .queueCount = 1,
                                              .pQueuePriorities = &priority};
    recipe->info = (VkDeviceCreateInfo){.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                        .pNext = &recipe->features,
                                        .queueCreateInfoCount = 1,
                                        .pQueueCreateInfos = &recipe->queue,
                                        .enabledExtensionCount = recipe->needs.extension_count,
                                        .ppEnabledExtensionNames = recipe->needs.extensions};
    assert_vk(VK(CreateDevice)(host.physical, &recipe->info, NULL, &host.device));
    VK(GetDeviceQueue)(host.device, gpu->queue_family, 0, &gpu->queue);
    gpu->device = host.device;
    gpu->create_info = &recipe->info;
}

// The layers complain here of anything that the app has left on the device.
static void close_vulkan(void) {
    VK(DestroyDevice)(host.device, NULL);
    VK(DestroyDebugUtilsMessengerEXT)(host.instance, host.messenger, NULL);
    VK(DestroyInstance)(host.instance, NULL);
    assert_string_equal(host.complaint, "");
    memset(&host, 0, sizeof host);
}

// A buffer of the program's, into which it copies frames.
typedef struct Copies {
    VkBuffer buffer;
    VkDeviceMemory memory;
    uint8_t (*frames)[FRAME_BYTES];
    uint32_t count;
    VkCommandPool pool;
} Copies;

static Copies open_copies(uint32_t queue_family, size_t frames) {
    Copies copies = {0};
    VkBufferCreateInfo buffer = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                 .size = frames * FRAME_BYTES,
                                 .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    assert_vk(VK(CreateBuffer)(host.device, &buffer, NULL, &copies.buffer));
    VkMemoryRequirements needed;
    VkPhysicalDeviceMemoryProperties memory;
    VK(GetBufferMemoryRequirements)(host.device, copies.buffer, &needed);
    VK(GetPhysicalDeviceMemoryProperties)(host.physical, &memory);
    VkMemoryAllocateInfo block = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, .allocationSize = needed.size};
    while (!(needed.memoryTypeBits >> block.memoryTypeIndex & 1) ||
           !(memory.memoryTypes[block.memoryTypeIndex].propertyFlags & VK_MEMORY_PROPERTY_HOST_COHERENT_BIT))
        block.memoryTypeIndex++;
    assert_vk(VK(AllocateMemory)(host.device, &block, NULL, &copies.memory));
    assert_vk(VK(BindBufferMemory)(host.device, copies.buffer, copies.memory, 0));
    assert_vk(VK(MapMemory)(host.device, copies.memory, 0, VK_WHOLE_SIZE, 0, (void **)&copies.frames));
    VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                    .queueFamilyIndex = queue_family};
    assert_vk(VK(CreateCommandPool)(host.device, &pool, NULL, &copies.pool));
    return copies;
}

// It sets no barrier before the copy, and does not wait for it, as vulkan.h allows.
static void copy_frame(Copies *copies, const lx_vulkan_frame *frame) {
    assert_true(frame->device == host.device && frame->size == FRAME_BYTES && frame->width == WIDTH);
    VkCommandBuffer commands;
    VkCommandBufferAllocateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = copies->pool, .commandBufferCount = 1};
    assert_vk(VK(AllocateCommandBuffers)(host.device, &info, &commands));
    assert_vk(VK(BeginCommandBuffer)(
        commands, &(VkCommandBufferBeginInfo){.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO}));
    VkBufferCopy region = {frame->offset, (VkDeviceSize)copies->count++ * FRAME_BYTES, FRAME_BYTES};
    VK(CmdCopyBuffer)(commands, frame->buffer, copies->buffer, 1, &region);
    VkMemoryBarrier to_host = {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                               .srcAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
                               .dstAccessMask = VK_ACCESS_HOST_READ_BIT};
    VK(CmdPipelineBarrier)
    (commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &to_host, 0, NULL, 0, NULL);
    assert_vk(VK(EndCommandBuffer)(commands));
    VkSubmitInfo submission = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
    assert_vk(VK(QueueSubmit)(frame->queue, 1, &submission, NULL));
}

static void close_copies(const Copies *copies) {
    VK(DestroyCommandPool)(host.device, copies->pool, NULL);
    VK(DestroyBuffer)(host.device, copies->buffer, NULL);
    VK(FreeMemory)(host.device, copies->memory, NULL);
}

// ---- Tests ----

// Each frame has a clear colour of its own. Hardware, which compiles quickly, also sees a lit floor in the left half.
static void draw(lx_app *app, int index) {
    if (!index && !host.is_software) {
        lx_entity camera = add_sunlit_floor(app).camera;
        assert_done(lx_set_camera(app, camera, &LX_DESC(lx_camera, .fov_degrees = 5, .viewport = {0, 0, 0.5f, 1})));
    }
    assert_done(
        lx_set_render_options(app, &LX_DESC(lx_render_options, .clear_color = {0.25f * (float)index, 0.5f, 1, 1},
                                            .quality = LX_QUALITY_MEDIUM)));
    assert_done(lx_render(app));
}

TEST(frames_reach_the_programs_own_queue) {
    enum { FRAMES = 3 };
    lx_app_desc desc = test_app_desc(fixture, LX_DEVICE_CPU);
    desc.width = WIDTH;
    desc.height = HEIGHT;
    lx_vulkan_device gpu = open_instance(test_app_desc(fixture, LX_DEVICE_GPU).validate_gpu);
    DeviceRecipe recipe;
    open_device(&gpu, &recipe);
    lx_error error;
    lx_app *app = lx_app_create_on_vulkan(&desc, &gpu, &error);
    assert_string_equal(error.message, "");
    memset(&recipe, 0xff, sizeof recipe);

    Copies copies = open_copies(gpu.queue_family, FRAMES + 1);
    lx_vulkan_frame frame = LX_DESC(lx_vulkan_frame);
    for (int i = 0; i < FRAMES; i++) {
        if (i == 2) assert_done(lx_inject_device_loss(app));
        draw(app, i);
        assert_done(lx_get_vulkan_frame(app, &frame));
        assert_true(frame.queue == gpu.queue && frame.format == VK_FORMAT_R8G8B8A8_SRGB);
        copy_frame(&copies, &frame);
    }
    assert_done(lx_get_vulkan_depth(app, &frame));
    assert_int_equal(frame.format, VK_FORMAT_R32_SFLOAT);
    copy_frame(&copies, &frame);
    assert_refused(lx_set_window(app, &LX_DESC(lx_window, .display = &host, .window = 1)), LX_ERROR_NO_DEVICE,
                   "the program's");
    lx_app_destroy(app);
    assert_vk(VK(QueueWaitIdle)(gpu.queue));

    app = open_app(desc);
    for (int i = 0; i < FRAMES; i++) {
        uint8_t wanted[FRAME_BYTES];
        draw(app, i);
        assert_done(lx_read_output(app, wanted, sizeof wanted));
        for (int k = 0; k < FRAME_BYTES; k++) assert_near(copies.frames[i][k], wanted[k], 1);
    }
    float depth[WIDTH];
    memcpy(depth, copies.frames[FRAMES], sizeof depth);
    assert_true(depth[WIDTH - 1] == INFINITY && (host.is_software || fabsf(depth[0] - 10) < 1e-3f));
    lx_app_destroy(app);
    close_copies(&copies);
    close_vulkan();
}

static void assert_no_app(const lx_vulkan_device *gpu, lx_status status, const char *words) {
    lx_error error;
    assert_null(lx_app_create_on_vulkan(NULL, gpu, &error));
    assert_int_equal(error.status, status);
    assert_contains(error.message, words);
}

TEST(a_device_that_lacks_what_luxel_needs_is_refused_by_name) {
    assert_no_app(NULL, LX_ERROR_INVALID_ARGUMENT, "gpu is null");
    lx_vulkan_device gpu = open_instance(false);
    assert_no_app(&gpu, LX_ERROR_INVALID_ARGUMENT, "gpu.device is null");
    lx_error error;
    VkPhysicalDeviceFeatures2 bare = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
    assert_int_equal(lx_get_vulkan_needs(&gpu, &bare, &LX_DESC(lx_vulkan_needs), &error), LX_ERROR_INVALID_ARGUMENT);
    assert_contains(error.message, "add a VkPhysicalDeviceVulkan12Features");

    DeviceRecipe recipe;
    open_device(&gpu, &recipe);
    gpu.queue_family = 15;
    assert_no_app(&gpu, LX_ERROR_NO_DEVICE, "gpu.queue_family is 15");
    recipe.vulkan_1_2.scalarBlockLayout = VK_FALSE;
    assert_no_app(&gpu, LX_ERROR_NO_DEVICE, "without scalarBlockLayout");
    recipe.info.pNext = &recipe.vulkan_1_2;
    assert_no_app(&gpu, LX_ERROR_NO_DEVICE, "without shaderInt64");
    recipe.info.pEnabledFeatures = &recipe.features.features;
    assert_no_app(&gpu, LX_ERROR_NO_DEVICE, "without scalarBlockLayout");
    close_vulkan();
}

RUN_TESTS(CASE(frames_reach_the_programs_own_queue), CASE(a_device_that_lacks_what_luxel_needs_is_refused_by_name))
