"""Candela, a 3D engine on Vulkan: load or build a scene, and get its pictures as NumPy arrays."""

import importlib
from typing import TYPE_CHECKING

from candela._assets import Environment, Font, Material, Mesh, Texture
from candela._batch import BatchRenderer
from candela._camera import Camera, look_at
from candela._engine import Device, Engine, list_devices
from candela._keywords import MaterialFields, Settings
from candela._library import CandelaError, CandelaWarning, c
from candela._objects import Component, Contacts, Object
from candela._picture import Output, Picture
from candela._tensors import Pictures, Tensor
from candela._view import View
from candela._viewport import Viewport
from candela._world import World

# What few programs need is imported when it is first used.
_LATE = {
    "Annotation": "_labels",
    "Annotations": "_labels",
    "Dataset": "_dataset",
    "Debug": "_debug",
    "Event": "_input",
    "Flow": "_labels",
    "Gamepad": "_input",
    "Hit": "_casts",
    "Hits": "_casts",
    "Input": "_input",
    "MeshArrays": "_mesh_arrays",
    "Notice": "_callbacks",
    "Overlay": "_overlay",
    "State": "_labels",
    "TextLayout": "_text",
    "Video": "_video",
    "Window": "_window",
    "lay_out_text": "_text",
}
if TYPE_CHECKING:
    from candela._callbacks import Notice
    from candela._casts import Hit, Hits
    from candela._dataset import Dataset
    from candela._debug import Debug
    from candela._input import Event, Gamepad, Input
    from candela._labels import Annotation, Annotations, Flow, State
    from candela._mesh_arrays import MeshArrays
    from candela._overlay import Overlay
    from candela._text import TextLayout, lay_out_text
    from candela._video import Video
    from candela._window import Window
else:

    def __getattr__(name: str) -> object:
        if name not in _LATE:
            raise AttributeError(f"module 'candela' has no attribute {name!r}")
        return getattr(importlib.import_module(f"candela.{_LATE[name]}"), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *_LATE})


__version__: str = c.cd_get_version().decode()
__all__ = [
    "Annotation",
    "Annotations",
    "BatchRenderer",
    "Camera",
    "CandelaError",
    "CandelaWarning",
    "Component",
    "Contacts",
    "Dataset",
    "Debug",
    "Device",
    "Engine",
    "Environment",
    "Event",
    "Flow",
    "Font",
    "Gamepad",
    "Hit",
    "Hits",
    "Input",
    "Material",
    "MaterialFields",
    "Mesh",
    "MeshArrays",
    "Notice",
    "Object",
    "Output",
    "Overlay",
    "Picture",
    "Pictures",
    "Settings",
    "State",
    "Tensor",
    "TextLayout",
    "Texture",
    "Video",
    "View",
    "Viewport",
    "Window",
    "World",
    "lay_out_text",
    "list_devices",
    "look_at",
]
