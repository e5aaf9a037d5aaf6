"""Gives ctypes the C API by reading its headers, so that no struct or prototype is written down twice."""

import ctypes
import re
from pathlib import Path
from typing import Any

SCALARS: dict[str, Any] = {
    "void": None,
    "bool": ctypes.c_bool,
    "char": ctypes.c_char,
    "int": ctypes.c_int,
    "float": ctypes.c_float,
    "double": ctypes.c_double,
    "size_t": ctypes.c_size_t,
    **{f"{sign}int{bits}_t": getattr(ctypes, f"c_{sign}int{bits}") for sign in ("", "u") for bits in (8, 16, 32, 64)},
}


class Interface:
    """Each struct, constant and function is an attribute, under its C name. Any pointer but text is a `void *`."""

    def __init__(self, library: Path, headers: Path) -> None:
        self.library = ctypes.CDLL(str(library))  # unlike PyDLL, it lets go of the interpreter's lock in each call
        text = "".join(path.read_text(encoding="utf-8") for path in sorted(headers.glob("*.h")))
        text = re.sub(r"/\*.*?\*/", "", text, flags=re.DOTALL)
        self.structs = dict(re.findall(r"typedef struct (\w+) \{([^{}]*)\}", text))
        self.aliases = {name: kind for kind, name in re.findall(r"typedef (\w+) (\w+);", text)}
        self.functions = {
            name: (result, parameters)
            for result, name, parameters in re.findall(r"^CD_API ([\w *]+?)(\w+)\(([^;]*)\);", text, re.MULTILINE)
        }
        self.constants = {name: int(value) for name, value in re.findall(r"#define (\w+) (\d+)\s", text)}
        self.enums: dict[str, list[str]] = {}
        for name, body in re.findall(r"enum (\w*) ?\{([^}]*)\}", text):
            self._add_enum(name, body)

    def _add_enum(self, name: str, body: str) -> None:
        value = -1
        for member, given in re.findall(r"(\w+)\s*(?:=\s*([^,]+))?(?:,|$)", body):
            if given and not given.strip().isdigit():
                return  # an expression, which none of the enums that Python uses has
            self.constants[member] = value = int(given) if given else value + 1
            self.enums.setdefault(name, []).append(member)

    def _get_type(self, declaration: str) -> Any:
        name = re.sub(r"\b(const|struct)\b", "", declaration).replace("*", " ").split()[0]
        if "*" in declaration:
            return ctypes.c_char_p if name == "char" and declaration.count("*") == 1 else ctypes.c_void_p
        name = self.aliases.get(name, name)
        return getattr(self, name) if name in self.structs else SCALARS.get(name, ctypes.c_int)

    def _make_struct(self, name: str) -> Any:
        fields: list[tuple[str, Any]] = []
        for member in self.structs[name].split(";")[:-1]:
            if pointer := re.search(r"\(\*(\w+)\)", member):
                fields.append((pointer[1], ctypes.c_void_p))
                continue
            base, declarators = re.findall(r"((?:const |struct )*\w+)(.*)", member, re.DOTALL)[0]
            for declarator in declarators.split(","):
                kind = self._get_type(base + "*" * declarator.count("*"))
                for length in reversed(re.findall(r"\[(\w+)\]", declarator)):
                    kind *= int(length) if length.isdigit() else self.constants[length]
                fields.append((re.findall(r"\w+", declarator.split("[")[0])[-1], kind))
        return type(name, (ctypes.Structure,), {"_fields_": fields})

    def _make_function(self, name: str) -> Any:
        result, parameters = self.functions[name]
        function = self.library[name]
        function.restype = self._get_type(result)
        plain = re.sub(r"\(\*\w+\)\([^)]*\)|\[\w*\]", "*", parameters)
        function.argtypes = [self._get_type(each) for each in plain.split(",") if each != "void"]
        return function

    def __getattr__(self, name: str) -> Any:
        if name in self.structs:
            made = self._make_struct(name)
        elif name in self.functions:
            made = self._make_function(name)
        elif name in self.constants:
            made = self.constants[name]
        else:
            raise AttributeError(f"the C API has no {name}")
        return vars(self).setdefault(name, made)  # of two threads, the first wins
