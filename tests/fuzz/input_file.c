#include "input_file.h"

#include <unistd.h>

static char folder[] = "/tmp/luxel-fuzz-XXXXXX", path[64];

__attribute__((constructor)) static void open_folder(void) {
    REQUIRE(mkdtemp(folder));
    snprintf(path, sizeof path, "%s/input", folder);
}

__attribute__((destructor)) static void remove_folder(void) {
    unlink(path);
    rmdir(folder);
}

// Stands in for the C library's: waiting for the disk would take most of a run.
int fsync(int fd) { return (void)fd, 0; }

const char *write_input(const uint8_t *data, size_t size) {
    FILE *file = fopen(path, "wb");
    REQUIRE(file && fwrite(data, 1, size, file) == size && !fclose(file));
    return path;
}
