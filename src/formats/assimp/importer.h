// Assimp's importer, for C. No exception leaves it, and it opens no file itself.
#pragma once

#include <assimp/scene.h>

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct AssimpFile {
    const uint8_t *data; // Null if the file cannot be given.
    size_t size;
} AssimpFile;

// Gives a file that the scene names. Its bytes must last until the next call.
typedef AssimpFile AssimpOpen(void *user, const char *name);

typedef struct AssimpImport {
    const struct aiScene *scene; // Triangulated, with at most four bones a vertex. Null on failure.
    char error[200];
    bool out_of_memory;
    void *importer; // Owns the scene.
} AssimpImport;

// The extension of `name` chooses the format. The result is to be closed even after a failure.
AssimpImport assimp_import(const char *name, AssimpFile scene, AssimpOpen *open, void *user);
void assimp_import_close(AssimpImport *import);

#ifdef __cplusplus
}
#endif
