"""Annotations of labelled objects, and optical flow."""

import ctypes
import weakref
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from candela._closable import Closable
from candela._library import AnyPath, Handle, c, call, encode
from candela._math import Doubles, from_doubles, from_matrix
from candela._objects import Object

if TYPE_CHECKING:
    from candela._world import World

Box = tuple[int, int, int, int]


def _own(kind: Any, address: int, destroy: Any) -> Any:
    """The struct at an address, which is freed with its last reference."""
    struct = kind.from_address(address)
    ending: Any = weakref.finalize(struct, destroy, address)
    ending.atexit = False  # a later exit handler may still read it
    return struct


class Annotation:
    """One labelled object, as one camera saw it. Boxes are x, y, width and height in pixels."""

    def __init__(self, world: "World", owner: Any, index: int) -> None:
        self._owner = owner
        self._struct = note = c.cd_annotation.from_address(owner.items + index * ctypes.sizeof(c.cd_annotation))
        self.object = Object(world, note.object.id)
        self.id: int = note.id
        """Its value in the "instance" output."""
        self.label: int = note.label
        self.visible_fraction: float = note.visible_fraction
        """The share of its amodal mask that no other object hides."""
        self.box: Box = (note.visible.x, note.visible.y, note.visible.width, note.visible.height)
        """Around its visible pixels; all 0 where it is wholly hidden."""
        self.amodal_box: Box = (note.amodal.x, note.amodal.y, note.amodal.width, note.amodal.height)

    def __repr__(self) -> str:
        return f"<Annotation of label {self.label} at {self.box}, {self.visible_fraction:.0%} visible>"

    def _decode(self, mask: Any) -> NDArray[np.bool_]:
        pixels = np.empty((self._owner.height, self._owner.width), bool)
        c.cd_mask_fill(ctypes.byref(mask), self._owner.width, self._owner.height, 1, pixels.ctypes)
        return pixels

    @property
    def mask(self) -> NDArray[np.bool_]:
        """H x W: the pixels that show it."""
        return self._decode(self._struct.visible)

    @property
    def amodal_mask(self) -> NDArray[np.bool_]:
        """H x W: the pixels that would show it, if no other object hid it."""
        return self._decode(self._struct.amodal)

    @property
    def pose(self) -> Doubles:
        """4x4 and rigid: object to camera, in OpenCV's axes."""
        return from_matrix(self._struct.pose)

    @property
    def bounds(self) -> Doubles:
        """2x3: the least and the greatest corner of its 3D box, in metres in the space of `pose`."""
        return from_doubles(self._struct.bounds).reshape(2, 3)


class Annotations(list[Annotation]):
    """One for each labelled object in view, in the order of their ids."""

    def __init__(self, world: "World", address: int) -> None:
        self._struct = _own(c.cd_annotations, address, c.cd_annotations_destroy)
        super().__init__(Annotation(world, self._struct, index) for index in range(self._struct.count))

    def save(self, path: AnyPath) -> None:
        """Writes them as they were made, as JSON with each mask in COCO's compressed form."""
        call(c.cd_annotations_save, ctypes.byref(self._struct), encode(path))


class State(Closable):
    """All that a camera would have drawn of a world at one moment. `World.capture` makes it."""

    def __init__(self, world: "World", address: int) -> None:
        self._handle = Handle("state", address, c.cd_state_destroy, world._handle, shares_lock=True)
        weakref.finalize(self, self._handle.close)

    def close(self) -> None:
        """Lets go of the meshes and textures that it shows."""
        self._handle.close()


class Flow:
    """The optical flow between two states. Forward arrays are of the first one's pixels, backward of the second's.

    A vector leads right and down to where a pixel's point is in the other picture. A pixel is occluded where that
    picture does not show the point, or a bilinear sample of it would take in another surface.
    """

    def __init__(self, address: int) -> None:
        self._struct = flow = _own(c.cd_flow, address, c.cd_flow_destroy)
        self.forward: NDArray[np.float32] = self._view(flow.vectors[0], np.float32, 2)
        """H x W x 2."""
        self.backward: NDArray[np.float32] = self._view(flow.vectors[1], np.float32, 2)
        self.forward_occluded: NDArray[np.bool_] = self._view(flow.occluded[0], np.bool_)
        """H x W."""
        self.backward_occluded: NDArray[np.bool_] = self._view(flow.occluded[1], np.bool_)

    def _view(self, address: int, kind: type, *channels: int) -> NDArray[Any]:
        shape = (self._struct.height, self._struct.width, *channels)
        memory: Any = (ctypes.c_ubyte * (int(np.prod(shape)) * np.dtype(kind).itemsize)).from_address(address)
        memory.owner = self._struct
        return np.ndarray(shape, kind, memory)

    def save(self, path: AnyPath, *, backward: bool = False) -> None:
        """Writes one direction as a .npy of H x W x 3: the vector, and 1 where it is occluded."""
        direction = c.CD_FLOW_BACKWARD if backward else c.CD_FLOW_FORWARD
        call(c.cd_flow_save, ctypes.byref(self._struct), direction, encode(path))
