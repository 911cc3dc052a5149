"""Reading a document or an epic: its statements, their roles and its people."""
