"""`diktat pack balance`: statistics collection, the report, and its text and SVG formats."""
