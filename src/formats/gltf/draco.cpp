#include "formats/gltf/draco.h"

#include <draco/compression/mesh/mesh_edgebreaker_decoder.h>
#include <draco/compression/mesh/mesh_sequential_decoder.h>
#include <draco/core/varint_decoding.h>
#include <draco/metadata/metadata_decoder.h>

struct DracoMesh : draco::Mesh {};

namespace {

draco::DecoderBuffer buffer_over(const uint8_t *data, size_t size) {
    draco::DecoderBuffer buffer;
    buffer.Init(reinterpret_cast<const char *>(data), size);
    return buffer;
}

bool peek(draco::DecoderBuffer buffer, DracoCounts *counts) {
    draco::DracoHeader header{};
    if (!draco::PointCloudDecoder::DecodeHeader(&buffer, &header).ok()) return false;
    // The extension is written against version 2.2 of the bitstream; earlier ones lay their counts out otherwise.
    if (header.encoder_type != draco::TRIANGULAR_MESH || header.version_major != 2 || header.version_minor < 2)
        return false;
    draco::GeometryMetadata metadata;
    if (header.flags & METADATA_FLAG_MASK && !draco::MetadataDecoder().DecodeGeometryMetadata(&buffer, &metadata))
        return false;
    if (header.encoder_method == draco::MESH_SEQUENTIAL_ENCODING)
        return draco::DecodeVarint(&counts->triangles, &buffer) && draco::DecodeVarint(&counts->vertices, &buffer);
    uint8_t traversal = 0;
    return buffer.Decode(&traversal) && draco::DecodeVarint(&counts->vertices, &buffer) &&
           draco::DecodeVarint(&counts->triangles, &buffer);
}

// The header does not say how wide the attributes are, and Draco allocates them whole before it looks for their data.
template <typename Decoder> class BoundedDecoder : Decoder {
  public:
    BoundedDecoder(double most_bytes, DracoResult *result) : most_bytes_(most_bytes), result_(result) {}

    void run(draco::DecoderBuffer *buffer) {
        auto mesh = std::make_unique<DracoMesh>();
        if (!this->Decode(draco::DecoderOptions(), buffer, mesh.get()).ok()) return;
        result_->counts = {mesh->num_points(), mesh->num_faces()};
        result_->mesh = mesh.release();
    }

  private:
    bool DecodeAllAttributes() override {
        const double component_bytes = 12; // As it is stored, as an integer, and as a prediction.
        const draco::PointCloud *points = this->point_cloud();
        for (int32_t i = 0; i < points->num_attributes(); i++)
            result_->attribute_bytes += component_bytes * points->attribute(i)->num_components() * points->num_points();
        return result_->attribute_bytes <= most_bytes_ && Decoder::DecodeAllAttributes();
    }

    double most_bytes_;
    DracoResult *result_;
};

template <typename Component>
bool convert(const draco::PointAttribute &attribute, uint32_t count, uint32_t width, void *elements) {
    for (draco::PointIndex i(0); i < count; ++i) {
        if (!attribute.is_mapping_identity() && i >= attribute.indices_map_size()) return false;
        draco::AttributeValueIndex value = attribute.mapped_index(i);
        Component *element = static_cast<Component *>(elements) + size_t{width} * i.value();
        if (value >= attribute.size() || !attribute.ConvertValue(value, static_cast<int8_t>(width), element))
            return false;
    }
    return true;
}

} // namespace

bool draco_peek(const uint8_t *data, size_t size, DracoCounts *counts) {
    try {
        return peek(buffer_over(data, size), counts);
    } catch (...) {
        return false;
    }
}

DracoResult draco_decode(const uint8_t *data, size_t size, double most_bytes) {
    DracoResult result{};
    try {
        draco::DecoderBuffer buffer = buffer_over(data, size), header_buffer = buffer;
        draco::DracoHeader header{};
        if (!draco::PointCloudDecoder::DecodeHeader(&header_buffer, &header).ok()) return result;
        if (header.encoder_method == draco::MESH_SEQUENTIAL_ENCODING)
            BoundedDecoder<draco::MeshSequentialDecoder>(most_bytes, &result).run(&buffer);
        else
            BoundedDecoder<draco::MeshEdgebreakerDecoder>(most_bytes, &result).run(&buffer);
    } catch (const std::bad_alloc &) {
        result.out_of_memory = true;
    } catch (...) {
        result.mesh = nullptr;
    }
    return result;
}

void draco_free(DracoMesh *mesh) { delete mesh; }

void draco_read_indices(const DracoMesh *mesh, uint32_t *indices) {
    for (draco::FaceIndex i(0); i < mesh->num_faces(); ++i)
        for (draco::PointIndex corner : mesh->face(i)) *indices++ = corner.value();
}

bool draco_read_attribute(const DracoMesh *mesh, uint32_t id, uint32_t component_type, uint32_t width, void *elements) {
    const draco::PointAttribute *attribute = mesh->GetAttributeByUniqueId(id);
    if (!attribute || !attribute->buffer()) return false;
    switch (component_type) {
    case 5120: return convert<int8_t>(*attribute, mesh->num_points(), width, elements);
    case 5121: return convert<uint8_t>(*attribute, mesh->num_points(), width, elements);
    case 5122: return convert<int16_t>(*attribute, mesh->num_points(), width, elements);
    case 5123: return convert<uint16_t>(*attribute, mesh->num_points(), width, elements);
    case 5125: return convert<uint32_t>(*attribute, mesh->num_points(), width, elements);
    default: return convert<float>(*attribute, mesh->num_points(), width, elements);
    }
}
