// The window systems' headers define many common words, so no other file includes them.
#include "device/vulkan/surface.h"

#include <X11/Xlib.h>
#include <xcb/xcb.h>

#include <vulkan/vulkan_wayland.h>
#include <vulkan/vulkan_xcb.h>
#include <vulkan/vulkan_xlib.h>

#define FIND(vk, name) ((PFN_##name)(vk)->GetInstanceProcAddr((vk)->instance, #name))

static VkResult create_for_xlib(const Driver *vk, const lx_window *window, VkSurfaceKHR *surface) {
    PFN_vkCreateXlibSurfaceKHR create = FIND(vk, vkCreateXlibSurfaceKHR);
    VkXlibSurfaceCreateInfoKHR info = {
        .sType = VK_STRUCTURE_TYPE_XLIB_SURFACE_CREATE_INFO_KHR, .dpy = window->display, .window = window->window};
    return create ? create(vk->instance, &info, NULL, surface) : VK_SUCCESS;
}

static VkResult create_for_xcb(const Driver *vk, const lx_window *window, VkSurfaceKHR *surface) {
    PFN_vkCreateXcbSurfaceKHR create = FIND(vk, vkCreateXcbSurfaceKHR);
    VkXcbSurfaceCreateInfoKHR info = {.sType = VK_STRUCTURE_TYPE_XCB_SURFACE_CREATE_INFO_KHR,
                                      .connection = window->display,
                                      .window = (xcb_window_t)window->window};
    return create ? create(vk->instance, &info, NULL, surface) : VK_SUCCESS;
}

static VkResult create_for_wayland(const Driver *vk, const lx_window *window, VkSurfaceKHR *surface) {
    PFN_vkCreateWaylandSurfaceKHR create = FIND(vk, vkCreateWaylandSurfaceKHR);
    VkWaylandSurfaceCreateInfoKHR info = {
        .sType = VK_STRUCTURE_TYPE_WAYLAND_SURFACE_CREATE_INFO_KHR,
        .display = window->display,
        .surface = (struct wl_surface *)(uintptr_t)window->window}; // NOLINT(performance-no-int-to-ptr)
    return create ? create(vk->instance, &info, NULL, surface) : VK_SUCCESS;
}

VkResult surface_create(const Driver *vk, const lx_window *window, VkSurfaceKHR *surface) {
    *surface = VK_NULL_HANDLE;
    switch (window->system) {
    case LX_WINDOW_XLIB: return create_for_xlib(vk, window, surface);
    case LX_WINDOW_XCB: return create_for_xcb(vk, window, surface);
    case LX_WINDOW_WAYLAND: return create_for_wayland(vk, window, surface);
    }
    return VK_SUCCESS;
}
