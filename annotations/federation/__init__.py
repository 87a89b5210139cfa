"""Aggregation across sites, carried by Celery. It needs Redis, but no Django and no database."""
