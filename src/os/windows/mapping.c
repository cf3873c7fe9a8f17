#include "os/mapping.h"

#include "os/windows/win32.h"

#include <errno.h>
#include <string.h>

// Windows cannot move pages, so they get addresses to grow into. Only a block that passes 1 GiB is ever copied.
static size_t reserved_for(size_t size) {
    size_t reserved = (size_t)1 << 30;
    while (reserved < size) reserved *= 2;
    return reserved;
}

void *os_extend_pages(void *address, size_t old_size, size_t size) {
    if (address && size <= reserved_for(old_size))
        return VirtualAlloc((char *)address + old_size, size - old_size, MEM_COMMIT, PAGE_READWRITE) ? address : NULL;
    void *fresh = VirtualAlloc(NULL, reserved_for(size), MEM_RESERVE, PAGE_READWRITE);
    if (!fresh) return NULL;
    if (!VirtualAlloc(fresh, size, MEM_COMMIT, PAGE_READWRITE)) {
        os_free_pages(fresh, size);
        return NULL;
    }
    if (!address) return fresh;
    memcpy(fresh, address, old_size);
    os_free_pages(address, old_size);
    return fresh;
}

void os_free_pages(void *address, size_t size) {
    (void)size;
    VirtualFree(address, 0, MEM_RELEASE);
}

static HANDLE create_temporary(const char *folder) {
    for (int attempt = 0;; attempt++) {
        OS_PATH char *path =
            os_path_format("%s/.luxel-%lu-%llu-%d", folder, GetCurrentProcessId(), GetTickCount64(), attempt);
        HANDLE file =
            path ? open_path(path, GENERIC_READ | GENERIC_WRITE, CREATE_NEW, FILE_FLAG_DELETE_ON_CLOSE) : NULL;
        if (file || errno != EEXIST) return file;
    }
}

// The view keeps the file, which the mapping has grown to its size.
void *os_map_temporary(const char *folder, size_t size) {
    CLOSED HANDLE file = create_temporary(folder);
    if (!file) return NULL;
    CLOSED HANDLE mapping = CreateFileMappingW(file, NULL, PAGE_READWRITE, size >> 32, (DWORD)size, NULL);
    void *address = mapping ? MapViewOfFile(mapping, FILE_MAP_ALL_ACCESS, 0, 0, size) : NULL;
    return checked(address != NULL) ? address : NULL;
}

void os_unmap(void *address, size_t size) {
    (void)size;
    UnmapViewOfFile(address);
}

// Unlocking pages that are not locked takes them out of the working set.
void os_evict_pages(void *address, size_t size) { VirtualUnlock(address, size); }

// Windows gives them only to privileged programs.
void os_prefer_huge_pages(void *block, size_t size) { (void)block, (void)size; }
