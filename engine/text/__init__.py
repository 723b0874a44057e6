"""Words, stems, languages and personal data, and trajectories as text. Nothing here needs a model."""
