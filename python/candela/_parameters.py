"""The parameters of a material's shader."""

import ctypes
from collections.abc import Mapping
from typing import Any

import numpy as np

from candela._assets import Material, find_asset
from candela._fields import get_id
from candela._library import c, call, decode, encode
from candela._math import freeze, to_numbers

MATRIX_SIZE = 16


def _list(material: Material) -> dict[str, Any]:
    with material.engine._handle as engine:
        found = (c.cd_material_parameter * c.cd_material_get_parameters(engine, material.handle, None, 0))()
        count = c.cd_material_get_parameters(engine, material.handle, found, len(found))
    return {decode(each.name): each for each in found[:count]}


def _read(material: Material, parameter: Any) -> Any:
    if parameter.type == c.CD_TYPE_TEXTURE:
        return find_asset(material.engine, c.CD_TYPE_TEXTURE, parameter.texture.id) if parameter.texture.id else None
    numbers = np.array(parameter.numbers[: parameter.count], float if parameter.type == c.CD_TYPE_FLOAT else int)
    if parameter.count == 1:
        return numbers.item()
    return freeze(numbers.reshape(4, 4).T if parameter.count == MATRIX_SIZE else numbers)


def read_parameters(material: Material) -> dict[str, Any]:
    return {name: _read(material, parameter) for name, parameter in _list(material).items()}


def _write(material: Material, name: str, value: Any, before: Any) -> None:
    with material.engine._handle as engine:
        if value is None or hasattr(value, "_kind"):
            texture = c.cd_texture(get_id(value, c.CD_TYPE_TEXTURE, material.engine))
            sampling = ctypes.byref(before.sampling) if before else None
            call(c.cd_material_set_texture, engine, material.handle, encode(name), texture, sampling)
            return
        given = to_numbers(value, name)
        if given.ndim > 1 and given.shape != (4, 4):
            raise ValueError(f"{name} cannot have the shape {given.shape}")
        numbers = np.ascontiguousarray(given.T, np.float64).ravel()  # the library takes a matrix column by column
        call(c.cd_material_set_numbers, engine, material.handle, encode(name), numbers.ctypes, len(numbers))


def write_parameters(material: Material, values: Mapping[str, object]) -> None:
    """They are tried on a copy first, so that a wrong one changes nothing."""
    before = _list(material)
    for target in (material.copy(), material) if len(values) > 1 else (material,):
        for name, value in values.items():
            _write(target, name, value, before.get(name))
