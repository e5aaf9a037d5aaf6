"""Every function of the headers is called with NULL for each pointer, and with each handle taken from another engine,
world or device. The calls run in a child process, which is started again after one that crashes."""

import ctypes
import json
import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from candela._library import c

# Arguments for which the headers give NULL a meaning, in functions that could report an error.
OPTIONAL = {
    "cd_engine_create": {"desc"},
    "cd_engine_destroy": {"engine"},
    "cd_dataset_close": {"dataset"},
    "cd_viewport_create": {"desc"},
    "cd_batch_renderer_render": {"step"},
    "cd_gpu_create": {"desc"},
    "cd_gpu_destroy": {"gpu"},
    "cd_gpu_get_sampler": {"sampling"},
    "cd_gpu_get_compare_sampler": {"sampling"},
    "cd_graph_create": {"desc"},
    "cd_graph_fail": {"graph"},
    "cd_component_add": {"data"},
    "cd_variants_choose": {"name"},
    "cd_object_set_name": {"name"},
    "cd_text_lay_out": {"style"},
    "cd_text_rasterise": {"style"},
    "cd_world_overlap_box": {"pose", "filter"},
    "cd_world_overlap_capsule": {"filter"},
    "cd_world_load_into": {"adaptation", "first"},
    "cd_model_load": {"scene"},
    "cd_mesh_load": {"mesh"},
    "cd_material_create": {"name"},
    "cd_material_create_with_shader": {"name"},
    "cd_material_set_texture": {"sampling"},
    "cd_jobs_run": {"user"},
    "cd_system_write_stream": {"user"},
    "cd_child_start": {"program"},
    "cd_device_list": {"devices"},
    "cd_shader_reflect": {"constants"},
}
# With their other arguments in order, these would start a program or open a window.
ONLY_ALL_NULL = {"cd_child_start", "cd_system_switch_program", "cd_window_create"}
HANDLES = ("object", "component", "mesh", "texture", "material", "model", "asset", "buffer", "image", "frame_pass")
IDLE = ctypes.CFUNCTYPE(ctypes.c_void_p)(lambda: None)


class Error(ctypes.Structure):
    _fields_ = (("code", ctypes.c_int), ("message", ctypes.c_char * 1024))


def list_parameters(function):
    """Each as its type and its name. The type of a pointer ends in a star."""
    found = []
    for text in re.sub(r"\(\*(\w+)\)\([^)]*\)", r"function *\1", c.functions[function][1]).split(","):
        text = re.sub(r"(\w+)\[\w*\]", r"*\1", re.sub(r"\bconst\b", "", text)).strip()
        if text != "void":
            name = re.search(r"\w+$", text)[0]
            kind = text.removesuffix(name).replace(" ", "")
            found.append(("function*" if "function" in kind else kind, name))
    return found


def list_cases():
    for function in sorted(name for name in c.functions if name.startswith("cd_")):
        parameters = [(kind, name) for kind, name in list_parameters(function) if name != "error"]
        if any(kind.endswith("*") for kind, _ in parameters):
            yield function, "all NULL", ""
        for kind, name in parameters if function not in ONLY_ALL_NULL else ():
            if kind.endswith("*"):
                yield function, "NULL", name
            elif kind.removeprefix("cd_") in HANDLES:
                yield function, "foreign", name


def make_things():
    """One of each kind of thing, by its C type. Two such sets are made alike, so their slots are the same."""
    engine = c.cd_engine_create(ctypes.byref(c.cd_engine_desc()), None)
    world, assets = c.cd_world_create(engine), c.cd_engine_get_assets(engine)
    gpu = c.cd_gpu_create(ctypes.byref(c.cd_gpu_desc()), None)
    graph = c.cd_graph_create(gpu, None, None)
    model = c.cd_model_load(assets, b"m.obj", None, None)
    top = c.cd_model_instantiate(world, model, c.cd_object(), None)
    spinner = c.cd_world_find_type(world, b"spinner")
    texels = ctypes.create_string_buffer(4)
    texture = c.cd_texture_desc(width=1, height=1, texels=ctypes.addressof(texels))
    image = c.cd_image_desc(width=1, height=1, format=c.CD_FORMAT_RGBA8)
    own_pass = c.cd_frame_pass_desc(label=b"idle", record=ctypes.cast(IDLE, ctypes.c_void_p))
    things = {
        "cd_engine*": engine,
        "cd_world*": world,
        "cd_viewport*": c.cd_viewport_create(world, None, None),
        "cd_batch_renderer*": c.cd_batch_renderer_create(world, ctypes.byref(c.cd_batch_desc(1, 1, 1)), None),
        "cd_assets*": assets,
        "cd_jobs*": c.cd_engine_get_jobs(engine),
        "cd_gpu*": gpu,
        "cd_graph*": graph,
        "cd_component_type*": spinner,
        "cd_field*": c.cd_material_get_fields().items,
        "cd_fields": c.cd_material_get_fields(),
        "cd_object": top,
        "cd_component": c.cd_component_add(world, top, spinner, None, None),
        "cd_model": model,
        "cd_asset": model.id,
        "cd_mesh": c.cd_model_get_mesh(assets, model, 0),
        "cd_material": c.cd_model_get_material(assets, model, 0),
        "cd_texture": c.cd_texture_create(assets, ctypes.byref(texture), None),
        "cd_buffer": c.cd_buffer_create(gpu, ctypes.byref(c.cd_buffer_desc(size=16)), None),
        "cd_image": c.cd_image_create(gpu, ctypes.byref(image), None),
        "cd_frame_pass": c.cd_engine_add_pass(engine, ctypes.byref(own_pass), None),
    }
    assert all(getattr(thing, "id", thing) for thing in things.values()), things
    return things


