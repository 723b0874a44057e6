"""Measure one peer on a file from make_load.py, and print its figures as one JSON line.

    python -m benchmarks.peers phoenix|mlflow OPENINFERENCE_FILE --work FOLDER
    python -m benchmarks.peers scout CHAT_FILE --work FOLDER

Each peer is installed into its own venv under the work folder. Servers listen on loopback, with telemetry
off. Launch is timed on the second start, with the data in place, until `/` is served.
"""

import argparse
import json
from pathlib import Path

from benchmarks.peers.mlflow import measure_mlflow
from benchmarks.peers.phoenix import measure_phoenix
from benchmarks.peers.scout import measure_scout

PEERS = {"phoenix": measure_phoenix, "mlflow": measure_mlflow, "scout": measure_scout}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("peer", choices=PEERS)
    parser.add_argument("load", type=Path)
    parser.add_argument("--work", type=Path, required=True)
    arguments = parser.parse_args()
    print(json.dumps(PEERS[arguments.peer](arguments.load, arguments.work)))
