"""COLLADA and ZAE, through the import program; and what happens when that program fails."""

import shutil
import subprocess

import numpy as np

from support.command import PLAIN, PROGRAM
from support.models import RED, TILES, ModelTest, png, tile
from support.three_mf import archive

IDENTITY = "1 0 0 0 0 1 0 0 0 0 1 0 0 0 0 1"


def collada(asset="", libraries="", nodes='<node><instance_geometry url="#square">{paint}</instance_geometry></node>'):
    paint = '<bind_material><technique_common><instance_material symbol="m" target="#paint"/></technique_common>'
    nodes = nodes.format(paint=paint + "</bind_material>" if "library_materials" in libraries else "")
    return f"""<?xml version="1.0"?>
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1"><asset>{asset}</asset>
<library_geometries><geometry id="square"><mesh>
{source("xyz", "0 0 0 1 0 0 1 1 0 0 1 0", "X Y Z")}{source("uv", "0 0 1 0 1 1 0 1", "S T")}
<vertices id="v"><input semantic="POSITION" source="#xyz"/></vertices>
<polylist count="1" material="m"><input semantic="VERTEX" source="#v" offset="0"/>
<input semantic="TEXCOORD" source="#uv" offset="0"/><vcount>4</vcount><p>0 1 2 3</p></polylist>
</mesh></geometry></library_geometries>{libraries}
<library_visual_scenes><visual_scene id="scene">{nodes}</visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#scene"/></scene></COLLADA>"""


def source(name, values, fields, kind="float"):
    count, width = len(values.split()), 16 if kind == "float4x4" else len(fields.split())
    array = "Name_array" if kind == "name" else "float_array"
    parameters = "".join(f'<param name="{field}" type="{kind}"/>' for field in fields.split())
    return f"""<source id="{name}"><{array} id="{name}-a" count="{count}">{values}</{array}><technique_common>
<accessor source="#{name}-a" count="{count // width}" stride="{width}">{parameters}</accessor>
</technique_common></source>"""


def textured(image):
    return f"""<library_images><image id="i">{image}</image></library_images>
<library_effects><effect id="e"><profile_COMMON><technique sid="t"><lambert><diffuse>
<texture texture="i" texcoord="uv"/></diffuse></lambert></technique></profile_COMMON></effect></library_effects>
<library_materials><material id="paint"><instance_effect url="#e"/></material></library_materials>"""


