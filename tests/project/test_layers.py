"""The layers of docs/architecture.md, read from the #include lines."""

import ctypes
import json
import os
import re
import subprocess
import unittest
from collections.abc import Iterator
from pathlib import Path

from support.command import PROGRAM, ROOT

MAY_USE = {
    "base": set(),
    "gpu": {"base"},
    "graph": {"base", "gpu"},
    "picture": {"base"},
    "asset": {"base"},
    "world": {"base", "asset"},
    "render": {"base", "gpu", "graph", "asset", "world"},
    "app": {"base", "gpu", "graph", "asset", "world", "render", "picture"},
}
PORTABLE_NAMES = {"__func__", "__VA_ARGS__", "__cplusplus", "__FILE__", "__LINE__"}
COMPILERS_CALLS = {"sincos", "sincosf", "bcmp"}  # a compiler makes these from standard calls
GENERATED = {"shaders.h"}
DEVICE_HEADERS = {"candela/gpu.h", "candela/graph.h"}
STANDARD = re.compile(
    r"(assert|complex|ctype|errno|fenv|float|inttypes|limits|locale|math|setjmp|signal|stdalign|stdarg|stdatomic"
    r"|stdbool|stddef|stdint|stdio|stdlib|stdnoreturn|string|threads|time|uchar|wchar|wctype)\.h|\w+"
)
VULKAN = re.compile(r"vulkan/.*|(vma/)?vk_mem_alloc\.h")
LIBRARIES = re.compile(
    r"(fribidi|hb|imgui|imgui_internal|jansson|jerror|jpeglib|meshoptimizer|openexr|png|tiffio|zlib|zstd)\.h"
    r"|(assimp|avif|draco|freetype|OpenImageDenoise|webp|shaderc|spirv|spirv-tools|GLFW)/.*"
)


def includes(folder: str) -> Iterator[tuple[Path, str, bool]]:
    """Each file, a header that it includes, and whether that is in quotes."""
    files = [path for path in sorted((ROOT / folder).rglob("*")) if path.suffix in (".c", ".h", ".cpp", ".glsl")]
    assert files, f"{folder} holds no sources"
    for path in files:
        for mark, header in re.findall(r'^\s*#\s*include\s*([<"])([^>"]+)', path.read_text(), re.MULTILINE):
            yield path.relative_to(ROOT), header, mark == '"'


def locate(file: Path, header: str) -> Path | None:
    for folder in (ROOT / file.parent, ROOT / "src", ROOT / "include"):
        if (folder / header).is_file():
            return (folder / header).resolve().relative_to(ROOT)
    return None


class Layers(unittest.TestCase):
    def test_every_folder_of_the_library_is_a_known_layer(self):
        self.assertEqual({path.name for path in (ROOT / "src").iterdir()}, set(MAY_USE))

    def test_a_layer_uses_only_those_above_it(self):
        for file, header, quoted in includes("src"):
            layer, found = file.parts[1], locate(file, header)
            with self.subTest(file=file, header=header):
                if found and found.parts[0] == "src":
                    self.assertIn(found.parts[1], MAY_USE[layer] | {layer})
                elif header in DEVICE_HEADERS:
                    self.assertIn("gpu", MAY_USE[layer] | {layer})
                elif quoted and not found:
                    self.assertIn(header, GENERATED)

    def test_vulkan_and_the_system_each_stay_in_their_folder(self):
        """A header that is neither the language's nor a known library's counts as the system's."""
        for folder in ("src", "ui", "apps", "examples"):
            for file, header, quoted in includes(folder):
                if not (quoted or locate(file, header) or STANDARD.fullmatch(header) or LIBRARIES.fullmatch(header)):
                    home = "src/gpu" if VULKAN.fullmatch(header) else "src/base/os"
                    self.assertTrue(file.is_relative_to(home), f"{file} includes {header}, which belongs in {home}")

    def test_only_the_os_folder_uses_compiler_extensions_or_asks_for_posix(self):
        for path in sorted((ROOT / "src").rglob("*.[ch]")):
            if not path.is_relative_to(ROOT / "src/base/os"):
                code = re.sub(r'/\*.*?\*/|//[^\n]*|"(?:\\.|[^"\\\n])*"', "", path.read_text(), flags=re.DOTALL)
                names = set(re.findall(r"\b(?:__\w+|_\w+_SOURCE|pthread_\w+|PTHREAD_\w+)", code)) - PORTABLE_NAMES
                self.assertFalse(names, f"{path} should get these through src/base/os/")

    def test_only_the_os_folder_calls_the_c_library_beyond_c17(self):
        """This reads the compiled objects, because a library's header, such as zlib.h, may declare POSIX functions."""
        headers = "".join(f"#include <{name}.h>\n" for name in re.findall(r"\w{4,}", STANDARD.pattern))
        standard = subprocess.check_output(["cc", "-std=c17", "-E", "-P", "-"], input=headers, text=True)
        allowed = set(re.findall(r"\w+", standard)) | COMPILERS_CALLS
        build, objects = PROGRAM.parents[1], []
        for entry in json.loads((build / "compile_commands.json").read_text()):
            if re.search(r"/candela(_\w+)?\.dir/(src|ui|apps)/(?!base/os/).*\.c\.o$", entry["output"]):
                self.assertRegex(entry["command"], r"^(?!.*-D_\w+_SOURCE).* -std=c17 ")
                objects.append(build / entry["output"])
        system = ctypes.CDLL("libm.so.6")  # a lookup in it reaches libc too
        for line in subprocess.check_output(["nm", "-uA", *objects], text=True).splitlines():
            name = line.split()[-1]
            self.assertFalse(name[0] != "_" and name not in allowed and hasattr(system, name), line)

    def test_programs_use_only_the_public_interface(self):
        """The UI library is such a program too, and only the editor shares its private headers."""
        for folder in ("ui", "apps", "examples"):
            for file, header, _ in includes(folder):
                found = locate(file, header)
                allowed = (folder, "include", "ui") if file.is_relative_to("apps/editor") else (folder, "include")
                self.assertTrue(not found or found.parts[0] in allowed, f"{file} includes {header}")

    def test_imgui_stays_in_the_bridge_and_out_of_the_main_library(self):
        for folder in ("src", "ui", "apps", "examples", "include"):
            for file, header, _ in includes(folder):
                self.assertTrue("imgui" not in header or file.is_relative_to("ui/bridge"), file)
                self.assertTrue(header != "candela/ui.h" or folder not in ("src", "include"), file)
        for binary in (PROGRAM, PROGRAM.parents[1] / "lib/libcandela.so"):
            self.assertNotIn("imgui", subprocess.check_output(["readelf", "-d", binary], text=True))

    def test_public_headers_name_no_other_library(self):
        for file, header, _ in includes("include"):
            found = locate(file, header)
            self.assertTrue(found.parts[0] == "include" if found else STANDARD.fullmatch(header), f"{file}: {header}")

    def test_each_public_header_compiles_alone_as_c11_and_cpp17(self):
        headers = sorted(ROOT.glob("include/candela/*.h"))
        flags = ["-fsyntax-only", "-Wall", "-Wextra", "-pedantic", "-Werror", "-I", ROOT / "include"]
        for compiler, language, standard in (
            (os.environ.get("CC", "cc"), "c", "c11"),
            (os.environ.get("CXX", "c++"), "c++", "c++17"),
        ):
            command = [compiler, *flags, f"-std={standard}", "-x", language, *headers]
            done = subprocess.run(command, capture_output=True, text=True, check=False)
            self.assertEqual(done.returncode, 0, done.stderr)
