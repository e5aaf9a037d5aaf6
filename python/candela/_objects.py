"""Objects in a world's tree, and their components."""

import ctypes
import itertools
import operator
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple, TypeVar, overload

from numpy.typing import ArrayLike

from candela._assets import Material, Mesh, find_asset
from candela._fields import Table
from candela._library import AnyPath, CandelaError, c, call, decode, encode
from candela._math import (
    Doubles,
    freeze,
    from_doubles,
    from_matrix,
    to_array,
    to_mask,
    to_matrix,
    to_rotation,
    to_scale,
    to_vector,
)

if TYPE_CHECKING:
    from candela._component_keywords import ComponentKeywords, ObjectKeywords
    from candela._world import World
else:  # those two only tell editors the keywords of `add` and `set`
    ComponentKeywords = ObjectKeywords = object

When = Literal[
    "fixed_update", "update", "late_update", "trigger_enter", "trigger_leave", "animation_event", "animation_end"
]
Callback = TypeVar("Callback", bound=Callable[[Any], object])


def _get_table(address: int) -> Table:
    """The fields of a `cd_component_type`, and those of its bases."""
    types = [c.cd_component_type.from_address(address)]
    while types[-1].base:
        types.append(c.cd_component_type.from_address(types[-1].base))
    return Table(f"a {decode(types[0].name)}", *(each.fields for each in types))


class Contacts(NamedTuple):
    """What a character has met in a move."""

    grounded: bool
    hit_wall: bool
    hit_ceiling: bool
    ground: "Object | None"
    """What it stands on."""
    ground_normal: Doubles


@dataclass(unsafe_hash=True, slots=True)
class Component(ComponentKeywords):
    """Fields are read as `light["intensity"]`, and written with `set`."""

    world: "World"
    _id: int
    _kind: ClassVar[int] = c.CD_TYPE_COMPONENT

    @property
    def handle(self) -> Any:
        """Its `cd_component`, for `candela.c`."""
        return c.cd_component(self._id)

    def _open(self, world: int) -> tuple[int, int]:
        """Its type and its struct."""
        kind = c.cd_component_get_type(world, c.cd_component(self._id))
        if not kind:
            raise CandelaError("the component is destroyed", "stale_handle")
        return kind, c.cd_component_get_data(world, c.cd_component(self._id))

    def _get_table(self, kind: int) -> Table:
        tables = self.world._tables
        return tables.get(kind) or tables.setdefault(kind, _get_table(kind))

    def _wrap(self, kind: int, handle: int) -> object:
        if kind in (c.CD_TYPE_OBJECT, c.CD_TYPE_COMPONENT):
            return (Object if kind == c.CD_TYPE_OBJECT else Component)(self.world, handle)
        return find_asset(self.world.engine, kind, handle)

    def _call(self, function: Any, *arguments: object) -> Any:
        return self.world._call(function, c.cd_component(self._id), *arguments)

    def __getitem__(self, name: str) -> Any:
        with self.world._handle as world:
            kind, data = self._open(world)
            return self._get_table(kind).read(data, name, self._wrap)

    def _set(self, **fields: object) -> None:
        """After a failure it is as it was."""
        with self.world._handle as world:
            kind, data = self._open(world)
            before = ctypes.string_at(data, c.cd_component_type.from_address(kind).size)
            try:
                _kept = self._get_table(kind).write(data, fields, self.world, self.world.engine)
                call(c.cd_component_commit, world, c.cd_component(self._id))
            except BaseException:
                ctypes.memmove(data, before, len(before))
                raise

    if not TYPE_CHECKING:  # a type checker sees the overloads of the base class
        set = _set

    @property
    def enabled(self) -> bool:
        """A disabled component has no effect."""
        with self.world._handle as world:
            self._open(world)
            return bool(c.cd_component_is_enabled(world, c.cd_component(self._id)))

    @enabled.setter
    def enabled(self, value: bool) -> None:
        self._call(c.cd_component_set_enabled, value)

    def move(self, displacement: ArrayLike) -> Contacts:
        """Moves a "character" by up to this much, in world space. It slides along walls and climbs steps."""
        with self.world._handle as world:
            self._call(c.cd_character_move, to_vector(displacement, "a displacement"))
            met = c.cd_character.from_address(self._open(world)[1])
            ground = Object(self.world, met.ground.id) if met.ground.id else None
            return Contacts(met.grounded, met.hit_wall, met.hit_ceiling, ground, from_doubles(met.ground_normal))

    def emit(self, count: int) -> None:
        """Makes a "particles" component emit that many more now."""
        self._call(c.cd_particles_emit, int(to_array(count, (1,), "count", "uint32")[0]))

    def destroy(self) -> None:
        self._call(c.cd_component_destroy)


