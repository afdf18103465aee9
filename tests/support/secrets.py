"""Fake keys, assembled at run time so that no scanner finds one in the repository."""


def filler(length):
    return ("0a1b2c3d4e5f" * length)[:length]


OPENAI_KEY = "sk-" + "proj-" + filler(48)
