"""Writes into the DOM, as text, what a browser shows for an element but its text leaves out."""

from selectolax.lexbor import LexborHTMLParser

from researchbot.reading.spelling.formulas import write_formulas
from researchbot.reading.spelling.icons import name_icons
from researchbot.reading.spelling.images import load_lazy_images
from researchbot.reading.spelling.signs import add_signs
from researchbot.reading.spelling.tabs import label_panels


def spell_out(tree: LexborHTMLParser) -> None:
    write_formulas(tree)
    label_panels(tree)
    load_lazy_images(tree)
    name_icons(tree)
    add_signs(tree)
