#include "os/mapping.h"

#include "os/path.h"

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

void *os_extend_pages(void *address, size_t old_size, size_t size) {
#ifdef MREMAP_MAYMOVE
    if (address) {
        void *moved = mremap(address, old_size, size, MREMAP_MAYMOVE);
        return moved == MAP_FAILED ? NULL : moved;
    }
#endif
    void *fresh = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (fresh == MAP_FAILED) return NULL;
    if (!address) return fresh;
    memcpy(fresh, address, old_size); // macOS cannot move pages.
    munmap(address, old_size);
    return fresh;
}

void os_free_pages(void *address, size_t size) { munmap(address, size); }

// Returns 0, or a value of errno. Without it, a full disk would raise SIGBUS later.
static int reserve(int file, off_t size) {
#ifdef __APPLE__
    fstore_t store = {.fst_flags = F_ALLOCATEALL, .fst_posmode = F_PEOFPOSMODE, .fst_length = size};
    return fcntl(file, F_PREALLOCATE, &store) == 0 && ftruncate(file, size) == 0 ? 0 : errno;
#else
    return posix_fallocate(file, 0, size);
#endif
}

void *os_map_temporary(const char *folder, size_t size) {
    OS_PATH char *path = os_path_format("%s/.luxel-XXXXXX", folder);
    int file = path ? mkostemp(path, O_CLOEXEC) : -1;
    if (file < 0) return NULL;
    unlink(path);
    errno = reserve(file, (off_t)size);
    void *address = errno ? MAP_FAILED : mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    int cause = errno;
    close(file);
    errno = cause;
    return address == MAP_FAILED ? NULL : address;
}

void os_unmap(void *address, size_t size) { munmap(address, size); }
void os_evict_pages(void *address, size_t size) { madvise(address, size, MADV_DONTNEED); }

void os_prefer_huge_pages(void *block, size_t size) {
#ifdef MADV_HUGEPAGE
    size_t skipped = -(uintptr_t)block % (size_t)sysconf(_SC_PAGESIZE);
    madvise((char *)block + skipped, size - skipped, MADV_HUGEPAGE);
#else
    (void)block, (void)size;
#endif
}
