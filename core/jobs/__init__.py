"""Background jobs: a `django.tasks` backend whose queue is the `Job` table."""
