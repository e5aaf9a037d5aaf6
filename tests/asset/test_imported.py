"""FBX and COLLADA, through the import program; and what happens when that program fails."""

import base64
import io
import shutil
import subprocess

import numpy as np

from support.command import PROGRAM
from support.models import RED, TILES, ModelTest, tile

IDENTITY = "1,0,0,0,0,1,0,0,0,0,1,0,0,0,0,1"
SECOND = 46186158000  # in FBX's ticks


def fbx(objects="", connections="", centimetres=100, z_up=False, square="", bone=""):
    """A unit square in the XY plane, which is model 2, and a bone, which is model 3."""
    axes = {"UpAxis": 2, "FrontAxis": 1, "FrontAxisSign": -1} if z_up else {"UpAxis": 1, "FrontAxis": 2}
    axes = {"UpAxisSign": 1, "FrontAxisSign": 1, "CoordAxis": 0, "CoordAxisSign": 1} | axes
    settings = "".join(f'P: "{key}", "int", "Integer", "",{value}\n' for key, value in axes.items())
    return f"""; FBX 7.4.0 project file
FBXHeaderExtension: {{\n FBXVersion: 7400\n}}
GlobalSettings: {{\n Properties70: {{\n{settings}P: "UnitScaleFactor", "double", "Number", "",{centimetres}\n}}\n}}
Objects: {{
Geometry: 1, "Geometry::square", "Mesh" {{
Vertices: *12 {{\n a: 0,0,0,1,0,0,1,1,0,0,1,0\n}}
PolygonVertexIndex: *4 {{\n a: 0,1,2,-4\n}}
LayerElementUV: 0 {{
MappingInformationType: "ByPolygonVertex"\nReferenceInformationType: "Direct"\nUV: *8 {{\n a: 0,0,1,0,1,1,0,1\n}}\n}}
LayerElementMaterial: 0 {{
MappingInformationType: "AllSame"\nReferenceInformationType: "IndexToDirect"\nMaterials: *1 {{\n a: 0\n}}\n}}
Layer: 0 {{
LayerElement: {{\nType: "LayerElementUV"\nTypedIndex: 0\n}}
LayerElement: {{\nType: "LayerElementMaterial"\nTypedIndex: 0\n}}\n}}\n}}
Model: 2, "Model::square", "Mesh" {{\n Properties70: {{\n{square}}}\n}}
Model: 3, "Model::bone", "LimbNode" {{\n Properties70: {{\n{bone}}}\n}}
Material: 4, "Material::paint", "" {{\nShadingModel: "lambert"\n Properties70: {{
P: "DiffuseColor", "Color", "", "A",0.5,0.5,0.5\n}}\n}}
{objects}}}
Connections: {{\nC: "OO",2,0\nC: "OO",3,0\nC: "OO",1,2\nC: "OO",4,2\n{connections}}}
"""


def vector(name, x, y, z):
    return f'P: "{name}", "{name if name.startswith("Lcl") else "Vector3D"}", "", "A",{x},{y},{z}\n'


def fbx_animation(target, name, axis, end):
    """One curve, from 0 to `end` over a second."""
    objects = f"""AnimationStack: 10, "AnimStack::move", "" {{\n Properties70: {{
P: "LocalStop", "KTime", "Time", "",{SECOND}\n}}\n}}
AnimationLayer: 11, "AnimLayer::base", "" {{\n}}
AnimationCurveNode: 12, "AnimCurveNode::R", "" {{\n Properties70: {{\n}}\n}}
AnimationCurve: 13, "AnimCurve::", "" {{
KeyTime: *2 {{\n a: 0,{SECOND}\n}}\nKeyValueFloat: *2 {{\n a: 0,{end}\n}}\n}}
"""
    return objects, f'C: "OO",11,10\nC: "OO",12,11\nC: "OP",12,{target}, "{name}"\nC: "OP",13,12, "d|{axis}"\n'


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


def png():
    stream = io.BytesIO()
    tile().save(stream, "PNG")
    return stream.getvalue()


