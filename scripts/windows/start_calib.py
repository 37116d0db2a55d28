"""What a double click on "Start calib" runs."""

if __name__ == "__main__":  # each job's process imports this file again
    from platformdirs import user_documents_path

    from calib.cli import main

    main(["serve", str(user_documents_path() / "calib sessions")])
