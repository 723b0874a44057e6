"""What keeps a failure from coming back: evaluators, examples, datasets, review queues and fixes."""
