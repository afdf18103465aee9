"""Starts the command. Each grading worker imports this too, so its imports wait inside the function."""

import sys


def main() -> None:
    if sys.argv[1:2] == ["grade"]:
        from grading.local.workers import load_graders

        load_graders()  # On another core, while this one reads the arguments and the bundle.
    from medalboard.main import app

    app(prog_name="medalboard")


if __name__ == "__main__":
    main()
