"""What the worlds of an engine share. Each is freed when neither Python nor a world holds it."""

import contextlib
import ctypes
import os
import weakref
from collections.abc import Mapping
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, ClassVar, Self, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from candela._engine import Engine
from candela._fields import MATERIAL, get_id
from candela._keywords import MaterialFields
from candela._library import AnyPath, CandelaError, Handle, c, call, decode, encode, expect
from candela._math import from_doubles, to_array, to_finite, to_numbers, to_size, to_vector
from candela._picture import Picture

if TYPE_CHECKING:
    from candela._mesh_arrays import MeshArrays

SLACK = 0.01  # by which rounding or a filter may leave a colour outside its range
CORNERS = {c.CD_PRIMITIVE_TRIANGLES: 3, c.CD_PRIMITIVE_LINES: 2, c.CD_PRIMITIVE_POINTS: 1}
MAPS = [name.removeprefix("CD_MAP_").lower() for name in c.enums["cd_map"][:-1]]
TEXELS = {c.CD_TEXEL_UINT8: np.uint8, c.CD_TEXEL_UINT16: np.uint16, c.CD_TEXEL_FLOAT: np.float32}


def _release(engine: Handle, asset: int) -> None:
    with contextlib.suppress(CandelaError), engine as address:  # a closed engine has freed it
        c.cd_asset_release(c.cd_engine_get_assets(address), asset)


def own(kind: Any, address: int) -> Any:
    """The struct at an address that the library has left to free(), which is called when the struct goes."""
    struct = kind.from_address(address)
    weakref.finalize(struct, ctypes.pythonapi["free"], ctypes.c_void_p(address))
    return struct


class Asset:
    _kind: ClassVar[int]
    engine: Engine
    _id: int

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Asset) and (self.engine, self._id) == (other.engine, other._id)

    def __hash__(self) -> int:
        return hash(self._id)

    @property
    def handle(self) -> Any:
        """Its `cd_mesh`, `cd_texture` or the like, for `candela.c`. It is valid while this object lives."""
        return getattr(c, c.enums["cd_type"][self._kind].lower().replace("_type", ""))(self._id)

    @property
    def name(self) -> str:
        """What its file calls it. It is empty for one that was made from arrays."""
        with self.engine._handle as engine:
            return decode(c.cd_asset_get_name(c.cd_engine_get_assets(engine), self._id))

    def _hold(self, engine: Engine, asset: int) -> Self:
        """Takes over a reference."""
        self.engine, self._id = engine, asset
        weakref.finalize(self, _release, engine._handle, asset)
        engine._assets.setdefault(asset, self)
        return self

    def _adopt(self, engine: Engine, function: Any, *arguments: object) -> Self:
        """Takes the reference that `function` gives, and waits until the asset has loaded."""
        expect(engine, Engine)
        self._hold(engine, engine._call_assets(function, *arguments).id)
        engine._call_assets(c.cd_asset_wait, self._id)
        engine._give_warnings()
        return self

    @classmethod
    def _make(cls, engine: Engine, function: Any, *arguments: object) -> Self:
        return cls.__new__(cls)._adopt(engine, function, *arguments)


def _decode_srgb(encoded: NDArray[Any]) -> NDArray[Any]:
    """From uint8 or uint16."""
    shares = encoded / np.iinfo(encoded.dtype).max
    return np.where(shares <= 0.04045, shares / 12.92, ((shares + 0.055) / 1.055) ** 2.4)


LINEAR_BYTES = _decode_srgb(np.arange(256, dtype=np.uint8)).astype(np.float32)


def _to_vertex_colors(colors: ArrayLike) -> NDArray[np.float32]:
    """Linear RGBA."""
    given = to_numbers(colors, "colors")
    if given.ndim != 2 or given.shape[1] not in (3, 4):
        raise ValueError(f"colors must have the shape (N, 3) or (N, 4), not {given.shape}")
    rgba = np.ones((len(given), 4), np.float32)
    if given.dtype == np.uint8:
        rgba[:, :3], rgba[:, 3 : given.shape[1]] = LINEAR_BYTES[given[:, :3]], given[:, 3:] / 255
    elif (given < -SLACK).any() or (given > 1 + SLACK).any():
        raise ValueError(
            f"colors must be uint8, or linear numbers from 0 to 1, not from {given.min()} to {given.max()}"
        )
    else:
        rgba[:, : given.shape[1]] = given
    return rgba


