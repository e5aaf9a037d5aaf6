"""COLLADA, through the import program; and what happens when that program fails."""

import shutil
import subprocess

import numpy as np

from support.collada import collada, source, textured
from support.command import PROGRAM
from support.models import RED, TILES, ModelTest, png, tile

IDENTITY = "1 0 0 0 0 1 0 0 0 0 1 0 0 0 0 1"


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

    def test_a_vertex_that_is_nan_costs_its_own_faces(self):
        text = collada().replace("0 0 0 1 0 0 1 1 0 0 1 0", "0 0 0 1 0 0 1 1 0 -nan(ind)\t1.#QNAN -1.#IND00")
        text = text.replace('"1" material', '"2" material').replace("4</vcount><p>0 1 2", "3 3</vcount><p>0 1 2 0 2")
        for each in (text, text.replace("-nan(ind)\t1.#QNAN -1.#IND00", "0 3.40282e+38 0")):
            info = self.info(self.write("a.dae", each))
            self.assertEqual(info["triangles"], 1)
            self.assertRegex(info["warnings"][0], "1 faces .* not finite")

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
