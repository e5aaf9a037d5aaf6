"""Arrays that may lie on the GPU, exchanged with other libraries through DLPack."""

import ctypes
from collections.abc import Iterator, Mapping
from types import SimpleNamespace
from typing import Any, get_args

import numpy as np
from numpy.typing import DTypeLike, NDArray

from candela._library import c, call
from candela._math import to_numbers
from candela._picture import INTEGERS, Output, get_output

LEGACY_STREAM = 1  # CUDA's default stream, in DLPack and in the driver's API
ON_CUDA = (c.CD_TENSOR_CUDA, c.CD_TENSOR_CUDA_MANAGED)

_open_capsule = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def borrow(value: Any, name: str, stream: int | None) -> tuple[int, object]:
    """The address of a `cd_tensor` for an array, and what keeps that alive."""
    if not isinstance(value, np.ndarray) and hasattr(value, "__dlpack__"):
        try:
            on_cuda = value.__dlpack_device__()[0] in ON_CUDA
            capsule = value.__dlpack__(stream=stream or LEGACY_STREAM) if on_cuda else value.__dlpack__()
        except (BufferError, RuntimeError) as error:
            raise TypeError(f"{name}: {error}") from error
    else:
        array = value if type(value) is np.ndarray else to_numbers(value, name)
        try:
            capsule = array.__dlpack__()
        except BufferError:  # it is read-only, or its bytes are swapped or out of line
            capsule = to_numbers(array, name).astype(array.dtype.newbyteorder("=")).__dlpack__()
    return _open_capsule(capsule, b"dltensor"), capsule


class _Memory:
    """Owns a `cd_batch_pictures`."""

    def __init__(self, address: int) -> None:
        self.address, self.struct = address, c.cd_batch_pictures.from_address(address)

    def __del__(self, destroy: Any = c.cd_batch_pictures_destroy) -> None:
        destroy(self.address)


class Tensor:
    """One output of a batch. Whatever is made from it without a copy keeps its memory, which nothing draws over."""

    def __init__(self, memory: _Memory, name: Output) -> None:
        pictures = memory.struct
        self._memory, self._output = memory, get_output(name)
        self.dtype = np.dtype(INTEGERS.get(name, np.float32))
        channels = c.cd_output_get_pixel_size(self._output) // self.dtype.itemsize
        self.shape: tuple[int, ...] = (pictures.copies, pictures.camera_count, pictures.height, pictures.width)
        self.shape += (channels,) if channels > 1 else ()
        self.device: str = f"cuda:{pictures.cuda_index}" if pictures.cuda_index >= 0 else "cpu"

    def _describe(self) -> dict[str, Any]:
        address = self._memory.struct.pixels[self._output]
        return {"shape": self.shape, "typestr": self.dtype.str, "data": (address, False), "version": 3}

    def _view(self) -> NDArray[Any]:
        return np.asarray(SimpleNamespace(__array_interface__=self._describe(), owner=self._memory))

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if self.device == "cpu":
            return np.array(self._view(), dtype, copy=copy) if copy is not None else np.asarray(self._view(), dtype)
        if copy is False:
            raise ValueError(f"the pictures lie on {self.device}, so NumPy needs a copy")
        array = np.empty(self.shape, self.dtype)
        call(c.cd_batch_pictures_read, self._memory.address, self._output, array.ctypes.data)
        return np.asarray(array, dtype)

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        if self.device == "cpu":
            raise AttributeError("the pictures lie on the host")
        return self._describe()

    def __dlpack_device__(self) -> tuple[int, int]:
        index = self._memory.struct.cuda_index
        return (c.CD_TENSOR_CUDA, index) if index >= 0 else (c.CD_TENSOR_HOST, 0)

    def __dlpack__(self, *, stream: Any = None, **options: Any) -> Any:
        """The pictures are complete, so no stream has to wait."""
        device = self.__dlpack_device__()
        wanted = tuple(options.get("dl_device") or device)
        if wanted == (c.CD_TENSOR_HOST, 0) and (wanted == device or options.get("copy") is not False):
            return np.asarray(self).__dlpack__(**options)
        if wanted != device or options.get("copy"):
            raise BufferError(f"the pictures can be lent on {self.device}, or copied to the host")
        capsule = self._view().__dlpack__()  # NumPy never reads them, and keeps their owner for the consumer
        tensor = c.cd_tensor.from_address(_open_capsule(capsule, b"dltensor"))
        tensor.device, tensor.device_index = device
        return capsule

    def __repr__(self) -> str:
        return f"Tensor(shape={self.shape}, dtype={self.dtype}, device={self.device!r})"


class Pictures(Mapping[Output, Tensor]):
    """One step's outputs, each copies x cameras x H x W, and then its channels."""

    def __init__(self, address: int) -> None:
        self._memory = _Memory(address)

    def __getitem__(self, name: Output) -> Tensor:
        if name not in get_args(Output) or not self._memory.struct.pixels[get_output(name)]:
            raise KeyError(f"the batch was rendered without {name!r} among its outputs")
        return Tensor(self._memory, name)

    def __iter__(self) -> Iterator[Output]:
        return (name for name in get_args(Output) if self._memory.struct.pixels[get_output(name)])

    def __len__(self) -> int:
        return sum(1 for _ in self)

    @property
    def exposure(self) -> float:
        """The one gain that every view's colour got."""
        return float(self._memory.struct.exposure)

    @property
    def empty_views(self) -> list[tuple[int, int]]:
        """The copy and the camera of each view that shows only the background, since its numbers were of no use."""
        pictures = self._memory.struct
        views = (ctypes.c_uint32 * pictures.empty_view_count).from_address(pictures.empty_views or 0)
        return [divmod(view, pictures.camera_count) for view in views]
