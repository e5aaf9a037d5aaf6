"""3MF, 3DS, OFF and ZAE files, COLLADA's cameras and lights, and the framing of point clouds."""

import json
import math
import unittest
import uuid
import warnings
import zipfile

import numpy as np

import candela
from support import three_ds
from support.collada import collada, textured
from support.command import DEVICE
from support.dds import dds, solid_bc7
from support.models import BLUE, GREEN, RED, TILES, ModelTest, png
from support.three_mf import PROPERTIES, archive, assembly, model, moved, relationships, square

GREY, NOTHING = (0.6, 0.6, 0.6), (0, 0, 0)
QUICK = {"effects": False, "samples": 1}


def setUpModule():
    InProcess.engine = unittest.enterModuleContext(candela.Engine(DEVICE, validate=True))


class InProcess(ModelTest):
    """It draws with one engine for all, since a command takes most of a second to start one. Warnings are errors."""

    engine: candela.Engine

    def load(self, file):
        """From a copy, since an engine loads a path only once."""
        world = self.enterContext(candela.World(self.engine))
        with warnings.catch_warnings(action="error"):
            world.load(self.write(f"{uuid.uuid4()}{file.suffix}", file.read_bytes()))
        return world

    def look(self, model, cells, output="albedo"):
        camera = candela.Camera(pose=[[1, 0, 0, 0.5], [0, 1, 0, 0.5], [0, 0, 1, 5], [0, 0, 0, 1]], ortho=1)
        picture = self.load(model).render((5 * cells,) * 2, camera, ("albedo", "normal"), "none", **QUICK)
        return np.array(picture[output])[2::5, 2::5]

    def assert_looks(self, model, colors):
        np.testing.assert_allclose(self.look(model, len(colors)), colors, atol=0.02)


class ThreeMf(InProcess):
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
        seen = self.look(file, 6)[1::2, 1::2].reshape(9, 3)
        np.testing.assert_allclose(seen, [color for *_, color in cells], atol=0.02)

    def test_a_display_colours_alpha_blends(self):
        file = self.package(model(PROPERTIES + square(9, own='pid="1" pindex="2"'), 9), {"3D/Textures/a": png()})
        (glass,) = next(each for each in self.load(file) if each.mesh).materials
        self.assertEqual((glass["alpha_mode"], round(glass["alpha"], 3)), ("blend", 0.4))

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
        self.assert_looks(file, [[RED, NOTHING], [GREEN, BLUE]])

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
        seen = self.look(file, 4)[(3, 3, 1, 2, 0), (1, 3, 3, 2, 0)]
        np.testing.assert_allclose(seen, [GREEN, BLUE, GREEN, RED, NOTHING], atol=0.02)

    def test_a_vertex_that_is_not_finite_costs_its_triangle(self):
        text = model(square(1), 1).replace('x="0" y="0" z="1"', 'x="-nan(ind)" y="1.#QNAN" z="-1.#IND00"')
        found = self.info(self.package(text))
        self.assertEqual((found["triangles"], len(found["warnings"])), (1, 1))

    def test_what_is_left_out_is_named(self):
        text = model(square(1, 'pid="7"', 'name="a &amp; &#xe9;"'), 1).replace("</mesh>", "<b:beamlattice/></mesh>")
        file = self.package(text, {"Metadata/model_settings.config": '<config><object id="1"><a name="5" x"/>'})
        self.assertRegex(
            str(self.info(file)["warnings"]), 'settings are left.*lattice of the object "a & é".*not define'
        )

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


