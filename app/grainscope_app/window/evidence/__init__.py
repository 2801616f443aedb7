"""The Report tab, and the dialogs for the log, custody, verification and hand-over."""

from grainscope_app.window.evidence.details import edit_details
from grainscope_app.window.evidence.hand_over import open_bag, pack_case
from grainscope_app.window.evidence.intake import show_intake
from grainscope_app.window.evidence.log import show_log
from grainscope_app.window.evidence.report_view import ReportView
from grainscope_app.window.evidence.verification import verify_case

__all__ = ["ReportView", "edit_details", "open_bag", "pack_case", "show_intake", "show_log", "verify_case"]
