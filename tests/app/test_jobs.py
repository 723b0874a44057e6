import pytest
from streamlit.testing.v1 import AppTest


def page(ends):
    """Reads a figure, shows a job, and lets the job end at the chosen point of the first drawing."""
    import threading

    import streamlit as st

    from engine.jobs import start_job
    from engine.projects import open_project
    from pages.frame.sidebar import show_running_jobs
    from pages.widgets.jobs import begin_drawing, is_running, show_job

    db = open_project("default")
    saved, go_on = st.session_state.setdefault("shared", ([], threading.Event()))
    if "job" not in st.session_state:
        st.session_state["job"] = start_job(db, "work", lambda progress: saved.append(go_on.wait(30)))

    def reach(point):
        if point == ends:
            go_on.set()
            st.session_state["job"].wait()

    begin_drawing()
    st.text(f"saved {len(saved)}")
    reach("before it is shown")
    show_job(db, "work", while_running=lambda progress: st.button("Results", key="results"))
    reach("after it is shown")
    if not is_running(db, "work"):
        st.button("Results", key="results")
    show_running_jobs(db)


@pytest.mark.parametrize("ends", ["before it is shown", "after it is shown"])
def test_a_job_that_ends_while_a_page_is_drawn_leaves_nothing_doubled_or_stale(db, ends):
    app = AppTest.from_function(page, args=[ends], default_timeout=60).run()
    assert not app.exception
    assert [text.value for text in app.text] == ["saved 1"]
    assert [button.label for button in app.button] == ["Results"]
