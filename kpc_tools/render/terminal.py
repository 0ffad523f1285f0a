"""A report on a terminal, or as plain text."""

import io

from rich import box
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from kpc_tools.render import report
from kpc_tools.render.report import Inline, Report, printable, spans

STYLES = {"": "", "good": "green", "bad": "red", "warn": "yellow", "dim": "dim", "strong": "bold"}
_PIPE_WIDTH = 200
# rich lays out about two thousand cells a second, so longer tables are padded by hand.
_RICH_TABLE_ROWS = 100


class _Console(Console):
    def on_broken_pipe(self) -> None:
        raise BrokenPipeError  # rich would exit with 1, which here means findings.


def open_console(file: io.StringIO | None = None) -> Console:
    console = _Console(file=file, markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = _PIPE_WIDTH
    return console


def as_text(parts: Report) -> str:
    buffer = io.StringIO()
    print_report(parts, open_console(buffer), unfold=True)
    return buffer.getvalue()


def print_report(parts: Report, console: Console, *, unfold: bool = False) -> None:
    for number, part in enumerate(parts):
        match part:
            case report.Heading(text):
                console.print(Text(f"\n{text}" if number else text, "bold underline"))
            case report.Line(content):
                console.print(styled(content), soft_wrap=True)
            case report.Bullets(items, shown):
                lines = [Text("  • ") + styled(item) for item in items[: None if unfold else shown]]
                console.print(Text("\n").join(lines), soft_wrap=True)
                _print_remainder(len(items) - len(lines), console)
            case report.Table():
                _print_table(part, console, None if unfold else part.shown)
            case report.Folded(summary, inner) if unfold:
                console.line()
                print_report([report.Heading(summary), *inner], console, unfold=True)


def styled(inline: Inline) -> Text:
    text = Text()
    for span in spans(inline):
        if isinstance(span, str):
            text.append(printable(span))
        elif isinstance(span, report.Toned):
            text.append(printable(span.text), STYLES[span.tone])
        else:
            text.append(printable(span.text), "cyan" if isinstance(span, report.Code) else "")
    return text


def _print_table(table: report.Table, console: Console, shown: int | None) -> None:
    titles = [column.removeprefix(">") for column in table.columns]
    is_right = [column.startswith(">") for column in table.columns]
    rows = [[styled(cell) for cell in row] for row in table.rows[:shown]]
    if len(rows) > _RICH_TABLE_ROWS:
        _print_padded([[Text(title, "bold") for title in titles], *rows], is_right, console)
    else:
        grid = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
        for title, right in zip(titles, is_right, strict=True):
            grid.add_column(title, justify="right" if right else "left", overflow="fold")
        for row in rows:
            grid.add_row(*row)
        console.print(grid)
    _print_remainder(len(table.rows) - len(rows), console)


def _print_remainder(left_out: int, console: Console) -> None:
    if left_out:
        console.print(Text(f"… and {left_out:,} more (--details shows all)", "dim"))


def _print_padded(rows: list[list[Text]], is_right: list[bool], console: Console) -> None:
    widths = [max(cell.cell_len for cell in column) for column in zip(*rows, strict=True)]
    lines = []
    for row in rows:
        for cell, width, right in zip(row, widths, is_right, strict=True):
            cell.align("right" if right else "left", width)
        lines.append(Text("  ").join(row))
        lines[-1].rstrip()
    console.print(Text("\n").join(lines), soft_wrap=True)
