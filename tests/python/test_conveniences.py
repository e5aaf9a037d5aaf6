"""What a Python programmer expects: reading what was loaded, the usual forms of arguments, and ordinary objects."""

import copy
import ctypes
import gc
import io
import json
import pickle
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

import candela
from candela import Camera, CandelaError, Environment, Material, Mesh, Texture, c
from support.command import DEVICE, CommandTest
from support.gltf import CORNERS, UVS, Gltf
from support.models import TILES, tile

PLAIN = {"samples": 1, "effects": False, "exposure": 1}
FRONT = Camera(pose=candela.look_at((0.5, 0.5, 5), (0.5, 0.5, 0)), ortho=1)
SQUARE = [(0, 1, 2), (0, 2, 3)]
GREY = ((128 / 255 + 0.055) / 1.055) ** 2.4  # the byte 128, by sRGB's formula
STAGES = """#include <candela/glsl/material.glsl>
CD_PARAMETERS { vec3 tint; int steps; mat4 mixer; cd_color_texture picture; } material;
#pragma stage vertex
layout(location = 0) in vec3 position;
void main() { gl_Position = cd_clip_from_object(position); }
#pragma stage fragment
layout(location = 0) out vec4 color;
void main() {
    vec3 mixed = (material.mixer * vec4(material.tint, 1)).rgb;
    color = vec4(mixed * material.steps * cd_sample(material.picture, vec2(0.5)).rgb, 1);
}
"""


