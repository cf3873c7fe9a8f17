#include "formats/exr_samples.h"

#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfMultiPartOutputFile.h>
#include <ImfOutputPart.h>
#include <ImfPartType.h>
#include <ImfStdIO.h>
#include <ImfTiledOutputPart.h>

#include <cstdlib>
#include <cstring>
#include <list>
#include <sstream>
#include <vector>

void *exr_sample(ExrSample sample, int width, int height, const float *values, size_t *size) {
    Imath::Box2i window({-3, 5}, {width - 4, height + 4});
    std::vector<Imf::Header> headers;
    std::list<std::vector<half>> planes;
    std::vector<Imf::FrameBuffer> slices;
    auto add_part = [&](const char *channels) {
        headers.emplace_back(window, window);
        Imf::Header &header = headers.back();
        header.setName(channels);
        header.setType(sample.tiled ? Imf::TILEDIMAGE : Imf::SCANLINEIMAGE);
        if (sample.tiled) header.setTileDescription(Imf::TileDescription(16, 8));
        header.compression() = Imf::Compression(sample.compression);
        slices.emplace_back();
        std::istringstream names(channels);
        float factor = 0;
        for (std::string name; names >> name;) {
            planes.emplace_back();
            std::vector<half> &plane = planes.back();
            factor++;
            for (int i = 0; i < width * height; i++) plane.emplace_back(factor * values[i]);
            header.channels().insert(name, Imf::Channel(Imf::HALF));
            slices.back().insert(name, Imf::Slice::Make(Imf::HALF, plane.data(), window));
        }
    };
    if (sample.after_depth_part) add_part("Z");
    add_part(sample.channels);

    Imf::StdOSStream stream;
    {
        Imf::MultiPartOutputFile file(stream, headers.data(), int(headers.size()));
        for (int i = 0; i < file.parts(); i++) {
            if (sample.tiled) {
                Imf::TiledOutputPart part(file, i);
                part.setFrameBuffer(slices[i]);
                part.writeTiles(0, part.numXTiles() - 1, 0, part.numYTiles() - 1);
            } else {
                Imf::OutputPart part(file, i);
                part.setFrameBuffer(slices[i]);
                part.writePixels(height);
            }
        }
    }
    std::string bytes = stream.str();
    *size = bytes.size();
    return std::memcpy(std::malloc(*size), bytes.data(), *size);
}
