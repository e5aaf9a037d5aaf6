"""Writes small KTX2 files."""

import struct


def ktx2(
    size: int,
    *levels: bytes,
    model: int = 1,
    form: int = 37,
    faces: int = 1,
    scheme: int = 0,
    keys: bytes = b"",
    shared: bytes = b"",
) -> bytes:
    """A square, largest level first. The model is 1 for the Vulkan format `form`, 163 for ETC1S, or 166 for UASTC."""
    descriptor = struct.pack("<IIHH4B28x", 44, 0, 2, 40, model, 1, 1, 0)
    start = 80 + 24 * len(levels)
    parts = (start, 44, start + 44, len(keys), start + 44 + len(keys), len(shared))
    header = struct.pack("<13I2Q", form * (model == 1), 1, size, size, 0, 0, faces, len(levels), scheme, *parts)
    for i, level in enumerate(levels):
        header += struct.pack("<3Q", parts[4] + len(shared) + sum(map(len, levels[i + 1 :])), len(level), 0)
    return b"\xabKTX 20\xbb\r\n\x1a\n" + header + descriptor + keys + shared + b"".join(reversed(levels))


def key(name: str, value: str) -> bytes:
    entry = f"{name}\0{value}\0".encode()
    return struct.pack("<I", len(entry)) + entry + bytes(-len(entry) % 4)


def pack_bits(*fields: tuple[int, int]) -> bytes:
    """Each is a value and its number of bits."""
    text = "".join(f"{value:0{count}b}" for value, count in reversed(fields))
    return int(text, 2).to_bytes((len(text) + 7) // 8, "little")


def solid_uastc(color: tuple[int, ...]) -> bytes:
    """One block in a Zstandard frame."""
    block = pack_bits((0x17, 5), *((value, 8) for value in color)).ljust(16, b"\0")
    return ktx2(4, b"\x28\xb5\x2f\xfd\x20\x10\x81\0\0" + block, model=166, scheme=2)


def huffman(zero: int, one: int) -> list[tuple[int, int]]:
    """A code of one bit for two symbols."""
    lengths = [(int(place in (4, 18)), 3) for place in range(19)]
    return [(one + 1, 14), (19, 5), *lengths, *((int(symbol in (zero, one)), 1) for symbol in range(one + 1))]


def striped_etc1s() -> bytes:
    """One block with the base colour 31, 31, 0 and the widest steps, whose columns have the four selectors."""
    deltas = [*huffman(0, 1), *huffman(15, 16), *huffman(0, 1), *huffman(0, 7)]
    endpoints = pack_bits(*deltas, (0, 1), (1, 1), (0, 1), (0, 1), (1, 1))
    selectors = pack_bits((4, 3), *[(0b11100100, 8)] * 4)
    tables = pack_bits(*huffman(3, 255), *huffman(0, 1) * 3, (0, 13))
    header = struct.pack("<2H9I", 1, 1, len(endpoints), len(selectors), len(tables), 0, 0, 0, 1, 0, 0)
    return ktx2(4, b"\0", model=163, scheme=1, shared=header + endpoints + selectors + tables)
