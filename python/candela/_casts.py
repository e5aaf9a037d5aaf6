"""What ray casts, sweeps and overlaps take and give."""

import ctypes
import math
import operator
from typing import TYPE_CHECKING, Any, NamedTuple, TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray

from candela._library import c
from candela._math import Doubles, from_doubles, to_array, to_float, to_layer_mask
from candela._objects import Object

if TYPE_CHECKING:
    from candela._world import World


class Filter(TypedDict, total=False):
    layer_mask: int | None
    """The layers that it meets, with bit n set for layer n. Default: all."""
    ignore: Object | None
    """An object that is left out, with its descendants."""


class Hit(NamedTuple):
    """Where a ray or a shape has met a triangle, in world space."""

    object: Object
    point: Doubles
    normal: Doubles
    """For a ray it is the triangle's, on its front side. For a sweep it points from `point` into the shape."""
    distance: float
    """How far the ray or the shape has travelled, in metres."""
    uv: Doubles
    part: int
    """The part of the mesh."""
    back: bool
    """Whether it has met the triangle's back."""


def to_hit(world: "World", hit: Any) -> Hit | None:
    if not hit.object.id:
        return None
    point, normal, uv = from_doubles(hit.point), from_doubles(hit.normal), np.array(hit.uv[:])
    return Hit(Object(world, hit.object.id), point, normal, hit.distance, uv, hit.part, hit.back)


class Hits:
    """The members of `Hit` as arrays, with a row for each ray. `hits[i]` is one `Hit`, or None."""

    def __init__(self, world: "World", structs: Any) -> None:
        self._world, self._structs = world, structs
        rows = np.frombuffer(structs, np.uint8).reshape(-1, ctypes.sizeof(c.cd_cast_hit))

        def gather(name: str, kind: Any) -> NDArray[Any]:
            member = getattr(c.cd_cast_hit, name)
            return rows[:, member.offset : member.offset + member.size].copy().view(kind)

        handles, places = np.unique(gather("object", np.uint64)[:, 0], return_inverse=True)
        numbers = [Object(world, handle).number if handle else 0 for handle in handles.tolist()]
        self.id: NDArray[np.uint32] = np.array(numbers, np.uint32)[places]
        """Each `Object.number`, or 0 for a miss."""
        self.distance: Doubles = np.where(self.id, gather("distance", np.float64)[:, 0], np.inf)
        """It is infinite for a miss, where the other arrays hold zeros."""
        self.point, self.normal = gather("point", np.float64), gather("normal", np.float64)
        self.uv: Doubles = gather("uv", np.float32).astype(np.float64)
        self.part, self.back = gather("part", np.uint32)[:, 0], gather("back", np.bool_)[:, 0]

    def __len__(self) -> int:
        return len(self._structs)

    def __getitem__(self, index: int) -> Hit | None:
        return to_hit(self._world, self._structs[operator.index(index)])


def to_filter(world: "World", given: Filter, max_distance: float | None = None) -> Any:
    """A pointer to a `cd_cast_filter`."""
    for name in given.keys() - Filter.__optional_keys__:
        raise TypeError(f"a query has no keyword {name!r}; its filter has layer_mask and ignore")
    made = c.cd_cast_filter(layer_mask=to_layer_mask(given.get("layer_mask")))
    made.ignore = world._get_handle(given.get("ignore"))
    if max_distance is not None and max_distance != math.inf:
        made.max_distance = to_float(max_distance, "max_distance") or math.ulp(0)  # the library takes 0 for no limit
    return ctypes.byref(made)


def to_rays(origins: ArrayLike, directions: ArrayLike) -> Doubles:
    """An array of `cd_ray`."""
    starts = to_array(np.atleast_2d(origins), (-1, 3), "origins")
    ways = to_array(np.atleast_2d(directions), (-1, 3), "directions")
    if len(starts) != len(ways) and 1 not in (len(starts), len(ways)):
        raise ValueError(f"there are {len(starts)} origins for {len(ways)} directions")
    return np.ascontiguousarray(np.hstack(np.broadcast_arrays(starts, ways)))
