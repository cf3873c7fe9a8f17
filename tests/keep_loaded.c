#include <dlfcn.h>

// Drivers and layers stay loaded. What their globals hold would otherwise look like leaks to LeakSanitizer.
__attribute__((visibility("default"))) int dlclose(void *handle) {
    (void)handle;
    return 0;
}
