"""Health checks: a file a subject, and one table of them."""
