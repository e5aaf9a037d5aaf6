"""Materials, lights, environments and tone maps against their formulas."""

import numpy as np
from formulas import dot, reflectance, srgb
from PIL import Image
from rays import Camera, cast, listed, unit

from support.command import PLAIN, CommandTest
from support.gltf import Gltf, rectangle, sphere

WALL = rectangle(-4, -4, 4, 4)
DARK = (*PLAIN, "--env", "none")
FACING = Camera((0.5, 0.5, 3), (0.5, 0.5, 0), size=(16, 16), ortho=1)  # fills the picture with Gltf.square


def panorama_directions(width):
    turn, polar = np.meshgrid((np.arange(width) + 0.5) / width - 0.5, (np.arange(width // 2) + 0.5) / width)
    turn, polar = 2 * np.pi * turn, 2 * np.pi * polar
    directions = np.stack([np.sin(polar) * np.cos(turn), np.cos(polar), np.sin(polar) * np.sin(turn)], -1)
    return directions, np.sin(polar)[..., None] * (2 * np.pi / width) ** 2


class Shading(CommandTest):
    def write_hdr(self, radiance):
        exponent = np.frexp(radiance.max(-1, keepdims=True) * 1.01)[1]
        texels = np.concatenate([np.round(radiance * 2.0 ** (8 - exponent)), exponent + 128], -1).astype(np.uint8)
        header = f"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y {len(radiance)} +X {radiance.shape[1]}\n"
        (self.folder / "sky.hdr").write_bytes(header.encode() + texels.tobytes())
        return "sky.hdr"

    def ball(self, **material):
        file = Gltf()
        file.node(mesh=file.mesh(sphere(48), file.material(**material), normals=sphere(48)))
        return file.save(self.folder / "ball.glb")

    def image(self, file, name, texels, **sampler):
        Image.fromarray(np.array(texels, np.uint8)).save(self.folder / name)
        return file.texture(name, **sampler)

    def lit_wall(self, lights, camera, color=(0.7, 0.4, 0.2), metallic=0, roughness=0.4):
        file = Gltf()
        file.node(mesh=file.mesh(WALL, file.material(color, metallic, roughness)))
        hit, depth = cast(camera, WALL)
        origins, directions = camera.rays()
        points, wanted = origins + directions * depth[..., None], np.zeros((*hit.shape, 3))
        for light, at in lights:
            file.light(light, translation=list(map(float, at)))
            strength, towards = light["intensity"] * np.array(light.get("color", (1, 1, 1))), np.array([0, 0, 1.0])
            if light["type"] != "directional":
                distance, towards = np.sqrt(dot(at - points, at - points)), unit(at - points)
                strength = strength * np.clip(1 - (distance / light.get("range", np.inf)) ** 4, 0, 1) / distance**2
            if light["type"] == "spot":
                inner, outer = np.cos([light["spot"]["innerConeAngle"], light["spot"]["outerConeAngle"]])
                strength = strength * np.clip((towards[..., 2:] - outer) / (inner - outer), 0, 1) ** 2
            wanted += strength * reflectance(color, metallic, roughness, (0, 0, 1), -unit(directions), towards)
        got = self.render(file.save(self.folder / "wall.glb"), *DARK, *camera.flags())["color"][..., :3]
        # Multiple scattering adds up to 2% at these roughnesses.
        np.testing.assert_allclose(got[hit >= 0], wanted[hit >= 0], rtol=0.025, atol=2e-3 * wanted.mean())

    def test_each_kind_of_light_follows_the_specification(self):
        cone = {"innerConeAngle": 0.3, "outerConeAngle": 0.6}
        lights = [
            ({"type": "directional", "intensity": 0.3, "color": [1, 0.5, 0.2]}, (0, 0, 0)),
            ({"type": "point", "intensity": 2}, (-1, 1, 1.5)),
            ({"type": "point", "intensity": 3, "range": 2.5, "color": [0.2, 1, 0.5]}, (1.5, -1, 1)),
            ({"type": "spot", "intensity": 9, "spot": cone}, (-2, -1, 2)),
            ({"type": "spot", "intensity": 9, "spot": cone, "range": 2.3}, (2, 1, 2)),
            ({"type": "spot", "intensity": 2, "spot": cone | {"outerConeAngle": 1.4}, "range": 2}, (0, 0, 0.5)),
        ]
        self.lit_wall(lights, Camera((0.5, -1.5, 6)))
        self.lit_wall(lights, Camera((0.5, -1.5, 6), ortho=5), metallic=1, roughness=0.3)
        self.lit_wall(lights, Camera((0, -1, 0.7), (1, 1, 0), fov=100))

    def test_light_lists_hold_every_light_that_reaches(self):
        """So many, and so wide, that the lists have to grow."""
        random = np.random.default_rng(1)
        places = random.uniform((-4, -3, 0.3), (4, 3, 0.8), (1500, 3))
        lights = [({"type": "point", "intensity": 0.01, "range": random.uniform(0.5, 9)}, at) for at in places]
        self.lit_wall(lights, Camera((0.5, -1.5, 5), size=(129, 97)))

    def test_seventy_thousand_lights_all_reach_one_pixel(self):
        """Older CPU drivers end a shader's loops after 65,535 rounds."""
        file = Gltf()
        file.node(mesh=file.mesh(WALL, file.material()))
        file.light({"type": "point", "intensity": 1e-4, "range": 100}, translation=[0, 0, 1])
        for _ in range(69999):
            file.node(**file.doc["nodes"][-1])
        got = self.render(file.save(self.folder / "many.glb"), *DARK, *Camera((0, 0, 2), size=(1, 1)).flags())
        up = np.array([0, 0, 1.0])
        np.testing.assert_allclose(got["color"][0, 0, :3], 7 * reflectance(np.ones(3), 0, 1, up, up, up), rtol=0.01)

    def test_a_white_ball_vanishes_under_an_even_sky(self):
        sky = self.write_hdr(np.full((32, 64, 3), 2.0))
        for metallic, roughness, environment in ((0, 0, sky), (0, 0.6, "2,2,2"), (1, 0.2, sky), (1, 1, sky)):
            model = self.ball(metallic=metallic, roughness=roughness)
            got = self.render(model, *PLAIN, "--env", environment, *Camera((0, 1, 3)).flags())
            np.testing.assert_allclose(got["color"][..., :3], 2, rtol=0.01)

    def test_the_background_and_a_mirror_read_the_map_in_their_direction(self):
        sky, camera = self.write_hdr(2 + panorama_directions(256)[0]), Camera((1, 1, -2.5), fov=80)
        got = self.render(self.ball(metallic=1, roughness=0), *PLAIN, "--env", sky, *camera.flags(), aovs=["normal"])
        rays = unit(camera.rays()[1])
        wanted = 2 + rays - 2 * dot(rays, got["normal"]) * got["normal"]
        np.testing.assert_allclose(got["color"][..., :3], wanted, atol=0.03)

    def test_a_sun_in_the_map_lights_as_the_integral_says(self):
        directions, areas = panorama_directions(512)
        radiance = np.where(dot(directions, unit((0.5, 0.6, 0.7))) > np.cos(0.02), 4096.0, 0.25) * np.ones(3)
        camera, color = Camera((0, 0, 4), size=(15, 15), ortho=2), np.array([0.9, 0.6, 0.3])
        flags = (*PLAIN, "--env", self.write_hdr(radiance), *camera.flags())
        for metallic, roughness, tolerance in ((0, 1, 0.05), (1, 0.25, 0.3), (1, 0.45, 0.3)):
            got = self.render(self.ball(color=color, metallic=metallic, roughness=roughness), *flags, aovs=["normal"])
            facing, view = got["normal"][..., 2] > 0.6, np.array([0, 0, 1.0])
            wanted = np.array(
                [
                    (reflectance(color, metallic, roughness, normal, view, directions) * radiance * areas).sum((0, 1))
                    for normal in got["normal"][facing]
                ]
            )
            # The split sum takes every lobe as seen head on, so only the diffuse light can be close everywhere.
            self.assertLess(np.abs(got["color"][facing][:, :3] - wanted).mean(), tolerance * wanted.mean())

    def test_each_map_multiplies_its_constant(self):
        def grey_square(textured):
            file, texel = Gltf(), np.array([188, 128, 64]) / 255
            decoded = ((texel + 0.055) / 1.055) ** 2.4
            if textured:
                image = self.image(file, "map.png", [[(188, 128, 64)]])
                material = file.material(
                    (0.5, 1, 1), 0.8, 0.9, image, emissiveTexture=image, emissiveFactor=[1, 0.5, 1]
                )
                file.doc["materials"][0]["pbrMetallicRoughness"]["metallicRoughnessTexture"] = image
            else:
                emissive = (decoded * (1, 0.5, 1)).tolist()
                material = file.material(decoded * (0.5, 1, 1), 0.8 * texel[2], 0.9 * texel[1], emissiveFactor=emissive)
            file.node(mesh=file.square(material))
            file.light({"type": "point", "intensity": 2}, translation=[0.3, 0.4, 0.6])
            return self.render(file.save(self.folder / "square.gltf"), *DARK, *FACING.flags())["color"]

        np.testing.assert_allclose(grey_square(True), grey_square(False), rtol=0.015)

    def test_occlusion_dims_only_the_environment(self):
        def square(environment, strength):
            file = Gltf()
            occlusion = self.image(file, "map.png", [[(51, 255, 255)]]) | {"strength": strength}
            file.node(mesh=file.square(file.material(occlusionTexture=occlusion)))
            file.light({"type": "directional", "intensity": 1})
            flags = (*PLAIN, "--env", environment, *FACING.flags())
            return self.render(file.save(self.folder / "square.gltf"), *flags)["color"][..., :3]

        direct = square("none", 0)
        np.testing.assert_allclose(square("1,1,1", 0.5) - direct, 1 - 0.5 * 0.8, atol=0.01)

    def test_a_normal_map_tilts_towards_its_tangents(self):
        tilt = np.array([204, 166, 230]) / 127.5 - 1
        for scale, side in (([1, 1, 1], 1), ([-1, 1, 1], 1), ([1, 1, 1], -1)):
            file = Gltf()
            bumps = self.image(file, "map.png", [[(204, 166, 230)]]) | {"scale": 0.5}
            file.node(mesh=file.square(file.material(normalTexture=bumps, doubleSided=True)), scale=scale)
            middle = np.multiply((0.5, 0.5, 0), scale)
            camera = Camera(middle + np.array([0, 0, 3 * side]), middle, size=(8, 8), ortho=1)
            got = self.render(file.save(self.folder / "square.gltf"), *DARK, *camera.flags(), aovs=["normal"])
            wanted = side * unit(tilt * (0.5, 0.5, 1) * scale)
            np.testing.assert_allclose(got["normal"], np.broadcast_to(wanted, (8, 8, 3)), atol=1e-3)

    def test_normals_stay_upright_on_a_stretched_mesh(self):
        file, scale = Gltf(), np.array([2, -0.5, 1])
        file.node(mesh=file.mesh(sphere(64), file.material(), normals=sphere(64)), scale=scale.tolist())
        flags = (*DARK, *Camera((1, 2, 4)).flags())
        got = self.render(file.save(self.folder / "egg.glb"), *flags, aovs=["normal", "position", "id"])
        seen = got["id"] > 0
        np.testing.assert_allclose(got["normal"][seen], unit(got["position"][seen] / scale**2), atol=0.01)

    def test_gradients_choose_the_mip_of_a_texel_a_pixel(self):
        """Stripes 4 texels wide keep their contrast down to mip 2, and are grey in mip 3."""
        file = Gltf()
        stripes = np.broadcast_to((np.arange(256) // 4 % 2 * 255)[:, None], (256, 256, 3))
        file.node(mesh=file.square(file.material(texture=self.image(file, "map.png", stripes, minFilter=9985))))
        for size, contrast in ((64, 1), (32, 0)):
            for lens in ({"ortho": 1}, {"fov": np.degrees(2 * np.arctan(0.5 / 3))}):
                camera = Camera((0.5, 0.5, 3), (0.5, 0.5, 0), size=(size, size), **lens)
                got = self.render(file.save(self.folder / "square.gltf"), *DARK, *camera.flags(), aovs=["albedo"])
                self.assertAlmostEqual(np.ptp(got["albedo"]), contrast, delta=0.02)
                self.assertAlmostEqual(got["albedo"].mean(), 0.5, delta=0.01)

    def test_textures_are_interpolated_in_perspective(self):
        file = Gltf()
        ramp = np.stack([*np.meshgrid(np.arange(256), np.arange(256)), np.zeros((256, 256))], -1)
        file.node(
            mesh=file.square(
                file.material(texture=self.image(file, "map.png", ramp, minFilter=9729, wrapS=33071, wrapT=33071))
            )
        )
        flags = (*DARK, *Camera((0.4, 0.1, 0.2), (0.6, 0.7, 0), fov=90).flags())
        got = self.render(file.save(self.folder / "square.gltf"), *flags, aovs=["albedo", "position", "id"])
        seen = got["id"] > 0
        uv = got["position"][seen][:, :2] * (1, -1) + (0, 1)
        np.testing.assert_allclose(srgb(got["albedo"][seen][:, :2]), uv, atol=0.01)

    def picture(self, model, *flags):
        self.succeed("render", model, "--validate", "-o", "picture.png", *flags)
        return np.asarray(Image.open(self.folder / "picture.png").convert("RGBA")) / 255

    def test_tone_maps_give_their_published_values(self):
        def neutral(color):
            color = color - (color.min() - 6.25 * color.min() ** 2 if color.min() < 0.08 else 0.04)
            peak = color.max()
            top = 1 - 0.24**2 / (peak - 0.52)
            return color if peak < 0.76 else top + (color * top / peak - top) / (0.15 * (peak - top) + 1)

        def aces_grey(color):
            v = color / 0.6
            return (v * (v + 0.0245786) - 0.000090537) / (v * (0.983729 * v + 0.432951) + 0.238081)

        cases = [
            ("none", (0.1, 0.5, 3), lambda color: np.minimum(color, 1)),
            ("neutral", (0.03, 0.3, 0.6), neutral),
            ("neutral", (4, 1, 0.2), neutral),
            ("aces", (0.18,) * 3, aces_grey),
            ("aces", (2,) * 3, aces_grey),
            ("agx", (0.18,) * 3, lambda color: np.full(3, 0.5**2.2)),  # its curve puts middle grey at one half
        ]
        for curve, color, formula in cases:
            flags = ("--env", listed(np.divide(color, 2)), "--exposure", 2, "--tonemap", curve)
            got = self.picture(self.ball(), *flags, *Camera((0, 0, 3), (0, 0, 9), size=(2, 2)).flags())
            np.testing.assert_allclose(got[0, 0, :3], srgb(formula(np.array(color))), atol=0.006, err_msg=curve)

    def test_unlit_materials_and_a_plain_background_skip_the_tone_map(self):
        file, color, background = Gltf(), np.array([0.9, 0.2, 0.02]), np.array([0.1, 1, 0.5])
        file.uses("KHR_materials_unlit")
        file.node(mesh=file.mesh(rectangle(0, -9, 9, 9), file.material(color, extensions={"KHR_materials_unlit": {}})))
        model = file.save(self.folder / "half.glb")
        flags = (*Camera((0, 0, 3), size=(3, 1), ortho=1).flags(), "--env", "5,5,5", "--exposure", 3, "--samples", 64)
        got = self.picture(model, *flags, "--background", listed(background))
        np.testing.assert_allclose(
            got[0, :, :3], srgb(np.array([background, (background + color) / 2, color])), atol=0.012
        )
        got = self.picture(model, *flags, "--background", "transparent")
        np.testing.assert_allclose(got[0], [(0, 0, 0, 0), (*srgb(color), 0.5), (*srgb(color), 1)], atol=0.02)

    def test_bright_and_dim_emission_keeps_its_value(self):
        for strength in (1e-3, 1, 4e5):
            file = Gltf()
            glow = {"KHR_materials_emissive_strength": {"emissiveStrength": strength}}
            file.node(mesh=file.square(file.material(emissiveFactor=[1, 0.6, 0.3], extensions=glow)))
            got = self.render(file.save(self.folder / "lamp.glb"), *DARK, *FACING.flags())
            np.testing.assert_allclose(got["color"][8, 8, :3], np.multiply((1, 0.6, 0.3), strength), rtol=0.01)
