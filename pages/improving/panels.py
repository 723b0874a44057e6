"""The three panels of an issue's page."""

from pages.improving.evaluator import evaluator_panel
from pages.improving.examples import examples_panel
from pages.improving.fix import fix_panel

__all__ = ["evaluator_panel", "examples_panel", "fix_panel"]
