"""Editing an evaluator's rules, code and questions. The draft lives in the session until it is saved."""

import itertools

import streamlit as st

from engine.evaluators import evaluators
from engine.evaluators.code_contract import CONTRACT, STARTER
from pages.widgets.controls import errors_in_place, row
from store.database import Database
from store.records.evaluator import Check, CheckKind, Evaluator
from store.records.finding import Rule

KINDS: tuple[CheckKind, ...] = ("rule", "code", "question")

_widget_numbers = itertools.count()


def is_editing(issue_id: int) -> bool:
    return f"draft-{issue_id}" in st.session_state


def open_editor(evaluator: Evaluator) -> None:
    st.session_state[f"draft-{evaluator.issue}"] = {
        next(_widget_numbers): check for check in evaluator.checks
    }


def close_editor(issue_id: int) -> None:
    st.session_state.pop(f"draft-{issue_id}", None)


def show_editor(db: Database, evaluator: Evaluator) -> bool:
    """True once the stored evaluator has changed, and needs a test."""
    draft: dict[int, Check] = st.session_state[f"draft-{evaluator.issue}"]
    checks = [_edit_check(draft, number) for number in list(draft)]
    with row():
        save = st.button("Save and test", type="primary")
        st.button("Close editor", on_click=close_editor, args=[evaluator.issue])
        st.button(
            "Add a check",
            icon=":material/add:",
            type="tertiary",
            help="The evaluator hits when any of its checks does.",
            on_click=draft.__setitem__,
            args=(next(_widget_numbers), Check(question="")),
        )
        if evaluator.author != "run" and st.button(
            "Back to the proposal", icon=":material/history:", type="tertiary"
        ):
            evaluators.reset(db, evaluator.issue)
            close_editor(evaluator.issue)
            return True
    if save:
        with errors_in_place():
            evaluators.edit(db, evaluator.issue, checks)
            return True
    return False


def _edit_check(draft: dict[int, Check], number: int) -> Check:
    check, key = draft[number], f"check-{number}"
    with st.container(border=True):
        with row():
            kind = st.segmented_control(
                "Kind",
                KINDS,
                default=check.kind,
                format_func=str.capitalize,
                required=True,
                key=f"{key}-kind",
                label_visibility="collapsed",
            )
            if len(draft) > 1:
                st.button(
                    "Remove", key=f"{key}-remove", type="tertiary", on_click=draft.__delitem__, args=[number]
                )
        if kind == "rule":
            return Check(rule=_edit_rule(check.rule, key))
        if kind == "question":
            hint = "A statement that is true of failing conversations, such as: The agent promised a date."
            return Check(
                question=st.text_area(
                    "Question", check.question or "", key=f"{key}-question", placeholder=hint
                )
            )
        st.html(
            f"<style>.st-key-{key}-code textarea {{ font: 0.88rem/1.5 var(--mono); white-space: pre; }}</style>"
        )
        code = st.text_area("Python code", check.code or STARTER, key=f"{key}-code", height=260)
        st.caption(CONTRACT)
        return Check(code=code)


def _edit_rule(rule: Rule | None, key: str) -> Rule:
    from engine.screening.registry import DETECTORS

    names = list(DETECTORS)
    name = st.selectbox(
        "Fails on",
        names,
        names.index(rule.detector) if rule and rule.detector in names else 0,
        format_func=lambda name: DETECTORS[name].looks_for,
        key=f"{key}-detector",
    )
    before = rule.parameters if rule and rule.detector == name else {}
    with st.container(horizontal=True):
        typed = {
            parameter: st.text_input(
                parameter.capitalize(),
                before.get(parameter, ""),
                key=f"{key}-{name}-{parameter}",
                placeholder="None" if before.get(parameter) == "" else "Any",
            ).strip()
            for parameter in (each.name for each in DETECTORS[name].parameters)
        }
    return Rule(
        detector=name, parameters={p: value for p, value in typed.items() if value or before.get(p) == ""}
    )