class Collada(ModelTest):
    def test_units_become_metres_and_z_up_becomes_y_up(self):
        model = self.write("a.dae", collada('<unit meter="0.1"/><up_axis>Z_UP</up_axis>'))
        self.assert_bounds(model, (0, 0, -0.1), (0.1, 0, 0))

    def test_coordinates_that_floats_cannot_hold_give_a_warning(self):
        far = " ".join(f"{500000.25 + x} {5000000.25 + y} 0" for x, y in ((0, 0), (9, 0), (9, 9), (0, 9)))
        model = self.write("a.dae", collada().replace("0 0 0 1 0 0 1 1 0 0 1 0", far))
        self.assertRegex(self.info(model)["warnings"][0], r"a\.dae: .* rounded visibly")

    def test_textures_are_found_beside_it_or_within_it(self):
        self.write("textures/a b.png", png())
        for image in (
            "<init_from>file:///C:/work/a%20b.png</init_from>",
            f'<init_from><hex format="png">{png().hex()}</hex></init_from>',
            f"<data>{png().hex(' ').upper()}</data>",
        ):
            text = collada(libraries=textured(image)).replace("1.4.1", "1.5.0" if "hex" in image else "1.4.1")
            self.assert_looks(self.write("a.dae", text), TILES, "--strict")

    def test_a_polygon_keeps_its_holes_open(self):
        rng = np.random.default_rng(1)
        square = np.array([(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)])
        for way in (1, -1):
            wanted = rng.integers(0, 2, (4, 4))
            holes = [(square * 0.6 + 0.2 + (x, 3 - y, -0.2)) / 4 for y, x in np.argwhere(wanted == 0)]
            rings = [" ".join(f"{4 * n + k} {k}" for k in range(4)[:: way if n % 2 == 0 else 1]) for n in range(17)]
            inner = "".join(f"<h>{ring}</h>\n" for ring in rings[1 : 1 + len(holes)])
            numbers = " ".join(map(str, np.ravel([square, *holes])))
            text = collada().replace(source("xyz", "0 0 0 1 0 0 1 1 0 0 1 0", "X Y Z"), source("xyz", numbers, "X Y Z"))
            text = text.replace('"0"/><vcount>4</vcount><p>0 1 2 3</p>', f'"1"/><ph> <p>{rings[0]}</p>{inner}</ph>')
            model = self.write("a.dae", text.replace("polylist", "polygons"))
            seen = self.look(model, 12, "--background", "transparent", output="color")[..., 3]
            fine = (np.arange(12) + 0.5) / 3 % 1
            rim = (fine < 0.2) | (fine > 0.8)
            np.testing.assert_array_equal(seen, wanted.repeat(3, 0).repeat(3, 1) | rim | rim[:, None])

    def test_a_colour_maps_alpha_cuts_holes(self):
        image = tile().convert("RGBA")
        image.paste((0, 0, 0, 0), (0, 16, 32, 32))
        image.save(self.folder / "leaf.png")
        model = self.write("a.dae", collada(libraries=textured("<init_from>leaf.png</init_from>")))
        seen = self.look(model, 2, "--background", "transparent", output="color")[..., 3]
        np.testing.assert_array_equal(seen, [[1, 1], [0, 0]])

    def test_faces_with_no_material_do_not_take_another(self):
        self.write("a.png", png())
        bare = '<node><instance_geometry url="#square"/></node>'
        model = self.write("a.dae", collada(libraries=textured("<init_from>a.png</init_from>"), nodes=bare))
        self.assert_looks(model, np.full((2, 2, 3), 0.6))

    def test_vertex_colours_show_only_where_there_is_no_texture(self):
        self.write("a.png", png())
        for libraries, seen in (("", [[RED]]), (textured("<init_from>a.png</init_from>"), TILES)):
            text = collada(libraries=libraries).replace("<vertices", source("c", "1 0 0 " * 4, "R G B") + "<vertices")
            text = text.replace("<vcount>", '<input semantic="COLOR" source="#c" offset="0"/><vcount>')
            found = self.look(self.write("a.dae", text), len(seen))
            np.testing.assert_allclose(found / found.max(), seen, atol=0.02)

    def test_a_skin_follows_its_bone(self):
        libraries = f"""<library_controllers><controller id="skin"><skin source="#square">
{source("j", "bone", "JOINT", "name")}{source("b", IDENTITY, "TRANSFORM", "float4x4")}{source("w", "1", "WEIGHT")}
<joints><input semantic="JOINT" source="#j"/><input semantic="INV_BIND_MATRIX" source="#b"/></joints>
<vertex_weights count="4">
<input semantic="JOINT" source="#j" offset="0"/><input semantic="WEIGHT" source="#w" offset="1"/>
<vcount>1 1 1 1</vcount><v>0 0 0 0 0 0 0 0</v></vertex_weights></skin></controller></library_controllers>
<library_animations><animation id="rise">{source("t", "0 2", "TIME")}{source("y", "0 4", "Y")}
<sampler id="s"><input semantic="INPUT" source="#t"/><input semantic="OUTPUT" source="#y"/></sampler>
<channel source="#s" target="bone/place.Y"/></animation></library_animations>"""
        nodes = """<node id="bone" sid="bone" name="Bone" type="JOINT"><translate sid="place">0 0 0</translate></node>
<node id="body"><instance_controller url="#skin"><skeleton>#bone</skeleton></instance_controller></node>"""
        model = self.write("a.dae", collada('<unit meter="0.5"/>', libraries, nodes))
        self.assert_bounds(model, (0, 1, 0), (0.5, 1.5, 0), "--time", 1)


class Zae(ModelTest):
    def test_the_document_and_its_images_come_from_the_archive(self):
        document = collada(libraries=textured("<init_from>../Maps/a%20b.png</init_from>"))
        manifest = "<dae_root>\n./models/b.dae#scene </dae_root>"
        for parts in (
            {"a.dae": "", "a b.png": "", "manifest.xml": manifest, "models/b.dae": document, "maps/a b.png": png()},
            {"__MACOSX/._b.dae": "", "b.DAE": document, "elsewhere/a b.png": png()},
        ):
            self.assert_looks(self.write("a.zae", archive(parts)), TILES, "--strict")

    def test_it_reads_nothing_outside_the_archive(self):
        self.write("a.png", png())
        model = self.write("a.zae", archive({"a.dae": collada(libraries=textured("<init_from>a.png</init_from>"))}))
        self.assertRegex(self.info(model)["warnings"][0], "a.png: it is not found in the archive")
        self.refuse(1, "has no .dae file", "info", self.write("b.zae", archive({"a.png": png()})))


