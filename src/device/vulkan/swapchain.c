// A window's swapchain. Pixels are copied into its images, which any queue can do. They are presented from the
// graphics queue if that can, and else from the compute queue.
#include "device/swapchain.h"

#include "device/vulkan/gpu.h"
#include "device/vulkan/surface.h"

#define MOST_IMAGES 16

struct Swapchain {
    Gpu *gpu;
    bool vsync;
    VkSurfaceKHR surface;
    VkQueue present_queue;
    VkSwapchainKHR handle;
    SwapchainFormat format;
    bool outdated;
    VkImage images[MOST_IMAGES];
    VkFence acquired;
};

static bool try_queue(Context *cx, Swapchain *swapchain, uint32_t family, VkQueue queue) {
    Driver *vk = &swapchain->gpu->vk;
    VkBool32 supported = false;
    VkResult result = vk->GetPhysicalDeviceSurfaceSupportKHR(vk->physical, family, swapchain->surface, &supported);
    if (supported && !swapchain->present_queue) swapchain->present_queue = queue;
    return driver_check(cx, vk, result, "ask about a surface");
}

static bool open_surface(Context *cx, Swapchain *swapchain, const lx_window *window) {
    static const char *const systems[] = {[LX_WINDOW_XLIB] = "Xlib",
                                          [LX_WINDOW_XCB] = "XCB",
                                          [LX_WINDOW_WAYLAND] = "Wayland",
                                          [LX_WINDOW_WIN32] = "Win32",
                                          [LX_WINDOW_METAL] = "Metal"};
    Driver *vk = &swapchain->gpu->vk;
    if (vk->is_imported)
        return fail(cx, LX_ERROR_NO_DEVICE, "the device is the program's, which presents lx_get_vulkan_frame() itself");
    if (vk->has_swapchains && !driver_check(cx, vk, surface_create(vk, window, &swapchain->surface), "make a surface"))
        return false;
    if (swapchain->surface && (!try_queue(cx, swapchain, vk->graphics_family, vk->graphics_queue) ||
                               !try_queue(cx, swapchain, vk->queue_family, vk->queue)))
        return false;
    return swapchain->present_queue || fail(cx, LX_ERROR_NO_DEVICE, "%s cannot show frames in this %s window",
                                            swapchain->gpu->device.info.name, systems[window->system]);
}

Swapchain *swapchain_open(Context *cx, Device *gpu, const lx_window *window) {
    Swapchain *swapchain = NEW(cx, Swapchain, 1);
    if (!swapchain) return NULL;
    *swapchain = (Swapchain){.gpu = gpu_of(gpu), .vsync = window->vsync, .outdated = true};
    Driver *vk = &swapchain->gpu->vk;
    VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    if (open_surface(cx, swapchain, window) &&
        driver_check(cx, vk, vk->table.vkCreateFence(vk->device, &fence, NULL, &swapchain->acquired), "make a fence"))
        return swapchain;
    swapchain_close(swapchain);
    return NULL;
}

static void close_swapchain(Swapchain *swapchain) {
    Driver *vk = &swapchain->gpu->vk;
    stream_wait(&swapchain->gpu->stream);
    if (swapchain->present_queue) vk->table.vkQueueWaitIdle(swapchain->present_queue);
    if (swapchain->handle) vk->table.vkDestroySwapchainKHR(vk->device, TAKE(swapchain->handle), NULL);
    swapchain->outdated = true;
}

void swapchain_close(Swapchain *swapchain) {
    if (!swapchain) return;
    Driver *vk = &swapchain->gpu->vk;
    close_swapchain(swapchain);
    vk->table.vkDestroyFence(vk->device, swapchain->acquired, NULL);
    if (swapchain->surface) vk->DestroySurfaceKHR(vk->instance, swapchain->surface, NULL);
    mem_free(swapchain);
}

static VkFormat format_of(bool blue_first, bool srgb) {
    if (blue_first) return srgb ? VK_FORMAT_B8G8R8A8_SRGB : VK_FORMAT_B8G8R8A8_UNORM;
    return srgb ? VK_FORMAT_R8G8B8A8_SRGB : VK_FORMAT_R8G8B8A8_UNORM;
}

