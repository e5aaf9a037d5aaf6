"""OBJ, PLY and STL files, as they are seen; and the files that a model refers to."""

import os
import re
import struct

import numpy as np
from PIL import Image

from support.command import PLAIN
from support.gltf import CORNERS, Gltf, rectangle, sphere
from support.models import BLUE, GREEN, RED, TILES, ModelTest, tile
from support.three_mf import archive

SQUARE = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n"
NOTHING = (0, 0, 0)


def ply(form, elements, body, end="\n"):
    return end.join(["ply", f"format {form} 1.0", *elements, "end_header", ""]).encode() + body


def stl(triangles, title=b"solid", attribute=0):
    facets = b"".join(struct.pack("<12fH", 0, 0, 0, *triangle.flat, attribute) for triangle in triangles)
    return title.ljust(80) + struct.pack("<I", len(triangles)) + facets


class Obj(ModelTest):
    def square(self, material, name="model.obj"):
        self.write(name.replace(".obj", " 1.mtl"), f"newmtl Material #1\n{material}\n")
        return self.write(name, f"mtllib model 1.mtl\n{SQUARE}usemtl Material #1\nf -4/1 -3/2 -2/3 -1/4\n")

    def test_texture_options_move_and_clamp_a_map(self):
        tile().save(self.folder / "floor tile.png")
        self.assert_looks(self.square("Kd 0 0 0\nmap_Kd -s 2 2 1 -mm 0 1 floor tile.png"), np.tile(TILES, (2, 2, 1)))
        self.assert_looks(self.square("map_Kd -o 0 0.5 -clamp on floor tile.png"), TILES[[0, 0]])

    def test_an_opacity_map_cuts_holes_and_tr_1_is_opaque(self):
        Image.fromarray(np.eye(2, dtype=np.uint8).repeat(8, 0).repeat(8, 1) * 255).save(self.folder / "holes.png")
        self.assert_looks(self.square("Kd 1 0 0\nTr 1\nmap_d holes.png"), [[RED, NOTHING], [NOTHING, RED]])

    def test_a_colour_maps_alpha_cuts_holes_unless_it_holds_something_else(self):
        for alphas, corner in (((0, 255), NOTHING), ((0, 40), RED), ((140, 255), RED)):
            image = Image.new("RGBA", (16, 16), (255, 0, 0, alphas[1]))
            image.paste((255, 0, 0, alphas[0]), (0, 0, 8, 8))
            image.save(self.folder / "leaf.png")
            self.assert_looks(self.square("map_Kd leaf.png"), [[corner, RED], [RED, RED]])

    def test_polypaint_colours_the_positions_before_it(self):
        halves = [f"v 0 {y} 0\nv 1 {y} 0\nv 1 {y + 0.5} 0\nv 0 {y + 0.5} 0\n" for y in (0, 0.5)]
        paint = f"#MRGB {'ff80FF00' * 3}\r\n#MRGB 0080ff00\r\n"
        model = self.write("a.obj", f"{halves[0]}f 1 2 3 4\n{halves[1]}{paint}f 5 6 7 8\n\0\r\n")
        self.assert_looks(model, [[(0.216, 1, 0)] * 2, [(1, 1, 1)] * 2], "--strict")

    def test_a_vertex_that_is_nan_costs_its_own_faces(self):
        corners = np.array([*CORNERS, (np.nan, 0, 0)], np.float32)
        indices = np.array([(1, 2, 4), (0, 1, 2), (0, 2, 3)])
        file = Gltf()
        file.node(mesh=file.mesh(corners[indices], file.material()))
        file.doc["accessors"][0] |= {"min": [np.nan, -np.inf, 0], "max": [np.inf, 1, 0]}
        for model in (
            self.write("a.obj", f"{SQUARE}v -nan(ind) 0 0\nf 2 3 5\nf 1 2 3 4\n"),
            self.write("a.stl", stl(corners[indices])),
            file.save(self.folder / "a.glb"),
        ):
            info = self.info(model)
            self.assertEqual((info["triangles"], info["bounds"]["size"]), (2, [1, 1, 0]))
            self.assertRegex(info["warnings"][0], "1 faces .* not finite")

    def test_a_bump_map_holds_heights_or_normals(self):
        Image.fromarray(np.tile(np.arange(256, dtype=np.uint8), (4, 1))).save(self.folder / "ramp.png")
        Image.new("RGB", (4, 4), (128, 204, 229)).save(self.folder / "tilt.png")
        for line, normal in (("bump -bm 64 ramp.png", (-0.5, 0, 1)), ("map_Bump tilt.png", (0, 0.6, 0.8))):
            seen = self.look(self.square(line), 1, output="normal")[0, 0]
            np.testing.assert_allclose(seen, normal / np.linalg.norm(normal), atol=0.01)

    def test_faces_show_both_sides_unless_they_lie_back_to_back(self):
        self.write("m.mtl", "newmtl a\nKd 1 0 0\nnewmtl b\nKd 0 0 1\n")
        self.assert_looks(self.square("Kd 0 1 0"), [[GREEN]], side=-1)
        model = self.write("a.obj", f"mtllib m.mtl\n{SQUARE}{SQUARE}usemtl a\nf 1 2 3 4\nusemtl b\nf 6 5 8 7\n")
        self.assert_looks(model, [[RED]])
        self.assert_looks(model, [[BLUE]], side=-1)

    def test_a_library_from_blender_means_what_its_exporter_does(self):
        tile().save(self.folder / "a.png")
        model = self.write("a.obj", f"mtllib a.mtl\n{SQUARE}usemtl a\nf 1/1 2/2 3/3 4/4\n")
        self.write("a.mtl", "# Blender MTL File\nnewmtl a\nKd 0.8 0.8 0.8\nmap_Kd a.png\n")
        self.assert_looks(model, TILES)
        for illum, metallic in ((2, 0), (3, 0.75)):
            self.write("a.mtl", f"# Blender\nnewmtl a\nKa .75 .75 .75\nKd 0.1 0 0\nKs .5 .5 .5\nillum {illum}\n")
            self.assert_looks(model, [[(0.1, 0, 0)]])
            self.assertAlmostEqual(self.view(model, "metallic"), metallic, delta=0.02)

    def test_an_object_keeps_the_material_before_it_except_from_blender(self):
        self.write("m.mtl", "newmtl a\nKd 1 0 0\n")
        for first, seen in (("# Maya", RED), ("# Blender 3.4.1", (0.6, 0.6, 0.6))):
            self.assert_looks(
                self.write("a.obj", f"{first}\nmtllib m.mtl\n{SQUARE}usemtl a\no b\nf 1 2 3 4\n"), [[seen]]
            )

    def test_a_scan_shows_its_texture_and_else_its_vertex_colours(self):
        self.write("m.mtl", "newmtl a\nmap_Kd a.png\n")
        colored = "".join(f"{line} 1 0 0\n" if line[1] == " " else f"{line}\n" for line in SQUARE.splitlines())
        for use in ("usemtl a\n", ""):
            model = self.write("a.obj", f"mtllib m.mtl\n{colored}{use}f 1/1 2/2 3/3 4/4\n")
            tile().save(self.folder / "a.png")
            self.assert_looks(model, TILES, "--strict")
            (self.folder / "a.png").unlink()
            self.assert_looks(model, [[RED]])

    def test_any_size_and_place_is_framed_alike(self):
        seen = []
        for scale, origin in ((1, 0), (5e-6, 0), (0.1, np.array([500000.3, 5000000.3, 100])), (1e5, 0)):
            lines = [f"v {x:.17g} {y:.17g} {z:.17g}\n" for x, y, z in sphere(4).reshape(-1, 3) * scale + origin]
            model = self.write("a.obj", "".join(line + "f -3 -2 -1\n" * (i % 3 == 2) for i, line in enumerate(lines)))
            seen.append(self.render(model, "--size", "48x48", "--samples", 1)["color"])
            self.assertLess(np.abs(seen[-1] - seen[0]).mean(), 2e-3, scale)
        self.assertGreater(seen[0][..., :3].std(), 0.05)


