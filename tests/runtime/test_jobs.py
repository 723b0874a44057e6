import pytest
from streamlit.testing.v1 import AppTest


def page():
    """Reads a figure, shows a job, and lets the job end at the chosen point of a drawing."""
    import threading

    import streamlit as st

    from engine.runtime.jobs import start_job
    from engine.runtime.projects import open_project
    from pages.frame.sidebar import show_running_jobs
    from pages.widgets.jobs import begin_drawing, is_running, show_job

    db = open_project("default")
    saved, go_on = st.session_state.setdefault("shared", ([], threading.Event()))
    if "job" not in st.session_state:
        st.session_state["job"] = start_job(db, "work", lambda progress: saved.append(go_on.wait(300)))

    def reach(point):
        if point == st.session_state["ends"]:
            go_on.set()
            st.session_state["job"].wait()

    begin_drawing()
    st.text(f"saved {len(saved)}")
    reach("before it is shown")
    show_job(db, "work", while_running=lambda progress: st.button("Results", key="results"))
    reach("after it is shown")
    if st.button("Save", key="save"):
        st.session_state["clicked"] = True
    if not is_running(db, "work"):
        st.button("Results", key="results")
    show_running_jobs(db)


@pytest.mark.parametrize("ends", ["before it is shown", "after it is shown"])
def test_a_job_that_ends_while_a_page_is_drawn_leaves_nothing_doubled_stale_or_lost(db, ends):
    app = AppTest.from_function(page, default_timeout=60)
    app.session_state["ends"] = None
    app.run().session_state["ends"] = ends
    app.button(key="save").click().run()
    assert "clicked" in app.session_state
    assert not app.exception
    assert [text.value for text in app.text] == ["saved 1"]
    assert [button.label for button in app.button] == ["Save", "Results"]
