"""Undoes EXT_meshopt_compression, which Blender's importer refuses, with the library that Luxel links."""

import ctypes
import ctypes.util
import json
import struct
import sys
from typing import Any

EXTENSION = "EXT_meshopt_compression"
CODECS = {"ATTRIBUTES": "VertexBuffer", "TRIANGLES": "IndexBuffer", "INDICES": "IndexSequence"}
FILTERS = {"OCTAHEDRAL": "Oct", "QUATERNION": "Quat", "EXPONENTIAL": "Exp"}


def decode(view: dict[str, Any], binary: bytes) -> bytes:
    library = ctypes.CDLL(ctypes.util.find_library("meshoptimizer") or sys.exit("libmeshoptimizer is not installed"))
    source = binary[view.get("byteOffset", 0) :][: view["byteLength"]]
    decoded = ctypes.create_string_buffer(view["count"] * view["byteStride"])
    shape = ctypes.c_size_t(view["count"]), ctypes.c_size_t(view["byteStride"])
    if library["meshopt_decode" + CODECS[view["mode"]]](decoded, *shape, source, ctypes.c_size_t(len(source))):
        sys.exit(f"A buffer view's {EXTENSION} data is damaged")
    if name := FILTERS.get(view.get("filter", "NONE")):
        library["meshopt_decodeFilter" + name](decoded, *shape)
    return decoded.raw


def decompressed(glb: bytes) -> bytes:
    """A .glb file with the decoded views appended to its binary chunk."""
    end = 20 + struct.unpack_from("<I", glb, 12)[0]
    gltf, binary = json.loads(glb[20:end]), glb[end + 8 :]
    if EXTENSION not in gltf.get("extensionsUsed", []):
        return glb
    for view in gltf["bufferViews"]:
        if compressed := view.get("extensions", {}).pop(EXTENSION, None):
            view.update(buffer=0, byteOffset=len(binary))
            binary += decode(compressed, binary)
            binary += bytes(-len(binary) % 4)
    gltf["buffers"] = [{"byteLength": len(binary)}]
    for key in ("extensionsUsed", "extensionsRequired"):
        gltf[key] = [name for name in gltf.get(key, []) if name != EXTENSION]
    text = json.dumps(gltf).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(binary), b"BIN") + binary
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks
