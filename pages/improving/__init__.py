"""The parts of the Evaluators, Datasets and Queues pages, and of an issue's three panels."""
