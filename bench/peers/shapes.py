"""The geometries of the benchmark's scenes."""

from array import array
from collections.abc import Callable, Iterable, Sequence
from math import cos, pi, sin, sqrt

TAU = 2 * pi

Vector = Sequence[float]
Geometry = tuple["array[float]", "array[float]", "array[int]"]  # positions, normals and indices, each flat


def sub(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


def unit(a: Vector) -> Vector:
    k = 1 / sqrt(a[0] * a[0] + a[1] * a[1] + a[2] * a[2])
    return a[0] * k, a[1] * k, a[2] * k


def surface(f: Callable[[float, float], Vector], nu: int, nv: int) -> Geometry:
    """2*nu*nv triangles over f(u, v), u and v in [0, 1]; the front faces df/du x df/dv."""
    pos, nrm, idx, e = array("f"), array("f"), array("I"), 1e-5
    for j in range(nv + 1):
        for i in range(nu + 1):
            u, v = i / nu, j / nv
            p = f(u, v)
            pos.extend(p)
            nrm.extend(unit(cross(sub(f(u + e, v), p), sub(f(u, v + e), p))))
    for j in range(nv):
        for i in range(nu):
            a = j * (nu + 1) + i
            b = a + nu + 1
            idx.extend((a, a + 1, b + 1, a, b + 1, b))
    return pos, nrm, idx


def quads(faces: Iterable[Sequence[Vector]]) -> Geometry:
    """Flat-shaded geometry from counter-clockwise quads."""
    pos, nrm, idx = array("f"), array("f"), array("I")
    for q in faces:
        a = len(pos) // 3
        for p in q:
            pos.extend(p)
        nrm.extend(list(unit(cross(sub(q[1], q[0]), sub(q[2], q[0])))) * 4)
        idx.extend((a, a + 1, a + 2, a, a + 2, a + 3))
    return pos, nrm, idx


def floor(half: float) -> Geometry:
    return quads([[(-half, 0, half), (half, 0, half), (half, 0, -half), (-half, 0, -half)]])


def box(low: Vector, high: Vector) -> Geometry:
    corners = [[(low, high)[i >> k & 1][k] for k in range(3)] for i in range(8)]
    faces = ((0, 4, 6, 2), (1, 3, 7, 5), (0, 1, 5, 4), (2, 6, 7, 3), (0, 2, 3, 1), (4, 5, 7, 6))
    return quads([corners[i] for i in face] for face in faces)


def sphere(rings: int) -> Geometry:
    """Of radius 1, with no gap at its poles or its seam."""
    pos, idx, around = array("f"), array("I"), 2 * rings
    for j in range(rings + 1):
        r, y = sin(pi * j / rings) if j % rings else 0, cos(pi * j / rings)
        for i in range(around):
            pos.extend((r * sin(TAU * i / around), y, r * cos(TAU * i / around)))
    for j in range(rings - 1):
        for i in range(around):
            a, b = (j + 1) * around + i, (j + 1) * around + (i + 1) % around
            idx.extend((a - around, a, b, a, b + around, b))
    return pos, pos, idx


def prop(k: int) -> Geometry:
    """One of 8 shapes of 512 triangles and radius about 1: four lobed balls, four rings."""

    def ball(u: float, v: float) -> Vector:
        a, b = TAU * u, pi * (0.002 + 0.996 * v)
        r = 0.85 + 0.05 * k * cos((k + 1) * a) * sin(b) ** 2
        return r * sin(b) * cos(a), r * cos(b), r * sin(b) * sin(a)

    def ring(u: float, v: float) -> Vector:
        a, b, t = TAU * u, TAU * v, 0.2 + 0.06 * (k - 4)
        r = 1 - t + t * cos(b)
        return r * cos(a), -t * sin(b) + 0.05 * (k - 4) * sin(2 * a), r * sin(a)

    return surface(ball if k < 4 else ring, 16, 16)


def knot() -> Geometry:
    """A trefoil tube of 15,000 triangles."""

    def spine(a: float) -> Vector:
        r = 1 + 0.45 * cos(3 * a)
        return r * cos(2 * a), r * sin(2 * a), 0.5 * sin(3 * a)

    def f(u: float, v: float) -> Vector:
        c = spine(TAU * u)
        t = unit(sub(spine(TAU * u + 1e-3), c))
        n = unit(cross(t, (0, 0, 1)))
        b = cross(n, t)
        return tuple(c[i] + 0.3 * (n[i] * cos(TAU * v) + b[i] * sin(TAU * v)) for i in range(3))

    return surface(f, 250, 30)


def building(columns: int, floors: int, height: float) -> Geometry:
    """A 16 m square tower with recessed windows, of about 1,000 triangles."""
    faces, w, h = [], 16 / columns, height / floors
    for c, s in ((1, 0), (0, 1), (-1, 0), (0, -1)):

        def rect(x0: float, y0: float, x1: float, y1: float, z: float, c: int = c, s: int = s) -> list[Vector]:
            return [(c * x + s * z, y, c * z - s * x) for x, y in ((x0, y0), (x1, y0), (x1, y1), (x0, y1))]

        for j in range(floors + 1):
            faces.append(rect(-8, max(0, (j - 0.2) * h), 8, min(height, (j + 0.2) * h), 8))
        for j in range(floors):
            y0, y1 = (j + 0.2) * h, (j + 0.8) * h
            for i in range(columns + 1):
                faces.append(rect(max(-8, (i - 0.2) * w - 8), y0, min(8, (i + 0.2) * w - 8), y1, 8))
            for i in range(columns):
                x0, x1 = (i + 0.2) * w - 8, (i + 0.8) * w - 8
                rim, pane = rect(x0, y0, x1, y1, 8), rect(x0 + 0.2, y0 + 0.2, x1 - 0.2, y1 - 0.2, 7.5)
                faces.append(pane)
                faces += [[rim[n - 1], rim[n], pane[n], pane[n - 1]] for n in range(4)]
    faces.append([(-8, height, 8), (8, height, 8), (8, height, -8), (-8, height, -8)])
    return quads(faces)


def bumpy_ball() -> Geometry:
    """100,352 triangles."""

    def f(u: float, v: float) -> Vector:
        a, b = TAU * u, pi * (0.0001 + 0.9998 * v)
        x, y, z = sin(b) * cos(a), cos(b), sin(b) * sin(a)
        r = 1 + 0.05 * sin(14 * x) * sin(13 * y + 1) * sin(15 * z) + 0.01 * sin(40 * x + 31 * y)
        return r * x, r * y, r * z

    return surface(f, 224, 224)
