"""glTF's extensions for compression, instancing, visibility, pointers and image formats."""

import json
import subprocess
import sys
import zlib
from pathlib import Path

import numpy as np
from PIL import Image

from support.command import PLAIN, ROOT
from support.gltf import Gltf
from support.ktx2 import ktx2, solid_uastc, striped_etc1s
from support.models import BLUE, RED, TILES, ModelTest, tile

DUCKS = ROOT.parent / "shared/assets/gltf/Duck"


def animate(file, pointer, values, dtype="float32", **sampler):
    file.uses("KHR_animation_pointer", required=True)
    target = {"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": pointer}}}
    if "animations" not in file.doc:
        file.add("animations", {"channels": [], "samplers": []})
    animation = file.doc["animations"][0]
    animation["channels"].append({"sampler": len(animation["samplers"]), "target": target})
    animation["samplers"].append({"input": file.accessor([0, 1]), "output": file.accessor(values, dtype), **sampler})


class Extensions(ModelTest):
    def save(self, file):
        return file.save(self.folder / "model.glb")

    def draco(self, damage=lambda data: data):
        source = self.write(
            "a.obj", "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 1\nvt 1 1\nvt 1 0\nvt 0 0\nf 1/1 2/2 3/3 4/4\n"
        )
        encoder = Path(sys.prefix, "bin/draco_encoder")
        subprocess.run([encoder, "-i", source, "-o", self.folder / "a.drc"], check=True, capture_output=True)
        tile().save(self.folder / "a.png")
        file = Gltf()
        file.uses("KHR_draco_mesh_compression", required=True)
        file.node(mesh=file.square(file.material(texture=file.texture("a.png"))))
        for accessor in file.doc["accessors"]:
            del accessor["bufferView"]
        view = file.view(damage((self.folder / "a.drc").read_bytes()))
        packed = {"bufferView": view, "attributes": {"POSITION": 0, "TEXCOORD_0": 1}}
        file.doc["meshes"][0]["primitives"][0]["extensions"] = {"KHR_draco_mesh_compression": packed}
        return self.save(file)

    def test_draco_meshes_are_decoded(self):
        self.assert_looks(self.draco(), TILES, "--strict")

    def test_draco_primitives_that_share_accessors_keep_their_own_data(self):
        file = Gltf()
        file.uses("KHR_draco_mesh_compression", required=True)
        positions = file.add("accessors", {"componentType": 5126, "count": 3, "type": "VEC3"})
        indices = file.add("accessors", {"componentType": 5123, "count": 3, "type": "SCALAR"})
        views = []
        for x, y in ((1, 3), (2, 1)):
            source = self.write("a.obj", f"v 0 0 0\nv {x} 0 0\nv 0 {y} 0\nf 1 2 3\n")
            encode = [Path(sys.prefix, "bin/draco_encoder"), "-qp", "0", "-i", source, "-o", self.folder / "a.drc"]
            subprocess.run(encode, check=True, capture_output=True)
            views.append(file.view((self.folder / "a.drc").read_bytes()))
        for view, left in ((views[0], 0), (views[1], 0), (views[1], 10)):
            packed = {"KHR_draco_mesh_compression": {"bufferView": view, "attributes": {"POSITION": 0}}}
            mesh = file.primitive({"POSITION": positions}, indices=indices, extensions=packed)
            file.node(mesh=mesh, translation=[left, 0, 0])
        self.assert_bounds(self.save(file), (0, 0, 0), (12, 3, 0))

    def test_instances_follow_the_animated_weights_of_their_node(self):
        file = Gltf()
        mesh = file.square(file.material())
        file.doc["meshes"][mesh]["primitives"][0]["targets"] = [{"POSITION": file.accessor([(0, 0, 4)] * 4)}]
        places = {"TRANSLATION": file.accessor([(0, 0, 0), (2, 0, 0)])}
        file.node(mesh=mesh, extensions={"EXT_mesh_gpu_instancing": {"attributes": places}})
        animate(file, "/nodes/0/weights", [0, 1])
        self.assert_bounds(self.save(file), (0, 0, 2), (3, 1, 2), "--time", 0.5)

    def test_vertices_that_make_no_whole_line_or_triangle_give_a_warning(self):
        for mode, count, words in ((1, 3, "last line is incomplete"), (4, 4, "last triangle"), (5, 2, "too few")):
            file = Gltf()
            file.node(mesh=file.square(file.material()))
            file.node(mesh=file.primitive({"POSITION": file.accessor(np.eye(count, 3))}, mode=mode))
            self.assertRegex(self.info(self.save(file))["warnings"][0], words)

    def test_damaged_draco_data_is_refused(self):
        self.refuse(
            1, r"model\.glb: primitive 0 of mesh 0 .*Draco.*damaged", "info", self.draco(lambda data: data[:-20])
        )

    def test_the_four_forms_of_the_duck_agree(self):
        if not DUCKS.is_dir():
            self.skipTest("Khronos's models are not beside the checkout")
        pictures = {}
        for form in ("glTF", "glTF-Embedded", "glTF-Quantized", "glTF-Draco"):
            self.succeed("render", DUCKS / form / "Duck.gltf", "--size", "160x120", "-o", "duck.png")
            pictures[form] = np.array(Image.open(self.folder / "duck.png").convert("RGB")) / 255
            self.assertLess(np.mean((pictures[form] - pictures["glTF"]) ** 2), 10 ** (-35 / 10), form)
        self.assertGreater(pictures["glTF"].std(), 0.05)

    def test_instances_are_placed_within_their_node(self):
        file = Gltf()
        attributes = {
            "TRANSLATION": file.accessor([(0, 0, 0), (10, 0, 0)]),
            "ROTATION": file.accessor([(0, 0, 0, 32767), (0, 0, 32767, 0)], "int16", normalized=True),
            "SCALE": file.accessor([(1, 1, 1), (2, 3, 1)]),
        }
        many = {"EXT_mesh_gpu_instancing": {"attributes": attributes}}
        file.node(mesh=file.square(file.material()), scale=[2, 2, 2], extensions=many)
        self.assert_bounds(self.save(file), (0, -6, 0), (20, 2, 0))
        self.assertEqual(self.info(self.save(file))["triangles"], 4)
        attributes["SCALE"] = file.accessor([(1, 1, 1)])
        self.refuse(1, "node 0 has a count of 1 for its instances' SCALE", "info", self.save(file))

    def test_a_hidden_node_hides_its_children_until_an_animation_shows_it(self):
        file = Gltf()
        mesh = file.square(file.material())
        child = file.node(False, mesh=mesh, translation=[5, 0, 0])
        file.node(children=[child], extensions={"KHR_node_visibility": {"visible": False}})
        file.node(mesh=mesh)
        animate(file, "/nodes/1/extensions/KHR_node_visibility/visible", [0, 1], "uint8", interpolation="STEP")
        animate(file, "/nodes/2/translation", [(0, 0, 0), (0, -2, 0)])
        self.assert_bounds(self.save(file), (0, 0, 0), (1, 1, 0))
        self.assert_bounds(self.save(file), (0, -1, 0), (1, 0, 0), "--time", 0.5)
        self.assert_bounds(self.save(file), (0, -2, 0), (6, 1, 0), "--time", 1)

    def test_pointers_move_colours_and_texture_transforms(self):
        file = Gltf()
        tile().save(self.folder / "a.png")
        file.node(mesh=file.square(file.material(texture=file.texture("a.png"))))
        pbr = "/materials/0/pbrMetallicRoughness"
        animate(file, f"{pbr}/baseColorFactor", [(1, 1, 1, 1), (0, 1, 1, 1)])
        animate(file, f"{pbr}/baseColorTexture/extensions/KHR_texture_transform/offset", [(0, 0), (1, 0)])
        self.assert_looks(self.save(file), TILES[:, ::-1] * (0.5, 1, 1), "--time", 0.5, "--strict")

    def test_pointers_move_lights_and_cameras_and_an_unknown_one_is_named(self):
        file = Gltf()
        file.light({"type": "point"}, camera=file.add("cameras", {"type": "perspective", "perspective": {"yfov": 1}}))
        animate(file, "/cameras/0/perspective/yfov", [1, 2])
        animate(file, "/extensions/KHR_lights_punctual/lights/0/intensity", [1, 5])
        animate(file, "/nodes/0/extras/mood", [0, 1])
        info = self.info(self.save(file), "--time", 0.5, "--save-scene", "a.scene.json")
        self.assertAlmostEqual(info["cameras"][0]["fov"], np.degrees(1.5))
        self.assertRegex(info["warnings"][0], "/nodes/0/extras/mood cannot be animated")
        objects = json.loads((self.folder / "a.scene.json").read_text())["objects"]
        lights = [part for item in objects for part in item.get("components", []) if part["type"] == "light"]
        self.assertEqual(lights[0]["fields"]["intensity"], 3)

    def test_pointers_move_the_shape_of_a_cameras_frame(self):
        file = Gltf()
        for kind, lens in (("perspective", {"yfov": 1, "aspectRatio": 1}), ("orthographic", {"xmag": 1, "ymag": 2})):
            file.node(camera=file.add("cameras", {"type": kind, kind: {**lens, "znear": 1, "zfar": 9}}))
        animate(file, "/cameras/0/perspective/aspectRatio", [1, 2])
        animate(file, "/cameras/1/orthographic/xmag", [1, 9])
        self.info(self.save(file), "--time", 0.5, "--strict", "--save-scene", "a.scene.json")
        objects = json.loads((self.folder / "a.scene.json").read_text())["objects"]
        cameras = [part for item in objects for part in item.get("components", []) if part["type"] == "camera"]
        self.assertEqual([camera["fields"]["aspect"] for camera in cameras], [1.5, 5 / 2])

    def ktx2_square(self, content):
        self.write("a.ktx2", content)
        file = Gltf()
        file.uses("KHR_texture_basisu", required=True)
        file.node(mesh=file.square(file.material(texture=file.texture("a.ktx2", magFilter=9728))))
        texture = file.doc["textures"][0]
        texture["extensions"] = {"KHR_texture_basisu": {"source": texture.pop("source")}}
        return self.save(file)

    def test_ktx2_holds_uastc_etc1s_or_plain_texels(self):
        self.assert_looks(self.ktx2_square(solid_uastc((128, 255, 0, 255))), [[(0.216, 1, 0)]], "--strict")
        steps = np.clip(np.add.outer([-183, -47, 47, 183], [255, 255, 0]), 0, 255) / 255
        linear = np.where(steps > 0.04045, ((steps + 0.055) / 1.055) ** 2.4, steps / 12.92)
        self.assert_looks(self.ktx2_square(striped_etc1s()), [linear] * 4, "--strict")
        texels = tile().convert("RGBA").tobytes()
        self.assert_looks(self.ktx2_square(ktx2(32, zlib.compress(texels), scheme=3)), TILES)
        self.assert_looks(self.ktx2_square(ktx2(32, texels, keys=b"\22\0\0\0KTXorientation\0ru\0\0\0")), TILES[::-1])

    def test_webp_is_preferred_and_basis_takes_its_fallback_or_is_named(self):
        Image.new("RGB", (4, 4), "blue").save(self.folder / "a.png")
        Image.new("RGB", (4, 4), "red").save(self.folder / "a.webp", lossless=True)
        self.write("a.ktx2", b"\xabKTX 20\xbb" + bytes(80))
        for extension, uri, color in (("EXT_texture_webp", "a.webp", RED), ("KHR_texture_basisu", "a.ktx2", BLUE)):
            file = Gltf()
            file.uses(extension, required=True)
            file.node(mesh=file.square(file.material(texture=file.texture("a.png"))))
            file.doc["textures"][0]["extensions"] = {extension: {"source": file.add("images", {"uri": uri})}}
            self.assert_looks(self.save(file), [[color]], "--strict")
        del file.doc["textures"][0]["source"]
        self.assertRegex(self.info(self.save(file))["warnings"][0], r"a\.ktx2: the KTX2 image is damaged")

    def test_every_image_format_serves_as_a_texture(self):
        radiance = np.dstack([np.array(tile()) // 255 * 128, np.full((32, 32), 129)]).astype(np.uint8)
        self.write("a.hdr", b"#?RADIANCE\n\n-Y 32 +X 32\n" + radiance.tobytes())
        tile().save(self.folder / "a.bmp")
        tile().save(self.folder / "a.tga", rle=True)
        for name in ("a.bmp", "a.tga", "a.hdr", "a.exr"):
            file = Gltf()
            file.node(mesh=file.square(file.material(texture=file.texture(name))))
            self.assert_looks(self.save(file), TILES, "--strict")
            if name == "a.hdr":
                camera = ("--size", "32x32", "--ortho", 1, "--target", "0.5,0.5,0", "--eye", "0.5,0.5,5")
                self.succeed("render", self.save(file), *PLAIN, *camera, "-o", "b.png", "--aov", "albedo=a.exr")
