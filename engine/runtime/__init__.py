"""What all work rests on: projects, jobs, worker processes and locks."""
