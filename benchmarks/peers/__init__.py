"""The same jobs, measured on Phoenix, MLflow and Inspect Scout. See __main__.py."""