def _to_offsets(points: NDArray[Any], origin: NDArray[Any]) -> NDArray[np.float32]:
    """NumPy is several times faster down a column than along each row of three."""
    offsets = np.empty(points.shape, np.float32)
    with np.errstate(over="ignore"):
        for axis in range(3):
            np.subtract(points[:, axis], origin[axis], out=offsets[:, axis])
    return offsets


def _fill_vertices(
    desc: Any,
    positions: ArrayLike | None,
    normals: ArrayLike | None,
    uvs: ArrayLike | None,
    colors: ArrayLike | None,
    tangents: ArrayLike | None = None,
) -> None:
    """Points a `cd_mesh_desc` or a `cd_mesh_vertices` at arrays of one length, which it keeps alive."""
    colors = None if colors is None else _to_vertex_colors(colors)
    kept: list[NDArray[Any]] = []
    desc.kept = kept

    def keep(value: ArrayLike | None, width: int, what: str) -> int | None:
        if value is None:
            return None
        kept.append(to_array(to_finite(value, what), (len(kept[0]) if kept else -1, width), what, np.float32))
        return int(kept[-1].ctypes.data)

    desc.positions, desc.normals = keep(positions, 3, "positions"), keep(normals, 3, "normals")
    desc.uvs[0], desc.colors = keep(uvs, 2, "uvs"), keep(colors, 4, "colors")
    desc.tangents = keep(tangents, 4, "tangents")
    if not kept:
        raise ValueError("give at least one of positions, normals, uvs, colors and tangents")
    desc.vertex_count = len(kept[0])


