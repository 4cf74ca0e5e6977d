"""Score main-content extraction on WCXB, five-fold by registered domain.

Each fold is read by a model trained on the other four. The score is taken from the page's real
Markdown, rendered back to text. A second line also counts the alternative text of images, which
stands in the Markdown but which a browser does not show. Features and settings are chosen on two
thirds of the domains, and the rest are shown apart.

Usage: python benchmarks/main_content/evaluate.py FOLDER
Needs lightgbm, and about five minutes of CPU.
"""

import argparse
import gc
import time
from collections import defaultdict
from pathlib import Path
from statistics import fmean

from corpus import FOLDS, HEADERS, load, score, words
from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser
from train import fit

from researchbot.reading import ReadOptions, parse_html
from researchbot.reading.content.model import Model
from researchbot.reading.webpage import read_tree

RENDERER = MarkdownIt().enable(["table", "strikethrough"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path, help="holds ground-truth/ and html/")
    gc.disable()  # The corpus is millions of objects, and none is garbage.
    examples = load(parser.parse_args().folder)
    gc.freeze()  # Or the collector would charge each page for walking the whole corpus.
    gc.enable()
    scores, seconds = defaultdict(list), 0.0
    for fold in range(FOLDS):
        model = Model(fit([example for example in examples if example.fold != fold]))
        for example in (example for example in examples if example.fold == fold):
            start = time.process_time()
            tree = parse_html(example.body, HEADERS)
            page = read_tree(tree, example.url, ReadOptions(), model=model)
            seconds += time.process_time() - start
            rendered = LexborHTMLParser(RENDERER.render(page.markdown))
            found = words(rendered.text())
            alts = " ".join(image.attrs.sget("alt") for image in rendered.css("img"))
            part = "set aside" if example.is_set_aside else "tuned on"
            for name in ("all", example.kind, f"all, {part}", f"{example.kind}, {part}"):
                scores[name].append(score(found, example.truth))
            scores["all, with alt text"].append(score(found + words(alts), example.truth))
    print(f"{'':26}pages  precision  recall     F1")
    for name, rows in sorted(scores.items()):
        precision, recall, f1 = map(fmean, zip(*rows, strict=True))
        print(f"{name:26}{len(rows):5}{precision:11.3f}{recall:8.3f}{f1:7.3f}")
    print(f"{seconds / len(examples) * 1000:.1f} ms CPU a page")


if __name__ == "__main__":
    main()