class CamerasAndLights(ModelTest):
    """The square is one metre wide, in units of half a metre. Each camera or light is 2 m above its middle."""

    def stage(self, kind, content, tool="", instances=1):
        library = f'<library_{kind}s><{kind} id="a&amp;b">{content}</{kind}></library_{kind}s>'
        instance = f'<!-- <instance_{kind}> --><instance_{kind} url="#a&amp;b"><extra/></instance_{kind}>' * instances
        nodes = '<node><scale>2 2 2</scale><instance_geometry url="#square"/></node>'
        nodes += f'<node name="it"><lookat>1 1 4 1 1 0 0 1 0</lookat>{instance}</node>'
        asset = f'<contributor><authoring_tool>{tool}</authoring_tool></contributor><unit meter="0.5"/>'
        return self.write("a.dae", collada(asset, library, nodes))

    def test_a_camera_has_its_view_however_that_is_stated(self):
        """Each sees 4 m by 2 m at the square."""
        tall = np.degrees(2 * np.arctan(0.5))
        for kind, lens, covered in (
            ("perspective", f"<yfov>{tall}</yfov><znear>3</znear><zfar>5</zfar>", 64),
            ("perspective", '<xfov sid="xfov">90</xfov><aspect_ratio>2</aspect_ratio>', 64),
            ("perspective", f"<xfov>90</xfov><yfov>{tall}</yfov>", 64),
            ("orthographic", "<xmag>4</xmag><aspect_ratio>2</aspect_ratio>", 64),
            ("orthographic", "<ymag>2</ymag><znear>1</znear><zfar>3</zfar>", 0),
        ):
            model = self.stage(
                "camera", f"<optics><technique_common><{kind}>{lens}</{kind}></technique_common></optics>"
            )
            depth = self.render(model, *PLAIN, "--size", "32x16", "--strict", aovs=["depth"])["depth"]
            self.assertEqual((np.isclose(depth[4:12, 12:20], 2).sum(), (depth > 0).sum()), (covered, covered), lens)

    def test_a_light_has_its_brightness_at_the_models_middle(self):
        """In lux, for the red of each."""
        fading = "<constant_attenuation>2</constant_attenuation><quadratic_attenuation>0.125</quadratic_attenuation>"
        cases = (
            ("directional", "", "Blender 3.6.0", 2),
            ("directional", "", "Blender 2.79.0", 2 * np.pi),
            ("point", fading, "", 2 * np.pi / (2 + 0.125 * 4**2)),
            ("point", fading, "Blender 2.80.75", 2 / (4 * np.pi) / 2**2),
            ("spot", "<falloff_angle>16</falloff_angle>", "", 2 * np.pi),
        )
        seen = []
        for kind, more, tool, lux in cases:
            content = f"<technique_common><{kind}><color>2 1 0</color>{more}</{kind}></technique_common>"
            radiance = self.look(self.stage("light", content, tool), 3, "--strict", output="color")
            seen.append(radiance[1, 1, :3] / lux)
            self.assertEqual(radiance[0, 0, 0] > 0, kind != "spot")
        np.testing.assert_allclose(seen, np.tile((0.6 / np.pi, 0.3 / np.pi, 0), (len(cases), 1)), atol=0.008)

    def test_they_add_no_objects_so_saved_animators_keep_their_targets(self):
        point = "<technique_common><point><color>1 1 1</color></point></technique_common>"
        none, two = (self.info(self.stage("light", point, instances=count)) for count in (0, 2))
        self.assertEqual((two["objects"], two["lights"]), (none["objects"], 1))
        self.assertRegex(two["warnings"][0], "has several lights")


class Damage(ModelTest):
    def test_a_file_that_is_cut_short_is_refused(self):
        self.refuse(1, r"a\.dae: the COLLADA reader refused it: \w+", "info", self.write("a.dae", collada()[:600]))

    def test_a_node_that_holds_itself_does_no_harm(self):
        nodes = '<node id="a"><instance_node url="#a"/></node>'
        self.refuse(
            1, r"a\.dae: the COLLADA reader (crashed|refused)", "info", self.write("a.dae", collada(nodes=nodes))
        )

    def test_an_import_program_that_fails_in_any_way_gives_an_error(self):
        model = self.write("a.dae", collada())
        (self.folder / "bin").mkdir()
        program = shutil.copy(PROGRAM, self.folder / "bin")
        for script, cause in (
            (None, "candela-import, which is missing"),
            ("kill -SEGV $$", r"crashed \(Segmentation fault\)"),
            ("while :; do :; done", "stopped at its time limit of 5 s"),
            ("printf glTF", "cut short"),
        ):
            if script:
                self.write("lib/candela-import", f"#!/bin/sh\n{script}\n").chmod(0o755)
            done = subprocess.run([program, "info", model], capture_output=True, text=True, timeout=100, check=False)
            self.assertEqual(done.returncode, 1)
            self.assertRegex(done.stderr, rf"a\.dae: .*{cause}")