class Conveniences(CommandTest):
    @classmethod
    def setUpClass(cls):
        cls.engine = cls.enterClassContext(candela.Engine(DEVICE, validate=True))

    def setUp(self):
        super().setUp()
        self.world = self.enterContext(candela.World(self.engine))

    def draw(self, outputs="albedo", side=2, **keywords):
        return self.world.render((side, side), FRONT, outputs, **{"environment": "none"} | PLAIN | keywords)

    def find_albedo(self, mesh, *material):
        thing = self.world.add(mesh, *material)
        albedo = self.draw()["albedo"]
        thing.destroy()
        return albedo

    def test_a_loaded_material_is_read_and_a_copy_keeps_its_textures(self):
        file = Gltf()
        tile().save(self.folder / "tiles.png")
        texture = file.texture("tiles.png", magFilter=9728, minFilter=9728)
        texture["extensions"] = {"KHR_texture_transform": {"offset": [0.5, 0]}}
        file.uses("KHR_texture_transform")
        file.node(mesh=file.square(file.material((1, 1, 0.5), 0.25, 0.75, texture, name="paint")), name="sheet")
        model = self.world.load(file.save(self.folder / "a.glb"))
        sheet = model.find("sheet")
        (own,) = sheet.materials
        self.assertEqual((own.name, own["roughness"], own["base_color"]), ("paint", 0.75, [1, 1, 0.5]))
        self.assertEqual((own.fields["alpha_mode"], list(own.maps), model.materials), ("opaque", ["base_color"], ()))
        assert_array_equal(own.maps["base_color"].read(), tile().convert("RGBA"))
        self.assertEqual(Material(self.engine, own.maps, **own.fields).fields, own.fields)

        sheet.materials = [each.copy(roughness=0.125) for each in sheet.materials]
        self.assertEqual([each["roughness"] for each in (own, *sheet.materials)], [0.75, 0.125])
        self.assertEqual((sheet.materials[0].maps, sheet.materials[0]["metallic"]), (own.maps, 0.25))
        assert_allclose(self.draw()["albedo"], TILES[:, ::-1] * (1, 1, 0.5), atol=0.01)
        self.assertNotEqual(copy.copy(own), own)
        sheet.materials = [None]
        self.assertEqual(sheet.materials, (own,))
        self.assertRaisesRegex(ValueError, "needs 1 materials", setattr, sheet, "materials", [own, own])
        self.assertRaisesRegex(TypeError, "no field 'shine'", lambda: own["shine"])

    def test_a_texture_is_read_as_it_was_written(self):
        for kind in (np.uint8, np.uint16, np.float32):
            image = (np.arange(24).reshape(2, 3, 4) % 2).astype(kind)
            texture = Texture(self.engine, image)
            texture.update(np.ones((1, 1, 4), kind), (2, 1))
            image[1, 2] = 1
            texels = texture.read()[:]
            del texture
            gc.collect()
            assert_array_equal(texels, image, strict=True)

    def test_vertex_colours_are_rgb_or_rgba_and_bytes_are_srgb(self):
        for color in (np.uint8([128, 0, 255]), np.uint8([128, 0, 255, 255]), (GREY, 0, 1)):
            mesh = Mesh(self.engine, CORNERS, SQUARE, colors=np.tile(color, (4, 1)))
            assert_allclose(self.find_albedo(mesh), np.tile((GREY, 0, 1), (2, 2, 1)), atol=2e-3)
        mesh.update(colors=np.full((4, 4), 128, np.uint8))
        assert_allclose(mesh.read().colors, np.tile((GREY, GREY, GREY, 128 / 255), (4, 1)), atol=1e-4)
        for make in (Mesh.points, Mesh.lines):
            arrays = make(self.engine, CORNERS, colors=np.full((4, 3), 128, np.uint8)).read()
            assert_allclose(arrays.colors, np.tile((GREY, GREY, GREY, 1), (4, 1)), atol=1e-4)

    def test_a_mesh_is_updated_through_its_object_alone(self):
        far = np.array([1e6, 2e6, 0])
        thing = self.world.add(Mesh(self.engine, CORNERS + far, SQUARE))
        gc.collect()
        thing.mesh.update(2 * CORNERS + far)
        assert_allclose(thing.bounds - far, [(0, 0, 0), (2, 2, 0)], atol=1e-6)
        self.assertRaisesRegex(CandelaError, "made from arrays", Mesh.box(self.engine).update, CORNERS)

    def test_given_tangents_orient_a_normal_map(self):
        leaning = Material(self.engine, {"normal": Texture(self.engine, np.array([[(0.8, 0.5, 0.9)]]))})  # 0.6, 0, 0.8
        attributes = {"normals": [(0, 0, 1)] * 4, "uvs": UVS}
        mesh = Mesh(self.engine, CORNERS, SQUARE, tangents=[(0, 1, 0, 1)] * 4, **attributes)
        self.world.add(mesh, leaning)
        assert_allclose(self.draw("normal")["normal"][0, 0], (0, 0.6, 0.8), atol=0.01)
        mesh.update(tangents=[(-1, 0, 0, 1)] * 4)
        assert_allclose(self.draw("normal")["normal"][0, 0], (-0.6, 0, 0.8), atol=0.01)

    def test_a_mesh_comes_from_a_trimesh_like_object(self):
        def convert(smooth=False, **visual):
            source = SimpleNamespace(vertices=CORNERS, faces=np.array(SQUARE), vertex_normals=[(0, 0.6, 0.8)] * 4)
            source.visual = SimpleNamespace(**visual)
            return Mesh.from_trimesh(self.engine, source, smooth=smooth)

        made_up = np.full((4, 4), 102, np.uint8)
        self.assertEqual(convert(kind=None, vertex_colors=made_up).read()[-3:], (None, None, None))
        assert_allclose(convert(True, kind=None).read().normals, [(0, 0.6, 0.8)] * 4, atol=1e-4)
        faces = convert(kind="face", face_colors=np.uint8([(255, 0, 0, 255), (0, 0, 255, 255)]), vertex_colors=made_up)
        assert_allclose(self.find_albedo(faces)[(1, 0), (1, 0)], [(1, 0, 0), (0, 0, 1)], atol=1e-3)
        mapped = convert(kind="texture", uv=CORNERS[:, :2]).read()  # trimesh's v runs upwards
        assert_allclose(mapped.uvs[np.lexsort(mapped.positions.T)], UVS[np.lexsort(CORNERS.T)])
        cloud = SimpleNamespace(vertices=CORNERS, visual=SimpleNamespace(vertex_colors=np.full((4, 4), 255, np.uint8)))
        arrays = Mesh.from_trimesh(self.engine, cloud).read()
        self.assertEqual((len(arrays.points), arrays.colors.min()), (4, 1))
        self.assertRaisesRegex(TypeError, "vertices and faces, not dict", Mesh.from_trimesh, self.engine, {})

    def test_keywords_take_what_a_batch_takes(self):
        thing = self.world.add(scale=2)
        self.assertEqual(thing.scale.tolist(), [2, 2, 2])
        thing.scale = np.float32(0.5)
        self.assertEqual(
            self.world.instantiate(thing, scale=3).scale.tolist() + thing.scale.tolist(), [3] * 3 + [0.5] * 3
        )
        assert_allclose(self.draw("color", background=(1, GREY, 0)).color[0, 0], (255, 128, 0, 255), atol=1)
        self.assertRaisesRegex(ValueError, "not bytes", self.draw, background=(255, 128, 0))
        self.assertRaisesRegex(ValueError, "both", self.draw, background=(1, 1, 1), background_color=(0, 0, 0))
        Image.new("RGB", (4, 2), (128, 0, 255)).save(path := self.folder / "plain.png")
        for name in (path, str(path)):
            assert_allclose(self.draw("color", background=name).color[0, 0], (128, 0, 255, 255), atol=1)
            assert_allclose(self.draw("radiance", environment=name)["radiance"][0, 0, :3], (GREY, 0, 1), atol=0.01)
        self.assertFalse(self.draw("radiance", environment="None")["radiance"][..., :3].any())
        named = self.draw("radiance", environment="dusk")["radiance"]
        assert_array_equal(named, self.draw("radiance", environment=Environment.load(self.engine, "dusk"))["radiance"])

    def test_a_named_environment_is_loaded_once_and_few_are_kept(self):
        assets, counts = c.cd_engine_get_assets(self.engine.handle), []
        for index in range(8):
            Image.new("RGB", (2, 1)).save(path := self.folder / f"{index}.png")
            self.world.orbit(1, environment=path)
            counts.append(c.cd_assets_get_count(assets))
        self.assertEqual(counts[4:], [counts[3]] * 4)
        self.assertEqual(Environment.load(self.engine, path).handle.id, Environment.load(self.engine, path).handle.id)

    def test_a_picture_converts_shows_and_pickles(self):
        tile().save(path := self.folder / "tiles.png")
        material = Material(self.engine, {"base_color": Texture.load(self.engine, path)}, unlit=True)
        self.world.add(Mesh(self.engine, CORNERS, SQUARE, uvs=UVS), material)
        picture = self.draw(["depth", "color"], 8)
        self.assertEqual(repr(picture), "<Picture 8x8: color, depth>")
        self.assertTrue(np.shares_memory(np.asarray(picture), picture.color))
        self.assertFalse(np.shares_memory(np.array(picture), picture.color))
        assert_array_equal(np.asarray(picture, float)[2::4, 2::4, :3], 255 * TILES)
        assert_array_equal(Image.open(io.BytesIO(picture._repr_png_())), picture.color)
        assert_allclose(np.asarray(self.draw("depth")), 5, 1e-5)
        self.assertIsNone(self.draw("depth")._repr_png_())
        self.assertRaisesRegex(ValueError, "choose one", np.asarray, self.draw(["depth", "id"]))

        script = "import pickle, sys; sys.stdout.buffer.write(pickle.dumps(pickle.load(sys.stdin.buffer)))"
        twin = pickle.loads(subprocess.check_output([sys.executable, "-c", script], input=pickle.dumps(picture)))
        for name in ("color", "depth", "pose", "intrinsics", "exposure", "outputs"):
            assert_array_equal(getattr(twin, name), getattr(picture, name), strict=True)
        self.assertRaisesRegex(CandelaError, "drawn from this file", twin.save, path)
        self.assertFalse(np.shares_memory(copy.deepcopy(picture).depth, picture.depth))

    def test_handles_serve_the_c_api(self):
        box = Mesh.box(self.engine)
        thing = self.world.add(box, name="crate")
        light = thing.add("light")
        self.assertEqual(c.cd_object_get_name(self.world.handle, thing.handle), b"crate")
        self.assertEqual(c.cd_component_get_object(self.world.handle, light.handle).id, thing.handle.id)
        self.assertEqual(c.cd_mesh_get_info(c.cd_engine_get_assets(self.engine.handle), box.handle).triangle_count, 12)
        picture = self.draw("depth", 3)
        self.assertEqual(ctypes.cast(picture.handle, ctypes.POINTER(c.cd_picture))[0].width, 3)
        self.world.close()
        self.assertRaisesRegex(CandelaError, "closed", lambda: self.world.handle)

    def test_a_shader_material_is_made_set_and_copied(self):
        (self.folder / "mix.glsl").write_text(STAGES)
        shader = {"format": "candela-shader", "version": 1, "stages": "mix.glsl", "defaults": {"steps": 2}}
        (path := self.folder / "mix.shader").write_text(json.dumps(shader))
        mixer = np.array([(0, 1, 0, 0), (0, 0, 0.5, 0), (1, 0, 0, 0.1), (0, 0, 0, 1)])
        first = Material.from_shader(self.engine, path, tint=(0.1, 0.2, 0.3), mixer=mixer)
        second = first.copy()
        second.set_parameters(steps=1, picture=(yellow := Texture(self.engine, np.uint8([[(255, 255, 0)]]))))
        with self.assertRaisesRegex(CandelaError, 'no parameter "tnit".*vec3 tint'):
            first.set_parameters(steps=3, tnit=(1, 1, 1))
        self.assertEqual([each.parameters["steps"] for each in (first, second)], [2, 1])
        self.assertEqual([each.parameters["picture"] for each in (first, second)], [None, yellow])
        assert_allclose(second.parameters["mixer"], mixer)
        self.assertEqual((second.shader, dict(second.maps)), (str(path.resolve()), {}))
        thing = self.world.add(Mesh(self.engine, CORNERS, SQUARE))
        for material, gain in ((first, 2), (second, np.array([1, 1, 0]))):
            thing.materials = [material]
            assert_allclose(
                self.draw("radiance")["radiance"][0, 0, :3], (mixer @ (0.1, 0.2, 0.3, 1))[:3] * gain, 0, 2e-3
            )
        self.assertRaisesRegex(TypeError, "set_parameters", first.set, roughness=0.5)
        self.assertRaisesRegex(CandelaError, "has no shader", Material(self.engine).set_parameters, steps=1)
        self.assertRaisesRegex(
            CandelaError, "none.shader", Material.from_shader, self.engine, self.folder / "none.shader"
        )
