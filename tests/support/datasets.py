"""Reads datasets: COCO with pycocotools, and BOP as the description in its toolkit has it."""

import contextlib
import io
import json
import re
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from pycocotools.coco import COCO

from support.copies import BatchTest
from support.silhouettes import Array, assert_silhouette, cover, find_box, project


class DatasetTest(BatchTest):
    def setUp(self) -> None:
        super().setUp()
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))


def _refuse_doubles(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    assert len(dict(pairs)) == len(pairs), "a key stands twice"
    return dict(pairs)


def read_json(path: Path) -> Any:
    return json.loads(path.read_text(), object_pairs_hook=_refuse_doubles)


def read_coco(folder: Path) -> Any:
    with contextlib.redirect_stdout(io.StringIO()):
        coco = COCO(folder / "coco.json")
    for name, unique in (("images", coco.imgs), ("annotations", coco.anns), ("categories", coco.cats)):
        assert len(coco.dataset[name]) == len(unique), f"an id stands twice among the {name}"
    return coco


def read_ply(path: Path) -> tuple[Array, Array, Array]:
    """The positions, the normals and the triangles."""
    header, body = path.read_bytes().split(b"end_header\n", 1)
    assert b"format binary_little_endian 1.0" in header and b"property list uchar int vertex_indices" in header
    assert re.findall(rb"property float (\w+)", header) == b"x y z nx ny nz".split()
    vertex_count, face_count = map(int, re.findall(rb"element \w+ (\d+)", header))
    vertices = np.frombuffer(body, "<f4", 6 * vertex_count).reshape(-1, 6).astype(float)
    faces = np.frombuffer(body, [("count", "u1"), ("corners", "<i4", 3)], offset=24 * vertex_count)
    assert len(faces) == face_count and (faces["count"] == 3).all()
    return vertices[:, :3], vertices[:, 3:], faces["corners"]


def check_bop_scene(root: Path, scene: int, pictures: Iterable[str] | None = None) -> None:
    """Each model, put through its pose and the camera, must give its masks and its counts."""
    folder = root / f"train/{scene:06}"
    cameras, poses, infos = (read_json(folder / f"scene_{name}.json") for name in ("camera", "gt", "gt_info"))
    assert poses and list(cameras) == list(poses) == list(infos)
    for key in pictures or poses:
        assert poses[key]
        for number, (pose, info) in enumerate(zip(poses[key], infos[key], strict=True)):
            points, _, triangles = read_ply(root / f"models/obj_{pose['obj_id']:06}.ply")
            points = points @ np.reshape(pose["cam_R_m2c"], (3, 3)).T + pose["cam_t_m2c"]
            corners = project(points, np.reshape(cameras[key]["cam_K"], (3, 3)))[triangles]
            name = f"{int(key):06}_{number:06}.png"
            mask, visible = (np.asarray(Image.open(folder / kind / name)) == 255 for kind in ("mask", "mask_visib"))
            assert_silhouette(mask, corners)
            assert not (visible & ~mask).any()
            assert tuple(info["bbox_visib"]) == (find_box(visible) if visible.any() else (-1, -1, -1, -1))
            assert (info["px_count_visib"], info["px_count_valid"]) == (visible.sum(), mask.sum())
            assert info["visib_fract"] == info["px_count_visib"] / info["px_count_all"]
            first = np.floor(corners.min((0, 1)))  # of a picture that holds all of it
            width, height = np.ceil(corners.max((0, 1)) - first).astype(int) + 1
            least, most = (cover(corners - first, (width, height), grow) for grow in (-0.02, 0.02))
            assert least.sum() <= info["px_count_all"] <= most.sum()
            boxes = np.array([find_box(each) for each in (least, most)]) + np.array([*first, 0, 0])
            assert ((boxes.min(0) <= info["bbox_obj"]) & (info["bbox_obj"] <= boxes.max(0))).all()