class PlyAndStl(ModelTest):
    def test_a_binary_ply_has_srgb_colours_in_either_byte_order(self):
        fields = [f"property double {name}" for name in "xyz"] + ["property list uchar short other"]
        fields += [f"property uchar {name}" for name in ("red", "green", "blue")]
        elements = ["element vertex 4", *fields, "element face 1", "property list uchar uint vertex_index"]
        for form, mark in (("binary_little_endian", "<"), ("binary_big_endian", ">")):
            body = b"".join(struct.pack(mark + "3dBh3B", *corner, 1, 7, 128, 255, 0) for corner in CORNERS)
            model = self.write("a.ply", ply(form, elements, body + struct.pack(mark + "B4I", 4, 0, 1, 2, 3), "\r\n"))
            self.assert_looks(model, [[(0.216, 1, 0)]])

    def test_the_alpha_of_colours_blends_unless_it_is_unused(self):
        def assert_covers(model, share):
            flags = ("--background", "transparent")
            self.assertAlmostEqual(self.look(model, 1, *flags, output="color")[0, 0, 3], share, delta=0.01)

        place = ["element vertex 4", "property float x", "property float y"]
        color = [f"property uchar {name}" for name in ("red", "green", "blue", "alpha")]
        face = ["element face 1", "property list uchar int vertex_indices"]
        corners = ("0 0", "1 0", "1 1", "0 1")
        for alphas, share in (((51,) * 4, 0.2), ((0, 255, 255, 0), 0.5), ((0,) * 4, 1), ((255,) * 4, 1)):
            body = "".join(f"{at} 255 0 0 {alpha}\n" for at, alpha in zip(corners, alphas, strict=True)) + "4 0 1 2 3"
            assert_covers(self.write("a.ply", ply("ascii", place + color + face, body.encode())), share)
        body = "\n".join([*corners, "4 0 1 2 3 255 0 0 153"])
        assert_covers(self.write("a.ply", ply("ascii", place + face + color, body.encode())), 0.6)
        for rgba, share in (("1 0 0 0.25", 0.25), ("255 0 0 102", 0.4), ("1 0 0 0", 1)):
            assert_covers(self.write("a.obj", "".join(f"v {at} 0 {rgba}\n" for at in corners) + "f 1 2 3 4\n"), share)

    def test_a_line_may_hold_more_than_the_header_says_or_several_records(self):
        elements = ["element vertex 4", "property float x", "property float y"]
        elements += ["element face 2", "property list uchar int vertex_indices"]
        for body in (b"0 0 7\n1 0 7\n1 1 7\n0 1 7\n3 0 1 2 1 1 1\n3 0 2 3 9 9", b"0 0 1 0 1 1 0 1\n3 0 1 2 3 0 2 3\n"):
            self.assert_looks(self.write("a.ply", ply("ascii", elements, body)), np.full((2, 2, 3), 0.6), "--strict")

    def test_gaussian_splats_are_points_of_their_opacity(self):
        names = ("x", "y", "f_dc_0", "f_dc_1", "f_dc_2", "opacity")
        elements = ["element vertex 2", *(f"property float {name}" for name in names)]
        model = self.write("a.ply", ply("ascii", elements, b"0.25 0.75 1 1 1 -1\n0.75 0.25 1 1 1 2\n"))
        seen = self.look(model, 2, "--background", "transparent", output="color")[..., 3]
        np.testing.assert_allclose(seen, np.diag(1 / (1 + np.exp([1, -2]))), atol=0.01)
        self.assertRegex(self.info(model)["warnings"][0], "Gaussian splats are shown as points")

    def test_a_ply_from_meshlab_has_its_texture(self):
        tile().save(self.folder / "a.png")
        elements = ["comment TextureFile a.png", "element vertex 4", "property float x", "property float y"]
        elements += ["element face 1", "property list uchar int vertex_indices", "property list uchar float texcoord"]
        body = b"0 0\n1 0\n1 1\n0 1\n4 0 1 2 3 8 0 0 1 0 1 1 0 1"
        self.assert_looks(self.write("a.ply", ply("ascii", elements, body)), TILES, "--strict")

    def test_faces_of_one_colour_do_not_hide_those_of_the_vertices(self):
        color = [f"property uchar {name}" for name in ("red", "green", "blue")]
        elements = ["element vertex 4", "property float x", "property float y", *color, "element face 2"]
        elements += ["property list uchar int vertex_indices", *color]
        for other, seen in (("0 0 255", RED), ("0 255 0", BLUE)):
            body = f"0 0 255 0 0\n2 0 255 0 0\n0 2 255 0 0\n2 2 255 0 0\n3 0 1 2 0 0 255\n3 1 3 2 {other}\n"
            self.assert_looks(self.write("a.ply", ply("ascii", elements, body.encode())), [[seen]])

    def test_a_text_stl_may_part_its_closing_words(self):
        facet = "facet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\nend loop\nend facet\n"
        self.assertEqual(self.info(self.write("a.stl", f"solid\n{facet * 2}end solid\n"), "--strict")["triangles"], 2)

    def test_a_binary_stl_from_meshlab_has_its_colours(self):
        title = b"COLOR=\x7f\x7f\x7f MATERIAL=\x7f\x7f\x7f"
        self.assert_looks(self.write("a.stl", stl(rectangle(0, 0, 1, 1), title, 0x801F)), [[RED]])

    def test_a_binary_stl_may_begin_with_solid_be_padded_and_have_colours(self):
        square = rectangle(0, 0, 1, 1)
        self.assert_looks(self.write("a.STL", stl(square, attribute=0xFC00) + b"\r\n"), [[RED]], "--strict")
        self.assert_looks(self.write("a.stl", stl(square, b"COLOR=\0\xff\0\xff", 0x8000)), [[GREEN]])

    def test_points_and_lines_are_seen(self):
        elements = ["element vertex 2", "property float x", "property float y", "property float red"]
        cloud = self.write("a.ply", ply("ascii", elements, b"0.25 0.75 1\nnan nan 1\n"))
        self.assert_looks(cloud, [[RED, NOTHING], [NOTHING, NOTHING]])
        lines = self.write("a.obj", "v 0 .25 0 0 0 1\nv 1 .25 0 0 0 1\nv .75 .75 0 0 1 0\nl 1 2\np 3\n")
        self.assert_looks(lines, [[NOTHING, GREEN], [BLUE, BLUE]])