class ThreeDs(InProcess):
    def scene(self, objects, nodes=b""):
        return self.write("a.3ds", three_ds.scene(objects, nodes))

    def test_materials_have_colours_and_tiled_maps(self):
        self.write("tile.png", png())
        paints = three_ds.material("a", (0, 0, 255)) + three_ds.material(
            "b", (9, 9, 9), three_ds.texture("TILE.PNG", 2)
        )
        self.assert_looks(self.scene(three_ds.mesh("m", material="a") + paints), [[BLUE]])
        self.assert_looks(self.scene(paints + three_ds.mesh("m", material="b")), np.tile(TILES, (2, 2, 1)))

    def painted(self, image):
        return self.scene(three_ds.material("a", (9, 9, 9), three_ds.texture(image)) + three_ds.mesh("m", material="a"))

    def test_a_maps_name_may_be_cut_as_for_dos(self):
        self.write("maps/Brick_wall_old.jpeg", png())
        self.write("maps/brick_wall.tga", b"")
        for name in ("BRICK_WA.JPE", "BRICK_~1.JPE"):
            self.assert_looks(self.painted(name), TILES)
        self.assertRegex(self.info(self.painted("BRICK.JPE"))["warnings"][0], "not found")
        self.write("maps/brick_wall_new.jpeg", png())
        self.assertRegex(self.info(self.painted("BRICK_WA.JPE"))["warnings"][0], "not found")

    def test_a_colour_maps_alpha_cuts_holes(self):
        self.write("leaf.dds", dds((8, 4), 98, solid_bc7((255, 0, 0, 0)) + solid_bc7((255, 0, 0, 255))))
        self.assert_looks(self.painted("LEAF.DDS"), [[NOTHING, RED]] * 2)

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


class Off(InProcess):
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


class Zae(InProcess):
    def test_the_document_and_its_images_come_from_the_archive(self):
        document = collada(libraries=textured("<init_from>../Maps/a%20b.png</init_from>"))
        manifest = "<dae_root>\n./models/b.dae#scene </dae_root>"
        for parts in (
            {"a.dae": "", "a b.png": "", "manifest.xml": manifest, "models/b.dae": document, "maps/a b.png": png()},
            {"__MACOSX/._b.dae": "", "b.DAE": document, "elsewhere/a b.png": png()},
        ):
            self.assert_looks(self.write("a.zae", archive(parts)), TILES)

    def test_a_path_from_another_machine_finds_the_image_in_its_own_folder(self):
        for name in ("file:///C:/work/wood/a.png", '"C:\\work\\wood\\a.png"'):
            document = collada(libraries=textured(f"<init_from>{name}</init_from>"))
            parts = {"m/a.dae": document, "m/metal/a.png": "", "m/wood/a.png": png()}
            self.assert_looks(self.write("a.zae", archive(parts)), TILES)

    def test_it_reads_nothing_outside_the_archive(self):
        self.write("a.png", png())
        model = self.write("a.zae", archive({"a.dae": collada(libraries=textured("<init_from>a.png</init_from>"))}))
        self.assertRegex(self.info(model)["warnings"][0], "a.png: it is not found in the archive")
        self.refuse(1, "has no .dae file", "info", self.write("b.zae", archive({"a.png": png()})))


