"""3MF, 3DS and OFF files, as they are seen."""

import json
import math
import zipfile

import numpy as np

from support import three_ds
from support.models import BLUE, GREEN, RED, TILES, ModelTest, png
from support.three_mf import PROPERTIES, archive, assembly, model, moved, relationships, square

GREY, NOTHING = (0.6, 0.6, 0.6), (0, 0, 0)


class ThreeMf(ModelTest):
    def package(self, root, parts=None, **options):
        parts = {"_rels/.rels": relationships("/3D/Top%20Part.model"), "3D/top part.model": root, **(parts or {})}
        return self.write("a.3mf", archive(parts, **options))

    def test_units_become_metres_and_z_up_becomes_y_up(self):
        for unit, metres in (("", 1e-3), ("micron", 1e-6), ("centimeter", 0.01), ("inch", 0.0254), ("foot", 0.3048)):
            file = self.package(model(square(1), (1, moved(0, 2000, 0, 1000)), unit=unit), zip64=unit == "inch")
            self.assert_bounds(file, np.multiply((0, 0, -2000), metres), np.multiply((1000, 1000, -2000), metres))

    def test_components_nest_across_parts_and_share_their_mesh(self):
        sheared = 'p:path="/3D/Objects/b.model" transform="1 0 0 0 1 0 2 0 1 0 0 0"'
        root = model(
            assembly(1, (1, sheared)) + assembly(2, (1, moved(1, 0, 0)), (1, moved(0, 0, 4))), (2, moved(0, 0, 0, 2))
        )
        file = self.package(root, {"3D/Objects/b.model": model(square(1) + square(2))}, method=zipfile.ZIP_STORED)
        self.assert_bounds(file, (0, 0, 0), (8, 10, 0))
        self.assertEqual([self.info(file)[key] for key in ("triangles", "unique_triangles")], [4, 2])

    def test_each_kind_of_property_colours_its_triangles(self):
        cells = [  # the attributes of the lower right triangle and of the object, and the colour at (0.75, 0.25)
            ("", "", GREY),
            ("", 'pid="1" pindex="1"', BLUE),
            ('p1="0"', 'pid="1" pindex="1"', RED),
            ('pid="2" p1="1"', 'pid="1" pindex="1"', (0.216, 1, 0)),
            ('pid="2" p1="0" p2="2" p3="0"', "", (0.5, 0.5, 0)),
            ('pid="4" p1="0" p2="1" p3="2"', "", TILES[1, 1]),
            ('pid="4" p1="3" p2="2" p3="1"', "", TILES[0, 1]),
            ('pid="5" p1="0"', "", (0.25, 0, 0.75)),
            ('pid="6" p1="0"', "", GREEN),
        ]
        objects = "".join(square(10 + i, lower, own) for i, (lower, own, _) in enumerate(cells))
        items = [(10 + i, moved(i % 3 / 3, 0, (2 - i // 3) / 3, 1 / 3)) for i in range(9)]
        file = self.package(model(PROPERTIES + objects, *items), {"3D/Textures/a": png()})
        seen = self.look(file, 6, "--strict")[1::2, 1::2].reshape(9, 3)
        np.testing.assert_allclose(seen, [color for *_, color in cells], atol=0.02)

    def test_a_display_colours_alpha_blends(self):
        file = self.package(model(PROPERTIES + square(9, own='pid="1" pindex="2"'), 9), {"3D/Textures/a": png()})
        self.assertAlmostEqual(self.look(file, 2, "--background", "transparent", output="color")[0, 0, 3], 0.4, 2)

    def test_a_bambu_project_has_its_filaments_and_no_modifiers(self):
        path = 'p:path="/3D/Objects/object_1.model" '
        parts = [(1, path + moved(0, 0, 0, 0.5)), (1, path + moved(0.5, 0, 0, 0.5)), (2, path + moved(0, -1, 0))]
        settings = """<config><object id="3"><metadata key="extruder" value="2"/><part id="1" subtype="normal_part"/>
<part id="1" subtype="normal_part"><metadata key="extruder" value="3"/></part><part id="2" subtype="modifier_part"/>
</object><plate><metadata key="extruder" value="9"/></plate></config>"""
        project = {"default_filament_colour": [""], "filament_colour": ["#FF0000", "#00FF00", "#0000FFFF"]}
        file = self.package(
            model(assembly(3, *parts) + assembly(4, parts[0]), 3, (4, moved(0, 0, 0.5))),
            {
                "3D/Objects/object_1.model": model(square(1) + square(2)),
                "Metadata/model_settings.config": settings,
                "Metadata/project_settings.config": json.dumps(project, indent=4),
            },
        )
        self.assert_looks(file, [[RED, NOTHING], [GREEN, BLUE]], "--strict")

    def test_a_prusa_project_has_its_paint_and_no_modifiers(self):
        # The lower triangle is cut in four: filament 2 at (0, 0), 3 at (1, 0), none at (1, 1), and 1 in the middle.
        settings = """<config><object id="1"><metadata type="object" key="extruder" value="2"/>
<volume firstid="0" lastid="0"><metadata key="volume_type" value="ModelPart"/></volume>
<volume firstid="1" lastid="1"><metadata key="volume_type" value="SupportBlocker"/></volume></object></config>"""
        colors = '; extruder_colour = #FF0000;"";#0000FF\n; filament_colour = #FFFFFF;#00FF00;#FFFFFF\n'
        file = self.package(
            model(square(1, 'slic3rpe:mmu_segmentation="80C043"'), 1),
            {"Metadata/Slic3r_PE_model.config": settings, "Metadata/Slic3r_PE.config": colors},
        )
        seen = self.look(file, 4, "--strict")[(3, 3, 1, 2, 0), (1, 3, 3, 2, 0)]
        np.testing.assert_allclose(seen, [GREEN, BLUE, GREEN, RED, NOTHING], atol=0.02)

    def test_what_is_left_out_is_named(self):
        text = model(square(1, 'pid="7"', 'name="a &amp; &#xe9;"'), 1).replace("</mesh>", "<b:beamlattice/></mesh>")
        self.assertRegex(str(self.info(self.package(text))["warnings"]), 'lattice of the object "a & é".*not define')

    def test_damage_is_refused_with_its_place(self):
        sound = model(square(1), 1)
        doubling = square(1) + "".join(assembly(i + 1, (i, ""), (i, "")) for i in range(1, 40))
        for text, cause in (
            (sound[:-30], "part.model: line 5: it is cut short"),
            (sound.replace('v3="3"', 'v3="4"'), "line 5: .*v3 is missing or out of range: there are only 4"),
            (sound.replace('x="1"', 'x="one"'), "a vertex needs a number"),
            (model(square(1), 2), "the object 2, which .* does not define"),
            (model(square(1), (1, 'transform="1 0 0"')), "12 finite numbers"),
            (model(square(1) + assembly(2, (2, "")), 2), "hold themselves"),
            (model(doubling, 40), "more objects than the limit"),
            (model("", unit="mile"), '"mile" is not a unit'),
        ):
            self.refuse(1, rf"a\.3mf: .*{cause}", "info", self.package(text))
        whole = self.package(sound, method=zipfile.ZIP_STORED).read_bytes()
        self.refuse(1, "it is cut short", "info", self.write("a.3mf", whole[:-30]))
        self.refuse(1, "does not match its checksum", "info", self.write("a.3mf", whole.replace(b'x="1"', b'x="2"')))


class ThreeDs(ModelTest):
    def scene(self, objects, nodes=b""):
        return self.write("a.3ds", three_ds.scene(objects, nodes))

    def test_materials_have_colours_and_tiled_maps(self):
        self.write("tile.png", png())
        paints = three_ds.material("a", (0, 0, 255)) + three_ds.material(
            "b", (9, 9, 9), three_ds.texture("TILE.PNG", 2)
        )
        self.assert_looks(self.scene(three_ds.mesh("m", material="a") + paints), [[BLUE]], "--strict")
        self.assert_looks(self.scene(paints + three_ds.mesh("m", material="b")), np.tile(TILES, (2, 2, 1)), "--strict")

    def test_faces_are_smooth_only_where_they_share_a_group(self):
        """A ridge along x = 0.75, whose two faces have vertices of their own."""
        left, right = [(0.75, 0, -9), (0.75, 0, 9), (-8.25, 9, 0)], [(0.75, 0, 9), (0.75, 0, -9), (9.75, 9, 0)]
        for groups, normal in (((0, 0), (-0.71, 0, 0.71)), ((1, 2), (-0.71, 0, 0.71)), ((3, 6), (0, 0, 1))):
            file = self.scene(three_ds.mesh("m", left + right, [(0, 1, 2), (3, 4, 5)], groups=groups))
            np.testing.assert_allclose(self.look(file, 1, output="normal")[0, 0], normal, atol=0.03)

    def test_nodes_place_instances_and_other_objects_stay(self):
        objects = three_ds.mesh("m", place=(5, 0, 0)) + three_ds.mesh("unlisted", place=(0, 3, 0))
        objects += three_ds.mesh("hidden", place=(0, 0, 99), more=three_ds.chunk(0x4010))
        nodes = three_ds.node(7, "m", 3, (1, 0, 0), {0: 4}) + three_ds.node(3, "$$$DUMMY", places={0: 2})
        file = self.scene(objects, nodes + three_ds.node(8, "m", places={0: -4}))
        self.assert_bounds(file, (-4, 0, -3), (6, 1, 0))
        self.assertEqual([self.info(file)[key] for key in ("instances", "meshes")], [4, 3])

    def test_keys_move_and_turn_a_node_at_30_frames_a_second(self):
        file = self.scene(
            three_ds.mesh("m"), three_ds.node(0, "m", places={0: 0, 60: 8}, turns={0: 0, 60: 2 * math.pi})
        )
        self.assert_bounds(file, (1, 0, 0), (2, 1, 0), "--time", 0.5)

    def test_damage_is_refused_with_its_place(self):
        self.refuse(
            1, "0x4D4D, at offset 6, is cut short", "info", self.write("a.3ds", three_ds.scene(three_ds.mesh("m"))[:-9])
        )
        self.refuse(
            1, r"a\.3ds: the chunk 0x4120.*out of range", "info", self.scene(three_ds.mesh("m", faces=[(0, 1, 4)]))
        )


class Off(ModelTest):
    CORNERS = ("0 0 0", "1 0 0", "1 1 0", "0 1 0")

    def off(self, head, vertex="", face=""):
        return self.write("a.off", "\r\n".join([head, *(f"{at} {vertex}" for at in self.CORNERS), f"4 0 1 2 3 {face}"]))

    def test_its_header_may_be_written_in_any_way(self):
        for head in ("OFF\n4 1 4", "OFF4 1 0", "# by hand\n\nOFF # one square\n\n4 1", "4 1 0"):
            self.assert_bounds(self.off(head), (0, 0, 0), (1, 1, 0))
        self.assert_bounds(self.off("4OFF 4 1 0", "0.5"), (0, 0, 0), (2, 2, 0))
        self.assertEqual(self.info(self.write("cloud", "OFF\n2 0 0\n0 0 0\n1 1 1\n"))["points"], 2)

    def test_vertices_and_faces_have_srgb_colours(self):
        self.assert_looks(self.off("STCNOFF 4 1 0", "0 0 1 128 255 0 255 0 0"), [[(0.216, 1, 0)]])
        self.assert_looks(self.off("OFF 4 1 0", face="0.0 0.0 1.0"), [[BLUE]])

    def test_damage_is_refused_with_its_line(self):
        self.refuse(1, r"a\.off: line 6: the file is cut short", "info", self.off("OFF 4 2 0"))
        self.refuse(
            1, "line 5: 5 is out of range", "info", self.write("a.off", "OFF 3 1\n" + "0 0 0\n" * 3 + "3 0 1 5")
        )
