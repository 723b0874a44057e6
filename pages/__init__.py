"""The screens of the app. They draw; the engine decides."""