class CamerasAndLights(InProcess):
    """The square is one metre wide, in units of half a metre. Each camera or light is 2 m above its middle."""

    def stage(self, kind, content, tool="", instances=1):
        library = f'<library_{kind}s><{kind} id="a&amp;b">{content}</{kind}></library_{kind}s>'
        instance = f'<!-- <instance_{kind}> --><instance_{kind} url="#a&amp;b"><extra/></instance_{kind}>' * instances
        nodes = '<node><scale>2 2 2</scale><instance_geometry url="#square"/></node>'
        nodes += f'<node id="it"><lookat>1 1 4 1 1 0 0 1 0</lookat>{instance}</node>'
        asset = f'<contributor><authoring_tool>{tool}</authoring_tool></contributor><unit meter="0.5"/>'
        return self.write("a.dae", collada(asset, library, nodes))

    def test_a_camera_has_its_view_however_that_is_stated(self):
        """Each sees 4 m by 2 m at the square."""
        tall = np.degrees(2 * np.arctan(0.5))
        for kind, lens, planes in (
            ("perspective", f"<yfov>{tall}</yfov><znear>3</znear><zfar>5</zfar>", (1.5, 2.5)),
            ("perspective", '<xfov sid="xfov">90</xfov><aspect_ratio>2</aspect_ratio>', (0, 0)),
            ("perspective", f"<xfov>90</xfov><yfov>{tall}</yfov>", (0, 0)),
            ("orthographic", "<xmag>4</xmag><aspect_ratio>2</aspect_ratio>", (0, 0)),
            ("orthographic", "<ymag>2</ymag><znear>1</znear><zfar>3</zfar>", (0.5, 1.5)),
        ):
            optics = f"<optics><technique_common><{kind}>{lens}</{kind}></technique_common></optics>"
            world = self.load(self.stage("camera", optics))
            np.testing.assert_allclose(world.view((32, 16)).project((2.5, 1.5, 0)), (31.5, -0.5), atol=1e-3)
            camera = world["it"].get("camera")
            self.assertEqual((camera["projection"], camera["near_plane"], camera["far_plane"]), (kind, *planes))

    def test_a_light_has_its_brightness_at_the_models_middle(self):
        fading = "<constant_attenuation>2</constant_attenuation><quadratic_attenuation>0.125</quadratic_attenuation>"
        for kind, more, tool, lux in (
            ("directional", "", "Blender 3.6.0", 2),
            ("directional", "", "Blender 2.79.0", 2 * np.pi),
            ("point", fading, "", 2 * np.pi / (2 + 0.125 * 4**2)),
            ("point", fading, "Blender 2.80.75", 2 / (4 * np.pi) / 2**2),
            ("spot", "<falloff_angle>16</falloff_angle>", "", 2 * np.pi),
        ):
            content = f"<technique_common><{kind}><color>2 1 0</color>{more}</{kind}></technique_common>"
            light = self.load(self.stage("light", content, tool))["it"].get("light")
            self.assertEqual((light["kind"], *light["color"]), (kind, 1, 0.5, 0))
            self.assertAlmostEqual(light["intensity"] / (1 if kind == "directional" else 2**2), lux, 4)
        self.assertAlmostEqual(light["outer_angle"], np.radians(8))

    def test_they_add_no_objects_so_saved_animators_keep_their_targets(self):
        point = "<technique_common><point><color>1 1 1</color></point></technique_common>"
        none, two = (self.info(self.stage("light", point, instances=count)) for count in (0, 2))
        self.assertEqual((two["objects"], two["lights"]), (none["objects"], 1))
        self.assertRegex(two["warnings"][0], "has several lights")


class Framing(InProcess):
    SHEET = np.mgrid[:40, :40, :1].reshape(3, -1).T / 40

    def cloud(self, *more):
        points = np.vstack([self.SHEET, *more])
        return self.load(self.write("a.obj", "".join(f"v {x} {y} {z}\n" for x, y, z in points)))

    def test_strays_do_not_move_the_camera(self):
        clean, spoilt = (
            self.cloud(),
            self.cloud(np.random.default_rng(1).normal(0, 300, (12, 3)), np.full((20, 3), -40)),
        )
        np.testing.assert_allclose(spoilt.view().ray(0, 0), clean.view().ray(0, 0), atol=1e-5)
        np.testing.assert_allclose(spoilt.orbit(3)[1].pose, clean.orbit(3)[1].pose, atol=1e-5)
        self.assertGreater(np.ptp(spoilt.bounds[:, 0]), 300)

    def test_a_survey_keeps_its_precision_beside_the_points_that_were_missed(self):
        site, largest = (500_000, 5_000_000, 100), np.finfo(np.float32).max
        points = np.vstack([(0, 0, 0), (0, 0, largest), self.SHEET + site])
        survey = self.load(self.write("a.obj", "".join(f"v {x} {y} {z}\n" for x, y, z in points)))
        np.testing.assert_allclose(survey.view().project(site), self.cloud().view().project((0, 0, 0)), atol=0.01)

    def test_thin_parts_and_small_far_ones_stay_in_view(self):
        for part in (np.linspace((0, 1, 0), (0, 5, 0), 28), np.add(self.SHEET[:10] / 10, (30, 0, 0))):
            view = self.cloud(part, [(3000, 0, 0)]).view((100, 100))
            places = np.array([view.project(point) for point in (*part, *self.SHEET[[0, 39, -40, -1]])])
            self.assertAlmostEqual(np.abs(places - 49.5).max(), 43, delta=0.1)  # framing fills 86%
