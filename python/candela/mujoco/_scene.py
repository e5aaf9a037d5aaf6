"""A world that shows a MuJoCo model."""

import ctypes
import math
import operator
from collections.abc import Iterable
from typing import Any, Unpack

import mujoco
import numpy as np
from numpy.typing import ArrayLike, NDArray

from candela._assets import Environment
from candela._camera import Camera
from candela._engine import Engine
from candela._keywords import Settings
from candela._library import c, expect
from candela._math import from_matrix, to_array
from candela._objects import Object
from candela._picture import Output, Picture
from candela._surroundings import Sky
from candela._world import DEFAULT_SIZE, World
from candela.mujoco._batch import Batch
from candela.mujoco._cameras import (
    AnyCamera,
    describe_lens,
    find_camera,
    get_near,
    is_orthographic,
    make_free_camera,
    read_windows,
)
from candela.mujoco._geoms import GeomAssets, get_rgba
from candela.mujoco._lights import aim, compose, describe_headlight, describe_light, make_sky


class Scene:
    """`world` has MuJoCo's coordinates, with +Z up. `geoms`, `cameras` and `lights` are objects in the model's order.

    The model is read once, so later changes to its colours or sizes do not show.
    """

    def __init__(self, engine: Engine, model: Any, *, groups: Iterable[int] = (0, 1, 2), segments: int = 48) -> None:
        """Only the geoms of `groups` get a mesh. Round ones have `segments` around their axis."""
        expect(model, mujoco.MjModel)
        shown = {operator.index(group) for group in groups}
        if not shown <= set(range(mujoco.mjNGROUP)):
            raise ValueError(f"groups must be numbers from 0 to {mujoco.mjNGROUP - 1}, not {sorted(shown)}")
        if not 3 <= operator.index(segments) <= 1024:
            raise ValueError(f"segments must be from 3 to 1024, not {segments}")
        self.model, self.world = model, World(engine)
        data = mujoco.MjData(model)
        for stage in (mujoco.mj_kinematics, mujoco.mj_comPos, mujoco.mj_camlight):
            stage(model, data)

        assets = GeomAssets(engine, model, segments)
        self.geoms = tuple(self._add_geom(index, assets, shown) for index in range(model.ngeom))
        self.cameras = tuple(self._add_camera(index) for index in range(model.ncam))
        self.lights = tuple(self.world.add(name=model.light(i).name or f"light {i}") for i in range(model.nlight))
        for index, light in enumerate(self.lights):
            light.add("light", **describe_light(model, index, data.light_xpos[index]))
        self.headlight = self.world.add(name="headlight")
        self.headlight.add("light", **describe_headlight(model))
        self.headlight.active = bool(model.vis.headlight.active)
        self.sky = self.world.add(name="sky")
        self.sky.add("sky_light", environment=Environment(engine, make_sky(model)))
        self.world.add(name="settings").add("render_settings", exposure=1)

        free = self.free_camera()
        self.world.main_camera = main = self._add_lens("free camera", free.ortho is not None, model.vis.global_.fovy)
        main.pose = self.headlight.pose = np.asarray(free.pose)
        self._windows = read_windows(model, data)
        numbers = [geom.number for geom in self.geoms]
        self._geom_of_id = np.full(max(numbers, default=0) + 2, -1, np.int32)
        self._geom_of_id[numbers] = np.arange(model.ngeom)
        self.update(data)

    def _add_geom(self, index: int, assets: GeomAssets, groups: set[int]) -> Object:
        name = self.model.geom(index).name or f"geom {index}"
        group = min(max(int(self.model.geom_group[index]), 0), mujoco.mjNGROUP - 1)
        if group not in groups or get_rgba(self.model, index)[3] <= 0:
            return self.world.add(name=name)
        return self.world.add(assets.get_mesh(index), assets.get_material(index), name=name)

    def _add_camera(self, index: int) -> Object:
        name = self.model.camera(index).name or f"camera {index}"
        return self._add_lens(name, is_orthographic(self.model, index), self.model.cam_fovy[index])

    def _add_lens(self, name: str, orthographic: bool, fovy: float) -> Object:
        made = self.world.add(name=name)
        lens = {"projection": "orthographic", "height": fovy} if orthographic else {"fov": math.radians(fovy)}
        made.add("camera", near_plane=get_near(self.model), **lens)
        return made

    def update(self, data: Any) -> None:
        """Moves the geoms, cameras and lights to where an `MjData` has them, as after `mj_forward` or `mj_step`."""
        expect(data, mujoco.MjData)

        def read(name: str, objects: tuple[Object, ...], width: int) -> NDArray[Any]:
            return to_array(getattr(data, name), (len(objects), width), f"for this model, {name}")

        if not read("geom_xmat", self.geoms, 9).any(1).all():
            raise ValueError("the data has no poses yet: call mujoco.mj_forward first")
        poses = [
            compose(read("geom_xpos", self.geoms, 3), data.geom_xmat),
            compose(read("cam_xpos", self.cameras, 3), data.cam_xmat),
            aim(read("light_xpos", self.lights, 3), data.light_xdir),
        ]
        self.world.set_poses(self.geoms + self.cameras + self.lights, np.concatenate(poses))

    def camera(self, key: str | int | None = None, size: tuple[int, int] | None = None) -> Camera:
        """A camera of the model, which follows `update`, or else the free camera. One with intrinsics needs `size`."""
        if key is None:
            return self.free_camera()
        index = find_camera(self.model, key)
        return Camera(source=self.cameras[index], **describe_lens(self.model, index, self._windows.get(index), size))

    def free_camera(
        self,
        lookat: ArrayLike | None = None,
        distance: float | None = None,
        azimuth: float | None = None,
        elevation: float | None = None,
    ) -> Camera:
        """As in MuJoCo's viewer, with angles in degrees. What is left out is the model's default."""
        return make_free_camera(self.model, lookat, distance, azimuth, elevation)

    def aim_headlight(self, camera: Camera) -> None:
        """Makes the headlight shine the way that a camera looks now."""
        expect(camera, Camera)
        desc, view = self.world._describe(DEFAULT_SIZE, camera, None, {}), c.cd_view()
        self.world._call(c.cd_world_get_view, ctypes.byref(desc.camera), desc.width, desc.height, ctypes.byref(view))
        self.headlight.pose = from_matrix(view.pose)

    def render(
        self,
        size: tuple[int, int] = DEFAULT_SIZE,
        camera: AnyCamera = None,
        outputs: Output | Iterable[Output] = ("color",),
        environment: Sky | None = None,
        **settings: Unpack[Settings],
    ) -> Picture:
        """`World.render`, with the headlight at the camera. That may also be a name or an index of the model's."""
        view = camera if isinstance(camera, Camera) else self.camera(camera, size)
        self.aim_headlight(view)
        return self.world.render(size, view, outputs, environment, **settings)

    def batch(
        self,
        copies: int,
        size: tuple[int, int],
        cameras: AnyCamera | Iterable[AnyCamera] = None,
        outputs: Output | Iterable[Output] = ("color",),
        **options: Any,
    ) -> Batch:
        """Cameras given by name or index move with each copy. `options` are more keywords of `BatchRenderer`."""
        return Batch(self, copies, size, cameras, outputs, **options)

    def geom_ids(self, ids: ArrayLike) -> NDArray[np.int32]:
        """The geom that each number of an "id" output stands for, or -1."""
        numbers = np.asarray(ids)
        if numbers.dtype.kind not in "iu":
            raise TypeError(f'ids must be integers, as in the "id" output, not {numbers.dtype.name}')
        return self._geom_of_id.take(numbers.astype(np.intp), mode="clip")
