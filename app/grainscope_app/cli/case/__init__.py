"""`grainscope case ...`."""

from collections.abc import Callable

import typer

from grainscope_app.cli.case import (
    cameras,
    comparing,
    describing,
    examining,
    issuing,
    judging,
    lists,
    reviewing,
    shadows,
    views,
    writing,
)
from grainscope_app.cli.options import summary_of

app = typer.Typer(help="Keep photos in a case, analyse them, report, hand over and verify.", rich_markup_mode=None)
_COMMANDS: dict[str, Callable[..., None]] = {
    "new": examining.new,
    "add": examining.add,
    "frame": examining.frame,
    "take-out": describing.take_out,
    "describe": describing.describe,
    "trust": describing.trust,
    "run": examining.run,
    "list": examining.list_exhibits,
    "hashes": lists.hashes,
    "places": lists.places,
    "versions": comparing.versions,
    "compare": comparing.compare,
    "report": issuing.report,
    "pack": issuing.pack,
    "verify": issuing.verify,
    "log": issuing.log,
    "details": writing.details,
    "custody": writing.custody,
    "note": writing.note,
    "write": writing.write,
    "shadows": shadows.shadows,
    "ruler": shadows.ruler,
    "sun": shadows.sun,
    "view": views.view,
    "redact": writing.redact,
    "release": writing.release,
    "show": judging.show,
    "judge": judging.judge,
    "adopt": judging.adopt,
    "swap": judging.swap,
    "verdict": judging.verdict,
    "scale": judging.scale,
    "people": reviewing.people,
    "review": reviewing.review,
    "sign-off": reviewing.sign_off,
    "take-review": reviewing.take_review,
    "status": reviewing.status,
}
for _name, _command in _COMMANDS.items():
    app.command(_name, short_help=summary_of(_command))(_command)
app.add_typer(cameras.app, name="camera")
