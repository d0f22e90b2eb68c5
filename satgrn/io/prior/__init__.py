"""From edge lists and database downloads to a prior."""
