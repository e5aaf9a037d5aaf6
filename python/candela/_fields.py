"""Keywords, through the library's reflection tables."""

import ctypes
import itertools
import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from candela._library import CandelaError, c, call, decode, encode
from candela._math import READ_ONLY, convert, to_numbers

NUMBERS: dict[int, Any] = {
    c.CD_TYPE_BOOL: np.bool_,
    c.CD_TYPE_INT: np.int32,
    c.CD_TYPE_UINT: np.uint32,
    c.CD_TYPE_ENUM: np.uint32,
    c.CD_TYPE_FLOAT: np.float32,
    c.CD_TYPE_COLOR: np.float32,
    c.CD_TYPE_DOUBLE: np.float64,
    c.CD_TYPE_VEC3: np.float64,
    c.CD_TYPE_QUAT: np.float64,
    c.CD_TYPE_MATRIX: np.float64,
}
PLAIN = frozenset((bool, int, float, str))  # types whose values cannot change, and need no NumPy


def get_choices(field: Any) -> list[str]:
    words = ctypes.cast(field.choices, ctypes.POINTER(ctypes.c_char_p))
    return [decode(word) for word in itertools.takewhile(bool, (words[i] for i in itertools.count()))]


def check_color(value: Any, what: str, bounded: bool) -> None:
    """`bounded` is for a colour that is no light, where whole numbers above 1 can only be meant as bytes."""
    given = np.asarray(value)
    if given.dtype == np.uint8 or (bounded and given.dtype.kind in "iu" and max(given.flat, default=0) > 1):
        raise ValueError(f"{what} must be linear, with 1 for white, and not bytes")


def _to_text(field: Any, value: Any) -> str:
    if isinstance(value, bool | np.bool_):
        return "on" if value else "off"
    if isinstance(value, str) or field.type == c.CD_TYPE_TEXT:
        return str(value)
    if type(value) in PLAIN and field.type != c.CD_TYPE_COLOR:
        return str(value)
    name = decode(field.name)
    numbers = to_numbers(value, name)
    if numbers.squeeze().ndim > 1 and (field.type, numbers.shape) != (c.CD_TYPE_MATRIX, (3, 4)):
        raise ValueError(f"{name} cannot have the shape {numbers.shape}")
    if field.type == c.CD_TYPE_COLOR:
        check_color(numbers, name, name in ("base_color", "background_color"))
    return ",".join(map(str, numbers.ravel().tolist()))


class _Values(list[Any]):
    """A field's values, which only `set` can change."""

    def _refuse(self, *_: object, **__: object) -> Any:
        raise TypeError(READ_ONLY)

    __setitem__ = __delitem__ = append = extend = insert = pop = remove = clear = reverse = sort = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (list(self),)


class Table:
    """The fields of a struct, by name."""

    def __init__(self, what: str, *tables: Any) -> None:
        self.what = what
        fields = [item for table in tables for item in (c.cd_field * table.count).from_address(table.items or 0)]
        self.fields = {decode(field.name): field for field in fields}

    def _find(self, name: str) -> Any:
        if name not in self.fields:
            raise TypeError(f"{self.what} has no field {name!r}; it has {', '.join(self.fields)}")
        return self.fields[name]

    def write(self, owner: int, values: Mapping[str, object], *homes: object) -> list[object]:
        """Gives the memory that lists point to, which the caller keeps until the library has copied it."""
        kept: list[object] = []
        for name, value in values.items():
            field = self._find(name)
            try:
                if field.list:
                    kept.append(self._write_list(field, owner, value, *homes))
                elif field.type in NUMBERS or field.type == c.CD_TYPE_TEXT:
                    call(c.cd_field_parse, ctypes.byref(field), owner, encode(_to_text(field, value)))
                else:
                    ctypes.c_uint64.from_address(owner + field.offset).value = get_id(value, field.type, *homes)
            except CandelaError as error:
                raise CandelaError(f"{name}: {error}", error.code) from None
        return kept

    @staticmethod
    def _write_list(field: Any, owner: int, value: Any, *homes: object) -> object:
        name, size = decode(field.name), c.cd_type_get_size(field.type)
        if field.type in NUMBERS:
            if field.type == c.CD_TYPE_COLOR:
                check_color(value, name, False)
            items = convert(value, name, NUMBERS[field.type])
            if items.ndim > 2 and items.shape[1:] != (3, 4):
                raise ValueError(f"{name} cannot have the shape {items.shape}; a matrix is 12 numbers, in 3 rows of 4")
            if items.size and math.prod(items.shape[1:]) * items.itemsize != size:
                raise ValueError(f"each item of {name} must have {size // items.itemsize} numbers")
        else:
            items = np.array([get_id(each, field.type, *homes) for each in value], np.uint64)
        member = c.cd_list.from_address(owner + field.offset)
        member.items, member.count = items.ctypes.data, len(items)
        return items

    def read(self, owner: int, name: str, wrap: Callable[[int, int], object] | None = None) -> Any:
        """A number, a word, or a list of numbers. `wrap` gives what stands for a handle, from its type and its id."""
        field = self._find(name)
        values = c.cd_field_get_values(ctypes.byref(field), owner)
        data = ctypes.string_at(values.items, values.count * c.cd_type_get_size(field.type))
        if field.type == c.CD_TYPE_TEXT:
            return decode(data.partition(b"\0")[0])
        numbers = np.frombuffer(data, NUMBERS.get(field.type, np.uint64)).tolist()
        if field.type not in NUMBERS:
            if not wrap:
                raise TypeError(f"{name} holds handles, which can be set and not read")
            numbers = [wrap(field.type, number) if number else None for number in numbers]
        elif field.type == c.CD_TYPE_COLOR and field.list:
            numbers = [_Values(numbers[first : first + 3]) for first in range(0, len(numbers), 3)]
        elif field.type == c.CD_TYPE_ENUM:
            numbers = [get_choices(field)[number] for number in numbers]
        return _Values(numbers) if field.list or len(numbers) != 1 else numbers[0]


def _name_type(kind: int) -> str:
    return c.enums["cd_type"][kind].removeprefix("CD_TYPE_")


def get_id(value: Any, kind: int, *homes: object) -> int:
    """Of an asset, an object or a component that is of this `cd_type`; 0 for None.

    Its engine or world must be among `homes`, since in any other the id would name something else.
    """
    if value is None:
        return 0
    if getattr(value, "_kind", None) != kind:
        raise TypeError(f"expected {_name_type(kind).title()}, not {type(value).__name__}")
    home = "world" if kind in (c.CD_TYPE_OBJECT, c.CD_TYPE_COMPONENT) else "engine"
    if getattr(value, home) not in homes:
        raise ValueError(f"the {_name_type(kind).lower()} belongs to another {home}")
    return int(value._id)


def write_settings(into: Any, values: Mapping[str, object]) -> None:
    """Marks each as given, so that it wins over the scene's."""
    for name, value in values.items():
        field = SETTINGS._find(name)
        try:
            call(c.cd_render_settings_parse, ctypes.byref(into), encode(name), encode(_to_text(field, value)))
        except CandelaError as error:
            raise CandelaError(f"{name}: {error}", error.code) from None


SETTINGS = Table("a picture", c.cd_render_settings_get_fields())
MATERIAL = Table("a material", c.cd_material_get_fields())
