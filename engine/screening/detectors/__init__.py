"""One module for each detector. The registry takes the `DETECTOR` of every module here: see docs/new-detector.md."""
