import shlex
import sys
import tomllib

import pytest

from engine.runtime.extras import EXTRAS, require_extra
from store.errors import TracesiftError
from tests.support.paths import ROOT

DECLARED = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]


@pytest.mark.parametrize("name", sorted(DECLARED.keys() - {"dev"}))
def test_a_missing_extra_is_one_command_for_this_interpreter(name, monkeypatch):
    require_extra(name)
    monkeypatch.setitem(sys.modules, EXTRAS[name].module, None)
    with pytest.raises(TracesiftError) as refusal:
        require_extra(name)
    command = shlex.split(str(refusal.value).partition("Run: ")[2])
    assert command == [sys.executable, "-m", "pip", "install", *DECLARED[name]]