// A copy converts nothing, so either encoding will do.
static VkFormat choose_format(const Swapchain *swapchain, bool *blue_first) {
    const Driver *vk = &swapchain->gpu->vk;
    VkSurfaceFormatKHR formats[64];
    uint32_t count = COUNT_OF(formats);
    if (vk->GetPhysicalDeviceSurfaceFormatsKHR(vk->physical, swapchain->surface, &count, formats) < 0) count = 0;
    for (uint32_t i = 0; i < count; i++) {
        for (int kind = 0; kind < 4 && formats[i].colorSpace == VK_COLOR_SPACE_SRGB_NONLINEAR_KHR; kind++) {
            *blue_first = kind & 1;
            if (formats[i].format == format_of(*blue_first, kind & 2)) return formats[i].format;
        }
    }
    return VK_FORMAT_UNDEFINED;
}

static VkPresentModeKHR choose_mode(const Swapchain *swapchain) {
    const Driver *vk = &swapchain->gpu->vk;
    VkPresentModeKHR modes[16];
    uint32_t count = COUNT_OF(modes);
    if (swapchain->vsync ||
        vk->GetPhysicalDeviceSurfacePresentModesKHR(vk->physical, swapchain->surface, &count, modes) < 0)
        count = 0;
    for (uint32_t i = 0; i < count; i++)
        if (modes[i] == VK_PRESENT_MODE_MAILBOX_KHR || modes[i] == VK_PRESENT_MODE_IMMEDIATE_KHR) return modes[i];
    return VK_PRESENT_MODE_FIFO_KHR;
}

static bool open_swapchain(Context *cx, Swapchain *swapchain, const VkSurfaceCapabilitiesKHR *can) {
    Driver *vk = &swapchain->gpu->vk;
    VkFlags wanted_alpha =
        swapchain->format.translucent ? VK_COMPOSITE_ALPHA_PRE_MULTIPLIED_BIT_KHR : VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR;
    VkFlags alphas = can->supportedCompositeAlpha;
    VkSwapchainCreateInfoKHR info = {
        .sType = VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
        .surface = swapchain->surface,
        .minImageCount = can->minImageCount,
        .imageFormat = choose_format(swapchain, &swapchain->format.blue_first),
        .imageExtent = {swapchain->format.width, swapchain->format.height},
        .imageArrayLayers = 1,
        .imageUsage = VK_IMAGE_USAGE_TRANSFER_DST_BIT,
        .imageSharingMode =
            swapchain->present_queue == vk->queue ? VK_SHARING_MODE_EXCLUSIVE : VK_SHARING_MODE_CONCURRENT,
        .queueFamilyIndexCount = 2,
        .pQueueFamilyIndices = (uint32_t[]){vk->queue_family, vk->graphics_family},
        .preTransform = can->currentTransform,
        .compositeAlpha = alphas & wanted_alpha ? wanted_alpha : alphas & -alphas,
        .presentMode = choose_mode(swapchain),
        .clipped = VK_TRUE,
    };
    if (!info.imageFormat || !(can->supportedUsageFlags & info.imageUsage))
        return fail(cx, LX_ERROR_NO_DEVICE, "the window takes no copies of 8-bit sRGB pixels");
    uint32_t count;
    VkResult result = vk->table.vkCreateSwapchainKHR(vk->device, &info, NULL, &swapchain->handle);
    if (!result) result = vk->table.vkGetSwapchainImagesKHR(vk->device, swapchain->handle, &count, NULL);
    if (!result)
        result = vk->table.vkGetSwapchainImagesKHR(vk->device, swapchain->handle, &(uint32_t){minu(count, MOST_IMAGES)},
                                                   swapchain->images);
    swapchain->outdated = result != VK_SUCCESS;
    return driver_check(cx, vk, result, "make a swapchain");
}

