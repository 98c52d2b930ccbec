"""Run a job's tasks on threads, and hold their results in memory or on disk."""
