from researchbot.reading.content.model import shipped_model
from researchbot.reading.content.units import Layout
def mark_main(outline, hints, model):
    layout = Layout(outline)
    if not layout.units: return
    ch = (model or shipped_model()).chances(layout, hints)
    for u, c in zip(layout.units, ch):
        for r in u.runs: r.main = c > 0.35 or max(ch) < .35
