"""One module for each rule.

A module's `CUE` matches wherever its rule might apply, so that the rest of a long log can be passed over.
Its judges return an explanation, or None.
"""
