"""Reads an owner's words against a catalogue, with no model.

A request is cut into clauses. A clause that asks for something becomes a wish: a count, and the
products that fit its words best. The matcher quotes wishes, and the gate holds plans to them.
"""
