"""`diktat load`: scheduling, match execution, auditing and reporting."""
