def main() -> None:
    # Each grading worker imports the script that started the command, and has no use for the commands.
    from medalboard.main import app

    app(prog_name="medalboard")


if __name__ == "__main__":
    main()
