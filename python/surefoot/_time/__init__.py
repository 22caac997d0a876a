"""Turns stamps into numbered steps, for every model. docs/time.md describes it to users.

Importing it imports pandas, so a model does that only once it meets a pandas object.
"""
