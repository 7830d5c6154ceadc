"""The short plain-text table that ends a run."""

from repro.report.captions import SYNTHETIC
from repro.report.folder import Results
from repro.report.names import UNPROCESSED, one_line
from repro.report.table import number_text

_MOST_ROWS = 30


def terminal_table(results: Results) -> str:
    with_setting = any(scores.setting for scores in results.settings)
    entries = [(scores, index) for scores in results.settings for index in scores.ranking]
    shown = entries[:_MOST_ROWS]
    last, _ = shown[-1]
    if not any(scores is last and scores.systems[index].method == UNPROCESSED for scores, index in shown):
        shown += [] if last.unprocessed is None else [(last, last.unprocessed)]

    names = ["setting"] * with_setting + ["method", "vad"]
    lines = [[*names, *(metric.key for metric in results.metrics), "n", "failed"]]
    for scores, index in shown:
        system = scores.systems[index]
        means = [
            number_text(scores.summary(metric).value[index], metric.decimals) for metric in results.metrics
        ]
        counts = [str(scores.failed.shape[1]), str(scores.failed[index].sum())]
        texts = [scores.name] * with_setting + [system.name, system.vad]
        # ASCII signs, for consoles that cannot print others.
        lines.append(
            [*map(one_line, texts), *(mean.replace("−", "-").replace("–", "-") for mean in means), *counts]
        )

    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    pads = [str.ljust if column < len(names) else str.rjust for column in range(len(widths))]
    output = [
        "  ".join(pad(text, width) for pad, text, width in zip(pads, line, widths, strict=True))
        for line in lines
    ]
    if len(entries) > len(shown):
        output.append(f"... and {len(entries) - len(shown):,} more in tables/summary.md")
    if any(grid.failed.any() for scores in results.settings for grid in scores.charged.values()):
        output.append("Failed trials count as the worst score; see tables/failures.md.")
    if results.unscored:
        output.append(f"No trial has a score for: {one_line(', '.join(results.unscored))}.")
    if results.synthetic:
        output.append(SYNTHETIC)
    return "\n".join(output)