class Referred(ModelTest):
    def model(self, name):
        self.write("model/m.mtl", f"newmtl a\nmap_Kd {name}\n")
        return self.write("model/a.obj", f"mtllib m.mtl\n{SQUARE}usemtl a\nf 1/1 2/2 3/3 4/4\n")

    def place(self, name):
        tile().save(self.write(name, ""), "PNG")

    def test_a_file_is_found_however_its_name_is_written(self):
        for name in ("model/maps/a b.png", "model/100%25.png", "model/Textures/büro.png"):
            self.place(name)
        for name in (
            "Maps\\A B.PNG",
            '".\\\\maps\\\\a b.png"',
            "maps/a%20b.png",
            "100%25.png",
            "C:\\Users\\me\\work\\maps\\a b.png",
            "/home/other/b%C3%BCro.png",
            "file:///D:/büro.png",
            "../../gone/maps/a b.png",
        ):
            self.assertEqual(self.info(self.model(name), "--strict")["textures"], 1, name)

    def test_a_name_in_the_code_page_of_windows_is_found(self):
        self.place("model/büro.png")
        model = self.model("")
        self.write("model/m.mtl", "newmtl a\r\nmap_Kd C:\\Entwürfe\\büro.png\r\n".encode("cp1252"))
        self.assertEqual(self.info(model, "--strict")["textures"], 1)

    def test_a_missing_file_is_a_warning_with_the_paths_tried(self):
        info = self.info(self.model("old\\gone.png"))
        self.assertEqual(info["triangles"], 2)
        self.assertRegex(info["warnings"][0], r"not found; tried \S*model/old/gone\.png, \S*model/gone\.png")

    def test_a_model_reads_only_its_own_folder_tree_unless_more_is_allowed(self):
        self.place("model-2/a.png")
        self.model("")
        (self.folder / "model/link.png").symlink_to("../model-2/a.png")
        for name in ("../model-2/a.png", self.folder / "model-2/a.png", "link.png"):
            info = self.info(self.model(name))
            self.assertEqual(info["textures"], 0)
            self.assertRegex(info["warnings"][0], r"outside the model's folder; --allow-folder '\S*/model-2'")
            self.assertEqual(self.info(self.model(name), "--allow-folder", "model-2", "--strict")["textures"], 1)
        file = Gltf()
        file.node(mesh=file.square(file.material()))
        self.write("data.bin", file.data)
        self.refuse(1, "outside the model's folder", "info", file.save(self.folder / "model/a.gltf", "../data.bin"))

    def test_images_alone_are_read_from_the_image_folders_beside_a_model(self):
        for name in ("images/a.png", "Textures/b.png", "materials/textures/c.png", "tex-2/d.png", "other/tex/e.png"):
            self.place(name)
        (self.folder / "maps").symlink_to("other/tex")
        for name in (
            "../images/a.png",
            "../Textures/b.png",
            "../materials/textures/c.png",
            "c.png",
            "C:\\work\\images\\a.png",
            "model://robot/materials/textures/c.png",
        ):
            self.assertEqual(self.info(self.model(name), "--strict")["textures"], 1, name)
        for name in ("../tex-2/d.png", "../other/tex/e.png", "../images/../tex-2/d.png", "../maps/e.png"):
            self.assertRegex(self.info(self.model(name))["warnings"][0], "outside the model's folder")
        self.write("materials/far.mtl", "newmtl a\n")
        model = self.write("model/b.obj", f"mtllib ../materials/far.mtl\n{SQUARE}usemtl a\nf 1 2 3\n")
        self.assertRegex(self.info(model)["warnings"][0], "outside the model's folder")
        file = Gltf()
        file.node(mesh=file.square(file.material()))
        self.write("images/data.bin", file.data)
        model = file.save(self.folder / "model/a.gltf", "../images/data.bin")
        self.refuse(1, "outside the model's folder", "info", model)

    def test_a_known_format_is_refused_by_its_name(self):
        for name, content, words in (
            ("a.blend", b"\x28\xb5\x2f\xfd", "a Blender file.*Export > glTF"),
            ("a.USDA", "#usda 1.0\n", "USD.*Blender"),
            ("a.usdz", archive({"a.usdc": "PXR-USDC"}), "USD"),
            ("a.usd", "#usda 1.0\nv 1 2 3\n", "USD"),
            ("b.fbx", "BLENDER-v300", "a Blender file"),
            ("a.zip", archive({"a.obj": SQUARE}), "a ZIP archive.*unpack"),
            ("part", "ISO-10303-21;\n", "STEP.*FreeCAD"),
        ):
            self.refuse(1, f"{name}: it is {words}", "info", self.write(name, content))

    def test_a_pipe_is_not_read(self):
        model = self.model("pipe.png")
        os.mkfifo(self.folder / "model/pipe.png")
        self.assertRegex(self.info(model)["warnings"][0], "not a regular file")

    def test_names_stay_text(self):
        model = self.write("a.obj", b'o a\x1b[2J"caf\xe9\nusemtl a\x1b]0;x\x07b\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n')
        done = self.candela("render", model, *PLAIN, "--size", "8x8", "-o", "a.png", "--stats", "a.json")
        self.assertIn(r'"a\x1b]0;x\x07b"', done.stderr)
        self.assertIn(r'"a\u001B[2J\"caf?"', (self.folder / "a.json").read_text())

    def test_names_stay_out_of_the_syntax_of_a_dot_file(self):
        name = '"]; evil -> evil [label="\\'
        self.write("m.mtl", f"newmtl {name}x\nmap_Kd {name}.png\n")
        tile().save(self.folder / ".png", "PNG")
        model = self.write(f"{name}.obj", f"mtllib m.mtl\no {name}x\n{SQUARE}usemtl {name}x\nf 1/1 2/2 3/3\n")
        self.succeed("graph", model, "--size", "8x8", "-o", "a.dot")
        syntax = re.sub(r'"(\\.|[^"\\])*"', "", (self.folder / "a.dot").read_text())
        self.assertIn("digraph", syntax)
        self.assertNotRegex(syntax, 'evil|"')

    def test_a_file_past_the_limit_of_size_is_refused_at_once(self):
        os.truncate(self.write("a.ply", ""), 2**34 + 1)
        self.refuse(1, r"a\.ply: is larger than the limit of 16 GiB", "info", "a.ply")
