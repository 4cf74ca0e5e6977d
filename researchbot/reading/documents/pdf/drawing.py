"""The straight lines that a reader sees on a page: strokes, thin bars and the edges of shading."""

import ctypes
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice, pairwise
from operator import sub
from typing import Any

import pypdfium2 as pdfium
from pypdfium2 import raw

from researchbot.reading.documents.pdf.geometry import Area
from researchbot.reading.documents.pdf.rulings import SNAP
from researchbot.reading.documents.pdf.view import PageView

MAX_PATHS = 10_000
"""A page with more is a map or a drawing."""
MAX_SEGMENTS = 5000
MAX_DEPTH = 8

Colour = tuple[int, ...]
Point = tuple[float, float]

_RECTANGLE = 5
"""Segments."""
_MAX_BENDS = 12
"""A box with round corners has no more. A curve on a chart has."""
_BAND = 16
_SYMBOL = 12
"""Points. A smaller shape is a letter or a mark on a chart."""
_WHITE = (255, 255, 255)


def visible_lines(page: pdfium.PdfPage, view: PageView) -> list[Area]:
    """Return each level or upright line as a thin area."""
    count = raw.FPDFPage_CountObjects(page)
    objects = [raw.FPDFPage_GetObject(page.raw, index) for index in range(count)]
    paths = list(islice(_paths(objects, pdfium.PdfMatrix(), 0), MAX_PATHS + 1))
    drawing = _Drawing(view)
    for path, matrix in paths if len(paths) <= MAX_PATHS else ():
        drawing.add(path, matrix)
    return drawing.lines()


def _paths(
    objects: list[Any], outer: pdfium.PdfMatrix, depth: int
) -> Iterator[tuple[Any, pdfium.PdfMatrix]]:
    """Yield each path, with the matrix of the forms that it lies in."""
    for one in objects:
        kind = raw.FPDFPageObj_GetType(one)
        if kind == raw.FPDF_PAGEOBJ_PATH:
            yield one, outer
        elif kind == raw.FPDF_PAGEOBJ_FORM and depth < MAX_DEPTH:
            count = raw.FPDFFormObj_CountObjects(one)
            inner = [raw.FPDFFormObj_GetObject(one, index) for index in range(count)]
            yield from _paths(inner, _matrix(one).multiply(outer), depth + 1)


def _matrix(page_object: Any) -> pdfium.PdfMatrix:
    matrix = raw.FS_MATRIX()
    raw.FPDFPageObj_GetMatrix(page_object, matrix)
    return pdfium.PdfMatrix.from_raw(matrix)


class _Drawing:
    def __init__(self, view: PageView) -> None:
        self._view = view
        self._lines: list[tuple[Area, Colour]] = []
        self._shades: dict[Colour, list[Area]] = {}
        self._is_filled, self._is_stroked = ctypes.c_int(), ctypes.c_int()
        self._sides = [ctypes.c_float() for _ in range(4)]
        self._channels = [ctypes.c_uint() for _ in range(4)]

    def add(self, path: Any, outer: pdfium.PdfMatrix) -> None:
        raw.FPDFPath_GetDrawMode(path, self._is_filled, self._is_stroked)
        fill = self._colour(raw.FPDFPageObj_GetFillColor, path) if self._is_filled else ()
        stroke = self._colour(raw.FPDFPageObj_GetStrokeColor, path) if self._is_stroked else ()
        segments, area = raw.FPDFPath_CountSegments(path), self._bounds(path, outer)
        # Nearly every path is a bar, a box or a dot, and then its bounds say it all.
        if min(area.width, area.height) <= SNAP or (segments <= _RECTANGLE and not stroke):
            self._fill(area, stroke or fill)
            return
        if max(area.width, area.height) < _SYMBOL:
            return
        for points in self._outlines(path, min(segments, MAX_SEGMENTS), outer):
            sides = [_around(pair) for pair in pairwise(points)]
            straight = [side for side in sides if min(side.width, side.height) < 1]
            if len(straight) == len(sides):
                self._fill(_around(points), fill)
            self._lines += [(side, stroke) for side in straight if stroke]

    def lines(self) -> list[Area]:
        """White shows only on shading. Shading on the same shading, as Word adds, never does."""
        shaded = _Shading(shade for group in self._shades.values() for shade in group)
        found = [line for line, colour in self._lines if colour != _WHITE or shaded.is_under(line)]
        for group in self._shades.values():
            alike = _Shading(group)
            found += [edge for one in group for edge in _edges(one) if not alike.is_under(edge)]
        return found

    def _fill(self, area: Area, colour: Colour) -> None:
        if colour and min(area.width, area.height) <= SNAP:
            self._lines.append((area, colour))
        elif colour and colour != _WHITE:
            self._shades.setdefault(colour, []).append(area)

    def _colour(self, getter: Any, path: Any) -> Colour:
        """Empty for one that is transparent."""
        red, green, blue, alpha = self._channels
        if not getter(path, red, green, blue, alpha):
            return (0, 0, 0)  # A pattern.
        return (red.value, green.value, blue.value) if alpha.value else ()

    def _bounds(self, path: Any, outer: pdfium.PdfMatrix) -> Area:
        left, bottom, right, top = self._sides
        raw.FPDFPageObj_GetBounds(path, left, bottom, right, top)
        x1, y1 = outer.on_point(left.value, bottom.value)
        x2, y2 = outer.on_point(right.value, top.value)
        return self._view.area(min(x1, x2), min(y1, y2), max(x1, x2), max(y1, y2))

    def _outlines(self, path: Any, segments: int, outer: pdfium.PdfMatrix) -> list[list[Point]]:
        outlines: list[list[Point]] = []
        bends = 0
        matrix, (x, y) = _matrix(path).multiply(outer), self._sides[:2]
        for index in range(segments):
            segment = raw.FPDFPath_GetPathSegment(path, index)
            raw.FPDFPathSegment_GetPoint(segment, x, y)
            point = self._view.point(*matrix.on_point(x.value, y.value))
            if not outlines or raw.FPDFPathSegment_GetType(segment) == raw.FPDF_SEGMENT_MOVETO:
                outlines.append([])
            elif min(map(abs, map(sub, point, outlines[-1][-1]))) > 0.05:
                bends += 1
                if bends > _MAX_BENDS:
                    return []
            outlines[-1].append(point)
        return outlines


def _around(points: list[Point] | tuple[Point, Point]) -> Area:
    xs, ys = zip(*points, strict=True)
    return Area(min(xs), min(ys), max(xs), max(ys))


def _edges(area: Area) -> list[Area]:
    level = [Area(area.left, y, area.right, y) for y in (area.top, area.bottom)]
    return level + [Area(x, area.top, x, area.bottom) for x in (area.left, area.right)]


class _Shading:
    """Shaded areas by their height on the page, as a table can have thousands."""

    def __init__(self, areas: Iterable[Area]) -> None:
        self._bands: dict[int, list[Area]] = defaultdict(list)
        for area in areas:
            for band in range(int(area.top // _BAND), int(area.bottom // _BAND) + 1)[:1000]:
                self._bands[band].append(area)

    def is_under(self, line: Area) -> bool:
        x, y = (line.left + line.right) / 2, (line.top + line.bottom) / 2
        return any(
            one.top + 1 < y < one.bottom - 1 and one.left + 1 < x < one.right - 1
            for one in self._bands.get(int(y // _BAND), ())
        )
