"""Writes COLLADA documents around one square."""


def collada(
    asset: str = "",
    libraries: str = "",
    nodes: str = '<node><instance_geometry url="#square">{paint}</instance_geometry></node>',
) -> str:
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


def source(name: str, values: str, fields: str, kind: str = "float") -> str:
    count, width = len(values.split()), 16 if kind == "float4x4" else len(fields.split())
    array = "Name_array" if kind == "name" else "float_array"
    parameters = "".join(f'<param name="{field}" type="{kind}"/>' for field in fields.split())
    return f"""<source id="{name}"><{array} id="{name}-a" count="{count}">{values}</{array}><technique_common>
<accessor source="#{name}-a" count="{count // width}" stride="{width}">{parameters}</accessor>
</technique_common></source>"""


def textured(image: str) -> str:
    return f"""<library_images><image id="i">{image}</image></library_images>
<library_effects><effect id="e"><profile_COMMON><technique sid="t"><lambert><diffuse>
<texture texture="i" texcoord="uv"/></diffuse></lambert></technique></profile_COMMON></effect></library_effects>
<library_materials><material id="paint"><instance_effect url="#e"/></material></library_materials>"""
