"""The `environment` and `background` of a picture, in each form that the command line takes too."""

import ctypes
import os
from collections.abc import Mapping
from typing import Any, TypeVar

from numpy.typing import ArrayLike

from candela._assets import Asset, Environment, Texture
from candela._engine import Engine
from candela._fields import check_color, get_id
from candela._library import AnyPath, c
from candela._math import to_floats

Sky = Environment | AnyPath | ArrayLike
Loaded = TypeVar("Loaded", Environment, Texture)
KEPT_FILES = 4


def _load(engine: Engine, kind: type[Loaded], path: AnyPath) -> Loaded:
    """The engine holds on to the last few, so that a loop of pictures reads and filters each file only once."""
    asset = kind.load(engine, path)
    with engine._handle as address:
        assets, kept = c.cd_engine_get_assets(address), engine._kept_files
        if asset._id in kept:
            kept.remove(asset._id)
        else:
            c.cd_asset_retain(assets, asset._id)
        kept.append(asset._id)
        if len(kept) > KEPT_FILES:
            c.cd_asset_release(assets, kept.pop(0))
    return asset


def set_environment(engine: Engine, desc: Any, environment: Any) -> None:
    """Of a `cd_render_desc`, which keeps alive what it points to."""
    desc.kept_sky = sky = c.cd_sky_light_defaults()
    if isinstance(environment, str) and environment.lower() == "none":
        environment = (0, 0, 0)
    elif isinstance(environment, str | os.PathLike):
        desc.kept_map = environment = _load(engine, Environment, environment)
    if isinstance(environment, Asset):
        sky.environment.id = get_id(environment, c.CD_TYPE_ENVIRONMENT, engine)
    else:
        check_color(environment, "an even environment", False)
        sky.color = c.cd_color(*to_floats(environment, (3,), "an even environment"))
    desc.environment = ctypes.addressof(sky)


def take_background(engine: Engine, settings: Mapping[str, Any]) -> tuple[Mapping[str, Any], Asset | None]:
    """Gives the settings as the library names them, and the texture of a background that is a picture."""
    given = settings.get("background", "")
    if isinstance(given, str) and not os.path.splitext(given)[1][1:2].isalpha():
        return settings, None
    others = {name: value for name, value in settings.items() if name != "background"}
    if isinstance(given, str | os.PathLike | Asset):
        return others, given if isinstance(given, Asset) else _load(engine, Texture, given)
    if "background_color" in others:
        raise ValueError("give the colour as background or as background_color, not as both")
    return others | {"background_color": given}, None
