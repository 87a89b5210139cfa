"""The only code that reads or writes votes, gold labels and decisions.

`rules` says what is visible, what stands and what fills a slot. Every write takes the project's
lock and raises its questions' revisions, so nothing outside has to say what it makes stale.
"""
