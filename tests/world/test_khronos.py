"""InterpolationTest's poses, as scene files give them, against appendix C of the glTF specification."""

import json
import struct
import unittest

import numpy as np

from support.command import ROOT, CommandTest

MODEL = ROOT.parent / "shared/assets/gltf/InterpolationTest/glTF-Binary/InterpolationTest.glb"
REST = {"position": (0, 0, 0), "rotation": (0, 0, 0, 1), "scale": (1, 1, 1)}


def sample(times, values, interpolation, time):
    key = np.searchsorted(times, time, side="right") - 1
    span = times[key + 1] - times[key]
    t = (time - times[key]) / span
    if interpolation == "STEP":
        return values[key]
    if interpolation == "CUBICSPLINE":
        start, leaving, arriving, end = values[3 * key + 1 : 3 * key + 5]
        value = (2 * t**3 - 3 * t**2 + 1) * start + span * (t**3 - 2 * t**2 + t) * leaving
        return value + (-2 * t**3 + 3 * t**2) * end + span * (t**3 - t**2) * arriving
    start, end = values[key : key + 2]
    if len(start) == 3:
        return (1 - t) * start + t * end
    angle = np.arccos(abs(start @ end))
    return (np.sin(angle * (1 - t)) * start + np.copysign(1, start @ end) * np.sin(angle * t) * end) / np.sin(angle)


@unittest.skipUnless(MODEL.exists(), "the Khronos sample is not there")
class InterpolationTest(CommandTest):
    def test_every_animation_matches_the_formulas(self):
        data = MODEL.read_bytes()
        (length,) = struct.unpack_from("<I", data, 12)
        doc, binary = json.loads(data[20 : 20 + length]), data[28 + length :]

        def read(index):
            item = doc["accessors"][index]
            offset = doc["bufferViews"][item["bufferView"]].get("byteOffset", 0) + item.get("byteOffset", 0)
            width = {"SCALAR": 1, "VEC3": 3, "VEC4": 4}[item["type"]]
            return np.frombuffer(binary, "<f4", item["count"] * width, offset).reshape(-1, width).astype(float)

        self.assertEqual(len(doc["animations"]), 9)
        for index, animation in enumerate(doc["animations"]):
            (channel,), (sampler,) = animation["channels"], animation["samplers"]
            name, path = doc["nodes"][channel["target"]["node"]]["name"], channel["target"]["path"]
            field, times = path.replace("translation", "position"), read(sampler["input"])[:, 0]
            for time in np.linspace(times[0], times[-1], 7, endpoint=False).tolist():
                self.succeed("info", MODEL, "--animation", index, "--time", time, "--save-scene", "pose.scene.json")
                objects = json.loads((self.folder / "pose.scene.json").read_text())["objects"]
                (got,) = [item.get(field, REST[field]) for item in objects if item["name"] == name]
                wanted = sample(times, read(sampler["output"]), sampler.get("interpolation", "LINEAR"), time)
                wanted = wanted / np.linalg.norm(wanted) if field == "rotation" else wanted
                np.testing.assert_allclose(got, wanted, atol=1e-6, err_msg=f"{animation['name']} at {time} s")
