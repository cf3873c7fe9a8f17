#include "formats/assimp/importer.h"

#include <assimp/Importer.hpp>
#include <assimp/MemoryIOWrapper.h>
#include <assimp/config.h>
#include <assimp/postprocess.h>

#include <cstdio>
#include <cstring>

namespace {

class CallbackFiles : public Assimp::IOSystem {
  public:
    CallbackFiles(const char *name, AssimpFile scene, AssimpOpen *open, void *user)
        : name_(name), scene_(scene), open_(open), user_(user) {}
    bool Exists(const char *) const override { return true; } // Or Assimp would try other spellings of the path.
    char getOsSeparator() const override { return '/'; }
    Assimp::IOStream *Open(const char *name, const char *) override {
        AssimpFile file = std::strcmp(name, name_) == 0 ? scene_ : open_(user_, name);
        return file.data ? new Assimp::MemoryIOStream(file.data, file.size) : nullptr;
    }
    void Close(Assimp::IOStream *stream) override { delete stream; }

  private:
    const char *name_;
    AssimpFile scene_;
    AssimpOpen *open_;
    void *user_;
};

} // namespace

AssimpImport assimp_import(const char *name, AssimpFile scene, AssimpOpen *open, void *user) {
    AssimpImport result = {};
    try {
        auto *importer = new Assimp::Importer;
        result.importer = importer;
        importer->SetIOHandler(new CallbackFiles(name, scene, open, user));
        importer->SetPropertyBool(AI_CONFIG_IMPORT_FBX_EMBEDDED_TEXTURES_LEGACY_NAMING, true); // "*0", "*1" and so on.
        importer->SetPropertyBool(AI_CONFIG_IMPORT_NO_SKELETON_MESHES, true);
        result.scene = importer->ReadFile(name, aiProcess_Triangulate | aiProcess_LimitBoneWeights);
        std::snprintf(result.error, sizeof result.error, "%s", importer->GetErrorString());
        if (!result.scene && importer->GetException()) std::rethrow_exception(importer->GetException());
    } catch (const std::bad_alloc &) {
        result.out_of_memory = true;
    } catch (...) {
        if (!result.error[0]) std::snprintf(result.error, sizeof result.error, "the file is damaged");
    }
    return result;
}

void assimp_import_close(AssimpImport *import) { delete static_cast<Assimp::Importer *>(import->importer); }
