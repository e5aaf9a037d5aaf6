"""A scene, and drawing it."""

import ctypes
import functools
import math
import operator
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, Literal, Unpack, overload

import numpy as np
from numpy.typing import ArrayLike

from candela._assets import Material, Mesh
from candela._camera import Camera
from candela._closable import Closable
from candela._engine import Engine
from candela._fields import PLAIN, Table, get_id, write_settings
from candela._keywords import Settings
from candela._library import AnyPath, CandelaError, Handle, c, call, encode, expect
from candela._math import (
    Doubles,
    from_doubles,
    from_list,
    look_up,
    name_enum,
    to_box,
    to_capsule,
    to_matrices,
    to_pose,
    to_rotation,
    to_scale,
    to_size,
    to_vector,
)
from candela._objects import Callback, Object, When
from candela._picture import Output, Picture, get_output
from candela._surroundings import Sky, set_environment, take_background
from candela._view import View

if TYPE_CHECKING:  # a program that is no game need not import most of these
    from candela._callbacks import Callbacks, Notice
    from candela._casts import Filter, Hit, Hits
    from candela._debug import Debug
    from candela._input import Input
    from candela._labels import Annotations, Flow, State
    from candela._overlay import Overlay
    from candela._viewport import Viewport

DEFAULT_SIZE = (c.CD_DEFAULT_WIDTH, c.CD_DEFAULT_HEIGHT)


@functools.lru_cache(maxsize=256, typed=True)
def _get_template(*outputs: str, **settings: object) -> bytes:
    """A `cd_render_desc` with these. Most pictures repeat them, and parsing takes longer than the rest of a call."""
    desc = c.cd_render_desc()
    for name in outputs:
        desc.outputs |= 1 << get_output(name)
    desc.settings.graph.timing = c.CD_OFF
    write_settings(desc.settings, settings)
    return bytes(desc)


class _WorldHandle(Handle):
    """It refuses to close from one of the world's own callbacks, to which the library has yet to return."""

    def __init__(self, address: int, engine: Handle) -> None:
        super().__init__("world", address, c.cd_world_destroy, engine)
        self.kept: list[object] = []  # what the library points to until the world ends
        self.updater: int | None = None  # the thread that is in an update with callbacks

    def is_in_update(self) -> bool:
        return self.updater == threading.get_ident()

    def close(self, destroy: Callable[[int], object] | None = None) -> None:
        if self.is_in_update():
            raise CandelaError("a world cannot be closed from one of its own callbacks, nor can its engine or window")
        super().close(destroy)


def _clock_property(name: str, doc: str) -> Any:
    def read(world: "World") -> float:
        return float(getattr(world._get(c.cd_world_get_clock), name))

    def write(world: "World", value: float) -> None:
        with world._handle as address:
            clock = c.cd_world_get_clock(address)
            setattr(clock, name, value)
            call(c.cd_world_set_clock, address, clock)

    return property(read, write, doc=doc)


