@tool
class_name LuxelLighting
extends Resource
## The light of one export. An image becomes a texture when it is first drawn, and all instances share that.

# By the number that Vulkan, and so KTX2, gives each.
const _FORMATS: Dictionary[int, Image.Format] = {
	37: Image.FORMAT_RGBA8,
	43: Image.FORMAT_RGBA8,
	97: Image.FORMAT_RGBAH,
	109: Image.FORMAT_RGBAF,
}

## The root's [code]LUXEL_engine[/code].
@export_storage var manifest: Dictionary
## The KTX2 file of each [code]bufferView[/code] that the manifest names.
@export_storage var images: Dictionary[int, PackedByteArray]

var _textures := {} # By a view, or a list of them.


func group_names() -> Array:
	return manifest.get("lightGroups", []).map(func(group: Dictionary) -> String: return group.name)


## From the space in which the bake was made to the scene's.
func scene_from_bake() -> Basis:
	var m: Array = manifest.get("matrix", [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0])
	return Basis(Vector3(m[0], m[1], m[2]), Vector3(m[4], m[5], m[6]), Vector3(m[8], m[9], m[10]))


## Of one of the manifest's images, or null for null.
func texture(item: Variant) -> Texture2D:
	if item and not _textures.has(item.bufferView):
		_textures[item.bufferView] = ImageTexture.create_from_image(_decode(item))
	return _textures[item.bufferView] if item else null


## With a layer for each of some images of one size. A null among them is black.
func layers(items: Array) -> Texture2DArray:
	var key := items.map(func(item: Variant) -> int: return item.bufferView if item else -1)
	if key.is_empty() or key.max() < 0:
		return null
	if not _textures.has(key):
		var decoded := items.map(func(item: Variant) -> Image: return _decode(item) if item else null)
		var some: Image = decoded[key.find(key.max())]
		var stack: Array[Image] = []
		for image: Image in decoded:
			stack.append(image if image else Image.create_empty(some.get_width(), some.get_height(), false, some.get_format()))
		var array := Texture2DArray.new()
		array.create_from_images(stack)
		_textures[key] = array
	return _textures[key]


func _decode(item: Dictionary) -> Image:
	var file := images[int(item.bufferView)]
	var start := file.decode_u64(80) # Of the largest level, which its two sizes follow.
	var texels := file.slice(start, start + file.decode_u64(88)).decompress(file.decode_u64(96), FileAccess.COMPRESSION_ZSTD)
	return Image.create_from_data(file.decode_u32(20), file.decode_u32(24), false, _FORMATS[file.decode_u32(12)], texels)
