"""Watches checkouts: checks, incidents and alerts.

A *round* is everything that one due time sets off: a check, perhaps a heal, and the checks that
confirm a change. Each of these is a *stage*, and is run by one *job*. All state is in the store,
and a job's result, the incident and its alert are saved in one transaction. Time is handed in.
"""
