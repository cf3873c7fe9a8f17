#include "os/mapping.h"

#include "os/path.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

void *os_map_temporary(const char *folder, size_t size) {
    OS_PATH char *path = os_path_format("%s/.luxel-XXXXXX", folder);
    int file = path ? mkostemp(path, O_CLOEXEC) : -1;
    if (file < 0) return NULL;
    unlink(path);
    errno = posix_fallocate(file, 0, (off_t)size); // Without it, a full disk would raise SIGBUS later.
    void *address = errno ? MAP_FAILED : mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    int cause = errno;
    close(file);
    errno = cause;
    return address == MAP_FAILED ? NULL : address;
}

void os_unmap(void *address, size_t size) { munmap(address, size); }
void os_evict_pages(void *address, size_t size) { madvise(address, size, MADV_DONTNEED); }
