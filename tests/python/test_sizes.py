"""Images that are padded, once the CPU driver has seen many sizes, give what its own sampling of exact ones does."""

import itertools

import numpy as np
from PIL import Image

import candela
from support.command import CommandTest
from support.gltf import UVS, Gltf, sphere

PLAIN = {"samples": 1, "effects": False, "exposure": 1}
NEAREST, LINEAR, MIP_FILTERS = 9728, 9729, (9984, 9985, 9986, 9987)
WRAPS = (10497, 33071, 33648)


class Sizes(CommandTest):
    @classmethod
    def setUpClass(cls):
        cls.fresh, cls.worn = (cls.enterClassContext(candela.Engine("cpu", validate=True)) for _ in range(2))
        with candela.World(cls.worn) as world:  # gpu/padding shows that these are enough
            for height in range(1, 71):
                texture = candela.Texture(cls.worn, np.zeros((height, 3, 3), np.uint8))
                world.add(candela.Mesh.plane(cls.worn), candela.Material(cls.worn, maps={"base_color": texture}))
            for height in range(1, 11):
                world.render((3, height), outputs=["id"], **PLAIN)

    def compare(self, model, draw, tolerance):
        pictures = []
        for engine in (self.fresh, self.worn):
            with candela.World(engine, model.save(self.folder / "model.gltf")) as world:
                pictures.append(draw(world))
        exact, padded = pictures
        self.assertGreater(exact["radiance"][..., :3].std(), 0.05)
        np.testing.assert_allclose(padded["radiance"], exact["radiance"], atol=tolerance)
        np.testing.assert_allclose(padded.color, exact.color, atol=2)

    def test_padded_textures_wrap_and_filter_as_samplers_do(self):
        random = np.random.default_rng(1)
        sizes = [(5, 7), (37, 64), (130, 3), (1, 11)]
        for index, size in enumerate(sizes):
            Image.fromarray(random.integers(0, 256, (*size, 3), np.uint8)).save(self.folder / f"{index}.png")
        model = Gltf()
        model.uses("KHR_materials_unlit")
        filters = zip(itertools.cycle((LINEAR, NEAREST, LINEAR)), (NEAREST, LINEAR, *MIP_FILTERS), strict=False)
        cases = itertools.product(filters, range(3), (0.31, 2.3))
        for index, ((magnify, minify), wrap, span) in enumerate(cases):
            sampler = {"magFilter": magnify, "minFilter": minify, "wrapS": WRAPS[wrap], "wrapT": WRAPS[wrap - 1]}
            texture = model.texture(f"{index // 2 % len(sizes)}.png", **sampler)
            material = model.material(texture=texture, extensions={"KHR_materials_unlit": {}})
            mesh = model.square(material, TEXCOORD_0=model.accessor((UVS - 0.4137) * span))
            model.node(mesh=mesh, translation=[index % 6 - 3, index // 6 - 3, 0])
        camera = candela.Camera(pose=candela.look_at((0, 0, 5), (0, 0, 0)), ortho=3)
        self.compare(model, lambda world: world.render((91, 91), camera, ("color", "radiance"), **PLAIN), 0.004)

    def test_backdrops_the_overlay_and_particles_are_padded_too(self):
        def draw(world):
            image = np.random.default_rng(2).integers(0, 256, (45, 77, 3), np.uint8)
            texture = candela.Texture(world.engine, image)
            world.overlay.image(texture, (2, 2, 20, 13), source=(-0.3, 0, 1.7, 1))
            world.add().add("particles", rate=0, burst=1, speed=0, size=1, texture=texture)
            camera = candela.Camera(pose=candela.look_at((0, 0, 5), (0, 0, 0)), ortho=3)
            return world.render((91, 91), camera, ("color", "radiance"), background=texture, **PLAIN)

        model = Gltf()
        model.node(mesh=model.square(model.material()), translation=[9, 0, 0])
        self.compare(model, draw, 0.01)

    def test_padded_pictures_blur_bloom_and_keep_their_history(self):
        model = Gltf()
        model.uses("KHR_materials_transmission")
        glass = model.material(roughness=0.4, extensions={"KHR_materials_transmission": {"transmissionFactor": 1}})
        model.node(mesh=model.square(glass), translation=[-3, -3, 1], scale=[3.5, 6, 1])
        for x, y in ((-1.4, -1), (0, 0.2), (1.4, 1), (0.4, -1)):
            model.node(
                mesh=model.mesh(sphere(6) * 0.4, model.material(emissiveFactor=[1, 0.5, 0])), translation=[x, y, 0]
            )

        def draw(world):
            for x in (0, 0.03, 0.07):
                camera = candela.Camera(pose=candela.look_at((x, x, 5), (x, x, 0)), ortho=1)
                settings = PLAIN | {"taa": True, "bloom": True, "bloom_strength": 0.5}
                picture = world.render((45, 31), camera, ("color", "radiance"), **settings)
            return picture

        self.compare(model, draw, 0.004)

    def test_a_padded_environment_has_no_seam(self):
        radiance = np.random.default_rng(2).random((5, 9, 3))
        model = Gltf()
        model.node(mesh=model.mesh(sphere(6), model.material(metallic=1, roughness=0), sphere(6)))

        def draw(world):
            camera = candela.Camera(pose=candela.look_at((1, 0.5, 1), (0, 0, 0)), fov=150)
            settings = PLAIN | {"background": "env", "environment": candela.Environment(world.engine, radiance)}
            return world.render((45, 31), camera, ("color", "radiance"), **settings)

        self.compare(model, draw, 0.004)