class World(Closable):
    """Threads may use different worlds at once, and take turns at one."""

    def __init__(self, engine: Engine, *paths: AnyPath) -> None:
        expect(engine, Engine)
        self.engine = engine
        self._metered = False  # its last frame was the meter's, which no picture should take motion from
        self._tables: dict[int, Table] = {}  # by the address of a type of component
        self._callbacks: Callbacks | None = None
        self._hidden = 0  # the id of the object that serves the callbacks
        self._input: Input | None = None
        self._clips: list[list[float]] = []  # the overlay's rectangles, in pixels
        with engine._handle as address:
            world = c.cd_world_create(address)
            if not world:
                raise MemoryError
            self._handle = _WorldHandle(world, engine._handle)
        weakref.finalize(self, self._handle.close)
        if engine._window:
            self.input = engine._window.input
        for path in paths:
            self.load(path)

    def _call(self, function: Any, *arguments: object) -> Any:
        with self._handle as world:
            return call(function, world, *arguments)

    def _get(self, function: Any, *arguments: object) -> Any:
        """Calls a function that takes no `cd_error`."""
        with self._handle as world:
            return function(world, *arguments)

    @property
    def handle(self) -> int:
        """Its `cd_world *`, for `candela.c`. It is valid until the world is closed."""
        with self._handle as world:
            return world

    def _get_handle(self, item: Object | None) -> Any:
        return c.cd_object(get_id(item, c.CD_TYPE_OBJECT, self))

    def _get_id(self, item: Object) -> int:
        expect(item, Object)
        return get_id(item, c.CD_TYPE_OBJECT, self)

    def _walk(self, top: int) -> Iterator[Object]:
        found, at = [], c.cd_object(top)
        with self._handle as world:
            while (at := c.cd_object_get_next(world, at, c.cd_object(top))).id:
                if at.id != self._hidden:
                    found.append(Object(self, at.id))
        return iter(found)

    def load(
        self,
        path: AnyPath,
        parent: Object | None = None,
        *,
        normalize: Literal["off", "cube", "sphere"] = "off",
        lights: bool = True,
        cameras: bool = True,
    ) -> Object | None:
        """Adds a model, a .scene.json or "builtin:showcase". Gives the first object it added: a model's top one.

        `normalize` centres it on its origin, and scales it to fit a cube with sides of 1, or a sphere with a radius of
        1. With `lights` or `cameras` off, those of the file are left out.
        """
        shape = look_up(normalize, name_enum("cd_normalization", "CD_NORMALIZE_"), "shapes to normalize to")
        adaptation, first = c.cd_adaptation(shape, not lights, not cameras), c.cd_object()
        under = self._get_handle(parent)
        self._call(c.cd_world_load_into, encode(path), under, ctypes.byref(adaptation), ctypes.byref(first))
        self.engine._give_warnings()
        return Object(self, first.id) if first.id else None

    def add(
        self,
        mesh: Mesh | None = None,
        material: Material | None = None,
        *,
        name: str = "",
        parent: Object | None = None,
        position: ArrayLike = (0, 0, 0),
        rotation: ArrayLike = (0, 0, 0, 1),
        scale: ArrayLike = (1, 1, 1),
    ) -> Object:
        """A new object. Those that share a mesh are instanced."""
        if not get_id(mesh, c.CD_TYPE_MESH, self.engine) and material is not None:
            raise ValueError("a material needs a mesh to be shown on")
        get_id(material, c.CD_TYPE_MATERIAL, self.engine)  # so that a wrong one leaves no object behind
        desc = c.cd_object_desc(name=encode(name), parent=self._get_handle(parent))
        desc.position, desc.scale = to_vector(position, "a position"), to_scale(scale)
        desc.rotation = to_rotation(rotation)
        made = Object(self, self._call(c.cd_object_create, ctypes.byref(desc)).id)
        if mesh:
            made.add("mesh_renderer", mesh=mesh, material=material)
        return made

    def instantiate(
        self,
        original: AnyPath | Object,
        *,
        name: str | None = None,
        parent: Object | None = None,
        position: ArrayLike | None = None,
        rotation: ArrayLike | None = None,
        scale: ArrayLike | None = None,
    ) -> Object:
        """Adds an instance of a .scene.json as a prefab, or a copy of an object, and gives its root.

        The keywords change that root. A saved world holds a prefab's path, and only what differs from the prefab.
        """
        if isinstance(original, Object):
            root = self._call(c.cd_object_instantiate, self._get_handle(original), self._get_handle(parent))
        else:
            root = self._call(c.cd_prefab_instantiate, encode(original), self._get_handle(parent))
        made = Object(self, root.id)
        try:
            for key, value in {"name": name, "position": position, "rotation": rotation, "scale": scale}.items():
                if value is not None:
                    setattr(made, key, value)
        except BaseException:
            made.destroy()
            raise
        self.engine._give_warnings()
        return made

    def __iter__(self) -> Iterator[Object]:
        """Every object, in hierarchy order."""
        return self._walk(0)

    def __getitem__(self, key: str | int) -> Object:
        """The first object of a name, or the one that a number of the "id" output stands for."""
        with self._handle as world:
            if isinstance(key, str):
                found = c.cd_object_find(world, c.cd_object(), encode(key))
            else:
                found = c.cd_object_find_number(world, key if 0 < operator.index(key) < 1 << 32 else 0)
        if found.id in (0, self._hidden):
            raise KeyError(key)
        return Object(self, found.id)

    def __contains__(self, key: object) -> bool:
        """Takes a name, a number or an object."""
        return any(key in (each, each.name, each.number) for each in self)

    @property
    def bounds(self) -> Doubles:
        """2x3: the least and the greatest corner of all that is seen."""
        with self._handle as world:
            return from_doubles(c.cd_object_get_bounds(world, c.cd_object())).reshape(2, 3)

    @property
    def main_camera(self) -> Object | None:
        """The object whose camera a picture uses by default. Scene files keep the choice."""
        with self._handle as world:
            found = c.cd_world_get_main_camera(world).id
        return Object(self, found) if found else None

    @main_camera.setter
    def main_camera(self, value: Object | None) -> None:
        self._call(c.cd_world_set_main_camera, self._get_handle(value))

    def set_poses(self, objects: Iterable[Object], poses: ArrayLike) -> None:
        """Sets each object's `pose` from N x 4 x 4, with parents and children in any order. A failure moves none."""
        ids = [each._id if type(each) is Object and each.world is self else self._get_id(each) for each in objects]
        matrices = to_matrices(poses, len(ids), "poses")
        self._call(c.cd_world_set_poses, np.array(ids, np.uint64).ctypes, matrices.ctypes, len(ids))

    def update(self, seconds: float) -> None:
        """Runs one frame of callbacks, animation and the components' logic. It raises a callback's exception."""
        with self._handle as world:
            if self._callbacks:
                self._callbacks.update(world, seconds)
            else:
                call(c.cd_world_update, world, seconds)

    time = _clock_property("time", "The sum of the updates' seconds, each times the time scale.")
    time_scale = _clock_property("scale", "Multiplies the seconds of each update. 0 pauses the world.")
    fixed_step = _clock_property("fixed_step", "The seconds of one fixed update. Default: 1 / 60.")

    @property
    def interpolation(self) -> float:
        """How much of the next fixed step has passed, from 0 to 1, to blend between the states of the last two."""
        return float(self._get(c.cd_world_get_interpolation))

    def _get_callbacks(self) -> "Callbacks":
        from candela._callbacks import Callbacks

        with self._handle:
            self._callbacks = self._callbacks or Callbacks(self)
            return self._callbacks

    @overload
    def on(self, event: When) -> Callable[[Callback], Callback]: ...
    @overload
    def on(self, event: When, function: Callback) -> Callback: ...
    def on(self, event: When, function: Any = None) -> Any:
        """Has `update` call a function, with the seconds of a phase or with a `Notice`. It is also a decorator.

        A frame's phases are a "fixed_update" for each fixed step, "update", and "late_update" after animation.
        """
        return self._get_callbacks().add(event, function, None)

    def off(self, function: Callable[[Any], object]) -> None:
        """Stops calling a function that was given to `on`, of the world or of any of its objects."""
        self._get_callbacks().remove(function)

    @property
    def notices(self) -> "list[Notice]":
        """What triggers and animators have reported in the last update, in order."""
        from candela._callbacks import read_notices

        return read_notices(self)

    @property
    def input(self) -> "Input":
        """What its components and callbacks read. It is the window's, or with none, an idle one that you may script."""
        with self._handle:
            if self._input is None:
                from candela._input import Input

                self.input = made = Input()
                return made
            return self._input

    @input.setter
    def input(self, value: "Input") -> None:
        from candela._input import Input

        expect(value, Input)
        with self._handle as world:
            c.cd_world_set_input(world, ctypes.byref(value._struct))
            self._input = value

    @property
    def overlay(self) -> "Overlay":
        """Draws 2D shapes and text over the next picture."""
        from candela._overlay import Overlay

        return Overlay(self)

    @property
    def debug(self) -> "Debug":
        """Draws lines, boxes, spheres and axes in the world."""
        from candela._debug import Debug

        return Debug(self)

    def cast_ray(
        self, origin: ArrayLike, direction: ArrayLike, max_distance: float | None = None, **only: "Unpack[Filter]"
    ) -> "Hit | None":
        """The nearest triangle of any visible mesh, from either side. Like every query, it needs no device."""
        return self.sweep_capsule(origin, origin, 0, direction, max_distance, **only)

    def cast_rays(
        self, origins: ArrayLike, directions: ArrayLike, max_distance: float | None = None, **only: "Unpack[Filter]"
    ) -> "Hits":
        """Each array is N x 3, or one row that all the rays share."""
        from candela._casts import Hits, to_filter, to_rays

        rays = to_rays(origins, directions)
        structs = (c.cd_cast_hit * len(rays))()
        with self._handle as world:
            call(c.cd_world_cast_rays, world, rays.ctypes, len(rays), to_filter(self, only, max_distance), structs)
            return Hits(self, structs)

    def sweep_sphere(
        self,
        center: ArrayLike,
        radius: float,
        direction: ArrayLike,
        max_distance: float | None = None,
        **only: "Unpack[Filter]",
    ) -> "Hit | None":
        """What a moving sphere meets first. One that it overlaps is at a distance of 0, unless it moves away."""
        return self.sweep_capsule(center, center, radius, direction, max_distance, **only)

    def sweep_capsule(
        self,
        a: ArrayLike,
        b: ArrayLike,
        radius: float,
        direction: ArrayLike,
        max_distance: float | None = None,
        **only: "Unpack[Filter]",
    ) -> "Hit | None":
        """As `sweep_sphere`, for all the points within `radius` of the segment from `a` to `b`."""
        from candela._casts import to_filter, to_hit

        hit, way, sieve = c.cd_cast_hit(), to_vector(direction, "a direction"), to_filter(self, only, max_distance)
        self._call(c.cd_world_sweep_capsule, to_capsule(a, b, radius), way, sieve, ctypes.byref(hit))
        return to_hit(self, hit)

    def _overlap(self, function: Any, only: "Filter", *shape: object) -> list[Object]:
        from candela._casts import to_filter

        found = c.cd_list()
        with self._handle as world:
            call(function, world, *shape, to_filter(self, only), ctypes.byref(found))
            return [Object(self, each) for each in from_list(found, ctypes.c_uint64)]

    def overlap_sphere(self, center: ArrayLike, radius: float, **only: "Unpack[Filter]") -> list[Object]:
        """The objects that have a triangle in it. A shape that lies wholly inside a mesh does not find that mesh."""
        return self.overlap_capsule(center, center, radius, **only)

    def overlap_capsule(self, a: ArrayLike, b: ArrayLike, radius: float, **only: "Unpack[Filter]") -> list[Object]:
        return self._overlap(c.cd_world_overlap_capsule, only, to_capsule(a, b, radius))

    def overlap_box(self, corners: ArrayLike, pose: ArrayLike | None = None, **only: "Unpack[Filter]") -> list[Object]:
        """`corners` is 2x3, as `bounds` is, in the space of `pose`."""
        return self._overlap(c.cd_world_overlap_box, only, to_box(corners), to_pose(pose))

    def save(self, path: AnyPath) -> None:
        """Writes a .scene.json, which the editor and the command line open."""
        self._call(c.cd_world_save, encode(path))

    def _describe(
        self,
        size: tuple[int, int],
        camera: Camera | None,
        environment: Any,
        settings: Mapping[str, object],
        outputs: Output | Iterable[Output] = (),
        auto_exposure: float | None = None,
    ) -> Any:
        """A `cd_render_desc`, which keeps alive what it points to."""
        width, height = to_size(size)
        names = (outputs,) if isinstance(outputs, str) else map(str, outputs)
        settings, backdrop = take_background(self.engine, settings)
        plain = {name: value for name, value in settings.items() if type(value) in PLAIN}
        desc = c.cd_render_desc.from_buffer_copy(_get_template(*names, **plain))
        if len(plain) < len(settings):
            write_settings(desc.settings, {name: value for name, value in settings.items() if name not in plain})
        if backdrop is not None:
            desc.kept_backdrop, desc.backdrop.id = backdrop, get_id(backdrop, c.CD_TYPE_TEXTURE, self.engine)
        desc.width, desc.height = width, height
        if auto_exposure is not None and not 0 < auto_exposure < math.inf:
            raise ValueError(f"auto_exposure must be a gain above 0, not {auto_exposure}")
        desc.auto_exposure = auto_exposure or 0
        if camera is not None:
            expect(camera, Camera)
            desc.kept_pose = camera._fill(desc.camera)
            if camera.source is not None:
                desc.camera.object = self._get_handle(camera.source)
        if environment is not None:
            set_environment(self.engine, desc, environment)
        return desc

    def _compose(self, desc: Any, camera: Camera | None, viewports: "list[Viewport]") -> None:
        if camera is not None:
            raise ValueError("a picture of viewports takes no camera, since each has its own")
        if not viewports or any(getattr(each, "world", None) is not self for each in viewports):
            raise ValueError("viewports must list one or more viewports of this world")
        addresses = (ctypes.c_void_p * len(viewports))(*(each._configure() for each in viewports))
        desc.viewports, desc.viewport_count = ctypes.addressof(addresses), len(viewports)
        desc.kept_viewports = addresses, viewports

    def render(
        self,
        size: tuple[int, int] = DEFAULT_SIZE,
        camera: Camera | None = None,
        outputs: Output | Iterable[Output] = ("color",),
        environment: Sky | None = None,
        *,
        auto_exposure: float | None = None,
        viewports: "Iterable[Viewport] | None" = None,
        **settings: Unpack[Settings],
    ) -> Picture:
        """`size` is width and height. `environment` takes the place of the world's own: an `Environment`, a file,
        "studio", "sky", "dusk", "none" or an even RGB radiance.

        `auto_exposure` is a gain from `meter`, which the colour takes in place of one of its own. With `viewports`,
        the picture is composed of theirs, each in its region and over those before it.
        """
        desc = self._describe(size, camera, environment, settings, outputs, auto_exposure)
        with self._handle as world:
            if viewports is not None:
                self._compose(desc, camera, list(viewports))
            desc.cut, self._metered = self._metered, False
            picture = Picture(call(c.cd_render, world, ctypes.byref(desc)))
        self.engine._give_warnings()
        return picture

    def warm_up(
        self,
        size: tuple[int, int] = DEFAULT_SIZE,
        camera: Camera | None = None,
        outputs: Output | Iterable[Output] = ("color",),
        environment: Sky | None = None,
        **settings: Unpack[Settings],
    ) -> None:
        """Compiles the shaders that such frames need. Adding or removing the kinds of material that the world holds
        now then never compiles again."""
        self._call(c.cd_render_warm_up, ctypes.byref(self._describe(size, camera, environment, settings, outputs)))
        self.engine._give_warnings()

    def orbit(
        self,
        count: int,
        size: tuple[int, int] = DEFAULT_SIZE,
        camera: Camera | None = None,
        *,
        pattern: Literal["rings", "sphere", "random"] = "rings",
        elevation: ArrayLike | None = None,
        distance: ArrayLike | None = None,
        seed: int | None = None,
        center: ArrayLike | None = None,
        up: ArrayLike = (0, 1, 0),
        environment: Sky | None = None,
        **settings: Unpack[Settings],
    ) -> list[Camera]:
        """Cameras around `center`, or the middle of the world. By default they keep all of it in a picture of `size`.

        "rings" has `count` views at each `elevation`, in degrees. "sphere" spreads them evenly and "random" draws them
        by `seed`, each between two elevations. `distance` may be a range for random views. `camera` gives the lens, and
        the place where the first ring starts. With `ground`, they also keep the shadow of `environment` in view.
        """
        from candela._views import describe_orbit, place_cameras

        start = self._describe(size, camera, environment, settings)
        return place_cameras(self, describe_orbit(count, pattern, elevation, distance, seed), start, camera, center, up)

    def render_views(
        self,
        size: tuple[int, int],
        cameras: Iterable[Camera | None],
        outputs: Output | Iterable[Output] = ("color",),
        environment: Sky | None = None,
        *,
        auto_exposure: float | None = None,
        batch_renderer: bool | None = None,
        **settings: Unpack[Settings],
    ) -> list[Picture]:
        """As `render` for each camera. With a number as `exposure`, or a gain from `meter`, a GPU draws many at once.

        `batch_renderer` forces or forbids that, and changes only the speed.
        """
        from candela._views import draw_views

        desc = self._describe(size, None, environment, settings, outputs, auto_exposure)
        with self._handle:
            desc.cut, self._metered = self._metered, False
            pictures = draw_views(self, desc, list(cameras), batch_renderer)
        self.engine._give_warnings()
        return pictures

    def annotate(
        self,
        size: tuple[int, int] = DEFAULT_SIZE,
        camera: Camera | None = None,
        *,
        environment: Sky | None = None,
        **settings: Unpack[Settings],
    ) -> "Annotations":
        """The masks, boxes and pose of each labelled object in view, even if it is wholly hidden.

        Give it the keywords of the picture. With `ground`, its `environment` moves a camera that frames the world.
        """
        from candela._labels import Annotations

        desc = self._describe(size, camera, environment, settings)
        notes = Annotations(self, self._call(c.cd_world_annotate, ctypes.byref(desc)))
        self.engine._give_warnings()
        return notes

    def capture(
        self,
        size: tuple[int, int] = DEFAULT_SIZE,
        camera: Camera | None = None,
        *,
        environment: Sky | None = None,
        **settings: Unpack[Settings],
    ) -> "State":
        """Keeps all that the camera would draw now, for `flow`. It draws nothing, and takes what `annotate` does."""
        from candela._labels import State

        desc = self._describe(size, camera, environment, settings)
        return State(self, self._call(c.cd_world_capture, ctypes.byref(desc)))

    def flow(self, first: "State", second: "State") -> "Flow":
        """The optical flow between two of its states, both ways. The world is left as it is."""
        from candela._labels import Flow, State

        expect(first, State)
        expect(second, State)
        with first._handle as one, second._handle as other:
            flow = Flow(self._call(c.cd_world_find_flow, one, other))
        self.engine._give_warnings()
        return flow

    def _get_shown_size(self) -> tuple[int, int]:
        return self._input.size if self._input and all(self._input.size) else DEFAULT_SIZE

    def view(self, size: tuple[int, int] | None = None, camera: Camera | None = None) -> View:
        """The view that a picture would have now. The size is by default the input's, which is the window's."""
        desc, view = self._describe(self._get_shown_size() if size is None else size, camera, None, {}), c.cd_view()
        self._call(c.cd_world_get_view, ctypes.byref(desc.camera), desc.width, desc.height, ctypes.byref(view))
        return View(view)

    def present(
        self,
        camera: Camera | None = None,
        environment: Sky | None = None,
        *,
        viewports: "Iterable[Viewport] | None" = None,
        cut: bool = False,
        vsync: bool = True,
        **settings: Unpack[Settings],
    ) -> None:
        """Shows a frame in the engine's window. Another thread draws it, while you go on to the next.

        The arguments are as for `render`. `cut` discards the history, as after a jump of the camera.
        """
        if not self.engine._window:
            raise CandelaError("the engine has no window; make it with Engine(window=Window()), or use render")
        size = self.engine._window.input.size
        desc = self._describe(size if all(size) else DEFAULT_SIZE, camera, environment, settings)
        desc.present, desc.cut, desc.vsync = True, cut, c.CD_ON if vsync else c.CD_OFF
        with self._handle as world:
            if viewports is not None:
                self._compose(desc, camera, list(viewports))
            call(c.cd_render_submit, world, ctypes.byref(c.cd_submit_desc(desc, wait_for_assets=True)))
        self.engine._give_warnings()

    def meter(
        self,
        size: tuple[int, int],
        cameras: Iterable[Camera | None],
        environment: Sky | None = None,
        **settings: Unpack[Settings],
    ) -> float:
        """One automatic gain for all these views, to give to `render` as `auto_exposure`."""
        meter, descs = c.cd_exposure_meter(), [self._describe(size, each, environment, settings) for each in cameras]
        if not descs:
            raise ValueError("metering needs at least one camera")
        with self._handle as world:
            self._metered = True
            for desc in descs:
                call(c.cd_exposure_meter_add, ctypes.byref(meter), world, ctypes.byref(desc))
            given = c.cd_world_resolve_settings(world, ctypes.byref(descs[0].settings), False).exposure
        self.engine._give_warnings()
        return float(c.cd_exposure_meter_get_gain(ctypes.byref(meter)) or given or 1)

    def close(self) -> None:
        """Frees it now, and not when the last reference to it goes."""
        self._handle.close()
