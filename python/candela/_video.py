"""Videos, through the `ffmpeg` program."""

import ctypes
import weakref

import numpy as np
from numpy.typing import ArrayLike

from candela._closable import Closable
from candela._library import AnyPath, Handle, c, call, encode
from candela._math import to_float
from candela._picture import Picture


class Video(Closable):
    """An .mp4, .webm or .gif. The file is written by `close`, or by the end of a `with` that raises nothing."""

    def __init__(self, path: AnyPath, fps: float = 30) -> None:
        """A missing folder or a missing ffmpeg raises here, before anything is drawn."""
        self._handle = Handle("video", call(c.cd_video_create, encode(path), to_float(fps, "fps")), c.cd_video_destroy)
        weakref.finalize(self, self._handle.close)

    def add(self, frame: Picture | ArrayLike) -> None:
        """Adds a picture's colour, or H x W x 3 or 4 sRGB bytes. Every frame must have the size of the first."""
        if isinstance(frame, Picture):
            picture = frame._struct
        else:
            given = np.asarray(frame)
            if given.dtype != np.uint8 or given.ndim != 3 or given.shape[2] not in (3, 4):
                raise ValueError(f"a frame must be H x W x 3 or 4 of uint8, not {given.shape} of {given.dtype.name}")
            rgba = np.full((*given.shape[:2], 4), 255, np.uint8)
            rgba[..., : given.shape[2]] = given
            picture = c.cd_picture(width=rgba.shape[1], height=rgba.shape[0])
            picture.pixels[c.CD_OUTPUT_COLOR] = rgba.ctypes.data
        with self._handle as video:
            call(c.cd_video_add, video, ctypes.byref(picture))

    def close(self) -> None:
        """Writes the file, whole or not at all."""
        try:
            if self._handle._value:
                with self._handle as video:
                    call(c.cd_video_finish, video)
        finally:
            self._handle.close()

    def __exit__(self, *failure: object) -> None:
        if failure[0] is not None:
            self._handle.close()
        self.close()
