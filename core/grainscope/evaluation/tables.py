"""An evaluation as tables: text to read, and CSV and JSON for programs."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from grainscope.evaluation.metrics import BALANCED, METRICS
from grainscope.evaluation.scoring import ALL_CAMERAS, Evaluation, Scored, Summary, method_name
from grainscope.model.settings import Settings
from grainscope.runtime.tables import aligned, write_csv
from grainscope.runtime.version import versions

_HEADINGS = ("precision", "recall", "F1", "accuracy", "IoU", "MCC", "AUC")


def text_table(summaries: Sequence[Summary]) -> list[str]:
    """Lines that give, for each set, its edited photos plainly and class-balanced, and its untouched ones."""
    lines = []
    for name in dict.fromkeys(summary.set for summary in summaries):
        own = [summary for summary in summaries if summary.set == name]
        if len({summary.camera for summary in own}) == 2:  # One camera's rows would only repeat those for all.
            own = [summary for summary in own if summary.camera == ALL_CAMERAS]
        if edited := [each for each in own if each.metrics]:
            for title, keys in (("plain", METRICS), ("class-balanced", BALANCED)):
                rows = [
                    (*_who(each), f"{each.found.count}/{each.found.of}", *(f"{each.metrics[key]:.3f}" for key in keys))
                    for each in edited
                ]
                table = aligned([("camera", "method", "found", *_HEADINGS), *rows], labels=2)
                lines += [f"{name}: edited photos, means of {title} pixel counts", *table, ""]
        rows = [
            (*_who(each), f"{alarms.count}/{alarms.of}", f"{alarms.low:.1%} to {alarms.high:.1%}")
            for each in own
            if (alarms := each.false_alarms).of
        ]
        if rows:
            table = aligned([("camera", "method", "false alarms", "95% interval"), *rows], labels=2)
            lines += [f"{name}: untouched photos", *table, ""]
    return lines


def write_tables(evaluation: Evaluation, folder: Path) -> None:
    """Write `summary.txt`, `summary.csv`, `photos.csv`, and `evaluation.json`, which holds both."""
    summaries = evaluation.summaries()
    summary, photos = [_summary_row(each) for each in summaries], [_photo_row(each) for each in evaluation.scores]
    (folder / "summary.txt").write_text("\n".join(text_table(summaries)), encoding="utf-8")
    write_csv(summary, folder / "summary.csv")
    write_csv(photos, folder / "photos.csv")
    record = {"versions": versions(), "summary": summary, "problems": evaluation.problems, "photos": photos}
    (folder / "evaluation.json").write_text(json.dumps(record, indent=1), encoding="utf-8")


def _who(summary: Summary) -> tuple[str, str]:
    size = summary.method.block_size
    return summary.camera, method_name(summary.method) + (f", block {size}" if size else "")


def _method_cells(method: Settings) -> dict[str, Any]:
    return {"method": method_name(method), "block_size": method.block_size or "auto", "denoiser": method.denoiser}


def _metric_cells(metrics: dict[str, float]) -> dict[str, Any]:
    return {name: round(metrics[name], 4) if metrics else None for name in METRICS + BALANCED}


def _summary_row(summary: Summary) -> dict[str, Any]:
    alarms = summary.false_alarms
    return {
        "set": summary.set,
        "camera": summary.camera,
        **_method_cells(summary.method),
        "edited": summary.found.of,
        "found": summary.found.count,
        **_metric_cells(summary.metrics),
        "untouched": alarms.of,
        "false_alarms": alarms.count,
        "false_alarm_rate_low": round(alarms.low, 4) if alarms.of else None,
        "false_alarm_rate_high": round(alarms.high, 4) if alarms.of else None,
        "not_testable": summary.not_testable,
        "failed": summary.failed,
    }


def _photo_row(scored: Scored) -> dict[str, Any]:
    return {
        "set": scored.set,
        "camera": scored.item.camera,
        "file": str(scored.item.path),
        "edited": scored.item.edited,
        **_method_cells(scored.method),
        "outcome": scored.outcome.value,
        "false_alarm": scored.alarm,
        **_metric_cells(scored.metrics),
    }
