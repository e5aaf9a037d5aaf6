"""Writes DDS files, and blocks for them."""

import struct

from support.ktx2 import pack_bits


def dds(size: tuple[int, int], form: int | bytes, data: bytes, *, levels: int = 1, cube: bool = False) -> bytes:
    """`form` is a DXGI format, or a code of four bytes."""
    code = form if isinstance(form, bytes) else b"DX10"
    header = struct.pack(
        "<4s7I44x2I4s20x2I12x", b"DDS ", 124, 0x21007, *size[::-1], 0, 0, levels, 32, 4, code, 0x1000, 0xFE00 * cube
    )
    return header + (struct.pack("<5I", form, 3, 4 * cube, 1, 0) if code == b"DX10" else b"") + data


def count_blocks(width: int, height: int) -> int:
    return (max(width, 1) + 3) // 4 * ((max(height, 1) + 3) // 4)


def solid_bc7(color: tuple[int, ...]) -> bytes:
    """One block of mode 5. The red, green and blue lose their lowest bit, but 0 and 255 are exact."""
    ends = [(value >> 1, 7) for value in color[:3] for _ in range(2)]
    return pack_bits((32, 8), *ends, *[(color[3], 8)] * 2, (0, 62))


def solid_bc6h(halves: tuple[int, ...]) -> bytes:
    """One unsigned block of mode 15, from the bits of three half floats."""
    ends = [-(-half * 64 // 31) for half in halves]
    tops = [field for end in ends for field in ((0, 4), (int(f"{end >> 10:06b}"[::-1], 2), 6))]
    return pack_bits((15, 5), *((end & 1023, 10) for end in ends), *tops, (0, 63))
