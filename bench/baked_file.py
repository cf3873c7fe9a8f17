"""The layout of a baked file's pages, for baking them again with another baker."""

import hashlib
import json
import struct
from pathlib import Path
from typing import Any

Json = dict[str, Any]
SIDES = "front", "back"
NO_MATERIAL = {
    "pbrMetallicRoughness": {"baseColorFactor": [0.8, 0.8, 0.8, 1], "metallicFactor": 0},
    "extensions": {"KHR_materials_specular": {"specularFactor": 0}},
}


class BakedFile:
    """Each primitive of each node gets a node, a mesh and a material of its own, whose name is its number."""

    def __init__(self, path: Path) -> None:
        data = path.read_bytes()
        end = 20 + struct.unpack_from("<I", data, 12)[0]
        self.gltf: Json = json.loads(data[20:end])
        self.binary_chunk = data[end:]
        pages = self.gltf["extensions"]["LUXEL_lightmap"]["pages"]
        self.sizes = [struct.unpack_from("<II", self.view(page["bufferView"]), 20) for page in pages]
        self.tops = [sum(height for _, height in self.sizes[:page]) for page in range(len(pages) + 1)]
        self.width, self.height = max(width for width, _ in self.sizes), self.tops[-1]  # Of all, one below another.
        self.entries: list[Json] = []
        self.separate_primitives()

    def view(self, index: int) -> bytes:
        view = self.gltf["bufferViews"][index]
        start = 8 + view.get("byteOffset", 0)
        return self.binary_chunk[start : start + view["byteLength"]]

    def separate_primitives(self) -> None:
        meshes: list[Json] = []
        materials: list[Json] = []
        nodes = self.gltf["nodes"]
        for node in [node for node in nodes if "mesh" in node]:
            entries = node.get("extensions", {}).get("LUXEL_lightmap", {}).get("primitives", [])
            for i, primitive in enumerate(self.gltf["meshes"][node.pop("mesh")]["primitives"]):
                source = self.gltf["materials"][primitive["material"]] if "material" in primitive else NO_MATERIAL
                number = len(meshes)
                meshes.append({"primitives": [{**primitive, "material": number}]})
                materials.append({**source, "name": str(number)})
                node.setdefault("children", []).append(len(nodes))
                nodes.append({"mesh": number})
                self.entries.append(entries and entries[i] or {})
        self.gltf.update(meshes=meshes, materials=materials)

    def place(self, number: int, side: str) -> Json | None:
        entry = self.entries[number]
        return entry.get(side) or entry.get("dark" + side.title())

    def layout_digest(self) -> str:
        """The same for two bakes of a scene whose texels lie in the same places."""
        digest = hashlib.sha256(repr(self.sizes).encode())
        for number, entry in enumerate(self.entries):
            if any(places := [self.place(number, side) for side in SIDES]):
                attributes = self.gltf["meshes"][number]["primitives"][0]["attributes"]
                uvs = self.gltf["accessors"][attributes[f"TEXCOORD_{entry.get('texCoord', 1)}"]]
                digest.update(json.dumps(places, sort_keys=True).encode() + self.view(uvs["bufferView"]))
        return digest.hexdigest()

    def save(self, path: Path) -> None:
        text = json.dumps(self.gltf).encode()
        text += b" " * (-len(text) % 4)
        head = struct.pack("<4sIII4s", b"glTF", 2, 20 + len(text) + len(self.binary_chunk), len(text), b"JSON")
        path.write_bytes(head + text + self.binary_chunk)
