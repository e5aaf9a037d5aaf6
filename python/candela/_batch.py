"""Many copies of a world, drawn in one call."""

import ctypes
import operator
import os
import weakref
from collections.abc import Iterable, Sequence
from typing import Any, TypedDict, Unpack

from candela._assets import Asset, Material, Mesh
from candela._camera import Camera
from candela._closable import Closable
from candela._fields import get_id
from candela._keywords import Settings
from candela._library import AnyPath, Handle, c, call, decode, encode, expect
from candela._objects import Object
from candela._picture import Output
from candela._surroundings import Sky
from candela._tensors import LEGACY_STREAM, Pictures, borrow
from candela._world import World

Array = Any
"""A NumPy array, or any tensor that has `__dlpack__`."""


class StepArrays(TypedDict, total=False):
    """What differs between the copies, beside poses. `cd_batch_step` has their shapes."""

    positions: Array
    visible: Array
    tints: Array
    materials: Array
    meshes: Array
    camera_positions: Array
    intrinsics: Array
    light_poses: Array
    light_positions: Array
    light_directions: Array
    light_colors: Array
    light_intensities: Array
    environments: Array


ARRAYS = {"poses", "camera_poses", *StepArrays.__annotations__}


def _to_count(value: int, what: str, least: int) -> int:
    if not least <= operator.index(value) < 1 << 31:
        raise ValueError(f"{what} must be a whole number from {least} up, not {value}")
    return value


def _get_stream(stream: Any) -> int | None:
    """Of a number, or of a stream of PyTorch, Warp or CuPy."""
    if stream is None:
        return None
    return operator.index(getattr(stream, "cuda_stream", getattr(stream, "ptr", stream)) or 0) or LEGACY_STREAM


class BatchRenderer(Closable):
    """Each copy has `objects` to itself, with all that is below them, and shares the rest of the world."""

    def __init__(
        self,
        world: World,
        objects: Iterable[Object] = (),
        *,
        copies: int,
        size: tuple[int, int],
        cameras: Iterable[Camera | None] = (None,),
        outputs: Output | Iterable[Output] = ("color",),
        environment: Sky | None = None,
        camera_indices: Sequence[int] | None = None,
        lights: Iterable[Object] = (),
        headlight: Object | None = None,
        materials: Iterable[Material] = (),
        meshes: Iterable[Mesh | AnyPath] = (),
        environments: Iterable[Sky] = (),
        host: bool = False,
        **settings: Unpack[Settings],
    ) -> None:
        """A step may change the `lights`, and choose among `materials`, `meshes` (or model files) and `environments`.

        `camera_indices` says which of a step's camera poses each camera takes, or -1 for none. A `headlight` takes the
        pose of each view's camera. With `host`, the pictures go to host memory even where there is CUDA.
        """
        expect(world, World)
        self.world, engine, cameras = world, world.engine, list(cameras)
        if not cameras or (camera_indices is not None and len(camera_indices) != len(cameras)):
            raise ValueError("a batch needs at least one camera, and camera_indices needs one number for each")
        views = [world._describe(size, camera, None, {}) for camera in cameras]
        skies = [world._describe(size, None, each, {}) for each in list(environments)]
        if not all(each.environment for each in skies):
            raise TypeError("each of the environments must be an Environment or an RGB radiance")
        axes = {camera.axes.lower() for camera in cameras if camera} or {"opengl"}
        if len(axes) > 1:
            raise ValueError("the cameras of a batch must all have the same axes")
        first = world._describe(size, None, environment, settings, outputs)
        desc = c.cd_batch_desc(_to_count(copies, "copies", 1), first.width, first.height, host=host)
        desc.outputs, desc.environment, desc.settings = first.outputs, first.environment, first.settings
        desc.backdrop = first.backdrop
        desc.opencv_axes, desc.headlight = axes == {"opencv"}, world._get_handle(headlight)
        shapes = [
            Asset._make(engine, c.cd_model_load, encode(each), None) if isinstance(each, str | os.PathLike) else each
            for each in meshes
        ]
        kept = []

        def pack(kind: Any, items: list[Any]) -> tuple[int, int]:
            kept.append((kind * len(items))(*items))
            return ctypes.addressof(kept[-1]), len(items)

        desc.objects, desc.object_count = pack(c.cd_object, [world._get_handle(each) for each in objects])
        desc.lights, desc.light_count = pack(c.cd_object, [world._get_handle(each) for each in lights])
        desc.cameras, desc.camera_count = pack(c.cd_camera_choice, [view.camera for view in views])
        desc.materials, desc.material_count = pack(
            ctypes.c_uint64, [get_id(each, c.CD_TYPE_MATERIAL, engine) for each in materials]
        )
        desc.meshes, desc.mesh_count = pack(
            ctypes.c_uint64,
            [each._id if type(each) is Asset else get_id(each, c.CD_TYPE_MESH, engine) for each in shapes],
        )
        desc.environments, desc.environment_count = pack(
            c.cd_sky_light, [c.cd_sky_light.from_address(each.environment) for each in skies]
        )
        if camera_indices is not None:
            desc.camera_indices, _ = pack(
                ctypes.c_int32, [_to_count(i, "a camera's index", -1) for i in camera_indices]
            )
        with world._handle as address:
            renderer = call(c.cd_batch_renderer_create, address, ctypes.byref(desc))
            self._handle = Handle(
                "batch renderer", renderer, c.cd_batch_renderer_destroy, world._handle, shares_lock=True
            )
        weakref.finalize(self, self._handle.close)
        engine._give_warnings()

    def render(
        self,
        poses: Array = None,
        camera_poses: Array = None,
        *,
        stream: Any = None,
        cut: bool = False,
        **arrays: Unpack[StepArrays],
    ) -> Pictures:
        """`poses` is copies x objects x 4 x 4, and `camera_poses` copies x cameras x 4 x 4.

        It first waits for all CUDA's work on the device, or with `stream`, for that stream's alone. `cut` says that
        nothing has moved since the step before.
        """
        step, kept = c.cd_batch_step(), []
        step.stream, step.cut = _get_stream(stream), cut
        for name, value in (("poses", poses), ("camera_poses", camera_poses), *arrays.items()):
            if name not in ARRAYS:
                raise TypeError(f"a step has no array {name!r}; it has {', '.join(sorted(ARRAYS))}")
            if value is not None:
                address, capsule = borrow(value, name, step.stream)
                setattr(step, name, address)
                kept.append(capsule)
        with self._handle as renderer:
            pictures = Pictures(call(c.cd_batch_renderer_render, renderer, ctypes.byref(step)))
        self.world.engine._give_warnings()
        return pictures

    @property
    def stats(self) -> dict[str, Any]:
        """Of the last step: "views_at_once", "gpu_bytes", and with `timing=True`, the "passes" of its last part."""
        with self._handle as renderer:
            stats = c.cd_batch_renderer_get_stats(renderer)
            passes = (c.cd_pass_time * stats.graph.pass_count).from_address(stats.graph.passes or 0)
            times = [{"name": decode(each.name), "gpu_ms": each.gpu_ms} for each in passes]
        return {"views_at_once": stats.views_at_once, "gpu_bytes": stats.gpu_bytes, "passes": times}

    def close(self) -> None:
        """Frees it now. The pictures that you hold stay as they are."""
        self._handle.close()
