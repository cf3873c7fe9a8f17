#include "formats/image/openexr.h"

#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfIO.h>
#include <ImfInputPart.h>
#include <ImfMultiPartInputFile.h>
#include <ImfOutputFile.h>
#include <ImfPartType.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

constexpr int NO_THREADS = 0; // OpenEXR's pool belongs to the whole process.
constexpr size_t PIXEL_SIZE = 4 * sizeof(float);
constexpr const char *CHANNELS[] = {"R", "G", "B", "A"};

struct Refusal {
    ExrStatus status;
    const char *message;
};

class MemoryInput : public Imf::IStream {
  public:
    MemoryInput(const uint8_t *data, size_t size) : IStream("image"), data_(data), size_(size) {}
    bool read(char *out, int count) override {
        if (count < 0 || at_ > size_ || size_t(count) > size_ - at_) throw std::range_error("the file is cut off");
        std::copy_n(data_ + at_, count, out);
        at_ += count;
        return at_ < size_;
    }
    uint64_t tellg() override { return at_; }
    void seekg(uint64_t at) override { at_ = at; }

  private:
    const uint8_t *data_;
    uint64_t size_, at_ = 0;
};

class CallbackOutput : public Imf::OStream {
  public:
    CallbackOutput(ExrWrite *callback, void *user) : OStream("image"), callback_(callback), user_(user) {}
    void write(const char *data, int count) override {
        if (!callback_(user_, at_, data, count)) throw std::bad_alloc();
        at_ += count;
    }
    uint64_t tellp() override { return at_; }
    void seekp(uint64_t at) override { at_ = at; }

  private:
    ExrWrite *callback_;
    void *user_;
    uint64_t at_ = 0;
};

template <typename Call> ExrResult guarded(Call call) {
    ExrResult result = {};
    auto fail = [&](ExrStatus status, const char *message) {
        result.status = status;
        std::snprintf(result.message, sizeof result.message, "%s", message);
    };
    try {
        call(result);
    } catch (const Refusal &refusal) {
        fail(refusal.status, refusal.message);
    } catch (const std::bad_alloc &) {
        fail(EXR_OUT_OF_MEMORY, "");
    } catch (const std::exception &error) {
        fail(EXR_DAMAGED, error.what());
    } catch (...) {
        fail(EXR_DAMAGED, "the file is damaged");
    }
    return result;
}

struct Layer {
    int part;
    std::string prefix; // Of its channels' names, such as "ViewLayer.Combined.".
    bool is_grey;
};

// The prefixes of a part's layers, best first: no layer, Blender's finished image, and then the other passes.
std::vector<std::string> prefixes_of(const Imf::ChannelList &channels) {
    std::set<std::string> layers;
    channels.layers(layers);
    std::vector<std::string> prefixes = {""};
    for (bool combined : {true, false})
        for (const std::string &layer : layers)
            if ((layer.find("Combined") != std::string::npos) == combined) prefixes.push_back(layer + ".");
    return prefixes;
}

Layer find_color(const Imf::MultiPartInputFile &file) {
    Layer grey = {};
    bool deep = false;
    for (int part = 0; part < file.parts(); part++) {
        const Imf::Header &header = file.header(part);
        if (header.hasType() && Imf::isDeepData(header.type())) {
            deep = true;
            continue;
        }
        for (const std::string &prefix : prefixes_of(header.channels())) {
            auto has = [&](const char *name) { return header.channels().findChannel(prefix + name) != nullptr; };
            if (has("R") && has("G") && has("B")) return {part, prefix, false};
            if (has("RY")) throw Refusal{EXR_UNSUPPORTED, "has subsampled chroma; save it as RGB"};
            if (has("Y") && !grey.is_grey) grey = {part, prefix, true};
        }
    }
    if (grey.is_grey) return grey;
    throw Refusal{EXR_UNSUPPORTED, deep ? "is deep; save it flat" : "has neither R, G and B channels nor Y"};
}

// OpenEXR allocates a whole tile, however little of it the image covers.
void check_tiles(const Imf::Header &header, uint32_t width, uint32_t height) {
    if (header.hasTileDescription() && (header.tileDescription().xSize > std::max(width, 1024u) ||
                                        header.tileDescription().ySize > std::max(height, 1024u)))
        throw Refusal{EXR_DAMAGED, "its tiles' size is out of range"};
}

} // namespace

ExrResult openexr_read(const uint8_t *data, size_t size, void *pixels, size_t stride) {
    return guarded([&](ExrResult &result) {
        MemoryInput stream(data, size);
        Imf::MultiPartInputFile file(stream, NO_THREADS, /*reconstructChunkOffsetTable=*/false);
        Layer layer = find_color(file);
        Imath::Box2i window = file.header(layer.part).dataWindow();
        result.width = window.size().x + 1;
        result.height = window.size().y + 1;
        result.grey = layer.is_grey;
        check_tiles(file.header(layer.part), result.width, result.height);
        if (!pixels) return;

        // A slice is addressed from the pixel (0, 0), which may lie outside the window.
        uintptr_t origin = reinterpret_cast<uintptr_t>(pixels) - window.min.x * PIXEL_SIZE - window.min.y * stride;
        Imf::FrameBuffer slices;
        for (size_t c = 0; c < 4; c++) {
            char *base = reinterpret_cast<char *>(origin + c * sizeof(float)); // NOLINT(performance-no-int-to-ptr)
            slices.insert(layer.prefix + (layer.is_grey && c == 0 ? "Y" : CHANNELS[c]),
                          Imf::Slice(Imf::FLOAT, base, PIXEL_SIZE, stride, 1, 1, /*fillValue=*/1));
        }
        Imf::InputPart part(file, layer.part);
        part.setFrameBuffer(slices);
        part.readPixels(window.min.y, window.max.y);
    });
}

ExrResult openexr_write(const float *pixels, uint32_t width, uint32_t height, ExrWrite *write, void *user) {
    return guarded([&](ExrResult &) {
        Imf::Header header(static_cast<int>(width), static_cast<int>(height));
        header.compression() = Imf::ZIP_COMPRESSION;
        Imf::FrameBuffer slices;
        for (size_t c = 0; c < 4; c++) {
            header.channels().insert(CHANNELS[c], Imf::Channel(Imf::FLOAT));
            slices.insert(CHANNELS[c], Imf::Slice::Make(Imf::FLOAT, pixels + c, header.dataWindow(), PIXEL_SIZE));
        }
        CallbackOutput stream(write, user);
        Imf::OutputFile file(stream, header, NO_THREADS);
        file.setFrameBuffer(slices);
        file.writePixels(static_cast<int>(height));
    });
}
