"""Writes 3MF packages. Their +Z is up, so what faces +Z in Candela lies in their XZ plane."""

import io
import zipfile
from collections.abc import Mapping
from unittest import mock

SCHEMAS = "http://schemas.microsoft.com/3dmanufacturing"

# Groups 1 to 6: base materials, colours, a texture and its corners, a mix, and colours under that texture.
PROPERTIES = """
<basematerials id="1"><base name="red" displaycolor="#FF0000"/><base name="blue" displaycolor="#0000ffFF"/>
<base name="glass" displaycolor="#FFFFFF66"/></basematerials>
<m:colorgroup id="2"><m:color color="#00FF00"/><m:color color="#80FF00FF"/><m:color color="#FF0000"/></m:colorgroup>
<m:texture2d id="3" path="/3D/Textures/a" contenttype="image/png" tilestyleu="mirror"/>
<m:texture2dgroup id="4" texid="3"><m:tex2coord u="0" v="0"/><m:tex2coord u="1" v="0"/><m:tex2coord u="1" v="1"/>
<m:tex2coord u="0" v="1"/></m:texture2dgroup>
<m:compositematerials id="5" matid="1" matindices="0 1"><m:composite values="0.1 0.3"/></m:compositematerials>
<m:multiproperties id="6" pids="1 2"><m:multi pindices="1"/></m:multiproperties>"""


def archive(parts: Mapping[str, str | bytes], zip64: bool = False, method: int = zipfile.ZIP_DEFLATED) -> bytes:
    stream = io.BytesIO()
    limit = 0 if zip64 else 2**31
    with mock.patch("zipfile.ZIP64_LIMIT", limit), zipfile.ZipFile(stream, "w", method) as file:
        for name, content in parts.items():
            file.writestr(name, content)
    return stream.getvalue()


def relationships(root: str) -> str:
    return f"""<Relationships><Relationship Target="/a.png" Type="{SCHEMAS}/thumbnail"/>
<Relationship Target="{root}" Type="{SCHEMAS}/2013/01/3dmodel"/></Relationships>"""


def model(resources: str, *items: int | tuple[int, str], unit: str = "meter") -> str:
    """An item is an object's id, or that and more attributes."""
    pairs = [item if isinstance(item, tuple) else (item, "") for item in items]
    build = "".join(f'<item objectid="{number}" {more}/>' for number, more in pairs)
    return f"""\ufeff<?xml version="1.0" encoding="UTF-8"?>
<model {f'unit="{unit}"' * bool(unit)} xmlns="{SCHEMAS}/core/2015/02" xmlns:m="{SCHEMAS}/material/2015/02"
xmlns:p="{SCHEMAS}/production/2015/06"><metadata name="Title"><![CDATA[<object>]]></metadata>
<resources>{resources}</resources><build>{build}</build></model>"""


def square(number: int, lower: str = "", own: str = "", upper: str = "") -> str:
    """The unit square, with the attributes of its lower right triangle, of the object, and of its upper left one."""
    corners = "".join(f'<vertex x="{x}" y="0" z="{z}"/>' for x, z in ((0, 0), (1, 0), (1, 1), (0, 1)))
    faces = f'<triangle v1="0" v2="1" v3="2" {lower}/>\n<triangle v1="0" v2="2" v3="3" {upper}></triangle>'
    mesh = f"<mesh><vertices>{corners}</vertices><triangles>{faces}</triangles></mesh>"
    return f'<object id="{number}" {own}>{mesh}</object>'


def assembly(number: int, *components: tuple[int, str]) -> str:
    listed = "".join(f'<component objectid="{each}" {more}/>' for each, more in components)
    return f'<object id="{number}"><components>{listed}</components></object>'


def moved(x: float, y: float, z: float, scale: float = 1) -> str:
    return f'transform="{scale} 0 0 0 {scale} 0 0 0 {scale} {x} {y} {z}"'