class Mesh(Asset):
    _kind = c.CD_TYPE_MESH

    def __init__(
        self,
        engine: Engine,
        positions: ArrayLike,
        triangles: ArrayLike | None = None,
        *,
        normals: ArrayLike | None = None,
        uvs: ArrayLike | None = None,
        colors: ArrayLike | None = None,
        tangents: ArrayLike | None = None,
    ) -> None:
        """Triangles are N x 3 indices, counter-clockwise. With none, each three vertices are a triangle.

        With no normals it is flat. Colours are RGB or RGBA: uint8 in sRGB, or linear numbers from 0 to 1.
        Tangents are N x 4, as in glTF. With normals and uvs but no tangents, they are generated, at each update too.
        """
        if tangents is not None and normals is None:
            raise ValueError("tangents need normals")
        self._build(engine, c.CD_PRIMITIVE_TRIANGLES, positions, triangles, normals, uvs, colors, tangents)

    def _build(
        self, engine: Engine, primitive: int, positions: ArrayLike, given: ArrayLike | None, *attributes: Any
    ) -> Self:
        corners = CORNERS[primitive]
        what, count = ("triangles", "three") if corners == 3 else ("segments", "two")
        points = to_array(positions, (-1, 3), "positions")
        to_finite(points, "positions")
        if given is None and len(points) % corners:
            raise ValueError(f"with no {what}, each {count} vertices are one, and {len(points)} leave some over")
        # Relative to its centre, floats hold a mesh that lies far away.
        origin = (points.min(0) + points.max(0)) / 2 if len(points) else np.zeros(3)
        desc = c.cd_mesh_desc(origin=to_vector(origin, "origin"), primitive=primitive)
        _fill_vertices(desc, _to_offsets(points, origin), *attributes)
        if given is not None:
            indices = to_array(given, (-1, corners), what, np.uint32)
            desc.indices, desc.triangle_count = indices.ctypes.data, len(indices)
        return self._adopt(engine, c.cd_mesh_create, ctypes.byref(desc))

    @classmethod
    def points(
        cls, engine: Engine, positions: ArrayLike, *, normals: ArrayLike | None = None, colors: ArrayLike | None = None
    ) -> Self:
        """A point cloud. The `point_size` setting gives the size of its points."""
        return cls.__new__(cls)._build(engine, c.CD_PRIMITIVE_POINTS, positions, None, normals, None, colors)

    @classmethod
    def lines(
        cls, engine: Engine, positions: ArrayLike, segments: ArrayLike | None = None, *, colors: ArrayLike | None = None
    ) -> Self:
        """Segments are N x 2 indices. With none, each two vertices are a line. The `line_width` setting applies."""
        return cls.__new__(cls)._build(engine, c.CD_PRIMITIVE_LINES, positions, segments, None, None, colors)

    @classmethod
    def from_trimesh(cls, engine: Engine, source: Any, *, smooth: bool = False) -> Self:
        """From a `Trimesh`, a `PointCloud`, or any object with `vertices` and `faces`.

        It takes the colours and the uvs of its `visual`, and with `smooth`, its `vertex_normals`.
        """
        from candela._trimesh import take_arrays

        positions, triangles, attributes = take_arrays(source, smooth)
        if triangles is None:
            return cls.points(engine, positions, **attributes)
        return cls(engine, positions, triangles, **attributes)

    def _get_info(self) -> Any:
        with self.engine._handle as engine:
            return c.cd_mesh_get_info(c.cd_engine_get_assets(engine), c.cd_mesh(self._id))

    def read(self, part: int | None = None) -> "MeshArrays":
        """All its parts or one, before skinning and morphing. Equal vertices are joined, and come in a new order."""
        from candela._mesh_arrays import join_parts

        handle, count = c.cd_mesh(self._id), self._get_info().part_count
        chosen = range(count) if part is None else to_array(part, (1,), "part", np.uint32).tolist()
        return join_parts([own(c.cd_mesh_desc, self.engine._call_assets(c.cd_mesh_read, handle, i)) for i in chosen])

    def update(
        self,
        positions: ArrayLike | None = None,
        *,
        normals: ArrayLike | None = None,
        uvs: ArrayLike | None = None,
        colors: ArrayLike | None = None,
        tangents: ArrayLike | None = None,
        first: int = 0,
    ) -> None:
        """Replaces attributes of the vertices from `first` on, wherever the mesh is shown. Its triangles stay."""
        vertices = c.cd_mesh_vertices(first_vertex=to_array(first, (1,), "first", np.uint32)[0])
        points = None
        if positions is not None:
            points = _to_offsets(to_array(positions, (-1, 3), "positions"), from_doubles(self._get_info().origin))
        _fill_vertices(vertices, points, normals, uvs, colors, tangents)
        self.engine._call_assets(c.cd_mesh_update_vertices, c.cd_mesh(self._id), ctypes.byref(vertices))

    @classmethod
    def box(cls, engine: Engine, size: ArrayLike = (1, 1, 1)) -> Self:
        return cls._make(engine, c.cd_mesh_create_box, to_vector(size, "size"))

    @classmethod
    def sphere(cls, engine: Engine, radius: float = 0.5, segments: int = 64) -> Self:
        return cls._make(
            engine, c.cd_mesh_create_sphere, radius, int(to_array(segments, (1,), "segments", np.uint32)[0])
        )

    @classmethod
    def plane(cls, engine: Engine, width: float = 1, depth: float = 1) -> Self:
        """It faces +Y."""
        return cls._make(engine, c.cd_mesh_create_plane, width, depth)


def _describe_image(texels: NDArray[Any]) -> Any:
    if texels.ndim != 3 or texels.shape[2] not in (3, 4):
        raise ValueError(f"an image must have the shape (H, W, 3) or (H, W, 4), not {texels.shape}")
    kinds = {"uint8": (c.CD_TEXEL_UINT8, 255), "uint16": (c.CD_TEXEL_UINT16, 65535)}
    kind, opaque = kinds.get(texels.dtype.name, (c.CD_TEXEL_FLOAT, 1))
    rgba = np.full((*texels.shape[:2], 4), opaque, texels.dtype.name if texels.dtype.name in kinds else np.float32)
    rgba[..., : texels.shape[2]] = texels
    desc = c.cd_texture_desc(width=rgba.shape[1], height=rgba.shape[0], format=kind, texels=rgba.ctypes.data)
    desc.kept = rgba
    return desc


def _describe_texture(image: ArrayLike) -> Any:
    texels = to_numbers(image, "an image")
    if texels.dtype.name not in ("uint8", "uint16"):
        if texels.dtype.kind in "iu" and ((texels < 0) | (texels > 1)).any():
            raise TypeError(f"an image of {texels.dtype.name} has no known white: make it uint8, uint16 or floats")
        texels = to_finite(texels, "an image")
        if (texels[..., 3:] > 1 + SLACK).any():
            raise ValueError("the alpha of an image of floats must be from 0 to 1")
    return _describe_image(texels)


