"""A glTF document, and the arrays that its accessors describe."""

import json
from typing import Any
from urllib.parse import unquote
from urllib.request import DataHandler, Request

import DracoPy
import meshopt
import numpy as np
import pygltflib

from wakelab.content.mesh import Array
from wakelab.formats.models.assets import Assets, find_file, read_file
from wakelab.formats.models.geometry import check_elements
from wakelab.formats.saving import check_file_size

_COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}


def extension(owner: Any, name: str) -> Any:
    return (owner.extensions or {}).get(name)


def _parse(content: bytes) -> Any:
    binary = content.startswith(b"glTF")
    if binary and int.from_bytes(content[8:12], "little") > len(content):
        raise ValueError("it is cut short")
    given = json.loads(
        content[20 : 20 + int.from_bytes(content[12:16], "little")] if binary else content
    )
    version = given.get("asset", {}).get("version", 1)
    if not str(version).startswith("2"):
        raise ValueError(f"it is glTF {version}, and only glTF 2 is read")
    root = (pygltflib.GLTF2.load_from_bytes if binary else pygltflib.GLTF2.gltf_from_json)(content)
    for node, keys in zip(root.nodes, given.get("nodes", []), strict=True):
        node.weights = keys.get("weights")  # pygltflib drops these.
    return root


def _values(stored: Array, accessor: Any) -> Array:
    if not accessor.normalized or stored.dtype.kind == "f":
        return stored
    return np.asarray(np.maximum(stored / np.iinfo(_COMPONENTS[accessor.componentType]).max, -1))


class Document:
    def __init__(self, content: bytes, assets: Assets) -> None:
        self.root, self.assets = _parse(content), assets
        self._buffers: dict[int, bytes] = {}
        self._views: dict[int, Array] = {}
        self._arrays: dict[int, Array] = {}

    def item(self, kind: str, index: Any) -> Any:
        """An entry of one of the document's lists, such as "nodes"."""
        items = getattr(self.root, kind) or []
        if not isinstance(index, int) or not 0 <= index < len(items):
            raise ValueError(f"it refers to {kind}[{index}], and has {len(items)} {kind}")
        return items[index]

    def read_uri(self, uri: str) -> bytes:
        """The content of a data URI or of a file. Nothing is fetched from a network."""
        if uri.startswith("data:"):
            return bytes(DataHandler().data_open(Request(uri)).read())
        try:
            return read_file(find_file(self.assets.folder, unquote(uri)))
        except FileNotFoundError:  # Some exporters do not escape a percent sign.
            return read_file(find_file(self.assets.folder, uri))

    def _slice(self, buffer: int, start: int | None, length: int) -> Array:
        if buffer not in self._buffers:
            uri = self.item("buffers", buffer).uri
            self._buffers[buffer] = self.read_uri(uri) if uri else self.root.binary_blob() or b""
        found = np.frombuffer(self._buffers[buffer], np.uint8)[start or 0 :][:length]
        if len(found) != length:
            raise ValueError(f"buffers[{buffer}] is cut short")
        return found

    def view(self, index: int) -> Array:
        """The bytes of a buffer view, decompressed."""
        view = self.item("bufferViews", index)
        packed = extension(view, "EXT_meshopt_compression") or extension(
            view, "KHR_meshopt_compression"
        )
        if not packed:
            return self._slice(view.buffer, view.byteOffset, view.byteLength)
        if index not in self._views:
            count, stride = packed["count"], packed["byteStride"]
            check_file_size(f"bufferViews[{index}]", count * stride)
            source = self._slice(packed["buffer"], packed.get("byteOffset"), packed["byteLength"])
            try:
                rows = meshopt.decode_gltf_buffer(
                    source.tobytes(), count, stride, packed["mode"], packed.get("filter", "NONE")
                )
            except (ValueError, RuntimeError) as error:
                raise ValueError(f"its meshopt data cannot be decoded: {error}") from None
            self._views[index] = rows.reshape(-1).view(np.uint8)
        return self._views[index]

    def _rows(self, place: Any, component: int, count: int, width: int) -> Array:
        """`place` has a bufferView and a byteOffset."""
        dtype, data = np.dtype(_COMPONENTS[component]), self.view(place.bufferView)
        stride = self.item("bufferViews", place.bufferView).byteStride or width * dtype.itemsize
        start = place.byteOffset or 0
        if count and start + (count - 1) * stride + width * dtype.itemsize > len(data):
            raise ValueError(f"an accessor runs past the end of bufferViews[{place.bufferView}]")
        return np.ndarray((count, width), dtype, data, start, (stride, dtype.itemsize))

    def array(self, index: int) -> Array:
        """An accessor's values, with a row for each element."""
        if index not in self._arrays:
            self._arrays[index] = self._read_accessor(self.item("accessors", index))
        return self._arrays[index]

    def _read_accessor(self, accessor: Any) -> Array:
        count, width, component = accessor.count, _WIDTHS[accessor.type], accessor.componentType
        check_elements(count // 3)
        if accessor.bufferView is None:
            stored = np.zeros((count, width), _COMPONENTS[component])
        else:
            stored = self._rows(accessor, component, count, width)
        if sparse := accessor.sparse:
            changed = self._rows(sparse.indices, sparse.indices.componentType, sparse.count, 1)
            stored = stored.copy()
            stored[changed[:, 0]] = self._rows(sparse.values, component, sparse.count, width)
        return _values(stored, accessor)

    def vertices(self, primitive: Any) -> tuple[dict[str, Array], Array | None]:
        """A primitive's attributes, and its indices if it has any."""
        given = vars(primitive.attributes) if primitive.attributes else {}
        accessors = {name: index for name, index in given.items() if index is not None}
        packed = extension(primitive, "KHR_draco_mesh_compression")
        ids = packed["attributes"] if packed else {}
        found = {name: self.array(index) for name, index in accessors.items() if name not in ids}
        if not packed:
            return found, None if primitive.indices is None else self.array(primitive.indices)
        try:
            decoded = DracoPy.decode(self.view(packed["bufferView"]).tobytes())
        except (DracoPy.FileTypeException, ValueError, TypeError) as error:
            raise ValueError(f"its Draco data cannot be decoded: {error}") from None
        for name in ids.keys() & accessors.keys():
            stored = decoded.get_attribute_by_unique_id(ids[name])["data"]
            found[name] = _values(stored, self.item("accessors", accessors[name]))
        return found, getattr(decoded, "faces", None)
