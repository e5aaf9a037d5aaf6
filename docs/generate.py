"""Writes what comes from the reflection tables: docs/settings.md, and the types of Python's keywords.

Run `make docs` after changing a table. A test fails where these files are out of date.
"""

import ctypes
import itertools
import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import candela
from candela._fields import MATERIAL, NUMBERS, SETTINGS, Table, get_choices
from candela._library import c, decode

ROOT = Path(__file__).resolve().parents[1]
TABLE_HEAD = "\n| Name | Takes | Default | Meaning |\n|---|---|---|---|\n"
HEAD = """# Settings and fields

This page lists the render settings, the fields of a material and the fields of each built-in component. `make docs`
writes it from the library's reflection tables.

## Render settings

Render settings control how a picture is drawn. Each has the same name everywhere: it is a member of
`cd_render_settings` in C, a keyword of `World.render` in Python, and a key of a batch job's `settings`. On the command
line it is a flag with dashes for underscores, so `lod_error` is `--lod-error`.

A scene can carry settings of its own, in a `render_settings` component. A picture takes each setting from the first of
these three that has it: what you give, the scene, and the default. What you give wins even if it equals the default,
and `auto` asks for the default whatever the scene says. Two settings also affect others. Turning `effects` off cancels
the single effects that the scene asks for, and giving `background_color` alone selects the plain background.

In C, a member that is zero or `false` counts as left out. To give such a value, name the member in `given`, as in
`{.ground = false, .given = CD_GIVEN(ground)}`. `cd_world_resolve_settings` returns the settings that a picture will be
drawn with.
"""
PLAIN_TYPES = {
    c.CD_TYPE_BOOL: "bool",
    c.CD_TYPE_INT: "int",
    c.CD_TYPE_UINT: "int",
    c.CD_TYPE_FLOAT: "float",
    c.CD_TYPE_DOUBLE: "float",
}
KEYWORDS_HEAD = '''"""The types of keywords. `make docs` writes this file from the library's reflection tables."""

# fmt: off
from typing import TYPE_CHECKING, Literal, TypedDict

from numpy.typing import ArrayLike

if TYPE_CHECKING:
    from os import PathLike

    from candela._assets import Texture
'''
COMPONENTS_HEAD = '''\
"""The keywords of components, for editors alone. `make docs` writes this file from the library's reflection tables."""

# fmt: off
from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Literal, TypedDict, Unpack, overload

from numpy.typing import ArrayLike

import candela
'''
COMPONENTS_TAIL = '''

class ComponentKeywords:
    @overload
    def set(self, **fields: Unpack[AnyFields]) -> None: ...
    @overload
    def set(self, **fields: object) -> None: ...
    def set(self, **fields: Any) -> None:
        """After a failure it is as it was."""


class ObjectKeywords:
'''
ADD_BODY = '''        """Adds a component, such as a "light", a "camera", a "sky_light" or a "spinner"."""
        raise NotImplementedError
'''


def describe_values(field: Any) -> str:
    if field.type not in NUMBERS and field.type != c.CD_TYPE_TEXT:
        text = str(c.enums["cd_type"][field.type].removeprefix("CD_TYPE_").lower())
    else:
        buffer = ctypes.create_string_buffer(512)
        c.cd_field_describe(ctypes.byref(field), buffer, len(buffer))
        text = ", ".join(f"`{word}`" for word in decode(buffer.value).split("|"))
    if field.min < field.max:
        least = "above 0" if 0 < field.min < 1e-5 else f"from {field.min:.7g}"
        text += f" {least}" + (f" to {field.max:.7g}" if field.max < float("inf") else "")
    return ("a list of " if field.list else "") + text + (f", in {decode(field.unit)}" if field.unit else "")


def describe_default(table: Table, name: str, defaults: int) -> str:
    field = table.fields[name]
    if field.list or field.type not in NUMBERS:
        return ""
    value = table.read(defaults, name)
    if isinstance(value, bool | str):
        return f"`{value if isinstance(value, str) else 'on' if value else 'off'}`"
    if field.zero and value == 0:
        return f"`{decode(field.zero)}`"
    return ",".join(f"{number:.4g}" for number in (value if isinstance(value, list) else [value]))


def write_table(table: Table, defaults: int) -> str:
    rows = [
        f"| `{name}` | {describe_values(field)} | {describe_default(table, name, defaults)} | {decode(field.help)} |\n"
        for name, field in table.fields.items()
    ]
    return TABLE_HEAD + "".join(rows)


def write_settings_table() -> str:
    """Each setting's help ends with its default in words, which says more than the value "auto" would."""
    rows = []
    for name, field in SETTINGS.fields.items():
        meaning, default = decode(field.help).split(" Default: ")
        rows.append(f"| `{name}` | {describe_values(field)} | {default} | {meaning} |\n")
    return TABLE_HEAD + "".join(rows)


