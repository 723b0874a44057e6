"""The Issue Board, and the page of the issue that the URL names."""

from pages.issues.controls import apply_style, current_rows, listen
from pages.issues.issue_page import show_issue
from pages.issues.listing import show_board
from pages.widgets.empty import empty_state
from pages.widgets.links import page_url, show_link
from pages.widgets.session import current_db
from pages.widgets.url import int_param


def show() -> None:
    db = current_db()
    apply_style()
    rows = current_rows(db)
    if (issue_id := int_param("id")) is None:
        show_board(db, rows)
    elif row := next((row for row in rows if row.issue.id == issue_id), None):
        show_issue(db, row, rows)
    else:
        listen(db, issue=issue_id)
        with empty_state(
            f"There is no issue #{issue_id}", "Its creation may have been undone.", icon="search_off"
        ):
            show_link("Back to the board", page_url("issues"), look="button")
