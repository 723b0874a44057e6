"""What the fork server of processes.py loads."""

import gc
import importlib
import pkgutil

import plotly.graph_objects as go

import engine

OTHERS = [
    *("anthropic", "anthropic.resources.messages", "pandas", "pyarrow.parquet", "scipy.cluster.hierarchy"),
    *("streamlit.web.bootstrap", "streamlit.web.server.starlette", "tests.support.processes", "uvicorn"),
]
TOO_HEAVY = "engine.models.local.conversion"  # PyTorch

own = [module.name for module in pkgutil.walk_packages(engine.__path__, "engine.")]
for name in [*OTHERS, *own]:
    if name != TOO_HEAVY:
        importlib.import_module(name)
go.Figure([go.Scatter(), go.Bar()]).to_json()  # Plotly loads its validators and templates on first use
gc.freeze()  # or each fork's collector would touch, and so copy, all of it
