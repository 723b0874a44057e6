"""What the fork server of processes.py loads."""

import gc
import importlib
import pkgutil

import engine

LIBRARIES = [
    "pandas",
    "plotly.graph_objects",
    "pyarrow.parquet",
    "streamlit",
    "tests.support.processes",
    "uvicorn",
]
TOO_HEAVY = "engine.models.local.conversion"  # PyTorch

for name in [*LIBRARIES, *(module.name for module in pkgutil.walk_packages(engine.__path__, "engine."))]:
    if name != TOO_HEAVY:
        importlib.import_module(name)
gc.freeze()  # or each fork's collector would touch, and so copy, all of it