class Fbx(ModelTest):
    def test_units_become_metres_and_z_up_becomes_y_up(self):
        moved = vector("Lcl Translation", 2, 0, 0)
        self.assert_bounds(self.write("a.fbx", fbx(square=moved)), (2, 0, 0), (3, 1, 0))
        self.assert_bounds(self.write("a.fbx", fbx(centimetres=1, square=moved)), (0.02, 0, 0), (0.03, 0.01, 0))
        self.assert_bounds(self.write("a.fbx", fbx(centimetres=2.54, z_up=True)), (0, 0, -0.0254), (0.0254, 0, 0))

    def test_an_embedded_texture_takes_the_place_of_the_colour(self):
        objects = f"""Texture: 5, "Texture::t", "" {{\nFileName: "C:/gone/t.png"\nRelativeFilename: "gone/t.png"\n}}
Video: 6, "Video::t", "Clip" {{\nType: "Clip"\nFileName: "C:/gone/t.png"\nRelativeFilename: "gone/t.png"
Content: , "{base64.b64encode(png()).decode()}"\n}}\n"""
        self.assert_looks(
            self.write("a.fbx", fbx(objects, 'C: "OP",5,4, "DiffuseColor"\nC: "OO",6,5\n')), TILES, "--strict"
        )

    def test_reflection_is_metallic_only_from_blender(self):
        numbers = 'P: "ReflectionFactor", "Number", "", "A",1\nP: "ShininessExponent", "Number", "", "A",100\n'
        text = fbx().replace('P: "DiffuseColor"', numbers + 'P: "DiffuseColor"')
        self.assertEqual(self.view(self.write("a.fbx", text), "metallic"), 0)
        model = self.write("a.fbx", text.replace("7400", '7400\nCreator: "Blender (stable FBX IO) - 3.4.1"'))
        self.assertEqual(self.view(model, "metallic"), 1)
        self.assertLess(self.view(model, "roughness"), 0.1)

    def test_a_skin_follows_its_bone_in_any_unit(self):
        objects, connections = fbx_animation(3, "Lcl Translation", "Y", 2)
        objects += f"""Deformer: 7, "Deformer::", "Skin" {{\n}}
Deformer: 8, "SubDeformer::", "Cluster" {{\nIndexes: *2 {{\n a: 2,3\n}}\nWeights: *2 {{\n a: 1,1\n}}
Transform: *16 {{\n a: {IDENTITY[:-7]}-3,0,0,1\n}}\nTransformLink: *16 {{\n a: {IDENTITY[:-7]}3,0,0,1\n}}\n}}\n"""
        connections += 'C: "OO",7,1\nC: "OO",8,7\nC: "OO",3,8\n'
        for unit in (1, 0.01):
            model = self.write("a.fbx", fbx(objects, connections, 100 * unit, bone=vector("Lcl Translation", 3, 0, 0)))
            self.assert_bounds(model, (0, 0, 0), (unit, unit, 0))
            self.assert_bounds(model, (0, 0, 0), (unit, 2 * unit, 0), "--time", 0.5)

    def test_an_animated_rotation_follows_its_pre_rotation(self):
        turned = vector("PreRotation", 0, 0, 90) + vector("Lcl Translation", 5, 0, 0)
        model = self.write("a.fbx", fbx(*fbx_animation(2, "Lcl Rotation", "Z", 90), square=turned))
        self.assert_bounds(model, (4, 0, 0), (5, 1, 0), "--time", 0)
        self.assert_bounds(model, (4, -1, 0), (5, 0, 0), "--time", 1)

    def test_an_animated_rotation_turns_about_its_pivot(self):
        model = self.write(
            "a.fbx", fbx(*fbx_animation(2, "Lcl Rotation", "Z", 90), square=vector("RotationPivot", 1, 1, 0))
        )
        self.assert_bounds(model, (1, 0, 0), (2, 1, 0), "--time", 1)

    def test_a_blend_shape_is_animated(self):
        objects, connections = fbx_animation(8, "DeformPercent", "DeformPercent", 100)
        objects += """Deformer: 7, "Deformer::", "BlendShape" {\n}
Deformer: 8, "SubDeformer::up", "BlendShapeChannel" {\nDeformPercent: 0\nFullWeights: *1 {\n a: 100\n}\n}
Geometry: 9, "Geometry::up", "Shape" {\nIndexes: *1 {\n a: 2\n}\nVertices: *3 {\n a: 0,2,0\n}
Normals: *3 {\n a: 0,0,0\n}\n}\n"""
        model = self.write("a.fbx", fbx(objects, connections + 'C: "OO",7,1\nC: "OO",8,7\nC: "OO",9,8\n', 10))
        self.assert_bounds(model, (0, 0, 0), (0.1, 0.1, 0))
        self.assert_bounds(model, (0, 0, 0), (0.1, 0.2, 0), "--time", 0.5)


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
        identity = IDENTITY.replace(",", " ")
        libraries = f"""<library_controllers><controller id="skin"><skin source="#square">
{source("j", "bone", "JOINT", "name")}{source("b", identity, "TRANSFORM", "float4x4")}{source("w", "1", "WEIGHT")}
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
        self.refuse(1, r"a\.fbx: the FBX reader refused it: \w+", "info", self.write("a.fbx", fbx()[:700]))
        self.refuse(1, r"a\.dae: the COLLADA reader refused it: \w+", "info", self.write("a.dae", collada()[:600]))

    def test_a_node_that_holds_itself_does_no_harm(self):
        nodes = '<node id="a"><instance_node url="#a"/></node>'
        self.refuse(
            1, r"a\.dae: the COLLADA reader (crashed|refused)", "info", self.write("a.dae", collada(nodes=nodes))
        )

    def test_an_import_program_that_fails_in_any_way_gives_an_error(self):
        model = self.write("a.fbx", fbx())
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
            self.assertRegex(done.stderr, rf"a\.fbx: .*{cause}")