def list_component_types() -> list[Any]:
    with candela.Engine() as engine, candela.World(engine) as world:
        addresses = itertools.takewhile(bool, (c.cd_world_get_type(world.handle, i) for i in itertools.count()))
        return [c.cd_component_type.from_address(address) for address in addresses]


def write_components() -> Iterator[str]:
    for kind in list_component_types():
        yield f"\n### {decode(kind.name)}\n"
        if kind.base:
            yield f"\nIt has the fields of `{decode(c.cd_component_type.from_address(kind.base).name)}` too.\n"
        if kind.fields.items == c.cd_render_settings_get_fields().items:
            yield "\nIts fields are the [render settings](#render-settings).\n"
        else:
            zeros = ctypes.create_string_buffer(kind.size)
            yield write_table(Table("", kind.fields), kind.defaults or ctypes.addressof(zeros))


def write_page() -> str:
    material = c.cd_material_defaults()
    return "".join(
        [
            HEAD,
            write_settings_table(),
            "\n## Materials\n\nThese are members of `cd_material_desc` in C, and keywords of Python's `Material`.\n",
            write_table(MATERIAL, ctypes.addressof(material)),
            "\n## Components\n\nScene files, `--set TYPE.FIELD=VALUE` and Python's `Object.add` use these names.\n",
            *write_components(),
        ]
    )


def annotate(field: Any) -> str:
    if field.type not in NUMBERS and field.type != c.CD_TYPE_TEXT:
        name = c.enums["cd_type"][field.type].removeprefix("CD_TYPE_").title()
        handle = f"candela.{name} | None" if hasattr(candela, name) else "None"
        return f"Sequence[{handle}]" if field.list else handle
    if field.type == c.CD_TYPE_TEXT:
        return "str"
    if field.list or field.size > c.cd_type_get_size(field.type):
        return "ArrayLike"
    if field.type == c.CD_TYPE_ENUM:
        words = get_choices(field)
        literal = "Literal[" + ", ".join(f'"{word}"' for word in words) + "]"
        return literal + (" | bool" if {"on", "off"} <= set(words) else "")
    return PLAIN_TYPES.get(field.type, "ArrayLike") + (f' | Literal["{decode(field.zero)}"]' if field.zero else "")


def wrap(line: str, first: int, rest: int) -> str:
    return textwrap.fill(line, 120, initial_indent=" " * first, subsequent_indent=" " * rest) + "\n"


def write_class(title: str, table: Table, base: str = "TypedDict", **wider: str) -> str:
    """`wider` has the further types that Python takes for some fields."""
    text = f"\n\nclass {title}({base}, total=False):\n"
    for name, field in table.fields.items():
        text += wrap(f"{name}: {wider.get(name, '{}').format(annotate(field))}", 4, 8)
        text += wrap(f'"""{decode(field.help)}."""', 4, 4)
    return text


def write_keywords() -> str:
    settings = write_class("Settings", SETTINGS, background="'{} | ArrayLike | Texture | PathLike[str]'")
    return KEYWORDS_HEAD + settings + write_class("MaterialFields", MATERIAL)


def write_component_keywords() -> str:
    def name_class(kind: Any) -> str:
        return decode(kind.name).title().replace("_", "") + "Fields"

    text, kinds, names = COMPONENTS_HEAD, list_component_types(), set[str]()
    for kind in kinds:
        table = Table("", kind.fields)
        base = name_class(c.cd_component_type.from_address(kind.base)) if kind.base else "TypedDict"
        text += write_class(name_class(kind), table, base) + ("" if table.fields else "    pass\n")
        names |= table.fields.keys()
    text += "\n\nclass AnyFields(TypedDict, total=False):\n" + "".join(f"    {name}: Any\n" for name in sorted(names))
    text += COMPONENTS_TAIL
    overloads = [(f'Literal["{decode(kind.name)}"]', f"Unpack[{name_class(kind)}]") for kind in kinds]
    for kind, fields in (*overloads, ("str", "object")):
        text += f"    @overload\n    def add(self, kind: {kind}, /,\n"
        text += f"            **fields: {fields}) -> candela.Component: ...\n"
    return text + "    def add(self, kind: str, /, **fields: Any) -> candela.Component:\n" + ADD_BODY


def main(check: bool) -> int:
    files = {
        "docs/settings.md": write_page(),
        "python/candela/_keywords.py": write_keywords(),
        "python/candela/_component_keywords.py": write_component_keywords(),
    }
    stale = [name for name, text in files.items() if not (ROOT / name).exists() or (ROOT / name).read_text() != text]
    for name in stale:
        if check:
            print(f"{name} is out of date; run `make docs`")
        else:
            (ROOT / name).write_text(files[name])
    return int(check and bool(stale))


if __name__ == "__main__":
    sys.exit(main("--check" in sys.argv))
