"""What users keep and exchange: scenario files, saved worlds, links and patterns."""