class Texture(Asset):
    _kind = c.CD_TYPE_TEXTURE

    def __init__(self, engine: Engine, image: ArrayLike) -> None:
        """H x W x 3 or 4, top row first. uint8 and uint16 are sRGB where the map is; floats are linear, to 1."""
        self._adopt(engine, c.cd_texture_create, ctypes.byref(_describe_texture(image)))

    @classmethod
    def load(cls, engine: Engine, path: AnyPath) -> Self:
        return cls._make(engine, c.cd_texture_load, encode(path))

    @classmethod
    def target(cls, engine: Engine, size: tuple[int, int]) -> Self:
        """A render target of this width and height. A camera or a viewport draws it, and materials can sample it."""
        width, height = to_size(size)
        return cls._make(engine, c.cd_texture_create_target, ctypes.byref(c.cd_target_desc(None, width, height)))

    def _get_info(self) -> Any:
        with self.engine._handle as engine:
            return c.cd_texture_get_info(c.cd_engine_get_assets(engine), c.cd_texture(self._id))

    @property
    def size(self) -> tuple[int, int]:
        """Its width and height."""
        info = self._get_info()
        return info.width, info.height

    def read(self) -> NDArray[Any]:
        """A copy of its texels, as H x W x 4 of its own dtype. Those of a render target are sRGB bytes."""
        if self._get_info().is_target:
            with self.engine._handle as engine:
                return Picture(call(c.cd_engine_read_target, engine, self.handle)).color
        desc = own(c.cd_texture_desc, self.engine._call_assets(c.cd_texture_read, self.handle))
        kind = np.dtype(TEXELS[desc.format])
        memory = (ctypes.c_ubyte * (desc.height * desc.width * 4 * kind.itemsize)).from_address(desc.texels)
        memory.owner = desc
        return np.ndarray((desc.height, desc.width, 4), kind, memory)

    def update(self, image: ArrayLike, offset: tuple[int, int] = (0, 0)) -> None:
        """Replaces the rectangle whose top left texel is at `offset`, as x and y. `image` has the texture's dtype."""
        desc, (x, y) = _describe_texture(image), to_array(offset, (2,), "an offset", np.uint32)
        region = c.cd_texture_region(x, y, desc.width, desc.height, desc.format, desc.texels)
        self.engine._call_assets(c.cd_texture_update_region, c.cd_texture(self._id), ctypes.byref(region))


class Environment(Asset):
    _kind = c.CD_TYPE_ENVIRONMENT

    def __init__(self, engine: Engine, radiance: ArrayLike) -> None:
        """An equirectangular map, H x W x 3. uint8 and uint16 are sRGB, as in a file; other numbers are radiance."""
        texels = to_numbers(radiance, "an environment")
        if texels.dtype.name in ("uint8", "uint16"):
            texels = _decode_srgb(texels)
        self._adopt(engine, c.cd_environment_create, ctypes.byref(_describe_image(texels.astype(np.float32))))

    @classmethod
    def load(cls, engine: Engine, path: AnyPath) -> Self:
        """A file, or "studio", "sky" or "dusk"."""
        is_word = isinstance(path, str) and path.lower() in ("studio", "sky", "dusk")
        return cls._make(engine, c.cd_environment_load, encode(path).lower() if is_word else encode(path))


class Font(Asset):
    _kind = c.CD_TYPE_FONT

    @classmethod
    def load(cls, engine: Engine, path: AnyPath) -> Self:
        """A TrueType or OpenType font with outlines. Of a collection, it takes the first."""
        return cls._make(engine, c.cd_font_load, encode(path))


def _fill_material(
    engine: Engine, desc: Any, maps: Mapping[str, Texture | None] | None, fields: Mapping[str, object]
) -> Any:
    MATERIAL.write(ctypes.addressof(desc), fields)
    for name, texture in (maps or {}).items():
        if name.lower() not in MAPS:
            raise TypeError(f"a material has no map {name!r}; it has {', '.join(MAPS)}")
        desc.maps[MAPS.index(name.lower())].texture.id = get_id(texture, c.CD_TYPE_TEXTURE, engine)
    return ctypes.byref(desc)


