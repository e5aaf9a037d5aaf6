"""Replays each fuzz target's seeds, and the corpus that fuzzing has grown from them."""

import subprocess

from fuzzer import unpack_corpus

from support.command import PROGRAM, CommandTest


class Corpus(CommandTest):
    def test_no_input_of_the_corpus_does_harm(self):
        unpack_corpus(self.folder)
        for target in sorted(self.folder.iterdir()):
            with self.subTest(target=target.name):
                files = sorted(target.iterdir())
                command = [PROGRAM.parents[1] / "tests/fuzz_replay", target.name, *files]
                done = subprocess.run(
                    command, capture_output=True, text=True, errors="replace", timeout=300, check=False
                )
                self.assertEqual(done.returncode, 0, done.stdout[-200:] + done.stderr)
                self.assertEqual(len(done.stdout.splitlines()), len(files))
