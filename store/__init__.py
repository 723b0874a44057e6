"""The project file: records, migrations and all SQL."""