class Material(Asset):
    """Fields are read as `material["roughness"]`, and written with `set`."""

    _kind = c.CD_TYPE_MATERIAL

    def __init__(
        self, engine: Engine, maps: Mapping[str, Texture | None] | None = None, **fields: Unpack[MaterialFields]
    ) -> None:
        """`maps` are named as "base_color", "normal" or "metallic_roughness"."""
        self._adopt(engine, c.cd_material_create, None, _fill_material(engine, c.cd_material_defaults(), maps, fields))

    @classmethod
    def from_shader(cls, engine: Engine, path: AnyPath, /, **parameters: object) -> Self:
        """One that a .shader file draws. The keywords are as for `set_parameters`."""
        expect(engine, Engine)
        with engine._handle as address:
            made = cls.__new__(cls)._hold(
                engine, call(c.cd_material_create_with_shader, address, None, encode(path)).id
            )
        made.set_parameters(**parameters)
        engine._give_warnings()
        return made

    def _read(self) -> Any:
        desc = c.cd_material_desc()
        self.engine._call_assets(c.cd_material_get, self.handle, ctypes.byref(desc))
        return desc

    def __getitem__(self, name: str) -> Any:
        desc = self._read()
        return MATERIAL.read(ctypes.addressof(desc), name)

    @property
    def fields(self) -> Mapping[str, Any]:
        """Each field's value, as the constructor takes it."""
        desc = self._read()
        return MappingProxyType({name: MATERIAL.read(ctypes.addressof(desc), name) for name in MATERIAL.fields})

    @property
    def maps(self) -> Mapping[str, Texture]:
        """The maps that it has, by name. Those of a shader are among its `parameters`."""
        ids = [] if self.shader else [each.texture.id for each in self._read().maps]
        found = {MAPS[i]: find_asset(self.engine, c.CD_TYPE_TEXTURE, each) for i, each in enumerate(ids) if each}
        return MappingProxyType({name: each for name, each in found.items() if isinstance(each, Texture)})

    @property
    def shader(self) -> str | None:
        """The path of its .shader file, if it has one."""
        with self.engine._handle as engine:
            path = c.cd_material_get_shader_path(engine, self.handle)
        return os.fsdecode(path) if path else None

    @property
    def parameters(self) -> Mapping[str, Any]:
        """The value of each parameter of its shader."""
        from candela._parameters import read_parameters

        return MappingProxyType(read_parameters(self))

    def set(self, maps: Mapping[str, Texture | None] | None = None, **fields: Unpack[MaterialFields]) -> None:
        """Changes it wherever it is shown. A model's material is shared by every world that has loaded that file."""
        if (maps or fields.keys() - {"queue"}) and self.shader:
            raise TypeError("a material with a shader has only the field 'queue'; use set_parameters")
        desc = self._read()
        self.engine._call_assets(c.cd_material_update, self.handle, _fill_material(self.engine, desc, maps, fields))

    def set_parameters(self, /, **parameters: object) -> None:
        """Sets parameters of its shader: each to a number, a vector, a 4x4 matrix, a `Texture`, or None for white."""
        from candela._parameters import write_parameters

        write_parameters(self, parameters)

    def copy(self, maps: Mapping[str, Texture | None] | None = None, **fields: Unpack[MaterialFields]) -> Self:
        """A new material with these changes. It shares this one's textures, and keeps how they are sampled."""
        made = self._make(self.engine, c.cd_material_copy, self.handle)
        made.set(maps, **fields)
        return made

    def __copy__(self) -> Self:
        return self.copy()


def find_asset(engine: Engine, kind: int, asset: int) -> Asset | None:
    """What stands for a handle of this `cd_type` that a component holds."""
    found: Asset | None = engine._assets.get(asset)
    if found:
        return found
    classes = {each._kind: each for each in (Mesh, Texture, Environment, Font, Material)}
    if kind not in classes:
        raise TypeError("Python has no class for a model; its objects have the meshes and the materials")
    with engine._handle as address:
        if not c.cd_asset_retain(c.cd_engine_get_assets(address), asset):
            return None
    return object.__new__(classes[kind])._hold(engine, asset)
