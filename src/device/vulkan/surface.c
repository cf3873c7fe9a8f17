// The window systems' headers define many common words, so no other file includes them.
#include "device/vulkan/surface.h"

#define FIND(vk, name) ((PFN_##name)(vk)->GetInstanceProcAddr((vk)->instance, #name))
#define POINTER(handle) ((void *)(uintptr_t)(handle)) // NOLINT(performance-no-int-to-ptr)

#if defined(_WIN32)
#include "os/windows/win32.h"

#include <vulkan/vulkan_win32.h>

static VkResult create_native(const Driver *vk, const lx_window *window, VkSurfaceKHR *surface) {
    PFN_vkCreateWin32SurfaceKHR create = FIND(vk, vkCreateWin32SurfaceKHR);
    VkWin32SurfaceCreateInfoKHR info = {.sType = VK_STRUCTURE_TYPE_WIN32_SURFACE_CREATE_INFO_KHR,
                                        .hinstance = window->display,
                                        .hwnd = POINTER(window->window)};
    return create && window->system == LX_WINDOW_WIN32 ? create(vk->instance, &info, NULL, surface) : VK_SUCCESS;
}

#elif defined(__APPLE__)
#include <vulkan/vulkan_metal.h>

static VkResult create_native(const Driver *vk, const lx_window *window, VkSurfaceKHR *surface) {
    PFN_vkCreateMetalSurfaceEXT create = FIND(vk, vkCreateMetalSurfaceEXT);
    VkMetalSurfaceCreateInfoEXT info = {.sType = VK_STRUCTURE_TYPE_METAL_SURFACE_CREATE_INFO_EXT,
                                        .pLayer = POINTER(window->window)};
    return create && window->system == LX_WINDOW_METAL ? create(vk->instance, &info, NULL, surface) : VK_SUCCESS;
}

#else
#include <X11/Xlib.h>
#include <xcb/xcb.h>

#include <vulkan/vulkan_wayland.h>
#include <vulkan/vulkan_xcb.h>
#include <vulkan/vulkan_xlib.h>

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
    VkWaylandSurfaceCreateInfoKHR info = {.sType = VK_STRUCTURE_TYPE_WAYLAND_SURFACE_CREATE_INFO_KHR,
                                          .display = window->display,
                                          .surface = POINTER(window->window)};
    return create ? create(vk->instance, &info, NULL, surface) : VK_SUCCESS;
}

static VkResult create_native(const Driver *vk, const lx_window *window, VkSurfaceKHR *surface) {
    switch (window->system) {
    case LX_WINDOW_XLIB: return create_for_xlib(vk, window, surface);
    case LX_WINDOW_XCB: return create_for_xcb(vk, window, surface);
    case LX_WINDOW_WAYLAND: return create_for_wayland(vk, window, surface);
    default: return VK_SUCCESS;
    }
}
#endif

VkResult surface_create(const Driver *vk, const lx_window *window, VkSurfaceKHR *surface) {
    *surface = VK_NULL_HANDLE;
    return create_native(vk, window, surface);
}
