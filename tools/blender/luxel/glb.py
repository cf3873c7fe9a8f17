"""Reading and writing binary glTF."""

import json
import struct
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

Json = dict[str, Any]

COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4}
GLTF_FROM_BLENDER = np.array([[1.0, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1]])


@dataclass
class Glb:
    json: Json
    binary: bytearray

    @staticmethod
    def read(path: Path) -> "Glb":
        data = memoryview(path.read_bytes())
        (size,) = struct.unpack_from("<I", data, 12)
        return Glb(json.loads(bytes(data[20 : 20 + size])), bytearray(data[28 + size :]))

    def write(self, path: Path) -> None:
        text = json.dumps(self.json, separators=(",", ":"), allow_nan=False).encode()
        chunks = [(b"JSON", text + b" " * (-len(text) % 4))]
        if self.binary:
            chunks.append((b"BIN\0", bytes(self.binary) + bytes(-len(self.binary) % 4)))
        with path.open("wb") as file:
            file.write(struct.pack("<4sII", b"glTF", 2, 12 + sum(8 + len(data) for _, data in chunks)))
            for kind, data in chunks:
                file.write(struct.pack("<I4s", len(data), kind))
                file.write(data)

    def add(self, kind: str, item: Json) -> int:
        """Appends to one of the root's lists, and returns the index."""
        self.json.setdefault(kind, []).append(item)
        return len(self.json[kind]) - 1

    def extension(self, owner: Json, name: str) -> Json:
        """An object's extension, which is made if it is missing."""
        used = self.json.setdefault("extensionsUsed", [])
        if name not in used:
            used.append(name)
        found: Json = owner.setdefault("extensions", {}).setdefault(name, {})
        return found

    def add_view(self, data: bytes) -> int:
        self.binary += bytes(-len(self.binary) % 4)
        view = self.add("bufferViews", {"buffer": 0, "byteOffset": len(self.binary), "byteLength": len(data)})
        self.binary += data
        self.json["buffers"] = [{"byteLength": len(self.binary)}]
        return view

    def view(self, index: int) -> memoryview:
        view = self.json["bufferViews"][index]
        return memoryview(self.binary)[view.get("byteOffset", 0) :][: view["byteLength"]]

    def accessor(self, index: int) -> Any:
        """The elements of an accessor that is not sparse, one a row."""
        accessor = self.json["accessors"][index]
        component, width = np.dtype(COMPONENTS[accessor["componentType"]]), WIDTHS[accessor["type"]]
        stride = self.json["bufferViews"][accessor["bufferView"]].get("byteStride", width * component.itemsize)
        data = self.view(accessor["bufferView"])[accessor.get("byteOffset", 0) :]
        values = np.ndarray((accessor["count"], width), component, data, strides=(stride, component.itemsize))
        return values / np.iinfo(component).max if accessor.get("normalized") else values