@dataclass(unsafe_hash=True, slots=True)
class Object(ObjectKeywords):
    """Position, rotation and scale are relative to its parent. What they give is read-only: assign to move it."""

    world: "World"
    _id: int
    _kind: ClassVar[int] = c.CD_TYPE_OBJECT

    def _get(self, function: Any, *arguments: object) -> Any:
        with self.world._handle as world:
            if not c.cd_object_exists(world, c.cd_object(self._id)):
                raise CandelaError("the object is destroyed", "stale_handle")
            return function(world, c.cd_object(self._id), *arguments)

    def _call(self, function: Any, *arguments: object) -> Any:
        return self.world._call(function, c.cd_object(self._id), *arguments)

    def _is_running(self) -> bool:
        return bool(self.world._get(c.cd_object_is_active_in_hierarchy, c.cd_object(self._id)))

    @property
    def handle(self) -> Any:
        """Its `cd_object`, for `candela.c`."""
        return c.cd_object(self._id)

    @property
    def exists(self) -> bool:
        """False once it is destroyed."""
        return bool(self.world._get(c.cd_object_exists, c.cd_object(self._id)))

    @property
    def name(self) -> str:
        return decode(self._get(c.cd_object_get_name))

    @name.setter
    def name(self, value: str) -> None:
        self._call(c.cd_object_set_name, encode(value))

    @property
    def number(self) -> int:
        """What the "id" output shows for it."""
        return int(self._get(c.cd_object_get_number))

    @property
    def position(self) -> Doubles:
        return freeze(from_doubles(self._get(c.cd_object_get_transform).position))

    @position.setter
    def position(self, value: ArrayLike) -> None:
        self._call(c.cd_object_set_position, to_vector(value, "a position"))

    @property
    def rotation(self) -> Doubles:
        """A quaternion: x, y, z, w."""
        return freeze(from_doubles(self._get(c.cd_object_get_transform).rotation))

    @rotation.setter
    def rotation(self, value: ArrayLike) -> None:
        self._call(c.cd_object_set_rotation, to_rotation(value))

    @property
    def scale(self) -> Doubles:
        return freeze(from_doubles(self._get(c.cd_object_get_transform).scale))

    @scale.setter
    def scale(self, value: ArrayLike) -> None:
        self._call(c.cd_object_set_scale, to_scale(value))

    @property
    def pose(self) -> Doubles:
        """4x4, object to world."""
        return freeze(from_matrix(self._get(c.cd_object_get_world_matrix)))

    @pose.setter
    def pose(self, value: ArrayLike) -> None:
        self._call(c.cd_object_set_world_matrix, ctypes.byref(to_matrix(value, "a pose")))

    @property
    def active(self) -> bool:
        """It is seen only while it and all its ancestors are."""
        return bool(self._get(c.cd_object_is_active))

    @active.setter
    def active(self, value: bool) -> None:
        self._call(c.cd_object_set_active, value)

    @property
    def layers(self) -> int:
        """A mask with bit n set for each layer n that it is in. With 0, the default, it is in its parent's layers."""
        return int(self._get(c.cd_object_get_layers))

    @layers.setter
    def layers(self, value: int) -> None:
        self._call(c.cd_object_set_layers, to_mask(value, "layers"))

    @property
    def label(self) -> int:
        """Its class in a dataset, or 0 for none. Descendants with no label of their own inherit it, as its parts."""
        return int(self._get(c.cd_object_get_label))

    @label.setter
    def label(self, value: int) -> None:
        if not 0 <= operator.index(value) < 1 << 32:
            raise ValueError(f"a label must be from 0 to 2**32 - 1, not {value}")
        self._call(c.cd_object_set_label, operator.index(value))

    @property
    def instance(self) -> "Object":
        """The nearest object, from this one upwards, that has a label; with none, its top object."""
        return Object(self.world, self._get(c.cd_object_get_instance).id)

    @property
    def parent(self) -> "Object | None":
        """An object that is given another stays where it is in the world."""
        parent = self._get(c.cd_object_get_parent).id
        return Object(self.world, parent) if parent else None

    @parent.setter
    def parent(self, value: "Object | None") -> None:
        self._call(c.cd_object_set_parent, self.world._get_handle(value), c.CD_KEEP_WORLD)

    @property
    def bounds(self) -> Doubles:
        """2x3: the least and the greatest corner of all that is seen at and below it, in the world."""
        return from_doubles(self._get(c.cd_object_get_bounds)).reshape(2, 3)

    @property
    def mesh(self) -> Mesh | None:
        """The one that its own mesh renderer shows. A model's meshes are on the objects below its top one."""
        renderer = self.get("mesh_renderer")
        return renderer["mesh"] if renderer else None

    @property
    def materials(self) -> tuple[Material | None, ...]:
        """The one that each part of its own mesh is drawn with, or None for the default. Assign one for each part."""
        with self.world._handle as world:
            if not ((renderer := self.get("mesh_renderer")) and (mesh := self.mesh)):
                return ()
            assets, data = c.cd_world_get_assets(world), renderer._open(world)[1]
            ids = [c.cd_mesh_renderer_get_material(assets, data, i).id for i in range(mesh._get_info().part_count)]
            found = [find_asset(self.world.engine, c.CD_TYPE_MATERIAL, each) if each else None for each in ids]
        return tuple(each if isinstance(each, Material) else None for each in found)

    @materials.setter
    def materials(self, value: Iterable[Material | None]) -> None:
        given, count, renderer = list(value), len(self.materials), self.get("mesh_renderer")
        if len(given) != count:
            raise ValueError(
                f"{self.name!r} needs {count} materials, one for each part of its own mesh, not {len(given)}"
            )
        if renderer:
            renderer.set(material=None, materials=given)

    def look_at(self, target: ArrayLike, up: ArrayLike = (0, 1, 0)) -> None:
        """Aims its -Z at a point in world space, as for a camera or a light."""
        self._call(c.cd_object_look_at, to_vector(target, "target"), to_vector(up, "up"))

    def find(self, name: str) -> "Object | None":
        """Its first descendant of that name."""
        found = self._get(c.cd_object_find, encode(name)).id
        return Object(self.world, found) if found else None

    def walk(self) -> Iterator["Object"]:
        """All that lies below it, in hierarchy order."""
        return self.world._walk(self._id)

    def _find_type(self, world: int, name: str) -> int:
        kind: int = c.cd_world_find_type(world, encode(name)) or c.cd_world_find_type(world, encode(name.lower()))
        if not kind:
            raise CandelaError(f"there is no type of component called {name!r}")
        return kind

    def _add(self, kind: str, /, **fields: object) -> Component:
        """Adds a component, such as a "light", a "camera", a "sky_light" or a "spinner"."""
        with self.world._handle as world:
            component = Component(self.world, self._call(c.cd_component_add, self._find_type(world, kind), None).id)
            try:
                component.set(**fields)
            except BaseException:
                component.destroy()
                raise
            return component

    if not TYPE_CHECKING:  # a type checker sees the overloads of the base class
        add = _add

    def get(self, kind: str) -> Component | None:
        """Its first component of a type."""
        with self.world._handle as world:
            found = self._get(c.cd_component_get, self._find_type(world, kind)).id
        return Component(self.world, found) if found else None

    @property
    def animations(self) -> dict[str, float]:
        """The name of each animation of a loaded model, with its duration in seconds."""
        with self.world._handle as world:
            if not (animator := self.get("animator")):
                return {}
            assets, model = c.cd_world_get_assets(world), c.cd_animator.from_address(animator._open(world)[1]).model
            infos = (c.cd_model_get_animation(assets, model, index) for index in itertools.count())
            found = itertools.takewhile(lambda info: info.name is not None, infos)
            return {decode(info.name) or str(index): info.duration for index, info in enumerate(found)}

    def play(
        self, animation: str | int = 0, time: float | None = None, *, fade: float = 0, loop: bool | None = None
    ) -> None:
        """Poses a loaded model at the start or at a time of one of its animations, which `World.update` moves on.

        The pose before fades out over `fade` seconds. `loop` sets that field of the model's "animator".
        """
        with self.world._handle:
            if not (animator := self.get("animator")):
                raise CandelaError(f"{self.name} has no animation {animation!r}")
            animator._call(c.cd_animator_play_named, encode(str(animation)), fade)
            if loop is not None:
                animator.set(loop=loop)
            if time is not None:
                animator._call(c.cd_animator_seek, time)

    @overload
    def on(self, event: When) -> Callable[[Callback], Callback]: ...
    @overload
    def on(self, event: When, function: Callback) -> Callback: ...
    def on(self, event: When, function: Any = None) -> Any:
        """As `World.on`, but only while this object exists and is active, and for the notices that concern it.

        Those are of a trigger that it has or enters, and of an animator at or below it.
        """
        self._get(c.cd_object_exists)
        return self.world._get_callbacks().add(event, function, self)

    def save(self, path: AnyPath) -> None:
        """Writes it and all below it as a .scene.json, which `World.instantiate` takes as a prefab."""
        self._call(c.cd_object_save, encode(path))

    def destroy(self) -> None:
        """And all below it."""
        self._call(c.cd_object_destroy)
