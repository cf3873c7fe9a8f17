#include "support/block_decoders.h"

#include "device/vulkan/driver.h"
#include "formats/image_file.h"

#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#define CALL(function, ...) assert_int_equal(vk->table.function(__VA_ARGS__), VK_SUCCESS)

typedef struct Texture {
    VkImage image;
    VkDeviceMemory memory;
} Texture;

static Texture create_texture(Driver *vk, VkFormat format, VkExtent3D size) {
    Texture texture;
    VkMemoryRequirements needs;
    VkImageCreateInfo info = {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                              .imageType = VK_IMAGE_TYPE_2D,
                              .format = format,
                              .extent = size,
                              .mipLevels = 1,
                              .arrayLayers = 1,
                              .samples = VK_SAMPLE_COUNT_1_BIT,
                              .usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT};
    CALL(vkCreateImage, vk->device, &info, NULL, &texture.image);
    vk->table.vkGetImageMemoryRequirements(vk->device, texture.image, &needs);
    VkMemoryAllocateInfo allocation = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL, needs.size,
                                       (uint32_t)__builtin_ctz(needs.memoryTypeBits)};
    CALL(vkAllocateMemory, vk->device, &allocation, NULL, &texture.memory);
    CALL(vkBindImageMemory, vk->device, texture.image, texture.memory, 0);
    return texture;
}

// Waits for all writes before it, and leaves the image in the general layout.
static void barrier(Driver *vk, VkCommandBuffer commands, Texture texture, VkImageLayout from) {
    VkAccessFlags access = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT;
    VkImageMemoryBarrier image = {.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                  .srcAccessMask = access,
                                  .dstAccessMask = access,
                                  .oldLayout = from,
                                  .newLayout = VK_IMAGE_LAYOUT_GENERAL,
                                  .image = texture.image,
                                  .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
    VkMemoryBarrier memory = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, access, access};
    vk->table.vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                                   VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &memory, 0,
                                   NULL, 1, &image);
}

// Takes the blocks from the buffer, and puts floats there.
static void blit(Driver *vk, VkCommandBuffer commands, VkBuffer buffer, const Texture textures[2], VkExtent3D size) {
    const VkImageLayout general = VK_IMAGE_LAYOUT_GENERAL;
    VkImageSubresourceLayers level = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1};
    VkBufferImageCopy copy = {.imageSubresource = level, .imageExtent = size};
    VkOffset3D end = {(int32_t)size.width, (int32_t)size.height, 1};
    for (int i = 0; i < 2; i++) barrier(vk, commands, textures[i], VK_IMAGE_LAYOUT_UNDEFINED);
    vk->table.vkCmdCopyBufferToImage(commands, buffer, textures[0].image, general, 1, &copy);
    barrier(vk, commands, textures[0], general);
    vk->table.vkCmdBlitImage(commands, textures[0].image, general, textures[1].image, general, 1,
                             &(VkImageBlit){level, {{0}, end}, level, {{0}, end}}, VK_FILTER_NEAREST);
    barrier(vk, commands, textures[1], general);
    vk->table.vkCmdCopyImageToBuffer(commands, textures[1].image, general, buffer, 1, &copy);
    barrier(vk, commands, textures[1], general);
}

static Image *decode_bc6h(Context *cx, Span blocks, uint32_t width, uint32_t height) {
    Image *image = image_create(cx, "", width, height, LX_PIXELS_RGBA32F);
    atomic_bool lost = false;
    Driver *vk = &(Driver){.lost = &lost};
    MemoryBlock buffer;
    assert_ok(cx, image && driver_open(cx, vk, (DeviceChoice){.kind = LX_DEVICE_GPU}) &&
                      block_create(cx, vk, image_size(image), true, &buffer));
    memcpy(buffer.mapped, blocks.at, blocks.size);
    VkExtent3D size = {width, height, 1};
    Texture textures[] = {create_texture(vk, VK_FORMAT_BC6H_UFLOAT_BLOCK, size),
                          create_texture(vk, VK_FORMAT_R32G32B32A32_SFLOAT, size)};

    VkCommandPool pool;
    VkCommandBuffer commands;
    CALL(vkCreateCommandPool, vk->device,
         &(VkCommandPoolCreateInfo){VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, NULL, 0, vk->graphics_family}, NULL,
         &pool);
    CALL(vkAllocateCommandBuffers, vk->device,
         &(VkCommandBufferAllocateInfo){VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, NULL, pool, 0, 1}, &commands);
    CALL(vkBeginCommandBuffer, commands,
         &(VkCommandBufferBeginInfo){.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO});
    blit(vk, commands, buffer.buffer, textures, size);
    CALL(vkEndCommandBuffer, commands);
    VkSubmitInfo submission = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
    CALL(vkQueueSubmit, vk->graphics_queue, 1, &submission, VK_NULL_HANDLE);
    CALL(vkQueueWaitIdle, vk->graphics_queue);
    memcpy(image->pixels, buffer.mapped, image_size(image));

    vk->table.vkDestroyCommandPool(vk->device, pool, NULL);
    for (size_t i = 0; i < COUNT_OF(textures); i++) {
        vk->table.vkDestroyImage(vk->device, textures[i].image, NULL);
        vk->table.vkFreeMemory(vk->device, textures[i].memory, NULL);
    }
    block_destroy(vk, &buffer);
    driver_close(vk);
    return image;
}

static Image *decode_astc(Context *cx, Span blocks, uint32_t width, uint32_t height, const char *scratch) {
    char input[512], output[512];
    snprintf(input, sizeof input, "%s/blocks.astc", scratch);
    snprintf(output, sizeof output, "%s/blocks.exr", scratch);
    uint8_t header[16] = {0x13, 0xab, 0xa1, 0x5c, BLOCK_SIDE, BLOCK_SIDE, 1, [13] = 1};
    memcpy(header + 7, &width, 3);
    memcpy(header + 10, &height, 3);
    assert_ok(cx, file_write(cx, input, (Span[]){{header, sizeof header}, blocks}, 2));

    pid_t child;
    int status;
    char *arguments[] = {"astcenc", "-dh", input, output, "-silent", NULL};
    assert_int_equal(posix_spawnp(&child, *arguments, NULL, NULL, arguments, environ), 0);
    assert_true(waitpid(child, &status, 0) == child && status == 0);
    OWNED Bytes file = {0};
    Image *image = file_read(cx, output, SIZE_MAX, &file) ? image_decode(cx, "", span_of(&file)) : NULL;
    assert_ok(cx, image);
    assert_false(unlink(input) || unlink(output));
    return image;
}

Image *decode_blocks(Context *cx, Ktx2Format format, Span blocks, uint32_t width, uint32_t height,
                     const char *scratch) {
    assert_int_equal(blocks.size, (size_t)width * height);
    return format == KTX2_BC6H_UFLOAT ? decode_bc6h(cx, blocks, width, height)
                                      : decode_astc(cx, blocks, width, height, scratch);
}
