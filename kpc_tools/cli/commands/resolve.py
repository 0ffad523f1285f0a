import click

from kpc_tools.cli.options import format_option, open_repository
from kpc_tools.cli.output import print_json, print_text, tell
from kpc_tools.domain.row_summary import RowFaultKind
from kpc_tools.domain.wording import count
from kpc_tools.render.label_map import label_map_report


@click.command()
@format_option()
def command(output_format: str) -> None:
    """Show which label each category's rows train as, and why."""
    head = open_repository().head()
    label_map = head.label_map
    if output_format == "json":
        print_json(label_map.as_json())
    else:
        print_text(label_map_report(label_map, head.tree))
    summary = head.summary
    uncounted = (RowFaultKind.UNREADABLE, RowFaultKind.EMPTY_CATEGORY)
    outside = sum(fault.rows for fault in summary.faults if fault.kind in uncounted)
    outside += sum(rows for key, rows in summary.counts.items() if key not in head.tree)
    if outside:
        tell(f"Not counted: {count(outside, 'line')} without a known category; see kpc lint.")
