"""The steps of the GitHub Action in action.yml: plan, prove, report, and retract.

Only plan, report and retract hold the token, and only prove runs the shop's code. retract must
work after a failed install, so it and all that it imports need only the standard library.
"""