bool swapchain_fit(Context *cx, Swapchain *swapchain, SwapchainFormat *format) {
    Driver *vk = &swapchain->gpu->vk;
    VkSurfaceCapabilitiesKHR can;
    if (!driver_check(cx, vk, vk->GetPhysicalDeviceSurfaceCapabilitiesKHR(vk->physical, swapchain->surface, &can),
                      "measure the window"))
        return false;
    VkExtent2D size = can.currentExtent;
    if (size.width == UINT32_MAX)
        size = (VkExtent2D){minu(maxu(format->width, can.minImageExtent.width), can.maxImageExtent.width),
                            minu(maxu(format->height, can.minImageExtent.height), can.maxImageExtent.height)};
    if (swapchain->outdated || size.width != swapchain->format.width || size.height != swapchain->format.height ||
        format->translucent != swapchain->format.translucent) {
        close_swapchain(swapchain);
        swapchain->format = (SwapchainFormat){size.width, size.height, format->translucent, false};
        if (size.width && size.height && !open_swapchain(cx, swapchain, &can)) return false;
    }
    *format = swapchain->format;
    return true;
}

static void change_layout(const Driver *vk, VkCommandBuffer commands, VkImage image, VkImageLayout from,
                          VkImageLayout to) {
    VkImageMemoryBarrier barrier = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
        .srcAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
        .dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
        .oldLayout = from,
        .newLayout = to,
        .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .image = image,
        .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1},
    };
    vk->table.vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0, NULL,
                                   0, NULL, 1, &barrier);
}

static VkResult copy_and_present(Swapchain *swapchain, const Buffer *pixels, uint32_t index) {
    Driver *vk = &swapchain->gpu->vk;
    VkResult result = vk->table.vkWaitForFences(vk->device, 1, &swapchain->acquired, VK_TRUE, UINT64_MAX);
    if (!result) result = vk->table.vkResetFences(vk->device, 1, &swapchain->acquired);
    VkCommandBuffer commands = result ? NULL : stream_next(&swapchain->gpu->stream);
    if (commands) {
        VkImage image = swapchain->images[index];
        VkBufferImageCopy copy = {.bufferOffset = offset_of(pixels),
                                  .imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                  .imageExtent = {swapchain->format.width, swapchain->format.height, 1}};
        change_layout(vk, commands, image, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL);
        vk->table.vkCmdCopyBufferToImage(commands, block_of(pixels)->buffer, image,
                                         VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, 1, &copy);
        change_layout(vk, commands, image, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, VK_IMAGE_LAYOUT_PRESENT_SRC_KHR);
    }
    if (!result) result = stream_wait(&swapchain->gpu->stream);
    VkPresentInfoKHR info = {.sType = VK_STRUCTURE_TYPE_PRESENT_INFO_KHR,
                             .swapchainCount = 1,
                             .pSwapchains = &swapchain->handle,
                             .pImageIndices = &index};
    return result ? result : vk->table.vkQueuePresentKHR(swapchain->present_queue, &info);
}

// A window that changes between swapchain_fit() and here misses one picture.
bool swapchain_present(Context *cx, Swapchain *swapchain, const Buffer *pixels) {
    Driver *vk = &swapchain->gpu->vk;
    uint32_t index;
    VkResult result =
        vk->table.vkAcquireNextImageKHR(vk->device, swapchain->handle, UINT64_MAX, NULL, swapchain->acquired, &index);
    if (result == VK_SUCCESS || result == VK_SUBOPTIMAL_KHR) result = copy_and_present(swapchain, pixels, index);
    swapchain->outdated = result != VK_SUCCESS;
    bool resized = result == VK_SUBOPTIMAL_KHR || result == VK_ERROR_OUT_OF_DATE_KHR;
    return driver_check(cx, vk, resized ? VK_SUCCESS : result, "show the frame");
}

static void describe(const Buffer *pixels, VkFormat format, lx_vulkan_frame *frame) {
    const Driver *vk = &gpu_of(pixels->device)->vk;
    frame->get_instance_proc_addr = (void (*)(void))vk->GetInstanceProcAddr;
    frame->instance = vk->instance;
    frame->physical_device = vk->physical;
    frame->device = vk->device;
    frame->queue = vk->queue;
    frame->queue_family = vk->queue_family;
    frame->buffer = block_of(pixels)->buffer;
    frame->offset = offset_of(pixels);
    frame->device_address = (uintptr_t)pixels->address;
    frame->format = format;
}

void vulkan_describe_image(const Buffer *pixels, bool blue_first, bool srgb, lx_vulkan_frame *frame) {
    describe(pixels, format_of(blue_first, srgb), frame);
}

void vulkan_describe_depth(const Buffer *pixels, lx_vulkan_frame *frame) {
    describe(pixels, VK_FORMAT_R32_SFLOAT, frame);
}