def are_alive(things):
    return (
        c.cd_component_get_data(things["cd_world*"], things["cd_component"])
        and c.cd_asset_get_state(things["cd_assets*"], things["cd_texture"].id) == c.CD_ASSET_READY
        and c.cd_asset_get_state(things["cd_assets*"], things["cd_asset"]) == c.CD_ASSET_READY
        and c.cd_buffer_get_address(things["cd_gpu*"], things["cd_buffer"])
        and c.cd_image_get_desc(things["cd_gpu*"], things["cd_image"], ctypes.byref(c.cd_image_desc()), None)
    )


def choose_argument(kind, ctype, own):
    """A sound value, as far as there is one. What exists only within a callback or on a desktop stays NULL."""
    if kind in own:
        return own[kind]
    if kind == "cd_pass*":
        c.cd_graph_begin(own["cd_graph*"], None)
        return c.cd_graph_add_pass(own["cd_graph*"], b"pass", None, None)
    if kind in ("cd_commands*", "cd_frame*", "cd_window*", "cd_child*", "cd_video*", "cd_future*", "FILE*"):
        return None
    if kind == "char*":
        return ctypes.create_string_buffer(b"a.png", 64)
    if kind.endswith("*"):
        return IDLE if kind == "function*" else ctypes.create_string_buffer(1 << 14)
    return 1 if kind in ("uint32_t", "uint64_t", "size_t") else ctype()


def run_case(function, misuse, victim, own, other):
    """Gives what went wrong, if anything."""
    call, error, arguments = getattr(c, function), Error(), []
    parameters = list_parameters(function)
    for (kind, name), ctype in zip(parameters, call.argtypes, strict=True):
        if misuse == "all NULL" and kind.endswith("*"):
            arguments.append(None)
        elif name == "error":
            arguments.append(ctypes.byref(error))
        elif name == victim:
            arguments.append(other[kind] if misuse == "foreign" else None)
        else:
            arguments.append(choose_argument(kind, ctype, own))
    call(*arguments)
    reports = victim and ("cd_error*", "error") in parameters and victim not in OPTIONAL.get(function, ())
    if reports and not error.code:
        return "reports no error"
    return None if are_alive(own) and are_alive(other) else "destroys something else"


def run_cases(first):
    Path("m.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    own, other = make_things(), make_things()
    for case in list(list_cases())[first:]:
        print(json.dumps(run_case(*case, own, other)), flush=True)
    os._exit(0)


class Misuse(unittest.TestCase):
    def test_the_one_variadic_function_takes_null(self):
        c.library.cd_error_set(None, c.CD_ERROR_FILE, None)
        c.library.cd_error_set(ctypes.byref(error := Error()), c.CD_ERROR_FILE, None)
        self.assertEqual((error.code, error.message), (c.CD_ERROR_FILE, b""))

    def test_null_and_foreign_handles_are_errors(self):
        cases, results = list(list_cases()), []
        self.assertGreater(len(cases), len(c.functions))
        folder = self.enterContext(tempfile.TemporaryDirectory())
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
        while len(results) < len(cases):
            command = [sys.executable, Path(__file__).resolve(), str(len(results))]
            done = subprocess.run(
                command, cwd=folder, env=environment, capture_output=True, text=True, timeout=120, check=False
            )
            self.assertNotIn("Traceback", done.stderr, done.stderr)
            results += [json.loads(line) for line in done.stdout.splitlines()] + ["crashes"] * (done.returncode != 0)
        faults = [f"{' '.join(case)}: {result}" for case, result in zip(cases, results, strict=True) if result]
        self.assertFalse(faults, "\n" + "\n".join(faults))


if __name__ == "__main__":
    run_cases(int(sys.argv[1]))
