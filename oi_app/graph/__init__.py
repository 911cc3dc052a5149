"""Node lineage, and conversion of entities and document passages to graph records."""
