"""What was read from the user's files, which comes before anything that is concluded from it."""

import json

from lrdbench.records.series import reading_lines
from lrdbench.report.blocks import MAX_ROWS, Listing, PageSection, Paragraph
from lrdbench.report.views.study import Study

# More lines than this are folded, so that the findings stay on the first screen.
_OPEN_LINES = 6


def what_was_read(study: Study) -> PageSection:
    records = study.run.records[: 0 if study.simulated else 100 * MAX_ROWS]
    pairs = zip(records["record_id"], records["annotations_json"], strict=True)
    # Windows and other copies of a series have its id, and then their own part.
    noted = {record_id.split("::")[0]: text for record_id, text in pairs}
    lines = reading_lines({name: json.loads(noted[name] or "{}") for name in [*noted][:MAX_ROWS]})
    blocks: list[object] = [*map(Paragraph, lines)]
    if len(lines) > _OPEN_LINES:
        title = f"A line for each of {'the first ' if len(noted) > MAX_ROWS else ''}"
        blocks = [Listing(f"{title}{min(len(noted), MAX_ROWS):,} series", "\n".join(lines))]
    return PageSection("read", "What was read", blocks=blocks)
