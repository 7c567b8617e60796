"""``python -m bayessport``: the command line."""

from bayessport.cli.app import main

if __name__ == "__main__":
    main()
