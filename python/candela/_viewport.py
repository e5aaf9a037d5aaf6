"""One camera's run of pictures."""

import ctypes
import weakref
from collections.abc import Iterable, Mapping
from typing import Unpack

from numpy.typing import ArrayLike

from candela._assets import Texture
from candela._camera import Camera
from candela._closable import Closable
from candela._fields import get_id
from candela._keywords import Settings
from candela._library import Handle, c, call, expect
from candela._math import to_floats
from candela._picture import Output, Picture
from candela._surroundings import Sky
from candela._world import DEFAULT_SIZE, World


class Viewport(Closable):
    """Has a history of its own, for TAA, motion vectors and exposure, which no other picture of the world disturbs.

    The constructor's arguments become attributes that you may change, and are the defaults of `render`.
    """

    def __init__(
        self,
        world: World,
        size: tuple[int, int] | None = None,
        camera: Camera | None = None,
        outputs: Output | Iterable[Output] = ("color",),
        environment: Sky | None = None,
        *,
        target: Texture | None = None,
        region: ArrayLike = (0, 0, 1, 1),
        **settings: Unpack[Settings],
    ) -> None:
        """Each picture is also drawn into `target`, a texture from `Texture.target`, and then has that texture's size.

        `region` is its place in `World.render(viewports=...)`: x, y, width and height, as fractions of that picture.
        """
        expect(world, World)
        self._world = world
        self.size, self.camera, self.environment, self.target, self.region = size, camera, environment, target, region
        self.outputs: Output | Iterable[Output] = outputs if isinstance(outputs, str) else tuple(outputs)
        self.settings = settings
        with world._handle as address:
            viewport = call(c.cd_viewport_create, address, None)
            self._handle = Handle("viewport", viewport, c.cd_viewport_destroy, world._handle, shares_lock=True)
        weakref.finalize(self, self._handle.close)
        self._configure()  # so that a wrong argument raises here

    @property
    def world(self) -> World:
        return self._world

    def _configure(
        self,
        size: tuple[int, int] | None = None,
        camera: Camera | None = None,
        outputs: Output | Iterable[Output] | None = None,
        environment: Sky | None = None,
        auto_exposure: float | None = None,
        cut: bool = False,
        settings: Mapping[str, object] | None = None,
    ) -> int:
        """Passes its attributes to the library, with these arguments in their place, and returns the `cd_viewport`."""
        desc = c.cd_viewport_desc()
        desc.region = region = c.cd_region(*to_floats(self.region, (4,), "a region"))
        if not (region.width > 0 and region.height > 0):
            raise ValueError("a region is x, y, width and height, and its width and height must be above 0")
        if self.target is not None:
            desc.target.id = get_id(self.target, c.CD_TYPE_TEXTURE, self._world.engine)
        size = self.size if size is None else size
        if self.target and size is not None and tuple(size) != self.target.size:
            raise ValueError(f"the size {size} is not that of the viewport's target, {self.target.size}")
        render = self._world._describe(
            size if size is not None else self.target.size if self.target else DEFAULT_SIZE,
            self.camera if camera is None else camera,
            self.environment if environment is None else environment,
            {**self.settings, **(settings or {})},
            self.outputs if outputs is None else outputs,
            auto_exposure,
        )
        render.cut = cut
        desc.render = render
        with self._handle as viewport:
            call(c.cd_viewport_set, viewport, ctypes.byref(desc))
            return viewport

    def render(
        self,
        size: tuple[int, int] | None = None,
        camera: Camera | None = None,
        outputs: Output | Iterable[Output] | None = None,
        environment: Sky | None = None,
        *,
        auto_exposure: float | None = None,
        cut: bool = False,
        **settings: Unpack[Settings],
    ) -> Picture:
        """Draws its next picture, as `World.render` would. The arguments apply to this picture alone.

        `cut` discards the history first, as after a jump of the camera.
        """
        with self._handle:
            viewport = self._configure(size, camera, outputs, environment, auto_exposure, cut, settings)
            picture = Picture(call(c.cd_viewport_render, viewport))
        self._world.engine._give_warnings()
        return picture

    def close(self) -> None:
        """Frees its history now, and not when the last reference to it goes."""
        self._handle.close()
