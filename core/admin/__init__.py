"""The admin site, and the base that every model admin shares."""
