"""What users ask for, as two levels of clusters on a map."""
