"""`python -m ngram` is the `ngram` command."""

from ngram.cli import main

if __name__ == "__main__":
    main()
