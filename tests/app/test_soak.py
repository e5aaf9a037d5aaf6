"""The short form of bench/soak.c."""

import subprocess

from support.command import PROGRAM, CommandTest
from support.gltf import Gltf, sphere


class Soak(CommandTest):
    def test_frames_loads_and_engines_leave_the_picture_and_the_memory_as_they_were(self):
        file = Gltf()
        file.node(mesh=file.mesh(sphere(8), file.material((0.8, 0.3, 0.1))))
        command = [PROGRAM.parents[1] / "bench/soak", file.save(self.folder / "ball.glb"), "500", "20", "3"]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        self.assertIn("with the right picture", done.stdout)
