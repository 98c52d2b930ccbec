"""Train ibus-typing-booster's database, and answer each line of text with its candidates.

    /usr/bin/python3 booster.py ENGINE_FOLDER TRAINING_TEXT [DICTIONARY]

It runs in the system's Python, which has the booster's libraries. Lines are JSON.
"""

import json
import sys


def main() -> None:
    folder, training, *dictionaries = sys.argv[1:]
    sys.path.insert(0, folder)
    from itb_util import tokenize
    from tabsqlitedb import TabSqliteDb

    database = TabSqliteDb(":memory:")
    database.hunspell_obj.set_dictionary_names(dictionaries)
    if not database.read_training_data_from_file(training):
        sys.exit(f"{training} was not learned")
    # Spares a scan of the table at each key, and changes no answer.
    database.database.execute("CREATE INDEX user_db.typed ON phrases (input_phrase COLLATE NOCASE)")
    for line in sys.stdin:
        context, _, typed = json.loads(line).rpartition(" ")
        earlier, last = ["", "", *tokenize(context)][-2:]
        found = database.select_words(typed, p_phrase=last, pp_phrase=earlier)
        print(json.dumps([word for word, _ in found]), flush=True)


if __name__ == "__main__":
    main()
