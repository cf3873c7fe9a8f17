// Listing GPUs, and choosing one.
#include "support/devices.h"

#include "device/vulkan/physical_device.h"

#include <stdio.h>

TEST(a_gpu_is_found_by_its_index_or_by_part_of_its_name) {
    const lx_gpu gpus[] = {{"llvmpipe (LLVM 15.0.6, 256 bits)", 0, LX_GPU_SOFTWARE, .usable = true},
                           {"AMD Radeon 780M", 0, LX_GPU_INTEGRATED, .usable = true},
                           {"NVIDIA GeForce GTX 580", 0, LX_GPU_DISCRETE, .usable = false},
                           {"AMD Radeon RX 7600", 0, LX_GPU_DISCRETE, .usable = true},
                           {"NVIDIA GeForce RTX 4090", 0, LX_GPU_DISCRETE, .usable = true}};
    const struct {
        const char *wanted;
        uint32_t index;
    } cases[] = {{"", 3},     {"0", 0},    {"1", 1},      {"2", NONE},   {"5", NONE},   {"4090", 4},
                 {"780m", 1}, {"LLVM", 0}, {"radeon", 3}, {"nvidia", 4}, {"GTX", NONE}, {"RX 7600 XT", NONE}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        if (find_gpu(gpus, COUNT_OF(gpus), cases[i].wanted) != cases[i].index)
            fail_msg("\"%s\" finds the wrong GPU", cases[i].wanted);
}

TEST(an_app_opens_each_listed_gpu_that_it_is_asked_for) {
    lx_gpu gpus[LX_MAX_GPUS];
    uint32_t count = lx_list_gpus(gpus, LX_MAX_GPUS), defaults = 0;
    assert_int_equal(lx_list_gpus(gpus, 0), 0);
    for (uint32_t i = 0; i < count; i++) {
        if (!gpus[i].usable) continue;
        defaults += gpus[i].is_default;
        char index[16];
        snprintf(index, sizeof index, "%u", i);
        for (int by_name = 0; by_name < 2; by_name++) {
            lx_app_desc desc = test_app_desc(fixture, LX_DEVICE_AUTO), kept = LX_DESC(lx_app_desc);
            desc.gpu = by_name ? gpus[i].name : index;
            lx_app *app = lx_app_create(&desc, NULL);
            lx_app_info info = LX_DESC(lx_app_info);
            assert_true(lx_get_app_info(app, &info) == LX_OK && lx_get_app_desc(app, &kept) == LX_OK);
            assert_contains(info.device_name, gpus[i].name);
            assert_int_equal(info.device_memory_bytes, gpus[i].memory_bytes);
            assert_string_equal(kept.gpu, desc.gpu);
            lx_app_destroy(app);
        }
    }
    assert_int_equal(defaults, 1);
}

TEST(a_gpu_that_is_not_there_is_refused_with_the_list) {
    lx_app_desc desc = test_app_desc(fixture, LX_DEVICE_AUTO);
    desc.gpu = "Voodoo";
    lx_error error;
    assert_null(lx_app_create(&desc, &error));
    assert_int_equal(error.status, LX_ERROR_NO_DEVICE);
    assert_contains(error.message, "no GPU is \"Voodoo\"; 0 is ");
}

// The families of a card whose first compute-only queue has no timestamps.
static void list_families(VkPhysicalDevice physical, uint32_t *count, VkQueueFamilyProperties *families) {
    (void)physical;
    const VkQueueFamilyProperties all[] = {{VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT, .timestampValidBits = 64},
                                           {VK_QUEUE_TRANSFER_BIT, .timestampValidBits = 64},
                                           {VK_QUEUE_COMPUTE_BIT, .timestampValidBits = 0},
                                           {VK_QUEUE_COMPUTE_BIT | VK_QUEUE_TRANSFER_BIT, .timestampValidBits = 36},
                                           {VK_QUEUE_COMPUTE_BIT, .timestampValidBits = 64}};
    *count = COUNT_OF(all);
    memcpy(families, all, sizeof all);
}

TEST(work_goes_to_a_queue_without_graphics) {
    QueueFamilies found = queue_families_of(&(Driver){.GetPhysicalDeviceQueueFamilyProperties = list_families}, NULL);
    assert_true(found.compute == 3 && found.graphics == 0 && found.usable == 0x19);
}

RUN_TESTS(CASE(a_gpu_is_found_by_its_index_or_by_part_of_its_name),
          CASE(an_app_opens_each_listed_gpu_that_it_is_asked_for),
          CASE(a_gpu_that_is_not_there_is_refused_with_the_list), CASE(work_goes_to_a_queue_without_graphics))
