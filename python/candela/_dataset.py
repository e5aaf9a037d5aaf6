"""Labelled pictures as COCO, BOP and NeRF's transforms.json."""

import ctypes
import operator
import warnings
import weakref
from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple, Unpack, get_args

from candela._camera import Camera
from candela._closable import Closable
from candela._engine import Engine
from candela._keywords import Settings
from candela._library import AnyPath, CandelaError, CandelaWarning, Handle, c, call, encode, expect
from candela._picture import Output
from candela._surroundings import Sky
from candela._world import DEFAULT_SIZE, World

Format = Literal["coco", "bop", "nerf"]


class DatasetStats(NamedTuple):
    """The pictures that were added, and the seconds that the caller took to draw, to label, and to wait for files."""

    pictures: int
    drawing: float
    labelling: float
    waiting: float


def _to_number(value: int, what: str, end: int = c.CD_DATASET_NUMBERS) -> int:
    if not 0 <= operator.index(value) < end:
        raise ValueError(f"{what} must be from 0 to {end - 1}, not {value}")
    return operator.index(value)


def _end(address: int) -> None:
    """For a dataset that ends with its engine or its last reference, where no caller could catch an error."""
    try:
        call(c.cd_dataset_close, address)
    except CandelaError as error:
        warnings.warn(str(error), CandelaWarning, stacklevel=1)


class Dataset(Closable):
    """A folder of scenes of pictures. Any number of processes may add to it at once, and may be killed at any time."""

    def __init__(
        self,
        engine: Engine,
        folder: AnyPath,
        formats: Format | Iterable[Format] = "coco",
        *,
        names: Mapping[int, str] | None = None,
        depth_scale: float = 0.001,
        jpeg: bool = False,
        defer_index: bool = False,
    ) -> None:
        """`names` are those of COCO's categories, by label. `depth_scale` is the metres of one step of a depth map.

        With `defer_index`, closing leaves `Dataset.write_index` to you.
        """
        expect(engine, Engine)
        wanted = {str(name).lower() for name in ([formats] if isinstance(formats, str) else formats)}
        if not wanted or not wanted <= set(get_args(Format)):
            raise ValueError(f"the formats must be one or more of {', '.join(get_args(Format))}")
        if not depth_scale > 0:
            raise ValueError("depth_scale must be above 0")
        labels = {_to_number(label, "a label", 1 << 32): encode(name) for label, name in (names or {}).items()}
        bits = sum(getattr(c, f"CD_DATASET_{name.upper()}") for name in wanted)
        desc = c.cd_dataset_desc(encode(folder), bits, depth_scale, jpeg, defer_index)
        with engine._handle as address:
            self._handle = Handle("dataset", call(c.cd_dataset_open, address, ctypes.byref(desc)), _end, engine._handle)
        weakref.finalize(self, self._handle.close)
        self.engine = engine
        with self._handle as dataset:
            for label, name in labels.items():
                call(c.cd_dataset_name_label, dataset, label, name)

    def has(self, index: int, *, scene: int = 0) -> bool:
        """Whether that picture is complete, or on its way. Skip those to resume a run."""
        with self._handle as dataset:
            return bool(c.cd_dataset_has(dataset, _to_number(scene, "a scene"), _to_number(index, "an index")))

    def add(
        self,
        index: int,
        world: World,
        size: tuple[int, int] = DEFAULT_SIZE,
        camera: Camera | None = None,
        outputs: Output | Iterable[Output] = (),
        environment: Sky | None = None,
        *,
        scene: int = 0,
        auto_exposure: float | None = None,
        **settings: Unpack[Settings],
    ) -> None:
        """Draws and labels a picture, in place of any that has those numbers. Other threads write its files.

        The other arguments are those of `World.render`, and `outputs` are saved beside the picture. If an earlier
        picture could not be written, this raises its error.
        """
        expect(world, World)
        numbers = _to_number(scene, "a scene"), _to_number(index, "an index")
        desc = world._describe(size, camera, environment, settings, outputs, auto_exposure)
        with self._handle as dataset, world._handle as address:
            call(c.cd_dataset_add, dataset, address, ctypes.byref(desc), *numbers)
        world.engine._give_warnings()

    def wait(self) -> None:
        """Waits until every picture that was added is complete."""
        with self._handle as dataset:
            call(c.cd_dataset_wait, dataset)

    @property
    def stats(self) -> DatasetStats:
        with self._handle as dataset:
            stats = c.cd_dataset_get_stats(dataset)
        return DatasetStats(stats.pictures, stats.drawing, stats.labelling, stats.waiting)

    def close(self) -> None:
        """Waits for its files, and writes the index."""
        self._handle.close(lambda address: call(c.cd_dataset_close, address))

    @staticmethod
    def write_index(folder: AnyPath) -> None:
        """Writes the files that list a folder's complete pictures, such as coco.json, anew."""
        call(c.cd_dataset_write_index, encode(folder))
